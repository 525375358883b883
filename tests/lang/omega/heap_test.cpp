// Sequences that grow and shrink at their ends. The bytes allocated bound the elements copied, so
// these tests show amortized cost without measuring time.
#include "lang/omega/heap/heap.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <random>

#include "lang/omega/vm/routine.h"

namespace hotglass::omega {
namespace {

constexpr std::size_t kInitialLength = 2000;
constexpr std::size_t kStepCount = 20'000;
constexpr std::size_t kMaxBytesPerStep = 400;

enum class Operation { PushFront, PushBack, PopFront, PopBack };

// A list or string in a heap, and the elements that it is expected to have.
template <class T>
class CheckedSequence {
 public:
  CheckedSequence(Heap& heap, std::size_t length) : heap_(&heap) {
    for (std::size_t i = 0; i < length; ++i) expected_.push_back(static_cast<char>(i));
    sequence_ = allocateSequence(expected_);
  }

  void apply(Operation operation, char element) {
    if (operation == Operation::PushFront) {
      sequence_ = heap_->concatenate(*allocateSequence({element}), *sequence_);
      expected_.push_front(element);
    } else if (operation == Operation::PushBack) {
      sequence_ = heap_->concatenate(*sequence_, *allocateSequence({element}));
      expected_.push_back(element);
    } else if (!expected_.empty()) {
      const bool isFront = operation == Operation::PopFront;
      sequence_ = heap_->slice(*sequence_, isFront ? 1 : 0, sequence_->length - 1);
      isFront ? expected_.pop_front() : expected_.pop_back();
    }
  }

  bool matchesExpected() const {
    return std::ranges::equal(std::span(sequence_->data, sequence_->length), expected_, {}, {},
                              toElement);
  }

 private:
  static auto toElement(char number) {
    if constexpr (std::is_same_v<T, String>) {
      return number;
    } else {
      return Value::small(number);
    }
  }

  T* allocateSequence(const std::deque<char>& numbers) {
    T* sequence = nullptr;
    if constexpr (std::is_same_v<T, String>) {
      sequence = heap_->newString(numbers.size());
    } else {
      sequence = heap_->newQuote(numbers.size());
    }
    std::ranges::transform(numbers, sequence->data, toElement);
    return sequence;
  }

  Heap* heap_;
  T* sequence_;
  std::deque<char> expected_;
};

template <class T>
class Sequences : public testing::Test {};

using SequenceTypes = testing::Types<Quote, String>;
TYPED_TEST_SUITE(Sequences, SequenceTypes);

TYPED_TEST(Sequences, AllocateConstantBytesPerStep) {
  using enum Operation;
  const std::vector<Operation> patterns[] = {{PushBack},
                                             {PushFront},
                                             {PopFront, PushBack},
                                             {PushBack, PopFront},
                                             {PopBack, PushFront},
                                             {PushFront, PushBack},
                                             {PushBack, PushBack, PopFront},
                                             {PushBack, PopFront, PopFront}};
  for (const std::vector<Operation>& pattern : patterns) {
    SCOPED_TRACE(&pattern - patterns);
    Heap heap(Owner::Tab);
    CheckedSequence<TypeParam> sequence(heap, kInitialLength);
    for (std::size_t step = 0; step < kStepCount; ++step) {
      sequence.apply(pattern[step % pattern.size()], static_cast<char>(step));
      ASSERT_LT(heap.allocatedBytes(), (kInitialLength + step) * kMaxBytesPerStep);
    }
    EXPECT_TRUE(sequence.matchesExpected());
  }
}

TYPED_TEST(Sequences, KeepTheirElementsWhenStorageIsShared) {
  Heap heap(Owner::Tab);
  std::vector<CheckedSequence<TypeParam>> versions{{heap, 100}};
  std::mt19937 random(1);
  for (int step = 0; step < 3000; ++step) {
    auto version = versions[versions.size() - 1 - random() % std::min(versions.size(), 2UL)];
    version.apply(static_cast<Operation>(random() % 4), static_cast<char>(step));
    versions.push_back(std::move(version));
  }
  for (const auto& version : versions) ASSERT_TRUE(version.matchesExpected());
}

}  // namespace
}  // namespace hotglass::omega
