// Interrupts the process now and then, and notes where it was.
//
// The kernel's timer of processor time reaches every thread, but only a few hundred times a second.
// A timer of real time adds finer samples of the thread that started the sampler, for as long as
// that keeps busy. Each sample weighs the processor time that its thread has used since its last
// one, so the mix does not matter, and waiting counts for nothing.
#pragma once

#include <atomic>
#include <csignal>
#include <ctime>
#include <thread>

#include "inspect/text.h"
#include "runtime/compile.h"
#include "support/mapping.h"

namespace hotglass::inspect {

struct Sample {
  runtime::Clock::time_point at;
  Duration weight;
  std::uintptr_t instruction;

  // If `instruction` is in C++ that compiled code called, an address in that call. Otherwise 0, or
  // an earlier call.
  std::uintptr_t runtimeCallSite;

  std::thread::id thread;

  // Whether it asked an interpreter for its position, and the thread's sample before it had not.
  bool opensRequest;
};

// A signal has one handler, so there can be only one of these at a time.
class Sampler {
 public:
  Sampler();  // Throws std::system_error.
  Sampler(const Sampler&) = delete;
  ~Sampler();

  // The oldest sample that has not been taken yet, or null. For one thread at a time.
  const Sample* take();

  // The context whose interpreter this thread's samples ask, or null.
  static void follow(runtime::Context* context);

  // While one exists, its thread's time is not counted.
  class Pause {
   public:
    Pause();
    Pause(const Pause&) = delete;
    ~Pause();
  };

 private:
  struct Slot {
    Sample sample;
    std::atomic<bool> isReady;
  };

  static void handleSignal(int signal, siginfo_t* info, void* signalContext);
  void sample(const void* signalContext);
  void armFineTimer(Duration delay);
  Slot* slots() const { return reinterpret_cast<Slot*>(memory_.data()); }

  Mapping memory_;
  std::atomic<std::size_t> claimed_ = 0;
  std::size_t taken_ = 0;
  const std::thread::id owner_ = std::this_thread::get_id();
  timer_t fineTimer_{};
};

}  // namespace hotglass::inspect
