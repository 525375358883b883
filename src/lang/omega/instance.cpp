#include "lang/omega/instance.h"

#include "lang/omega/syntax/parser.h"
#include "lang/omega/tabs/tab.h"
#include "lang/omega/tabs/world.h"
#include "support/scope_exit.h"
#include "support/spelling.h"

namespace hotglass::omega {
namespace {

void runSource(Tab& tab, const std::shared_ptr<const Source>& source) {
  tab.collectIfDue();
  tab.interpreter.call(Value::of(parse(tab.heap, tab.names, source, Provenance::User)));
}

// Only for a failure that ends the program: those that it can see have fixed texts.
std::string adviceOn(const Instance& instance, const Failure& failure) {
  if (failure.unknownName.empty()) return {};
  const std::vector<std::string> words = instance.wordsStartingWith("");
  const std::vector<std::string_view> known(words.begin(), words.end());
  const std::string_view nearest = nearestName(failure.unknownName, known);
  return nearest == failure.unknownName ? "" : didYouMean(nearest);
}

}  // namespace

Instance::Instance(runtime::Options options, Streams streams)
    : world_(std::make_unique<World>(std::move(options), streams)),
      tab_(std::make_unique<Tab>(*world_, Tab::kFirst)) {
  world_->root.buildCore(*tab_);
}

Instance::~Instance() { stopTabs(); }

void Instance::setArguments(std::vector<std::string> arguments) {
  world_->arguments = std::move(arguments);
}

template <class Action>
void Instance::inFirstTab(Action action) {
  const ScopeExit flush([&] { world_->flush(); });
  try {
    tab_->run(action);
  } catch (const Failure& failure) {
    if (failure.isFatal && outputHasFailed()) return;
    throw ProgramError(failure.message + adviceOn(*this, failure), failure.span);
  }
}

void Instance::addRootFile(const std::string& path) {
  inFirstTab([&] { world_->root.addFile(*tab_, path); });
}

void Instance::run(const std::shared_ptr<const Source>& source) {
  inFirstTab([&] { runSource(*tab_, source); });
}

void Instance::runLine(const std::shared_ptr<const Source>& line) {
  inFirstTab([&] {
    forgetInterrupt();
    tab_->history.beginLine();
    try {
      runSource(*tab_, line);
      tab_->history.finishLine();
    } catch (const Failure& failure) {
      tab_->history.abandonLine();
      world_->write("  ! " + failure.message + "\n");
    }
  });
}

bool Instance::isUnfinished(std::string_view text) { return omega::isUnfinished(text); }

std::vector<std::string> Instance::wordsStartingWith(std::string_view prefix) const {
  std::vector<std::string> words;
  const auto offer = [&](std::string_view word) {
    if (word.starts_with(prefix)) words.emplace_back(word);
  };
  for (const BuiltinInfo& builtin : kBuiltins) offer(builtin.name);
  for (const Definitions& layer :
       {world_->root.latest()->definitions, tab_->dictionary.definitions()}) {
    for (const Definition& definition : layer) offer(world_->names[definition.name].text);
  }
  return words;
}

std::size_t Instance::depth() const { return tab_->stack.depth(); }

void Instance::push(std::int64_t number) {
  inFirstTab([&] { tab_->stack.push(Value::small(number)); });
}

void Instance::push(std::string_view string) {
  inFirstTab([&] {
    tab_->collectIfDue();
    tab_->stack.push(Value::of(tab_->heap.newString(string)));
  });
}

std::optional<std::int64_t> Instance::popInteger() {
  Value*& top = tab_->stack.top;
  if (depth() == 0 || top[-1].tag != Tag::Small) return std::nullopt;
  return (--top)->bits;
}

std::optional<std::string> Instance::popString() {
  Value*& top = tab_->stack.top;
  if (depth() == 0 || top[-1].tag != Tag::String) return std::nullopt;
  return std::string((--top)->text());
}

void Instance::interrupt(runtime::Interrupt kind) {
  world_->requestInterrupt(kind);
  tab_->interrupt();
  world_->root.alertBuilder();
}

void Instance::forgetInterrupt() { world_->takeInterrupt(); }

void Instance::compile(std::string_view name) {
  inFirstTab([&] {
    const std::optional<NameId> id = world_->names.find(name);
    const Value meaning = id ? tab_->dictionary.meaningOf(*id) : Value{};
    if (meaning.tag == Tag::Quote) tab_->tiering.compileNow(*meaning.quote());
  });
}

void Instance::stopTabs() { world_->tabs.stop(); }

bool Instance::outputHasFailed() const { return world_->outputHasFailed(); }

runtime::Stats Instance::stats() const { return world_->jit.stats(); }

}  // namespace hotglass::omega
