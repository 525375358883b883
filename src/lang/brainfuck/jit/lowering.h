// Lowers a loop to the engine's IR, for the JIT and for object files alike.
#pragma once

#include "codegen/codegen.h"
#include "hotglass/engine/builder.hpp"
#include "lang/brainfuck/bytecode/bytecode.h"
#include "lang/brainfuck/dialect.h"
#include "lang/brainfuck/idiom.h"

namespace hotglass::brainfuck {

// The operations that differ between JIT and ahead-of-time code.
class LoweringHost {
 public:
  virtual ~LoweringHost() = default;

  // Returns the address of an Environment.
  virtual ir::Value emitEnvironment(ir::Builder& b) = 0;

  // These must not access the tape. A read returns -1 at the end of input.
  virtual void write(ir::Builder& b, ir::Value byte) = 0;
  virtual ir::Value read(ir::Builder& b) = 0;

  // Terminates the block and the program after a failed check in the loop that ends with `at`.
  virtual void stop(ir::Builder& b, const Op& at, ir::Value pointer) = 0;

  // Whether `inner` is lowered into this function. If so, it has been translated.
  virtual bool shouldInline(Loop& inner) = 0;

  // Emits a transfer to a loop outside this function. Returns the pointer after the loop, or
  // terminates the block and returns kInvalid.
  virtual ir::Value emitOutOfLineLoop(ir::Builder& b, const Op& enter, ir::Value pointer) = 0;
};

struct Target {
  Dialect dialect;
  codegen::Cpu cpu;
  IdiomControl& idioms;
  bool hasProfile = false;
};

// Emits the rest of a function that runs `loop` from the top of its body and returns the pointer.
void lowerLoop(ir::Builder& b, Loop& loop, ir::Value pointer, const Target& target,
               LoweringHost& host);

}  // namespace hotglass::brainfuck
