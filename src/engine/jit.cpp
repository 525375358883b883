#include "hotglass/engine/jit.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "engine/inliner.h"
#include "engine/options.h"
#include "engine/source_table.h"
#include "runtime/context.h"
#include "support/format.h"
#include "support/scope_exit.h"

namespace hotglass::engine {
namespace {

using ir::Type;
using runtime::Parameter;

constexpr std::size_t kMaxParameters = 2 * ir::kMaxNativeValues;

void checkDefinition(const UnitDefinition& definition) {
  const auto isScalar = [](ir::AbiType abi) {
    return ir::isData(abi.type) && !ir::isVector(abi.type);
  };
  const auto isInteger = [](ir::AbiType abi) {
    return abi.type == Type::Int || abi.type == Type::Int32;
  };
  const std::ptrdiff_t integerCount =
      std::ranges::count_if(definition.signature.parameters, isInteger);
  const std::ptrdiff_t floatCount = std::ssize(definition.signature.parameters) - integerCount;
  std::string problem;
  if (std::max(integerCount, floatCount) > ir::kMaxNativeValues) {
    problem = formatted("has {} integer and {} float parameters; the limit for each is {}",
                        integerCount, floatCount, ir::kMaxNativeValues);
  }
  if (!std::ranges::all_of(definition.signature.parameters, isScalar) ||
      (definition.signature.result != Type::Void && !isScalar(definition.signature.result))) {
    problem = "has a parameter or a result that is not a scalar";
  }
  if (definition.signature.isVariadic) problem = "is variadic";
  if (!definition.translate) problem = "has no translate function";
  if (!problem.empty())
    throw std::invalid_argument(formatted("unit '{}' {}", definition.name, problem));
}

bool needsEntryStub(const UnitDefinition& definition) {
  const auto isInt = [](ir::AbiType abi) { return abi.type == Type::Int; };
  return definition.signature.parameters.size() > 2 ||
         !std::ranges::all_of(definition.signature.parameters, isInt) ||
         !(definition.signature.result == Type::Void || isInt(definition.signature.result));
}

bool isVisible(const frontend::FrameStateReader& frame) {
  return frame.getResumePoint() != kHiddenResumePoint;
}

}  // namespace

class Jit::Implementation {
 public:
  Implementation(const Options& options, ResolvedOptions resolved)
      : optLevel_(options.optLevel),
        inspector_(std::move(resolved.inspector)),
        jit(std::move(resolved.runtime), {}, sources),
        context(jit, options.stackBytes) {}

  UnitId addUnit(UnitDefinition definition) {
    checkDefinition(definition);
    sources.addDefinition(definition.range, definition.name);
    Unit& unit = program.units.emplace_back();
    if (needsEntryStub(definition)) {
      const auto [resultType, resultWidth] = definition.signature.result;
      std::vector<Type> types{resultType};
      for (const ir::AbiType parameter : definition.signature.parameters)
        types.push_back(parameter.type);
      unit.entryStub = &entryStubs_[{types, resultWidth}];
    }
    unit.definition = std::move(definition);
    return static_cast<UnitId>(program.units.size() - 1);
  }

  Execution execute(Unit& unit, std::span<const std::int64_t> arguments) {
    if (arguments.size() != unit.definition.signature.parameters.size()) {
      throw std::invalid_argument(formatted("unit '{}' got {} arguments; expected {}",
                                            unit.definition.name, arguments.size(),
                                            unit.definition.signature.parameters.size()));
    }
    if (unit.tiering.getEntryPoint() == nullptr && !countExecution(unit)) return {};
    Execution execution;
    context.run([&] {
      if (context.isSafepointRequested()) context.handleSafepoint();
      if (unit.tiering.getEntryPoint() == nullptr) compile(unit);
      if (unit.tiering.getEntryPoint() != nullptr && !context.stackIsLow()) {
        execution = enter(unit, arguments);
      }
    });
    return execution;
  }

 private:
  // Returns whether the unit is hot.
  bool countExecution(Unit& unit) {
    const runtime::TieringPolicy& policy = jit.getTieringPolicy();
    if (unit.definition.isLoop) return policy.countBackEdge(unit.tiering);
    return policy.countCall(unit.tiering, 1 + std::exchange(extraCallCount_, 0));
  }

  bool shouldCompile(Unit& unit) {
    return jit.getTieringPolicy().shouldCompile(
        unit.tiering, {optLevel_, unit.instructionCount, unit.tiering.getHotCount()},
        context.getCompilationBudget());
  }

  // The policy needs the size of the IR, so a large unit is translated once only to measure it.
  void compile(Unit& unit) {
    if (unit.isCompiling || !shouldCompile(unit)) return;
    unit.isCompiling = true;
    const ScopeExit endCompilation([&] { unit.isCompiling = false; });
    try {
      runtime::CompilationJob job = jit.begin();
      job.optLevel = optLevel_;
      ir::Function function =
          buildCompilation(program, unit, jit.getParameters().getInliningLimits(), job.assumptions);
      verifySupport(function, jit.options().codegen.cpu);
      if (std::exchange(unit.instructionCount, function.valueCount()) == 0 &&
          !shouldCompile(unit)) {
        return;
      }
      if (unit.entryStub != nullptr && unit.entryStub->getEntryPoint() == nullptr) {
        ir::Function stub = buildEntryStub(unit.definition);
        if (jit.install(*unit.entryStub, stub, jit.begin()) == nullptr) {
          throw BailoutError({"its entry stub could not be compiled"});
        }
      }
      jit.install(unit.tiering, function, std::move(job));
    } catch (const BailoutError& error) {
      jit.bailOut(unit.tiering, unit.definition.name, error.getReason());
    } catch (const ir::InvalidIrError& error) {
      throw sources.locateError(error);
    }
  }

  Execution enter(const Unit& unit, std::span<const std::int64_t> arguments) {
    std::array<std::int64_t, kMaxParameters> slots{};
    std::ranges::copy(arguments, slots.begin());
    const void* code = unit.tiering.getEntryPoint();
    const codegen::Entered entered =
        unit.entryStub == nullptr
            ? context.enter(code, slots[0], slots[1])
            : context.enter(unit.entryStub->getEntryPoint(), reinterpret_cast<std::intptr_t>(code),
                            reinterpret_cast<std::intptr_t>(slots.data()));
    if (!entered.returned) return handleDeopt();
    if (unit.definition.signature.result == Type::Void) return {Execution::Status::Returned};
    return {Execution::Status::Returned, unit.entryStub == nullptr ? entered.result : slots[0]};
  }

  // The frames are copied, because leaving Context::run() may free the code that describes them.
  Execution handleDeopt() {
    const runtime::DeoptInfo& deopt = context.getLastDeopt();
    descriptors_.clear();
    descriptors_.reserve(deopt.frames.size());
    frames_.clear();
    for (const runtime::TranslatedFrame& frame : deopt.frames) {
      if (!isVisible(frame)) continue;
      frames_.emplace_back(descriptors_.emplace_back(frame.getDescriptor()),
                           frame.getValues().data());
    }
    ++deoptimizationCount;

    const runtime::Parameters& parameters = jit.getParameters();
    switch (jit.getDeoptPolicy().selectAction({deopt.reason.kind, deopt.count})) {
      case runtime::DeoptAction::Ignore: break;
      case runtime::DeoptAction::CountCallee:
        extraCallCount_ =
            parameters[Parameter::DeoptCost] / std::max(parameters[Parameter::WorkPerCount], 1U);
        break;
      case runtime::DeoptAction::StopSpeculating:
        program.failedSpeculations.insert(deopt.frames.back().getResumePoint());
        [[fallthrough]];
      case runtime::DeoptAction::Recompile: jit.retire(deopt.code(), deopt.reason.text); break;
    }
    return {.status = Execution::Status::Deoptimized, .frames = frames_};
  }

  OptLevel optLevel_;
  std::shared_ptr<Inspector::State> inspector_;
  // By the types of the result and the parameters, and the result's width.
  std::map<std::pair<std::vector<Type>, ir::Width>, runtime::TieringState> entryStubs_;
  std::vector<ir::FrameStateDescriptor> descriptors_;
  std::vector<frontend::FrameStateReader> frames_;

  // After a deoptimization for an uncompiled callee, the interpreter's next call is of that callee.
  std::uint32_t extraCallCount_ = 0;

 public:
  SourceTable sources;
  Program program;
  runtime::Jit jit;
  runtime::Context context;
  std::size_t deoptimizationCount = 0;
};

Jit::Jit(const Options& options)
    : implementation_(std::make_unique<Implementation>(options, resolveOptions(options))) {}

Jit::~Jit() = default;

std::uint32_t Jit::addSource(std::string name, std::string text) {
  return implementation_->sources.addSource(
      std::make_shared<Source>(std::move(name), std::move(text)));
}

UnitId Jit::addUnit(UnitDefinition definition) {
  return implementation_->addUnit(std::move(definition));
}

Execution Jit::execute(UnitId unit, std::span<const std::int64_t> arguments) {
  return implementation_->execute(implementation_->program.getUnit(unit), arguments);
}

void Jit::run(const std::function<void()>& interpreter) {
  implementation_->context.run(interpreter);
}

void Jit::notePosition(ir::SourceRange range) {
  implementation_->context.notePosition(range.toPosition());
}

void Jit::retire(UnitId unit, std::string_view reason) {
  Unit& retired = implementation_->program.getUnit(unit);
  implementation_->jit.invalidate(retired.definitionAssumption, reason);
  retired.instructionCount = 0;
  retired.tiering.clearBailout();
}

AssumptionId Jit::addAssumption() {
  std::deque<runtime::Assumption>& assumptions = implementation_->program.assumptions;
  assumptions.emplace_back();
  return static_cast<AssumptionId>(assumptions.size() - 1);
}

void Jit::invalidate(AssumptionId assumption, std::string_view reason) {
  implementation_->jit.invalidate(implementation_->program.getAssumption(assumption), reason);
}

void Jit::interrupt() { implementation_->context.interrupt(); }

bool Jit::takeInterrupt() { return implementation_->context.takeInterrupt(); }

void Jit::visitFrames(const std::function<void(const frontend::FrameStateReader&)>& visit) {
  implementation_->context.visitFrames([&](const runtime::TranslatedFrame& frame) {
    if (isVisible(frame)) visit(frame);
  });
}

JitStatistics Jit::getStatistics() const {
  const runtime::Stats stats = implementation_->jit.stats();
  return {stats.compilations, stats.bailouts, implementation_->deoptimizationCount,
          stats.retirements, stats.liveBytes};
}

}  // namespace hotglass::engine
