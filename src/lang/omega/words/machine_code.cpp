// The words that control the JIT and show its work.
#include <link.h>

#include "inspect/disasm/disassembler.h"
#include "lang/omega/tabs/tab.h"
#include "lang/omega/tabs/world.h"
#include "lang/omega/words/definitions.h"
#include "support/format.h"
#include "support/scope_exit.h"

namespace hotglass::omega::words {
namespace {

using runtime::JitMode;

using Bytes = std::span<const std::uint8_t>;

Bytes instructionsOf(const runtime::Code& code) {
  return code.bytes().first(code.tables().instructionBytes);
}

// The loaded segment that the built-ins are in.
Bytes ownSegment() {
  const auto search = [](dl_phdr_info* object, std::size_t, void* found) {
    const auto wanted = reinterpret_cast<std::uintptr_t>(Interpreter::dispatchAddress());
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const std::uintptr_t start = object->dlpi_addr + segment.p_vaddr;
      if (segment.p_type != PT_LOAD || wanted - start >= segment.p_filesz) continue;
      *static_cast<Bytes*>(found) = {reinterpret_cast<std::uint8_t*>(start), segment.p_filesz};
      return 1;
    }
    return 0;
  };
  Bytes found;
  dl_iterate_phdr(search, &found);
  return found;
}

std::size_t countOf(Value small) { return std::max<std::int64_t>(small.bits, 0); }

void show(Tab& tab, FunctionRef<std::string()> listing) {
  try {
    tab.world.write(listing());
  } catch (const std::runtime_error& noDisassembler) {
    fail(noDisassembler.what());
  }
}

// Stops where the code does.
void showAt(Tab& tab, std::uintptr_t address, std::size_t maxBytes, std::size_t maxInstructions) {
  const auto code = tab.jit().codeAt(reinterpret_cast<const void*>(address));
  const Bytes all = code != nullptr ? instructionsOf(*code) : ownSegment();
  const std::size_t offset = address - reinterpret_cast<std::uintptr_t>(all.data());
  if (offset >= all.size()) fail("that address has no machine code");
  const Bytes bytes = all.subspan(offset, std::min(maxBytes, all.size() - offset));
  show(tab, [&] { return inspect::disassemble(bytes, address, maxInstructions); });
}

Value addressValue(const void* address) {
  return Value::small(reinterpret_cast<std::intptr_t>(address));
}

std::shared_ptr<const runtime::Code> compileNamed(Tab& tab, Operands symbol) {
  const Value value = get(tab, symbol);
  if (value.tag != Tag::Quote) fail(symbol->text(), "isn't a quote");
  auto code = tab.jit().codeAt(tab.tiering.compileNow(*value.quote()));
  if (code == nullptr) fail("that can't be compiled");
  return code;
}

}  // namespace

Value jitStatus(Tab& tab, Operands) {
  tab.handleSafepoint();  // Or this tab itself would keep code on the dead list.
  const runtime::Stats stats = tab.jit().stats();
  tab.world.write(formatted(
      "  The jit is {}. {} quotes are compiled, using {} bytes.\n"
      "  Version {}. The dead list holds {} quotes, using {} bytes. {} tabs are in compiled "
      "code.\n",
      tab.jit().mode() == JitMode::Off ? "off" : "on", stats.liveFunctions, stats.liveBytes,
      stats.version, stats.deadFunctions, stats.deadBytes, stats.contextsInNativeCode));
  return kNothing;
}

Value jitOn(Tab& tab, Operands) {
  const JitMode configured = tab.jit().options().mode;
  tab.jit().setMode(configured == JitMode::Off ? JitMode::Auto : configured);
  return kNothing;
}

Value jitOff(Tab& tab, Operands) {
  tab.jit().setMode(JitMode::Off);
  return kNothing;
}

Value compile(Tab& tab, Operands operands) {
  const auto code = compileNamed(tab, operands);
  tab.stack.push(addressValue(code->bytes().data()));
  tab.stack.push(Value::small(std::ssize(instructionsOf(*code))));
  return kNothing;
}

Value address(Tab& tab, Operands operands) {
  const Value meaning = meaningOfSymbol(tab, operands[0]);
  const void* code = nullptr;
  if (meaning.tag == Tag::Builtin) {
    const WordFunction function = infoOf(static_cast<Builtin>(meaning.bits)).function;
    code = function ? reinterpret_cast<const void*>(function) : Interpreter::dispatchAddress();
  } else if (meaning.tag == Tag::Quote) {
    code = tab.tiering.compileIfDue(*meaning.quote());
  }
  if (code == nullptr) fail(operands[0].text(), "has no machine code");
  tab.stack.push(addressValue(code));
  return kNothing;
}

Value showInstructions(Tab& tab, Operands operands) {
  showAt(tab, operands[0].bits, SIZE_MAX, countOf(operands[1]));
  return kNothing;
}

Value showBytes(Tab& tab, Operands operands) {
  showAt(tab, operands[0].bits, countOf(operands[1]), SIZE_MAX);
  return kNothing;
}

Value showCode(Tab& tab, Operands operands) {
  const auto code = compileNamed(tab, operands);
  show(tab, [&] { return inspect::disassemble(instructionsOf(*code)); });
  return kNothing;
}

Value xray(Tab& tab, Operands operands) {
  see(tab, operands);
  const auto code = compileNamed(tab, operands);
  show(tab, [&] {
    return formatted("  {} bytes at {}\n{}", instructionsOf(*code).size(),
                     static_cast<const void*>(code->bytes().data()),
                     inspect::disassemble(instructionsOf(*code)));
  });
  return kNothing;
}

Value bench(Tab& tab, Operands operands) {
  tab.pinned.push_back(operands[0]);
  const ScopeExit unpin([&] { tab.pinned.pop_back(); });
  Value* const top = tab.stack.top;
  const auto dropLeftovers = [&] { tab.stack.top = std::min(tab.stack.top, top); };
  const auto measure = [&](std::string_view label) {
    tab.world.write(label);
    timeIt(tab, operands);
    dropLeftovers();
  };
  {
    jitOff(tab, {});
    const ScopeExit turnOn([&] { jitOn(tab, {}); });
    measure("  interp");
  }
  for (int warmUp = 0; warmUp < 2; ++warmUp) {
    tab.interpreter.call(operands[0]);
    dropLeftovers();
  }
  measure("  native");
  return kNothing;
}

}  // namespace hotglass::omega::words
