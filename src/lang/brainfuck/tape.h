// The tape, and how a program is kept on it.
//
// The tape lies between two margins, each wider than the pointer can move without taking a back
// edge. Only loops need checks, and every tier makes the same ones:
//   - a constant-stride loop checks the end that it moves toward, after its last iteration;
//   - unless it is self-limiting, and so stops at the margin's zeros, also on each back edge;
//   - an irregular loop checks both ends on each back edge.
// No signal handler is involved. The same checks detect a stop request, which makes the range
// from `low` to `high` empty. A loop that does not move checks only for that.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "lang/brainfuck/bytecode/program.h"
#include "support/mapping.h"
#include "support/streams.h"

namespace hotglass::brainfuck {

inline constexpr std::string_view kOutOfBoundsMessage = "the pointer ran off the end of the tape";

// The run-time state that compiled code reads, other than the cells.
struct Environment {
  static constexpr std::uintptr_t kMaxAddress = UINTPTR_MAX / 2;

  std::atomic<std::uintptr_t> low = 0;   // The address of the first cell.
  std::atomic<std::uintptr_t> high = 0;  // The address of the last cell.

  void requestStop() {
    high = 0;
    low = kMaxAddress;
  }
  bool isStopRequested() const { return high == 0; }

  // Whether the cell is on the tape, and no stop was requested.
  bool isInBounds(const void* cell) const {
    const auto address = reinterpret_cast<std::uintptr_t>(cell);
    return address >= low.load(std::memory_order_relaxed) &&
           address <= high.load(std::memory_order_relaxed);
  }
};

// Offsets in bytes, within one block of zeroed memory.
struct TapeLayout {
  explicit TapeLayout(const Program& program);

  std::size_t low;
  std::size_t origin;
  std::size_t high;
  std::size_t size;
};

// Writes the rows of cells that are not all zero, and the pointer's.
void dumpTape(const std::byte* memory, const TapeLayout& layout, const void* pointer,
              const Dialect& dialect, Output& output);

}  // namespace hotglass::brainfuck
