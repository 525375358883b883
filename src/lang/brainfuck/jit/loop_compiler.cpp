#include "lang/brainfuck/jit/loop_compiler.h"

#include "lang/brainfuck/jit/interpreter_cost.h"

namespace hotglass::brainfuck {
namespace {

constexpr ir::DeoptReason kInBounds{"the pointer is in bounds, and no stop was requested"};
constexpr ir::DeoptReason kOmittedLoop{"an omitted inner loop is not entered",
                                       ir::DeoptKind::Unreached};

// A loop this small costs less to include than a second compilation would.
constexpr std::uint32_t kSmallColdLoop = 8;
constexpr std::uint32_t kMaxDoublings = 20;

constexpr std::uint64_t kIrInstructionsPerOp = 4;

constexpr auto kFrameSchema = frontend::makeFrameSchema(kPointerSection);

ir::Value emitFrameState(ir::Builder& b, const Op& resumeOp, ir::Value pointer) {
  frontend::FrameStateWriter writer;
  writer.append(kPointerSection, pointer);
  return writer.emit(b, getPosition(resumeOp));
}

ir::Callee makeStreamCallee(std::string name, std::vector<ir::Type> results) {
  return {.name = std::move(name), .results = std::move(results), .reads = 0, .writes = 0};
}

}  // namespace

void LoopCompiler::compile(Loop& loop) {
  runtime::Jit& jit = machine_.jit_;
  const bool hasProfile = jit.mode() == runtime::JitMode::Auto;
  const std::uint32_t doublings =
      std::min(2 * loop.tieringState.getCompilationCount(), kMaxDoublings);
  maxColdSize_ = hasProfile ? kSmallColdLoop << doublings : UINT32_MAX;
  loop.deoptCount = 0;

  runtime::CompilationJob job = jit.begin();
  // The name needs a line index, which is slow to build, and only an observer reads it.
  ir::Function function(jit.options().observer ? machine_.sourceMap_.getLoopName(loop) : "loop");
  function.frameSchema.assign(kFrameSchema.begin(), kFrameSchema.end());
  function.onlyContext = &machine_.context_;
  ir::Builder b(function);
  const ir::Value pointer = b.appendBlockParam(ir::kEntry);
  lowerLoop(b, loop, pointer,
            {machine_.program_.dialect(), jit.options().codegen.cpu, machine_.program_.getIdioms(),
             hasProfile},
            *this);
  // Lowering has already optimized the code. The other passes triple the compile time for little
  // gain.
  job.optLevel = opt::OptLevel::Baseline;
  jit.install(loop.tieringState, function, std::move(job));
  if (machine_.context_.isSafepointRequested()) machine_.context_.handleSafepoint();
}

void LoopCompiler::compileIfProfitable(Loop& loop) {
  const runtime::TieringPolicy& policy = machine_.jit_.getTieringPolicy();
  const InterpreterCost cost = computeInterpreterCost(loop);
  const std::uint64_t deoptWork =
      loop.deoptCount * policy.getParameters()[runtime::Parameter::DeoptCost];
  const runtime::CompilationCandidate candidate{
      .level = opt::OptLevel::Baseline,
      .instructionCount = cost.size * kIrInstructionsPerOp,
      .executionCount = loop.profile.repeats,
      .measuredWork = cost.getUnchargedWork() + deoptWork};
  if (policy.shouldCompile(loop.tieringState, candidate,
                           machine_.context_.getCompilationBudget())) {
    loop.chargedWork += cost.getUnchargedWork();
    return compile(loop);
  }
  loop.nextReviewAt = runtime::TieringPolicy::getNextReviewCount(loop.profile.repeats);
}

void LoopCompiler::handleOmittedLoop(Loop& loop) {
  const runtime::DeoptEvent event{kOmittedLoop.kind, ++loop.deoptCount,
                                  loop.tieringState.getCompilationCount()};
  if (machine_.jit_.getDeoptPolicy().selectAction(event) == runtime::DeoptAction::Recompile) {
    compileIfProfitable(loop);
  }
}

ir::Value LoopCompiler::emitEnvironment(ir::Builder& b) {
  return b.add(b.context(), machine_.context_.offsetOf(&machine_.environment_));
}

void LoopCompiler::write(ir::Builder& b, ir::Value byte) {
  b.call(makeStreamCallee("write", {}), b.address(Machine::write), {b.address(&machine_), byte});
}

ir::Value LoopCompiler::read(ir::Builder& b) {
  return b.call(makeStreamCallee("read", {ir::Type::Int}), b.address(Machine::read),
                {b.address(&machine_)})[0];
}

void LoopCompiler::stop(ir::Builder& b, const Op& at, ir::Value pointer) {
  b.deopt(emitFrameState(b, at, pointer), kInBounds);
}

bool LoopCompiler::shouldInline(Loop& inner) {
  inner.deoptCount = 0;  // Otherwise every level of a deep nest is recompiled.
  return inner.isTranslated() && (inner.profile.entries > 0 || inner.size <= maxColdSize_);
}

ir::Value LoopCompiler::emitOutOfLineLoop(ir::Builder& b, const Op& enter, ir::Value pointer) {
  b.deopt(emitFrameState(b, enter, pointer), kOmittedLoop);
  return kInvalid<ir::Value>;
}

}  // namespace hotglass::brainfuck
