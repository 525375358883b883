#include "tests/support/random_source.h"

#include <algorithm>
#include <cmath>

namespace hotglass::harness {
namespace {

using enum Choice::Kind;

// Steele, Lea and Flood's SplitMix64.
std::uint64_t advanceSplitMix(std::uint64_t& state) {
  std::uint64_t z = state += 0x9E3779B97F4A7C15;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

}  // namespace

RandomSource::RandomSource(std::uint64_t seed, Choices* record) : state_(seed), record_(record) {
  swarmMask_ = advanceSplitMix(state_);
  state_ = advanceSplitMix(state_);
}

int RandomSource::drawKind(std::size_t limit, int line) {
  if (isReplaying_) return drawBelow(limit);
  // All kinds, or about a half, a quarter or an eighth of them.
  std::uint64_t allowed = UINT64_MAX;
  std::uint64_t site = swarmMask_ + (std::uint64_t{limit} << 32) + line;
  for (int halvings = swarmMask_ % 4; halvings > 0; --halvings) allowed &= advanceSplitMix(site);
  allowed |= std::uint64_t{1} << advanceSplitMix(site) % limit % 64;
  std::uint64_t kind = 0;
  do kind = advanceSplitMix(state_) % limit;
  while ((allowed >> kind % 64 & 1) == 0);
  return static_cast<int>(drawInRange(kind, kind));
}

std::uint64_t RandomSource::drawInRange(std::uint64_t minimum, std::uint64_t maximum) {
  std::uint64_t number = 0;
  if (!isReplaying_) {
    const __uint128_t count = __uint128_t{maximum - minimum} + 1;
    number = minimum + static_cast<std::uint64_t>(advanceSplitMix(state_) * count >> 64);
  } else if (isNextChoice(Number)) {
    number = std::min(script_.front().number, maximum);
    script_ = script_.subspan(1);
  }
  if (record_ != nullptr) record_->push_back({Number, number});
  return number;
}

bool RandomSource::isNextChoice(Choice::Kind kind) const {
  return missingGroupCount_ == 0 && !script_.empty() && script_.front().kind == kind;
}

void RandomSource::openGroup() {
  if (record_ != nullptr) record_->push_back({Open});
  while (isNextChoice(Number)) script_ = script_.subspan(1);
  if (isNextChoice(Open)) {
    script_ = script_.subspan(1);
  } else {
    ++missingGroupCount_;
  }
}

void RandomSource::closeGroup() {
  if (record_ != nullptr) record_->push_back({Close});
  if (missingGroupCount_ == 0) {
    script_ = script_.subspan(countToGroupEnd(script_));
  } else {
    --missingGroupCount_;
  }
}

std::int64_t RandomSource::drawInteger() {
  switch (drawKind(8)) {
    case 0:
    case 1: return chooseAmong({0, 1, -1});
    case 2:
    case 3: return drawBelow(24) - 6;
    case 4: return chooseAmong({255, 256, 65535, 127, -128, 63, 1000});
    case 5:
      return chooseAmong<std::int64_t>({INT64_MIN, INT64_MAX, INT32_MIN, INT32_MAX, UINT32_MAX});
    case 6: {
      const std::uint64_t power = std::uint64_t{1} << drawBelow(64);
      const std::uint64_t delta = chooseAmong({0, 1, -1});
      return (drawOneIn(2) ? -power : power) + delta;
    }
    default: return drawBits();
  }
}

double RandomSource::drawDouble() {
  return drawBelow(3) == 0 ? chooseAmong({0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 1e300, 0x1p63, HUGE_VAL})
                           : (drawBelow(2000) - 1000) / 8.0;
}

std::size_t countToGroupEnd(std::span<const Choice> choices) {
  std::size_t length = 0;
  for (int depth = 1; depth > 0 && length < choices.size(); ++length) {
    const Choice::Kind kind = choices[length].kind;
    depth += kind == Open ? 1 : kind == Close ? -1 : 0;
  }
  return length;
}

}  // namespace hotglass::harness
