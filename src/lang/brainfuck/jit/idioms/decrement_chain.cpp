#include "lang/brainfuck/jit/idioms/decrement_chain.h"

#include <algorithm>

#include "ir/arithmetic.h"

namespace hotglass::brainfuck {
namespace {

constexpr std::uint32_t kMinDepth = 3;
constexpr std::uint32_t kMaxDepth = 255;

// Returns the additions of a run-once body that only adds and then enters a loop on the same cell.
// Returns an empty span for any other body.
std::span<const Op> getLevelAdditions(const Loop& loop) {
  const std::span<const Op> body = loop.body;
  if (body.size() < 2 || loop.canRepeat() || body.back().offset != 0) return {};
  const Op& enter = body[body.size() - 2];
  const std::span<const Op> additions = body.first(body.size() - 2);
  const bool isLevel =
      enter.kind == Op::Kind::Enter && enter.offset == 0 && getCounterStep(additions) != 0;
  return isLevel ? additions : std::span<const Op>();
}

}  // namespace

std::optional<DecrementChainIdiom> DecrementChainIdiom::match(const Op& enter) {
  const auto isEqual = [](const Op& a, const Op& b) {
    return a.offset == b.offset && a.value == b.value;
  };
  DecrementChainIdiom chain{getLevelAdditions(*enter.loop), &enter};
  for (; chain.depth < kMaxDepth; ++chain.depth) {
    const std::span<const Op> level = getLevelAdditions(*chain.innerEnter->loop);
    if (level.empty() || !std::ranges::equal(level, chain.additions, isEqual)) break;
    chain.innerEnter = level.data() + level.size();
  }
  return chain.depth >= kMinDepth ? std::optional(chain) : std::nullopt;
}

void DecrementChainIdiom::lower(AbstractState& state) const {
  ir::Builder& b = state.getBuilder();
  const ir::Value iterationsPerUnit = state.constant(ir::inverseOf(-getCounterStep(additions)));
  const ir::Value tripCount = state.zeroExtend(b.mul(state.get(0), iterationsPerUnit));
  const ir::Value limit = b.constant(depth);
  const ir::Value levelCount =
      b.select(b.compare(ir::Condition::Below, tripCount, limit), tripCount, limit);
  for (const Op& op : additions) state.add(op.offset, b.mul(levelCount, state.constant(op.value)));
}

}  // namespace hotglass::brainfuck
