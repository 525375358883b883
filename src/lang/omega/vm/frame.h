// What the interpreter is in the middle of. Frames are data, never C++ calls, so that compiled code
// can hand over at any point inside nested quotes and loops.
#pragma once

#include <cstdint>

#include "lang/omega/heap/value.h"

namespace hotglass::omega {

enum class FrameKind : std::uint8_t {
  Times,
  For,
  While,
  EachItem,
  EachByte,
  Map,
  Filter,
  Try,
  Run,  // Of a quote.
};

inline constexpr int kLoopKinds = static_cast<int>(FrameKind::Try);

constexpr bool isLoop(FrameKind kind) { return kind < FrameKind::Try; }
constexpr bool collectsResults(FrameKind kind) {
  return kind == FrameKind::Map || kind == FrameKind::Filter;
}

struct Frame {
  FrameKind kind;
  // Whether a loop awaits a value from the quote that it called: the test of `while`, or the body
  // of `map` or `filter`. Otherwise the loop is at its header, about to start a round.
  bool awaitsValue;
  std::uint32_t outerLocals;  // How many locals were live when a run began.
  std::int64_t index;         // The next item or round.
  std::int64_t limit;
  Value body;
  Value subject;      // What a loop walks, or the test of `while`.
  Value* resultBase;  // Where the results of `map` or `filter` begin on the stack.

  bool operator==(const Frame&) const = default;
};

}  // namespace hotglass::omega
