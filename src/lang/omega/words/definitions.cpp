// The words for names, root and tabs.
#include "lang/omega/words/definitions.h"

#include "lang/omega/syntax/printer.h"
#include "lang/omega/tabs/world.h"
#include "support/format.h"

namespace hotglass::omega {

Value meaningOfSymbol(const Tab& tab, Value symbol) {
  const std::optional<NameId> name = tab.names.find(symbol);
  return name ? tab.dictionary.meaningOf(*name) : Value{};
}

namespace words {

Value toSymbol(Tab& tab, Operands operands) {
  const std::optional<NameId> name = tab.names.find(operands[0].text());
  return name ? tab.names.symbolOf(*name)
              : Value::of(Tag::Symbol, tab.heap.newString(operands[0].text()));
}

Value get(Tab& tab, Operands operands) {
  const Value meaning = meaningOfSymbol(tab, operands[0]);
  if (meaning.tag == Tag::Unbound || meaning.tag == Tag::Builtin) {
    failUndefined(operands[0].text());
  }
  return meaning;
}

Value isDefined(Tab& tab, Operands operands) {
  return Value::truth(meaningOfSymbol(tab, operands[0]).tag != Tag::Unbound);
}

Value forget(Tab& tab, Operands operands) {
  const std::optional<NameId> name = tab.names.find(operands[0]);
  if (!name || !tab.dictionary.isOwn(*name)) fail(operands[0].text(), "isn't defined in this tab");
  tab.dictionary.forget(*name);
  return kNothing;
}

Value see(Tab& tab, Operands operands) {
  const std::string_view name = operands[0].text();
  if (meaningOfSymbol(tab, operands[0]).tag == Tag::Builtin) {
    tab.world.write(formatted("  {}: builtin\n", name));
    return kNothing;
  }
  const std::string source = sourceOf(tab.names, get(tab, operands));
  const bool isOwn = tab.dictionary.isOwn(*tab.names.find(operands[0]));
  tab.world.write(formatted("  {} {}{}\n", name, isOwn ? "" : "(root) ", source));
  return kNothing;
}

Value listWords(Tab& tab, Operands) {
  constexpr std::size_t kNameWidth = 16;
  constexpr std::size_t kSourceBytes = 55;
  const Definitions definitions = tab.dictionary.definitions();
  std::string text = definitions.empty() ? "  nothing is defined in this tab\n" : "";
  for (std::size_t i = definitions.size(); i-- > 0;) {
    std::string name = tab.names[definitions[i].name].text;
    name.resize(std::max(name.size(), kNameWidth), ' ');
    text += formatted("  {}{}\n", name, sourceOf(tab.names, definitions[i].value, kSourceBytes));
  }
  tab.world.write(text);
  return kNothing;
}

Value back(Tab& tab, Operands) {
  tab.history.requestBack();
  return kNothing;
}

Value redo(Tab& tab, Operands) {
  tab.history.requestRedo();
  return kNothing;
}

Value setUnit(Tab& tab, Operands operands) {
  tab.world.root.setUnit(tab, operands[1].text(), operands[0].text());
  return kNothing;
}

Value rebuild(Tab& tab, Operands) {
  tab.world.root.rereadFiles(tab);
  return kNothing;
}

Value myTab(Tab& tab, Operands) { return Value::small(tab.number); }

Value startTab(Tab& tab, Operands operands) {
  tab.stack.push(Value::small(tab.world.tabs.start(operands[0])));
  return kNothing;
}

Value waitForTab(Tab& tab, Operands operands) {
  tab.stack.push(tab.world.tabs.wait(tab, operands[0].bits));
  return kNothing;
}

}  // namespace words
}  // namespace hotglass::omega
