// Watches a run and makes a Recording of it.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "inspect/recording/recording.h"
#include "inspect/recording/sampler.h"
#include "runtime/options.h"
#include "support/function_ref.h"

namespace hotglass::inspect {

class Recorder : public runtime::Observer {
 public:
  // Each of these costs time, so it is left out unless it is asked for.
  struct Options {
    bool assembly = false;
    bool stages = false;
    bool samples = false;
    std::function<void(const Event&)> onEvent;  // Called for one event at a time.
  };

  explicit Recorder(Options options);

  // Asks the compiler for what its options need. The caller makes this an observer.
  void prepare(runtime::Options& options);

  // From here on, time is not the program's, and code is retired only because its instance ends.
  void endProgram();

  bool hasCompiled(FunctionRef<bool(const Unit&)> matches);

  // No instance may be reporting to it any more.
  Recording finish();

  void becameHot(std::string_view name, std::uint32_t count) override;
  void compiled(const runtime::Compilation& compilation) override;
  void bailedOut(std::string_view name, std::string_view why) override;
  void deoptimized(const runtime::Code& code, const codegen::Safepoint& site) override;
  void retired(const runtime::Code& code, std::string_view why) override;
  void switchedTo(runtime::Context* context) override { Sampler::follow(context); }
  void interpreting(const runtime::SourceMap& sourceMap, std::uint64_t position) override;

 private:
  // Holds the lock, and keeps the recorder's own work out of the samples and off the run's clock.
  class Turn {
   public:
    explicit Turn(Recorder& recorder);
    Turn(const Turn&) = delete;
    ~Turn() { recorder_.ownTime_ += timeSoFar(); }

    Duration timeSoFar() const { return runtime::Clock::now() - began_; }

   private:
    Recorder& recorder_;
    Sampler::Pause pause_;
    std::lock_guard<std::mutex> lock_;
    runtime::Clock::time_point began_ = runtime::Clock::now();
  };

  // The compilation that a thread is in the middle of.
  struct Underway {
    std::uint32_t count = 0;
    Stages stages;
    Duration recordingTime{};
  };

  void afterPass(std::string_view pass, const ir::Function& function);
  std::shared_ptr<Unit> makeUnit(const runtime::Compilation& compilation);
  void install(const std::shared_ptr<Unit>& unit);
  void keep(std::shared_ptr<Unit> unit);
  Unit* unitAt(std::uintptr_t address) const;
  void report(Event event);

  void takeSamples();
  void claimTicks(Tier tier, const Step* place, FunctionRef<bool(const Sample&)> isTooOld);

  const Options options_;
  const runtime::Clock::time_point started_ = runtime::Clock::now();
  std::mutex mutex_;
  Duration ownTime_{};
  Duration now_{};  // On the run's clock, when the latest turn began.
  bool hasProgramEnded_ = false;
  bool hasFinished_ = false;
  Recording recording_;
  std::map<std::thread::id, Underway> underway_;

  // By address. Code stays here until other code takes its place, so it may have been freed.
  std::map<std::uintptr_t, std::shared_ptr<Unit>> installed_;

  // One for each tick: its sample, and the unit and offset that it counts for.
  struct Charge {
    Sample sample;
    Unit* unit;
    std::uint32_t offset;
  };
  std::vector<Charge> charges_;
  std::optional<Sampler> sampler_;
};

}  // namespace hotglass::inspect
