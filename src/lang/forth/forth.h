// One Forth system. Instances share nothing, and each may be used by one thread at a time.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lang/forth/bootstrap/image.h"
#include "lang/forth/diagnostics/error.h"
#include "runtime/options.h"
#include "runtime/signals/interrupt.h"
#include "support/streams.h"

namespace hotglass::runtime {
struct Stats;
}

namespace hotglass::forth {

enum class Ending : std::uint8_t {
  Finished,
  Bye,   // See exitStatus(). The instance can still be used.
  Quit,  // The program wants the user's input to be interpreted next.
};

class Forth {
 public:
  // A bad address throws -9 only once runtime::installFaultHandler() has been called.
  Forth(const runtime::Options& options, Streams streams, Image image = builtInImage());
  ~Forth();

  // These throw Error for an uncaught THROW, after emptying the stacks and giving up any unfinished
  // definition. Called from a host's word, they leave the stacks as deep as they found them. After
  // std::bad_alloc the instance can only be destroyed.
  Ending evaluate(std::shared_ptr<const Source> source);
  Ending include(const std::string& path);
  Ending execute(Cell xt);

  // Interprets the user's input to its end, or just its next line if there is one.
  Ending interpretInput();
  std::optional<Ending> interpretLine();

  // Throws Error if a definition is still open, as it should not be when all input has been read.
  void requireFinished();
  bool isCompiling() const;

  // Writes what the program's files and blocks still buffer, even after a final interrupt.
  // Throws Error.
  void flushFiles();

  int exitStatus() const;

  // The execution token of a name in the search order.
  std::optional<Cell> find(std::string_view name) const;

  // A push returns false if the stack is full.
  bool push(Cell cell);
  bool pushFloat(double value);
  std::optional<Cell> pop();
  std::optional<double> popFloat();
  std::size_t depth() const;
  std::size_t floatDepth() const;

  // Adds a word that calls `function`, which may use this instance. It returns 0 or a code to
  // throw. A C++ exception from it ends the run. Throws Error if there is no room for the word.
  void define(std::string_view name, std::function<Cell()> function);

  // What ARG and NEXT-ARG give. The first is the program's name, which is never taken.
  void setArguments(std::vector<std::string> arguments);
  std::optional<std::string> takeArgument();

  // Gives a word machine code now, if it can have any. It may be one of the compiler's own.
  void compile(std::string_view name);

  // Makes the running program throw -28. May be called from any thread, or a signal handler.
  void interrupt(runtime::Interrupt kind = runtime::Interrupt::Catchable);

  runtime::Stats stats() const;
  Vm& vm();
  const Vm& vm() const;

 private:
  struct Parts;

  Ending run(Cell xt, std::size_t inputDepth);
  [[noreturn]] void refuse(Cell code);

  std::unique_ptr<Parts> parts_;
};

}  // namespace hotglass::forth
