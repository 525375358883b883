// The states that a prompt can go back to.
#pragma once

#include <vector>

#include "lang/omega/tabs/unit.h"

namespace hotglass::omega {

class Tab;

class History {
 public:
  static constexpr std::size_t kMaxLines = 64;

  explicit History(Tab& tab) : tab_(tab) {}

  void beginLine();

  // Keeps the line's effects, unless it asked to go back or to redo.
  void finishLine();
  void abandonLine();

  // These count for nothing outside a line.
  void requestBack() { ++backs_; }
  void requestRedo() { ++redos_; }

  template <class Visit>
  void visitValues(Visit visit) const {
    for (const State& state : states_) {
      for (const Value value : state.stack) visit(value);
      for (const Definition& definition : state.definitions) visit(definition.value);
    }
  }

  template <class Visit>
  void visitNames(Visit visit) const {
    for (const State& state : states_) {
      for (const Definition& definition : state.definitions) visit(definition.name);
    }
  }

 private:
  struct State {
    std::vector<Value> stack;
    Definitions definitions;

    bool operator==(const State&) const = default;
  };

  void recordState();
  void restoreState();

  Tab& tab_;
  std::vector<State> states_;
  std::size_t current_ = 0;  // Those after it have been undone.
  std::size_t backs_ = 0;
  std::size_t redos_ = 0;
};

}  // namespace hotglass::omega
