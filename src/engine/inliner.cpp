#include "engine/inliner.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "ir/analysis/cfg.h"
#include "ir/analysis/verifier.h"

namespace hotglass::engine {
namespace {

using ir::BlockId;
using ir::Opcode;
using ir::Value;
using Frequency = frontend::CallSite::Frequency;

// A block that runs less often than this, for each call of its function, is cold.
constexpr float kColdFrequency = 0.01F;

constexpr std::uint32_t kMaxInlinedStackSlotBytes = 256;

// Copies one body into the function that is being built.
class BodyCopy {
 public:
  // `callerState` and `callOrigin` are kInvalid for the root.
  BodyCopy(ir::Builder& builder, const ir::Function& source, Value callerState,
           ir::OriginId callOrigin)
      : b_(builder),
        source_(source),
        callerState_(callerState),
        callOrigin_(callOrigin),
        values_(source.valueCount(), kInvalid<Value>),
        blocks_(source.blockCount(), kInvalid<BlockId>) {
    ir::Function& target = b_.function();
    firstCallee_ = std::ssize(target.callees);
    firstReason_ = std::ssize(target.reasons);
    firstDescriptor_ = std::ssize(target.frameStateDescriptors);
    firstOrigin_ = target.origins.size();
    target.callees.append_range(source.callees);
    target.reasons.append_range(source.reasons);
    target.frameStateDescriptors.append_range(source.frameStateDescriptors);
    for (const ir::Origin& origin : source.origins) {
      target.origins.add({origin.position, mapOrigin(origin.inlinedAt)});
    }
    if (source.stackSlotBytes != 0) stackSlots_ = b_.createStackSlot(source.stackSlotBytes);
    blocks_[ir::kEntry] = b_.block();
  }

  void define(Value source, Value copy) { values_[source] = copy; }

  Value mapValue(Value value) {
    const ir::Inst& inst = source_[value];
    if (inst.op == Opcode::StackSlot && stackSlots_ != kInvalid<Value>) return stackSlots_;
    if (has(inst.op, ir::Floating))
      return b_.function().floating(inst.op, inst.type, inst.immediate);
    return values_[value];
  }

  std::vector<Value> mapValues(std::span<const Value> values) {
    std::vector<Value> copies;
    copies.reserve(values.size());
    for (const Value value : values) copies.push_back(mapValue(value));
    return copies;
  }

  BlockId mapBlock(BlockId block) {
    if (blocks_[block] != kInvalid<BlockId>) return blocks_[block];
    const BlockId copy = b_.createBlock();
    for (const Value param : source_[block].params) {
      define(param, b_.appendBlockParam(copy, source_[param].type));
    }
    return blocks_[block] = copy;
  }

  ir::OriginId mapOrigin(ir::OriginId origin) const {
    return origin == kInvalid<ir::OriginId> ? callOrigin_
                                            : ir::OriginId{firstOrigin_ + indexOf(origin)};
  }

  void copyInstruction(BlockId block, Value value) {
    ir::Inst inst = source_[value];
    std::vector<Value> inputs = mapValues(source_.inputs(value));
    // An address that is valid throughout the callee need not be so before the call.
    if (inst.op == Opcode::Load && inst.flags == ir::MemoryFlags::Always &&
        callerState_ != kInvalid<Value> &&
        !has(source_[source_.input(value, 0)].op, ir::Floating)) {
      inst.flags = ir::MemoryFlags::Here;
    }
    if (has(inst.op, ir::MayDeopt)) inst.immediate += firstReason_;
    if (inst.op == Opcode::Call || inst.op == Opcode::CallPure) inst.immediate += firstCallee_;
    if (inst.op == Opcode::FrameState) {
      inst.immediate += firstDescriptor_;
      const bool isOutermost =
          inputs.empty() || b_.function()[inputs.front()].type != ir::Type::FrameState;
      if (isOutermost && callerState_ != kInvalid<Value>)
        inputs.insert(inputs.begin(), callerState_);
    }
    define(value, b_.append(inst, inputs));
    if (!has(inst.op, ir::Terminator)) return;
    for (const BlockId successor : source_[block].successors) {
      const BlockId copy = mapBlock(successor);
      b_.function()[b_.block()].successors.push_back(copy);
    }
  }

 private:
  ir::Builder& b_;
  const ir::Function& source_;
  Value callerState_;
  ir::OriginId callOrigin_;
  IndexVector<Value, Value> values_;
  IndexVector<BlockId, BlockId> blocks_;
  Value stackSlots_ = kInvalid<Value>;

  // Where the source's tables start in the target's.
  std::int64_t firstCallee_ = 0;
  std::int64_t firstReason_ = 0;
  std::int64_t firstDescriptor_ = 0;
  std::uint32_t firstOrigin_ = 0;
};

class Inliner {
 public:
  Inliner(Program& program, Unit& root, const frontend::InliningLimits& limits,
          std::vector<runtime::Assumption*>& assumptions)
      : program_(program),
        root_(root),
        budget_(limits),
        assumptions_(assumptions),
        function_(root.definition.name),
        b_(function_) {}

  ir::Function run() && {
    const UnitBody& body = getBody(root_);
    function_.results = body.function.results;
    function_.frameSchema = body.function.frameSchema;
    std::vector<Value> parameters;
    parameters.reserve(root_.definition.signature.parameters.size());
    for (const ir::AbiType parameter : root_.definition.signature.parameters) {
      parameters.push_back(b_.appendBlockParam(ir::kEntry, parameter.type));
    }
    copyBody(root_, parameters, kInvalid<Value>, kInvalid<BlockId>, Frequency::Normal);
    return std::move(function_);
  }

 private:
  const UnitBody& getBody(const Unit& unit) {
    auto found = bodies_.find(&unit);
    if (found == bodies_.end()) found = bodies_.emplace(&unit, translateUnit(program_, unit)).first;
    return found->second;
  }

  // Each Return jumps to `continuation`, unless that is kInvalid.
  void copyBody(Unit& unit, ir::Values arguments, Value callerState, BlockId continuation,
                Frequency callFrequency) {
    const UnitBody& body = getBody(unit);
    const ir::Function& source = body.function;
    assumptions_.append_range(body.assumptions);
    assumptions_.push_back(&unit.definitionAssumption);
    budget_.charge(body.size);
    activeUnits_.push_back(&unit);

    BodyCopy copy(b_, source, callerState, b_.origin());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      copy.define(source[ir::kEntry].params[i], arguments[i]);
    }
    const ir::Cfg cfg(source);
    for (const BlockId block : cfg.order()) {
      Frequency frequency =
          cfg.loopOf(block) != kInvalid<ir::LoopId> ? Frequency::InLoop : callFrequency;
      if (cfg.frequency(block) < kColdFrequency) frequency = Frequency::Cold;
      b_.switchToBlock(copy.mapBlock(block));
      const std::vector<Value>& insts = source[block].insts;
      for (std::size_t i = 0; i < insts.size(); ++i) {
        const Value value = insts[i];
        b_.setOrigin(copy.mapOrigin(source[value].origin));
        if (const auto callee = body.calls.find(value); callee != body.calls.end()) {
          const Value call = insts[++i];
          copy.define(call, emitCall(*callee->second, copy.mapValues(getArguments(source, call)),
                                     copy.mapValue(source.getFrameState(value)),
                                     copy.mapValue(source.getFrameState(call)), frequency));
        } else if (source[value].op == Opcode::Return && continuation != kInvalid<BlockId>) {
          b_.jump(continuation, copy.mapValues(source.inputs(value)));
        } else {
          copy.copyInstruction(block, value);
        }
      }
    }
    activeUnits_.pop_back();
  }

  bool shouldInline(const Unit& callee, Frequency frequency) {
    const auto depth = static_cast<std::uint32_t>(activeUnits_.size() - 1);
    if (frequency == Frequency::Cold || !budget_.hasCapacity(depth)) return false;
    const UnitBody& body = getBody(callee);
    const auto isSameSection = [](const ir::FrameSection& a, const ir::FrameSection& b) {
      return a.name == b.name && a.signature == b.signature;
    };
    const auto isSelf = [](const ir::Callee& each) {
      return each.target == ir::Callee::Target::Self;
    };
    if (!std::ranges::equal(body.function.frameSchema, function_.frameSchema, isSameSection) ||
        std::ranges::any_of(body.function.callees, isSelf) ||
        body.function.stackSlotBytes > kMaxInlinedStackSlotBytes) {
      return false;
    }
    const auto countCallee = [&](auto&& units) {
      return static_cast<std::uint32_t>(std::ranges::count(units, &callee));
    };
    return budget_.shouldInline({.calleeSize = body.size,
                                 .depth = depth,
                                 .frequency = frequency,
                                 .hasUncountedCalls = !body.calls.empty(),
                                 .recursionDepth = countCallee(activeUnits_),
                                 .selfCallCount = countCallee(std::views::values(body.calls))});
  }

  Value emitCall(Unit& callee, ir::Values arguments, Value stateBefore, Value stateDuring,
                 Frequency frequency) {
    ir::Callee description = describeCallee(callee.definition);
    if (shouldInline(callee, frequency)) {
      const BlockId continuation = b_.createBlock();
      copyBody(callee, arguments, stateDuring, continuation, frequency);
      b_.switchToBlock(continuation);
      return description.results.empty()
                 ? kInvalid<Value>
                 : b_.appendBlockParam(continuation, description.results[0]);
    }

    b_.poll(stateBefore);
    Value target = b_.constant(0);
    if (&callee == &root_) {
      description.target = ir::Callee::Target::Self;
    } else {
      target = b_.load(ir::Type::Int, {ir::Alias::Volatile},
                       b_.address(callee.tiering.getEntryPointSlot()));
      b_.guard(target, stateBefore, {"the callee is compiled", ir::DeoptKind::UncompiledCallee});
    }
    const std::vector<Value> results = b_.call(description, target, arguments, stateDuring);
    return results.empty() ? kInvalid<Value> : results.front();
  }

  Program& program_;
  Unit& root_;
  frontend::InliningBudget budget_;
  std::vector<runtime::Assumption*>& assumptions_;
  std::map<const Unit*, UnitBody> bodies_;
  std::vector<const Unit*> activeUnits_;  // The root, then each body that is being inlined.
  ir::Function function_;
  ir::Builder b_;
};

}  // namespace

ir::Function buildCompilation(Program& program, Unit& root, const frontend::InliningLimits& limits,
                              std::vector<runtime::Assumption*>& assumptions) {
  return Inliner(program, root, limits, assumptions).run();
}

}  // namespace hotglass::engine
