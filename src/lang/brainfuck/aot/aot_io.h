// The runtime library in each object file: buffered I/O on the standard descriptors. It is written
// in IR and makes system calls directly, so it has no dependencies.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "hotglass/engine/builder.hpp"
#include "lang/brainfuck/tape.h"
#include "object/module.h"
#include "object/platform.h"

namespace hotglass::brainfuck {

// The state of one run. All fields except `environment` and `lineEnd` start as zero.
struct AotState {
  static constexpr std::int64_t kBufferBytes = 1 << 15;

  Environment environment;
  std::int64_t lineEnd;  // The byte after which output is flushed, or -1.
  std::int64_t outputCount;
  std::int64_t inputNext;
  std::int64_t inputCount;
  std::int64_t isAtEndOfInput;
  std::int64_t writeResult;  // A negated errno value, once one of these has failed.
  std::int64_t readResult;
  std::int32_t stoppedLine;  // Of the loop whose check failed.
  std::int32_t stoppedColumn;
  std::array<char, kBufferBytes> output;
  std::array<char, kBufferBytes> input;
};

inline constexpr ir::Access kStateField{ir::Alias{1}};

// Emits a branch to `emitExit`, which must terminate its block, and continues in the other
// successor.
void emitExitIf(ir::Builder& b, ir::Value condition, ir::BranchProbability probability,
                FunctionRef<void()> emitExit);

ir::Value emitSystemCall(ir::Builder& b, object::SystemCall call, ir::Values arguments);

// These have the semantics of Machine::write and Machine::read.
void addInputAndOutput(object::Module& module);
void emitWrite(ir::Builder& b, ir::Value state, ir::Value byte);
ir::Value emitRead(ir::Builder& b, ir::Value state);
void emitFlush(ir::Builder& b, ir::Value state);

// Sets `lineEnd`, so that output to a terminal is flushed after each line.
void emitTerminalCheck(ir::Builder& b, ir::Value state);

// These write to standard error. The second writes a colon and an unsigned number.
void emitMessage(ir::Builder& b, std::string_view text);
void emitCoordinate(ir::Builder& b, ir::Value number);

}  // namespace hotglass::brainfuck
