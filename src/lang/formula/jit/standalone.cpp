#include "lang/formula/jit/standalone.h"

#ifdef __x86_64__
#include <sys/platform/x86.h>
#endif

#include <algorithm>
#include <cstring>

#include "codegen/processor.h"
#include "lang/formula/analysis/simplify.h"
#include "lang/formula/jit/lowering.h"
#include "lang/formula/math/kernel_image.h"
#include "lang/formula/syntax/parser.h"
#include "support/format.h"

namespace hotglass::formula {
namespace {

using ir::Type;
using ir::Value;

bool callsKernel(const Program& program) {
  return program.domain == Domain::Doubles &&
         std::ranges::any_of(program.code, [](Instruction instruction) {
           const std::optional<MathFunction> function = mathFunctionOf(instruction);
           return function && hasKernel(*function);
         });
}

bool hasSameCode(const Program& a, const Program& b) {
  return a.constants == b.constants &&
         std::ranges::equal(a.code, b.code, [](Instruction left, Instruction right) {
           return left.op == right.op && left.operand == right.operand;
         });
}

void addKernelImage([[maybe_unused]] object::Module& module) {
#ifdef HOTGLASS_FUSED_KERNELS
  const std::span<const std::uint8_t> image = getKernelImage();
  codegen::MachineCode code{.bytes = {image.begin(), image.end()}};
  std::memcpy(&code.instructionBytes, image.last(sizeof code.instructionBytes).data(),
              sizeof code.instructionBytes);
  module.addMachineCode(std::string(kKernelImageSymbol), std::move(code));
#endif
}

// Returns a value that is not zero if the running processor can execute the kernels. Only on x86-64
// is that in doubt, and there this does what glibc's CPU_FEATURE_ACTIVE does.
Value emitKernelSupportTest(ir::Builder& b) {
  Value isSupported = b.constant(1);
#ifdef __x86_64__
  constexpr int kBitsPerRegister = 32;
  constexpr int kRegistersPerLeaf = 4;
  for (const int feature : {x86_cpu_FMA, x86_cpu_AVX2}) {
    const int registerIndex = feature / kBitsPerRegister;
    const Value leaf = callPureSymbol(b, "__x86_get_cpuid_feature_leaf", Type::Int,
                                      {b.constant(registerIndex / kRegistersPerLeaf)});
    const std::size_t offset = offsetof(cpuid_feature, active_array) +
                               registerIndex % kRegistersPerLeaf * sizeof(std::uint32_t);
    const Value bits = b.load(Type::Int, {.width = ir::Width::U32}, leaf, offset);
    isSupported = b.bitAnd(
        isSupported, b.emit(ir::Opcode::ShrU, {bits, b.constant(feature % kBitsPerRegister)}));
  }
#endif
  return isSupported;
}

// A function like that of `program`, which forwards to `kernelSymbol` if the processor can run it,
// and otherwise to `fallbackSymbol`.
ir::Function buildDispatcher(const Program& program, const std::string& symbol,
                             const std::string& kernelSymbol, const std::string& fallbackSymbol) {
  ir::Function function(symbol, ir::Convention::C);
  if (!program.hasResultList) function.results = {Type::Float};
  ir::Builder b(function);
  std::vector<Value> arguments{b.appendBlockParam(ir::kEntry)};
  if (program.hasResultList) arguments.push_back(b.appendBlockParam(ir::kEntry));
  const auto forwardTo = [&](ir::BlockId block, const std::string& name) {
    b.switchToBlock(block);
    const ir::Callee callee{
        .name = name, .results = function.results, .target = ir::Callee::Target::Symbol};
    b.ret(b.call(callee, b.constant(0), arguments));
  };
  const ir::BranchTargets isSupported =
      b.branch(emitKernelSupportTest(b), ir::BranchProbability::Usual);
  forwardTo(isSupported.ifTrue, kernelSymbol);
  forwardTo(isSupported.ifFalse, fallbackSymbol);
  return function;
}

}  // namespace

object::Module compileStandalone(const Span& text, const Scope& scope, const std::string& symbol,
                                 const runtime::Options& options) {
  if (std::ranges::count(kMathFunctions, symbol, &MathInfo::name) != 0) {
    throw std::invalid_argument(formatted("'{}' is the name of a C library function", symbol));
  }
  object::Module module(text.source->name, options.optimizer, options.codegen);
  const auto addVersion = [&](const Program& program, const std::string& name) {
    const Target target{codegen::capabilitiesOf(options.codegen.cpu), program.mathLibrary,
                        /*isObjectFile=*/true};
    ir::Function function = lowerRow(program, target, name);
    module.add(function, name == symbol ? object::Linkage::Exported : object::Linkage::Local);
  };

  const Program program = simplify(parse(text, scope));
  const bool hasKernels = program.mathLibrary == MathLibrary::Kernels;
  std::optional<Program> fallback;
  if (hasKernels && !codegen::fusesMultiplyAdd(options.codegen.cpu)) {
    fallback = simplify(parse(text, scope), MathLibrary::C);
    if (!callsKernel(program) && hasSameCode(program, *fallback)) fallback.reset();
  }

  if (fallback) {
    const std::string kernelSymbol = symbol + ".kernels";
    const std::string fallbackSymbol = symbol + ".libm";
    ir::Function dispatcher = buildDispatcher(program, symbol, kernelSymbol, fallbackSymbol);
    module.add(dispatcher, object::Linkage::Exported);
    addVersion(program, kernelSymbol);
    addVersion(*fallback, fallbackSymbol);
  } else {
    addVersion(program, symbol);
  }
  if (hasKernels && callsKernel(program)) addKernelImage(module);
  return module;
}

}  // namespace hotglass::formula
