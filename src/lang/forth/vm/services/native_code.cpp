// Services and host words with which a program looks at the JIT, and steers it.

#include <exception>

#include "inspect/disasm/disassembler.h"
#include "inspect/reports/xray.h"
#include "lang/forth/diagnostics/listing.h"
#include "lang/forth/vm/service.h"
#include "support/format.h"

namespace hotglass::forth {
namespace {

using runtime::JitMode;

std::shared_ptr<const runtime::Code> codeAt(const Vm& vm, Cell address) {
  return vm.jit().codeAt(reinterpret_cast<const void*>(address));
}

// The disassembler is loaded on first use, and may be missing.
Cell printListing(Vm& vm, FunctionRef<std::string()> listing) {
  try {
    const std::string text = listing();
    vm.startLine();
    vm.print(text);
    return 0;
  } catch (const std::exception& error) {
    vm.explain(kAbortWithMessage, error.what());
    return kAbortWithMessage;
  }
}

// ( -- flag )
Cell isJitOn(Vm& vm) { return flagOf(vm.jit().mode() != JitMode::Off); }

// ( -- )
void showStatus(Vm& vm) {
  const runtime::Stats stats = vm.jit().stats();
  vm.startLine();
  vm.print(formatted(
      "The JIT is {}. {} functions are compiled, using {} bytes.\n"
      "Version {}: {} compiled, {} declined, {} retired, and {} ({} bytes) waiting to be freed.\n",
      isJitOn(vm) != 0 ? "on" : "off", stats.liveFunctions, stats.liveBytes, stats.version,
      stats.compilations, stats.bailouts, stats.retirements, stats.deadFunctions, stats.deadBytes));
}

// ( xt -- addr u | 0 0 )
Cells<2> nativeCode(Vm& vm, Cell xt) {
  const std::optional<WordId> word = vm.words.findDefinition(xt);
  const auto code =
      word ? vm.jit().codeAt(vm.tiering.getStackEntry(*word).getEntryPoint()) : nullptr;
  if (!code) return {};
  return {cellOf(code->bytes().data()), static_cast<Cell>(code->bytes().size())};
}

// ( addr u -- ior ) Stops at the end of the function.
Cell disassemble(Vm& vm, Cell address, Cell length) {
  const auto code = codeAt(vm, address);
  if (!code) return kNoMachineCode;
  const auto rest = code->bytes().subspan(address - cellOf(code->bytes().data()));
  return printListing(
      vm, [&] { return inspect::disassemble(rest.first(std::min<UCell>(length, rest.size()))); });
}

// ( addr -- ior )
Cell xray(Vm& vm, Cell address) {
  const auto code = codeAt(vm, address);
  if (!code) return kNoMachineCode;
  Listing listing;
  listing.vm = &vm;
  return printListing(vm, [&] { return inspect::xrayOf(*code, listing, &vm); });
}

constexpr Service kServices[] = {
    service<isJitOn>("jit?", Public | WritesNothing),
    service<showStatus>(".jit", Public | WritesNothing),
    service<nativeCode>("jit-code", Public | WritesNothing),
    service<disassemble>("show-instructions", WritesNothing),
    service<xray>("show-xray", WritesNothing),
};

// ( -- )
Cell turnOn(Vm& vm) {
  const JitMode chosen = vm.jit().options().mode;
  vm.jit().setMode(chosen == JitMode::Off ? JitMode::Auto : chosen);
  return 0;
}

// ( -- )
Cell turnOff(Vm& vm) {
  vm.jit().setMode(JitMode::Off);
  return 0;
}

// ( xt -- )
Cell compileNow(Vm& vm) {
  if (vm.dataStack().empty()) return kStackUnderflow;
  compileNatively(vm, *vm.sp++);
  return 0;
}

constexpr KernelHostWord kHostWords[] = {
    {"jit-on", turnOn}, {"jit-off", turnOff}, {"jit-compile", compileNow}};

}  // namespace

constinit const ServiceTable kNativeCodeServices = kServices;
constinit const std::span<const KernelHostWord> kKernelHostWords = kHostWords;

void compileNatively(Vm& vm, Cell xt) {
  const std::optional<WordId> word = vm.words.findDefinition(xt);
  if (!word || isJitOn(vm) == 0 || vm.tiering.getStackEntry(*word).getEntryPoint() != nullptr)
    return;
  vm.run([&] { vm.tiering.compileWord(*word, TieringManager::Urgency::Now); });
}

}  // namespace hotglass::forth
