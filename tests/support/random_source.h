// The source of a generator's random choices. It can record them and replay an edited recording.
//
// Choice 0 should give a generator's simplest output, and a generator must terminate if every
// choice is 0.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <span>
#include <vector>

namespace hotglass::harness {

// A drawn number, or a delimiter of a group of choices.
struct Choice {
  enum class Kind : std::uint8_t { Number, Open, Close };

  Kind kind;
  std::uint64_t number = 0;

  bool operator==(const Choice&) const = default;
};
using Choices = std::vector<Choice>;

// Unlike the standard distributions, gives the same sequence with every standard library.
class RandomSource {
 public:
  explicit RandomSource(std::uint64_t seed, Choices* record = nullptr);

  // Replays `script`. A group that exhausts its choices draws zeros, and surplus choices are
  // skipped, so editing one group does not affect the others.
  RandomSource(std::span<const Choice> script, Choices* record)
      : script_(script), isReplaying_(true), record_(record) {}

  std::uint64_t drawBits() { return drawInRange(0, UINT64_MAX); }
  int drawBelow(std::size_t limit) { return static_cast<int>(drawInRange(0, limit - 1)); }
  bool drawOneIn(int count) { return drawBelow(count) == count - 1; }
  std::int64_t drawInteger();  // Biased toward small and boundary values.
  double drawDouble();

  // Like drawBelow(), but each seed disables a subset of the results at each calling `line`, so the
  // others are more frequent. See Groce et al., "Swarm Testing".
  int drawKind(std::size_t limit, int line = __builtin_LINE());

  template <class T>
  T chooseAmong(std::initializer_list<T> choices, int line = __builtin_LINE()) {
    return choices.begin()[drawKind(choices.size(), line)];
  }
  template <class Range>
  const auto& chooseElement(const Range& choices, int line = __builtin_LINE()) {
    return choices[drawKind(std::size(choices), line)];
  }

  // Groups the choices of `generate`. The shrinker may zero the group or replace it by a subgroup.
  template <class Generate>
  void generateGroup(Generate generate) {
    openGroup();
    generate();
    closeGroup();
  }

  // Like generateGroup(), but the shrinker may also skip `generate`.
  template <class Generate>
  void generateOptional(Generate generate) {
    generateGroup([&] {
      if (drawInRange(1, 1) != 0) generate();
    });
  }

  template <class Generate>
  void generateRepeated(int count, Generate generate) {
    for (; count > 0; --count) generateOptional(generate);
  }

 private:
  // Returns a number in [minimum, maximum]. During replay it may be below `minimum`.
  std::uint64_t drawInRange(std::uint64_t minimum, std::uint64_t maximum);
  void openGroup();
  void closeGroup();
  bool isNextChoice(Choice::Kind kind) const;

  std::uint64_t state_ = 0;
  std::uint64_t swarmMask_ = 0;  // Selects the results that drawKind() disables.
  std::span<const Choice> script_;
  bool isReplaying_ = false;
  int missingGroupCount_ = 0;  // Open groups that `script_` does not contain.
  Choices* record_;
};

// Returns the number of `choices` up to and including the Close of their enclosing group.
std::size_t countToGroupEnd(std::span<const Choice> choices);

}  // namespace hotglass::harness
