#include "lang/omega/jit/guard_builder.h"

namespace hotglass::omega {
namespace {

constexpr std::size_t kMaxDispatchTableLength = 16;

// After this many compilations, a version no longer speculates on the quotes that it is passed.
constexpr std::uint32_t kMaxQuoteSpeculations = 8;

constexpr ir::DeoptReason kIsInteger{"the value is an integer", DeoptKind::OperandCheck};

}  // namespace

bool isDispatchTable(Value value) {
  if (value.tag != Tag::Quote || value.quote()->length > kMaxDispatchTableLength) return false;
  const std::span<const Value> items = value.quote()->items();
  return std::ranges::count(items, Tag::Quote, &Value::tag) == std::ssize(items) &&
         std::ranges::any_of(items, [](Value item) { return getCallCount(item.quote()) > 1; });
}

// A guard that remains after repeated failures at its site is required, so its kind is weakened to
// one that does not trigger the same recompilation again.
ir::DeoptReason GuardBuilder::classify(ir::DeoptReason reason) const {
  using enum DeoptKind;
  if (reason.kind == Speculation && !canSpeculate()) reason.kind = OperandCheck;
  if (reason.kind == OperandCheck && getFeedback().isInterpreted) reason.kind = Expected;
  return reason;
}

bool GuardBuilder::check(ir::Value condition, ir::DeoptReason reason) {
  const std::optional<std::int64_t> known = b_.function().constantOf(condition);
  if (!known) b_.guard(condition, frames_.emitFrameState(), classify(reason));
  if (known == 0) deoptimize(reason);
  return state_.isReachable;
}

void GuardBuilder::deoptimize(ir::DeoptReason reason, ir::Value frameState) {
  b_.deopt(frameState == kInvalid<ir::Value> ? frames_.emitFrameState() : frameState,
           classify(reason));
  b_.switchToBlock(b_.createBlock());
  state_.isReachable = false;
}

bool GuardBuilder::checkTag(TaggedValue value, Tag tag, DeoptKind kind) {
  static constexpr std::string_view kConditions[] = {
      "no local has this name", "the value is a small integer", "the value is a big integer",
      "the value is a symbol",  "the value is a string",        "the value is a { } item",
      "the value is a quote"};
  if (b_.getKnownTag(value) == tag) return state_.isReachable;
  check(b_.hasTag(value, tag), {kConditions[std::to_underlying(tag)], kind});
  if (b_.getKnownTag(value)) return false;
  for (const LiveValue& live : state_.collectLiveValues()) {
    if (*live.tag == value.tag) *live.tag = b_.constant(tag);
  }
  return state_.isReachable;
}

void GuardBuilder::checkInteger(TaggedValue value) {
  const std::optional<Tag> tag = b_.getKnownTag(value);
  if (!tag) check(b_.compare(Condition::LessEqual, value.tag, b_.constant(Tag::Big)), kIsInteger);
  if (tag && !isInteger(*tag)) deoptimize(kIsInteger);
}

void GuardBuilder::speculateSmallInteger(TaggedValue value) {
  if (b_.getKnownTag(value) || !canSpeculate()) return checkInteger(value);
  speculateTag(value, Tag::Small);
}

ir::Value GuardBuilder::emitChecked(ir::Opcode opcode, ir::Value x, ir::Value y) {
  return b_.checked(opcode, x, y, frames_.emitFrameState(),
                    {"the result fits in 64 bits", DeoptKind::Speculation});
}

void GuardBuilder::speculateQuote(int depth) {
  Compilation& compilation = b_.compilation;
  const TaggedValue value = state_.peek(depth);
  const Value* sample = findFact(b_.facts.samples, value.payload);
  if (sample == nullptr || sample->tag != Tag::Quote || !compilation.isOptimizing() ||
      compilation.version.tieringState.getCompilationCount() >= kMaxQuoteSpeculations) {
    return;
  }
  if (compilation.isShared) return compilation.cancelSharing();

  constexpr ir::DeoptReason kIsSample{"the quote is the profiled one", DeoptKind::StaleConstant};
  const TaggedValue quote = b_.constant(*sample);
  check(b_.hasTag(value, Tag::Quote), kIsSample);
  check(b_.compare(Condition::Equal, value.payload, quote.payload), kIsSample);
  state_.stack.replace(depth, {quote.tag, quote.payload});
}

void GuardBuilder::speculateDispatchTable(int depth) {
  const Value* sample = findFact(b_.facts.samples, state_.peek(depth).payload);
  if (sample != nullptr && isDispatchTable(*sample)) speculateQuote(depth);
}

void GuardBuilder::checkTierUp(const Routine& routine, runtime::Parameter threshold) {
  if (b_.compilation.isOptimizing()) return;
  const ir::Value callCount = b_.loadInt(kCallCounter, b_.address(&routine.callCount));
  check(b_.compare(Condition::Less, callCount, b_.tab.jit().getParameters()[threshold]),
        {"the call count is below the tier-up threshold", DeoptKind::TierUp});
}

std::vector<ir::Value> GuardBuilder::callRuntime(std::string_view name, ir::Value target,
                                                 ir::Values arguments, std::size_t resultCount) {
  const ir::Value frameState = frames_.emitFrameState();
  ir::Callee callee{.name = std::string(name), .writes = ir::setOf(memory::kFreeCells)};
  callee.results.assign(resultCount, ir::Type::Int);
  std::vector<ir::Value> results = b_.call(callee, target, arguments, frameState);

  // A guard may fail spuriously, and the interpreter would then repeat the call's side effects.
  const ir::BranchTargets targets = b_.branch(results[0], ir::BranchProbability::Always);
  b_.switchToBlock(targets.ifFalse);
  b_.deopt(frameState, classify(kWordSucceeds));
  b_.switchToBlock(targets.ifTrue);
  return results;
}

}  // namespace hotglass::omega
