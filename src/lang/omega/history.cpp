#include "lang/omega/history.h"

#include <algorithm>

#include "lang/omega/tabs/tab.h"
#include "lang/omega/tabs/world.h"
#include "support/format.h"

namespace hotglass::omega {

void History::beginLine() {
  backs_ = redos_ = 0;
  recordState();  // A script may have run since the last line.
}

void History::finishLine() {
  if (backs_ == 0 && redos_ == 0) return recordState();

  const std::size_t undone = std::min(backs_, current_);
  current_ -= undone;
  const std::size_t redone = std::min(redos_, states_.size() - 1 - current_);
  current_ += redone;
  restoreState();

  if (backs_ != 0) {
    tab_.world.write(undone != 0 ? formatted("  rewound {}\n", undone)
                                 : "  there is nothing to go back to\n");
  }
  if (redos_ != 0) {
    tab_.world.write(redone != 0 ? formatted("  redone {}\n", redone) : "  nothing to redo\n");
  }
}

void History::abandonLine() { restoreState(); }

void History::recordState() {
  State state{{tab_.stack.bottom, tab_.stack.top}, tab_.dictionary.definitions()};
  if (!states_.empty()) {
    if (state == states_[current_]) return;
    states_.resize(current_ + 1);
  }
  if (states_.size() > kMaxLines) states_.erase(states_.begin());
  states_.push_back(std::move(state));
  current_ = states_.size() - 1;
}

void History::restoreState() {
  tab_.stack.assign(states_[current_].stack);
  tab_.dictionary.restore(states_[current_].definitions);
}

}  // namespace hotglass::omega
