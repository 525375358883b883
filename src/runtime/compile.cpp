#include "runtime/compile.h"

#include <cstddef>

#include "codegen/abi.h"
#include "hotglass/engine/builder.hpp"
#include "runtime/pipeline.h"

namespace hotglass::runtime {
namespace {

// Puts a guard that fails now and then before each one that may deoptimize. This comes after
// optimization, so that it tests the states that real code has.
void forceGuardsToFail(ir::Function& function, std::uint32_t period) {
  constexpr ir::Access kCounter{ir::Alias::Volatile};
  constexpr std::int64_t kOffset = offsetof(codegen::ContextHeader, guardsRun);

  ir::Builder b(function);
  for (std::uint32_t i = 0; i < function.blockCount(); ++i) {
    b.switchToBlock(ir::BlockId{i});
    for (const ir::Value value : std::exchange(function[b.block()].insts, {})) {
      const ir::Inst inst = function[value];
      if (has(inst.op, ir::MayDeopt) && !has(inst.op, ir::Terminator)) {
        b.setOrigin(inst.origin);
        const ir::Value count = b.add(b.load(ir::Type::Int, kCounter, b.context(), kOffset), 1);
        b.store(kCounter, count, b.context(), kOffset);
        b.guard(b.emit(ir::Opcode::RemU, {count, b.constant(period)}),
                function.getFrameState(value), function.reasons[inst.immediate]);
      }
      function[b.block()].insts.push_back(value);
    }
  }
}

}  // namespace

std::expected<CompiledCode, BailoutReason> runPipeline(
    ir::Function& function, opt::OptLevel optLevel, const Options& options,
    const SourceMap& sourceMap, Clock::time_point started, std::size_t maxFrameBytes) {
  if (!codegen::hasBackend())
    return std::unexpected(BailoutReason{"there is no back end for this processor"});
  CompiledCode compiled;
  try {
    opt::optimize(function, optLevel, options.optimizer);
    if (options.failGuardsEvery != 0) forceGuardsToFail(function, options.failGuardsEvery);
    compiled.machineCode = codegen::generate(function, options.codegen);
  } catch (const BailoutError& error) {
    return std::unexpected(error.getReason());
  }
  if (const std::size_t frameBytes = compiled.machineCode.frameBytes; frameBytes > maxFrameBytes) {
    return std::unexpected(
        BailoutReason::exceedLimit("stack frame", frameBytes, "bytes", maxFrameBytes));
  }
  compiled.block = CodeBlock(compiled.machineCode.bytes, options.packing);
  if (!compiled.block) return std::unexpected(BailoutReason{"executable memory was refused"});
  if (options.observer != nullptr) {
    options.observer->compiled({function, compiled.machineCode, compiled.block.bytes().data(),
                                sourceMap, Clock::now() - started});
  }
  return compiled;
}

CompiledCode compile(ir::Function& function, opt::OptLevel optLevel, const Options& options,
                     const SourceMap& sourceMap, Clock::time_point started,
                     std::size_t maxFrameBytes) {
  auto compiled = runPipeline(function, optLevel, options, sourceMap, started, maxFrameBytes);
  if (compiled) return std::move(*compiled);
  if (options.observer != nullptr)
    options.observer->bailedOut(function.name, compiled.error().text);
  return {};
}

}  // namespace hotglass::runtime
