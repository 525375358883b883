// One thread's way into an instance's native code, and back out.
//
// An interpreter calls enter(). Compiled functions then call each other directly, and all of their
// frames together are one activation. When any of them deoptimizes, the whole activation ends: each
// frame, inlined or not, is read from the state tables, and the interpreter that entered carries on
// with them. So a compiled caller never has to ask whether its callee came back in the usual way.
// Compiled code may call C, and so a nested interpreter, which may start another activation.
//
// A language derives its machine from Context, as the first base and without virtual functions.
// The IR's Context value is then the machine's address.
#pragma once

#include <array>
#include <atomic>
#include <csetjmp>
#include <exception>
#include <span>
#include <vector>

#include "codegen/abi.h"
#include "hotglass/engine/frame_state.hpp"
#include "runtime/jit.h"
#include "runtime/memory/call_stack.h"
#include "runtime/signals/interrupt.h"
#include "support/function_ref.h"

namespace hotglass::runtime {

// One interpreter frame, as a FrameState instruction described it.
struct TranslatedFrame : frontend::FrameStateReader {
  const Code* code = nullptr;
};

// Valid until the context next enters native code or handles a safepoint.
struct DeoptInfo {
  std::vector<TranslatedFrame> frames;  // Outermost first. All but the last were in a call.
  ir::DeoptReason reason;
  std::uint32_t count = 0;  // Of deoptimizations at this safepoint, this one included.

  const Code& code() const { return *frames.back().code; }
};

class Context : codegen::ContextHeader {
 public:
  static constexpr std::size_t kDefaultStackBytes = std::size_t{256} << 20;

  explicit Context(Jit& jit, std::size_t stackBytes = kDefaultStackBytes);
  ~Context();

  Jit& jit() const { return jit_; }
  CompilationBudget& getCompilationBudget() { return compilationBudget_; }

  // Where a member of the derived machine is, relative to the IR's Context value.
  std::int64_t offsetOf(const void* member) const {
    return static_cast<const char*>(member) - reinterpret_cast<const char*>(this);
  }

  // Runs `body` on the context's own stack, and passes on what it throws. Calls may nest. Only
  // interrupt() may be called from outside it.
  void run(FunctionRef<void()> body);

  // Whether an interpreter should refuse to recurse. Polls exit at the same depth.
  bool stackIsLow() const {
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) < stack_.limit();
  }

  // Calls native code. If it does not return, getLastDeopt() has its frames. No C++ exception may
  // cross it. Throws what keepFailure() kept, or std::bad_alloc if there is no memory for the
  // frames. They are then lost, and the run must end.
  codegen::Entered enter(const void* entry, std::int64_t first = 0, std::int64_t second = 0);
  const DeoptInfo& getLastDeopt() const { return deopt_; }

  // Visits the frames of every activation, all of which must be in a call that has a state.
  // A garbage collector finds its roots this way.
  void visitFrames(FunctionRef<void(const TranslatedFrame&)> visit);

  // An interpreter checks this at calls and back edges, and after an exit. If it is set, the
  // interpreter calls handleSafepoint() and then takeInterrupt(). No entry point that was read
  // before handleSafepoint() may be used after it.
  bool isSafepointRequested() const {
    return stackLimit.load(std::memory_order_relaxed) == kStopRequested;
  }
  void handleSafepoint();

  // May be called from any thread, and from a signal handler.
  void interrupt(Interrupt kind = Interrupt::Catchable);

  // A final interrupt can be taken again and again, until it is forgotten.
  bool takeInterrupt() { return mustEnd() || interrupted_.exchange(false); }
  bool mustEnd() const { return mustEnd_; }
  void forgetInterrupt() { interrupted_ = mustEnd_ = false; }

  // Keeps the exception that is being handled, so that it need not cross native code. A C function
  // that calls this must make its compiled caller exit.
  void keepFailure() noexcept { failure_ = std::current_exception(); }
  void throwKeptFailure() {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  // An interpreter calls this before each call, return and back edge, so that a profiler can tell
  // whose time it is taking.
  void notePosition(std::uint64_t position) {
    if (positionIsWanted_.load(std::memory_order_relaxed)) [[unlikely]] {
      reportPosition(position);
    }
  }

  // For a signal handler on the context's thread. Returns whether an earlier request is still open.
  // One that is made in native code lapses when that is left.
  bool askForPosition() { return positionIsWanted_.exchange(true); }

  // For a signal handler on the context's thread. Returns an address in the innermost compiled
  // frame's latest call of C, or null. It may be stale, so it must not be dereferenced.
  const std::uint8_t* findRuntimeCallSite() const {
    const std::byte* frame = callerFrame;
    return frame != nullptr ? codegen::returnAddressInto(frame) - 1 : nullptr;
  }

  // A C function that may have retired code or run an interpreter returns this to its compiled
  // caller, which must exit unless it is true.
  bool callerMayResume() {
    if (isSafepointRequested()) handleSafepoint();
    return !activation_->hasRetiredCode && !isSafepointRequested();
  }

  // Runs `wait`, which may block but must not use the context. Meanwhile other threads can free
  // code without this one's acknowledgement. A compiled caller's call must have a state.
  void whileBlocked(FunctionRef<void()> wait);

  // Runs `body` and returns true. If installFaultHandler() has been called and the body touches a
  // bad address, returns false at once, without running destructors.
  bool runWithFaultRecovery(FunctionRef<void()> body);

  // For a C function that compiled code calls inside runWithFaultRecovery(), and that has no way to
  // fail. What `body` throws jumps over the native frames, which are lost, and comes out of
  // runWithFaultRecovery().
  template <class Body>
  auto callWithExceptionBarrier(Body body) noexcept {
    try {
      return body();
    } catch (...) {
      keepFailure();
    }
    abandon();
  }

  // Runs a host's callback. A fault in it is the host's, not the program's.
  static void callHost(FunctionRef<void()> callback);

  // Where in native code the latest fault was, then the calls that this is inlined at. The frames
  // that were waiting for that function are getLastDeopt()'s. A C function that may fault needs a
  // state.
  std::span<const std::uint64_t> faultPositions() const { return faultPositions_; }

 private:
  friend class Jit;
  friend class FaultHandler;

  static constexpr std::uintptr_t kStopRequested = UINTPTR_MAX;

  struct Activation {
    Activation* outer;
    const std::byte* outerCallerFrame;
    const std::byte* outerEntryFrame;
    bool hasRetiredCode = false;
  };

  struct Recovery {
    sigjmp_buf target;
    Activation* activation;
    codegen::Interruption fault;
  };

  struct NativeFrame {
    const std::byte* base;
    const Code* code;
    const codegen::Safepoint* site;
    Activation* activation;
  };

  struct CachedSafepoint {
    const std::uint8_t* returnAddress;
    const Code* code;
    const codegen::Safepoint* site;
  };

  static void handleDeopt(ContextHeader& header, const codegen::SavedRegisters& registers,
                          const std::byte* frame);
  void readActivation(const std::byte* innermost, const codegen::SavedRegisters* registers);
  NativeFrame frameAt(const std::byte* base, Activation* activation);
  void walkActivations(FunctionRef<void(const NativeFrame&)> visit);
  void requestStop() { stackLimit = kStopRequested; }
  [[gnu::cold]] void reportPosition(std::uint64_t position);
  void publishPins(bool isWatching) noexcept;
  static void readFrames(const NativeFrame& native, const codegen::SavedRegisters* registers,
                         std::int64_t* values, TranslatedFrame* frames);
  void leave(Activation& activation);
  void scheduleFaultRecovery(void* signalContext);
  [[noreturn]] void recoverFromFault();
  [[noreturn]] void abandon();

  Jit& jit_;
  CompilationBudget compilationBudget_;
  CallStack stack_;
  Activation* activation_ = nullptr;
  Recovery* recovery_ = nullptr;
  std::atomic<bool> interrupted_ = false;
  std::atomic<bool> mustEnd_ = false;
  std::atomic<bool> isInNativeCode_ = false;
  std::atomic<bool> positionIsWanted_ = false;

  DeoptInfo deopt_;
  std::exception_ptr failure_;
  std::vector<std::int64_t> deoptValues_;
  std::vector<std::uint64_t> faultPositions_;
  std::array<CachedSafepoint, 256>
      safepointCache_{};  // Spares most frames a search under the Jit's lock.

  // What the Jit reads, under its lock, to decide which code can be freed.
  bool isWatching_ = false;  // Whether the context is running, and so will acknowledge.
  std::uint64_t acknowledged_ = 0;
  std::vector<const Code*> pinned_;
};

// Lets Context::runWithFaultRecovery() catch bad addresses, in the whole process. Other faults go
// on to the handlers that were there before.
void installFaultHandler();

}  // namespace hotglass::runtime
