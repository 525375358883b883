// What is known about a quote as code: where it was written, how it has behaved, and what it has
// been compiled to.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <memory>
#include <optional>
#include <vector>

#include "hotglass/engine/feedback.hpp"
#include "lang/omega/vm/frame.h"
#include "runtime/jit.h"
#include "support/source.h"

namespace hotglass::omega {

struct DeoptData;

// A hint that tabs share. They may lose each other's updates, which costs only speed.
template <class T>
class Relaxed {
 public:
  operator T() const {
    return value_.load(kIsPointer ? std::memory_order_acquire : std::memory_order_relaxed);
  }
  void set(T value) {
    value_.store(value, kIsPointer ? std::memory_order_release : std::memory_order_relaxed);
  }

 private:
  static constexpr bool kIsPointer = std::is_pointer_v<T>;  // Then it publishes an object too.

  std::atomic<T> value_{};
};

// What the interpreter and failed guards have recorded about one item, or about a loop.
struct TypeFeedback {
  static constexpr std::size_t kMaxSpreadLength = 8;

  bool hasSlowOperands() const { return slowOperands != frontend::TypeProfile<Tag>{}; }
  std::optional<Tag> predictSequenceTag() const {
    if (isSpeculationDisabled) return std::nullopt;
    return hasSlowOperands() ? slowOperands.getOnlyType() : Tag::Quote;
  }

  bool operator==(const TypeFeedback&) const = default;

  frontend::TypeProfile<Tag> slowOperands;  // First operands, except on the small-integer path.
  frontend::TypeProfile<Tag> resultTags;    // For a loop, the tags of its elements.
  frontend::ValueProfile<std::uint8_t> spreadLength;

  // A word found a local that shadows a definition, or `->name` found no local.
  bool hasUnexpectedBinding = false;
  bool isSpeculationDisabled = false;  // Speculation failed repeatedly: compile the general case.
  bool isInterpreted = false;          // Operand checks failed repeatedly: call the interpreter.
};

// A TypeFeedback that tabs share. It is written only when it changes.
class FeedbackSlot {
 public:
  TypeFeedback load() const { return std::bit_cast<TypeFeedback, std::uint64_t>(bits_); }

  template <class Modify>
  void update(Modify modify) {
    const std::uint64_t previous = bits_;
    auto feedback = std::bit_cast<TypeFeedback>(previous);
    modify(feedback);
    if (const auto bits = std::bit_cast<std::uint64_t>(feedback); bits != previous) bits_.set(bits);
  }

 private:
  Relaxed<std::uint64_t> bits_;
};

// `slot` is null for an item of a quote that has no routine.
template <class Modify>
void recordFeedback(FeedbackSlot* slot, Modify modify) {
  if (slot != nullptr) slot->update(modify);
}

// One way into a quote's machine code: by a call, or in the middle of a loop whose body it is.
struct Version {
  Version() = default;
  ~Version() { retire("its quote was collected"); }

  void retire(std::string_view why) {
    if (runtime::Jit* compiler = jit) compiler->invalidate(isCurrent, why);
  }

  runtime::TieringState tieringState;
  runtime::Assumption isCurrent;  // Every function of its compilation assumes this.
  Relaxed<runtime::Jit*> jit;     // Once it has been compiled.
  Relaxed<bool> isHot;
  Relaxed<bool> hasNegativeDividends;

  // These are for a version that belongs to one tab.
  std::weak_ptr<DeoptData> deoptData;
  const Quote* test = nullptr;  // Of the `while` loop that was compiled.
};

struct Versions {
  Version call;
  std::unique_ptr<std::array<Version, kLoopKinds>> loops;
};

// Where a quote's items were written.
struct Listing {
  struct Token {
    std::uint32_t offset;
    std::uint32_t length;
  };

  Span spanOf(std::size_t index) const {
    if (source == nullptr) return {};
    const Token token = index < tokens.size() ? tokens[index] : whole;
    return {source, token.offset, token.length};
  }

  std::shared_ptr<const Source> source;  // Null for a list that was built at run time.
  std::vector<Token> tokens;
  Token whole{};
  std::uint32_t line = 0;  // Of the whole quote. Finding it later would mean reading all before it.
  bool isUsers = false;    // Whether the user can look the place up, unlike one in a string.
};

struct Routine {
  Routine(Quote* quote, Listing listing)
      : quote(quote), listing(std::move(listing)), feedback(quote->length + 1) {}

  // For any loop that has this quote as its body.
  FeedbackSlot& getLoopFeedback() { return feedback.back(); }

  Quote* const quote;
  const Listing listing;
  std::vector<FeedbackSlot> feedback;  // By item.
  Relaxed<std::uint32_t> callCount;
  Relaxed<const String*> name;  // What it was first defined as.

  // Set on a root quote whose code gains from knowing a tab's own quotes, and so is not shared.
  Relaxed<bool> isCompiledPerTab;

  // Set once it has been part of a compilation that exceeded a limit. It is then called through the
  // stack, unless it calls no other quote and can be inlined.
  Relaxed<bool> isTooComplex;

  // Set once an analysis deep in a chain of calls has found that it cannot take its arguments in
  // registers. Otherwise each quote of the chain would repeat the analysis of all those below it.
  Relaxed<bool> needsStack;
  Versions versions;
};

inline std::uint32_t getCallCount(const Quote* quote) {
  return quote != nullptr && quote->routine != nullptr ? quote->routine->callCount : 0U;
}

}  // namespace hotglass::omega
