// An omega system: a root, a first tab, and the tabs that programs start. It never ends the
// process, and touches none of its streams. One thread at a time may use it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/jit.h"
#include "runtime/options.h"
#include "runtime/signals/interrupt.h"
#include "support/source.h"
#include "support/streams.h"

namespace hotglass::omega {

class Tab;
class World;

class Instance {
 public:
  // Other tabs write to the output from their own threads, under a lock. So the input must not be
  // tied to it, and the host may touch it only after stopTabs(). The instance flushes it before it
  // waits for input, and after each run.
  Instance(runtime::Options options, Streams streams);
  ~Instance();

  // What the word `args` gives.
  void setArguments(std::vector<std::string> arguments);

  // These throw ProgramError, after which the instance is still usable. They stop early, without
  // throwing, once the output has an error(). After std::bad_alloc it can only be destroyed.
  void addRootFile(const std::string& path);
  void run(const std::shared_ptr<const Source>& source);

  // Runs a line as the prompt does: a failure is printed and undone, and `back` and `redo` work.
  void runLine(const std::shared_ptr<const Source>& line);

  // Whether a prompt should read more before it runs this text.
  static bool isUnfinished(std::string_view text);
  std::vector<std::string> wordsStartingWith(std::string_view prefix) const;

  // The first tab's stack. Pushing throws ProgramError if it is full. A pop gives nothing, and
  // leaves the stack alone, unless the top value is of the right kind.
  std::size_t depth() const;
  void push(std::int64_t number);
  void push(std::string_view string);
  std::optional<std::int64_t> popInteger();
  std::optional<std::string> popString();

  // Makes the first tab fail with "interrupted". Safe on any thread, and in a signal handler.
  void interrupt(runtime::Interrupt kind = runtime::Interrupt::Catchable);

  // Drops an interrupt that came too late for the run that it was meant for.
  void forgetInterrupt();

  // Compiles the definition as if it were hot. Does nothing unless it is a quote.
  void compile(std::string_view name);

  // Ends every tab but the first.
  void stopTabs();

  bool outputHasFailed() const;
  runtime::Stats stats() const;

 private:
  template <class Action>
  void inFirstTab(Action action);

  std::unique_ptr<World> world_;
  std::unique_ptr<Tab> tab_;
};

}  // namespace hotglass::omega
