// Compiles a loop for the machine that is running it.
//
// The code starts at the top of the loop's body, so any iteration is an OSR entry. It takes and
// returns the pointer. Inner loops that have never run are omitted: reaching one deoptimizes, and
// repeated deoptimizations cause a recompilation.
#pragma once

#include "hotglass/engine/frame_state.hpp"
#include "lang/brainfuck/jit/lowering.h"
#include "lang/brainfuck/machine.h"

namespace hotglass::brainfuck {

// A frame state holds the tape pointer. Its resume point is the address of an Op.
inline constexpr frontend::FrameSection<void*> kPointerSection{0, "pointer"};

class LoopCompiler final : LoweringHost {
 public:
  explicit LoopCompiler(Machine& machine) : machine_(machine) {}

  void compile(Loop& loop);

  // Compiles the hot `loop` if the interpreter's work on it has reached the cost of compiling it.
  void compileIfProfitable(Loop& loop);

  // Called when the code of `loop` has deoptimized at an omitted inner loop.
  void handleOmittedLoop(Loop& loop);

 private:
  ir::Value emitEnvironment(ir::Builder& b) override;
  void write(ir::Builder& b, ir::Value byte) override;
  ir::Value read(ir::Builder& b) override;
  void stop(ir::Builder& b, const Op& at, ir::Value pointer) override;
  bool shouldInline(Loop& inner) override;
  ir::Value emitOutOfLineLoop(ir::Builder& b, const Op& enter, ir::Value pointer) override;

  Machine& machine_;
  std::uint32_t maxColdSize_ = 0;
};

}  // namespace hotglass::brainfuck
