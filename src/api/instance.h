// What the C API's instances have in common: their streams, and how a run begins and ends.
#pragma once

#include <hotglass/instance.h>

#include <atomic>
#include <memory>
#include <string>

#include "support/float_environment.h"
#include "support/source.h"
#include "support/streams.h"

struct hg_instance {
 public:
  hg_instance(const hg_instance&) = delete;
  hg_instance& operator=(const hg_instance&) = delete;
  virtual ~hg_instance() = default;

  bool run(std::string name, std::string text, hg_error* error);

  // Safe on any thread, and in a signal handler.
  virtual void interrupt() = 0;

  void addInput(std::string_view bytes);
  void setOutputLimit(std::size_t byteCount) { outputLimit_ = byteCount; }
  const std::string& output() const { return captured_; }
  const std::string& errors() const { return errorText_; }

 protected:
  using SourcePointer = std::shared_ptr<const hotglass::Source>;

  // A language with threads of its own flushes the output itself before it reads.
  enum class Reading : bool { FlushesOutput, LeavesOutput };

  hg_instance(const hg_instance_options& options, Reading reading);

  hotglass::Streams streams() { return {input_, output_, errors_}; }

  // Programs run in the default floating-point environment. While the result lives, the thread has
  // the environment in which the host started the run, for a callback.
  hotglass::ScopedFloatEnvironment enterHostFloatEnvironment() const {
    return {{}, hostFloatEnvironment_};
  }

  // How many runs are under way, one inside another.
  int depth() const { return depth_; }

  // Whether memory ran out in the middle of something, so that nothing more can be run.
  bool isSpent() const { return isSpent_; }

 private:
  // Throws if the program fails. It may just return once the output has an error.
  virtual void execute(const SourcePointer& source) = 0;

  // Discards an interrupt that came too late for the previous run.
  virtual void forgetInterrupt() = 0;

  virtual bool keepsState() const { return true; }
  virtual bool mayNest() const { return false; }

  // What the command shows for the failure.
  virtual std::string report(const hotglass::ProgramError& failure) const {
    return failure.report();
  }

  void begin();
  void executeAndFlush(const SourcePointer& source);
  hotglass::Sink sink();
  hotglass::Sink makeCaptureSink(std::string& target);
  int write(std::string_view bytes) const;
  std::ptrdiff_t read(std::span<char> buffer);

  const hg_instance_options options_;
  std::size_t outputLimit_ = HG_DEFAULT_OUTPUT_LIMIT;
  std::atomic<bool> exceededOutputLimit_ = false;
  std::string captured_;
  std::string errorText_;
  std::string addedInput_;
  std::size_t addedInputRead_ = 0;
  hotglass::Output output_;
  hotglass::Output errors_;
  hotglass::Input input_;
  std::atomic<hotglass::FloatEnvironment> hostFloatEnvironment_;  // omega's tab threads read it.
  int depth_ = 0;
  bool isSpent_ = false;
};

namespace hotglass::api {

std::unique_ptr<hg_instance> makeForth(const hg_instance_options& options);
std::unique_ptr<hg_instance> makeBrainfuck(const hg_instance_options& options);
std::unique_ptr<hg_instance> makeOmega(const hg_instance_options& options);

}  // namespace hotglass::api
