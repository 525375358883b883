#include "tests/support/shrink.h"

#include <algorithm>
#include <utility>

namespace hotglass::harness {
namespace {

using enum Choice::Kind;
using Clock = std::chrono::steady_clock;

bool isSimpler(const Choices& a, const Choices& b) {
  if (a.size() != b.size()) return a.size() < b.size();
  return std::ranges::lexicographical_compare(a, b, {}, &Choice::number, &Choice::number);
}

struct Shrinker {
  // Large steps come first, because they leave less for the others to try.
  void run() {
    for (Choices before; before != best;) {
      before = best;
      forEachChoice(Open, [&](std::size_t open) { replace(open + 1, findGroupEnd(open) - 1, {}); });
      forEachChoice(Open, [&](std::size_t open) { promoteSubgroup(open); });
      forEachChoice(Number, [&](std::size_t index) { reduceNumber(index); });
    }
  }

  void forEachChoice(Choice::Kind kind, FunctionRef<void(std::size_t)> simplify) const {
    for (std::size_t i = 0; i < best.size() && Clock::now() < deadline; ++i) {
      if (best[i].kind == kind) simplify(i);
    }
  }

  std::size_t findGroupEnd(std::size_t open) const {
    return open + 1 + countToGroupEnd(std::span(best).subspan(open + 1));
  }

  void promoteSubgroup(std::size_t open) {
    const std::size_t end = findGroupEnd(open);
    for (std::size_t inner = open + 1; inner < end; ++inner) {
      if (best[inner].kind != Open) continue;
      const std::size_t innerEnd = findGroupEnd(inner);
      if (replace(open, end, {&best[inner], innerEnd - inner})) return;
      inner = innerEnd - 1;
    }
  }

  void reduceNumber(std::size_t index) {
    const std::uint64_t number = best[index].number;
    std::uint64_t tried = number;
    for (const std::uint64_t smaller : {std::uint64_t{0}, number / 2, number - 1}) {
      if (smaller >= number || std::exchange(tried, smaller) == smaller) continue;
      const Choice choice{Number, smaller};
      if (replace(index, index + 1, {&choice, 1})) return;
    }
  }

  bool replace(std::size_t first, std::size_t end, std::span<const Choice> replacement) {
    Choices script(best.begin(), best.begin() + first);
    script.insert(script.end(), replacement.begin(), replacement.end());
    script.insert(script.end(), best.begin() + end, best.end());
    Choices used;
    RandomSource random(script, &used);
    generate(random);
    if (!isSimpler(used, best) || !fails()) return false;
    best = std::move(used);
    return true;
  }

  Choices best;
  FunctionRef<void(RandomSource&)> generate;
  FunctionRef<bool()> fails;
  Clock::time_point deadline;
};

}  // namespace

Choices shrink(Choices failing, FunctionRef<void(RandomSource&)> generate,
               FunctionRef<bool()> fails, std::chrono::seconds timeout) {
  Shrinker shrinker{std::move(failing), generate, fails, Clock::now() + timeout};
  shrinker.run();
  return shrinker.best;
}

}  // namespace hotglass::harness
