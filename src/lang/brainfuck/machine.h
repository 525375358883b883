// One run of one program: interprets it, and compiles the loops that get hot.
#pragma once

#include <memory>

#include "lang/brainfuck/bytecode/program.h"
#include "lang/brainfuck/bytecode/source_map.h"
#include "lang/brainfuck/tape.h"
#include "runtime/context.h"
#include "support/streams.h"

namespace hotglass::brainfuck {

class Machine {
 public:
  enum class Ending : std::uint8_t { Finished, Interrupted, OutputFailed };

  // Throws ProgramError if the brackets do not match.
  Machine(std::shared_ptr<const Source> source, Dialect dialect, Streams streams,
          runtime::Options options = {}, IdiomSet disabledIdioms = {});

  // May be called once. Flushes the output on every exit. Throws ProgramError if the pointer
  // leaves the tape, and std::system_error if the input cannot be read.
  Ending run();

  // Makes `,` try to read again after the end of input, which on a terminal is not final. Without
  // this, a program that keeps reading at the end makes no further system calls.
  void setInputResumable(bool isResumable) { isInputResumable_ = isResumable; }

  // May be called from any thread, and from a signal handler.
  void interrupt() { environment_.requestStop(); }

  void dumpTape(Output& output) const;
  runtime::Stats stats() const { return jit_.stats(); }
  const IdiomHitCounts& getIdiomHitCounts() const { return program_.getIdioms().hitCounts; }

 private:
  template <class Cell>
  friend class Interpreter;
  friend class LoopCompiler;

  // Compiled code calls these too. A failure requests a stop, and after that they do nothing.
  static void write(Machine* machine, std::int64_t byte);
  static std::int64_t read(Machine* machine);

  void interpret();

  Program program_;
  Streams streams_;
  SourceMap sourceMap_;
  runtime::Jit jit_;
  runtime::Context context_;
  Environment environment_;
  TapeLayout layout_;
  Mapping tape_;
  void* pointer_;
  int readError_ = 0;
  bool isInputResumable_ = false;
  bool isAtEndOfInput_ = false;
};

}  // namespace hotglass::brainfuck
