// Turns a bad address in a running program into a return from Context::runWithFaultRecovery().
#include <algorithm>
#include <csignal>
#include <mutex>

#include "runtime/context.h"
#include "support/scope_exit.h"

// Null in a build without AddressSanitizer.
extern "C" [[gnu::weak, gnu::visibility("default")]] void __asan_unpoison_memory_region(
    const volatile void* start, std::size_t size);

namespace hotglass::runtime {
namespace {

constexpr std::size_t kSignalStackBytes = std::size_t{256} << 10;

// The context whose program this thread is running, and which has asked to survive faults. In a
// library that was loaded late, any other model could call malloc() from the handler.
[[gnu::tls_model("initial-exec")]] thread_local Context* survivor = nullptr;

// Gives the thread somewhere to handle a signal even if its stack is what overflowed.
class SignalStack {
 public:
  SignalStack() {
    stack_t current{};
    if (sigaltstack(nullptr, &current) != 0 || (current.ss_flags & SS_DISABLE) == 0) return;
    try {
      memory_ = Mapping(kSignalStackBytes);
    } catch (const MemoryRefused&) {
      return;  // Programs check their stacks, so the handler can nearly always do without.
    }
    const stack_t ours{.ss_sp = memory_.data(), .ss_size = memory_.size()};
    sigaltstack(&ours, nullptr);
  }
  ~SignalStack() {
    stack_t current{};
    sigaltstack(nullptr, &current);
    const stack_t none{.ss_flags = SS_DISABLE};
    if (memory_.data() != nullptr && current.ss_sp == memory_.data()) sigaltstack(&none, nullptr);
  }

 private:
  Mapping memory_;
};

}  // namespace

class FaultHandler {
 public:
  static void install() {
    struct sigaction action{};
    action.sa_sigaction = handle;
    // Without a back end, the handler leaves by a jump that does not restore the signal mask.
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : {SIGSEGV, SIGBUS}) sigaction(signal, &action, &previousFor(signal));
  }

 private:
  static struct sigaction& previousFor(int signal) {
    static struct sigaction previous[2];
    return previous[signal == SIGBUS ? 1 : 0];
  }

  static void handle(int signal, siginfo_t* info, void* signalContext) {
    const bool wasSent = info->si_code <= 0;
    if (survivor != nullptr && !wasSent) return survivor->scheduleFaultRecovery(signalContext);

    const struct sigaction previous = previousFor(signal);
    if (previous.sa_handler == SIG_IGN && wasSent) return;
    if (previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN) {
      // Do as the kernel would have. The mask is restored when this handler returns.
      if ((previous.sa_flags & SA_RESETHAND) != 0) previousFor(signal).sa_handler = SIG_DFL;
      sigset_t blocked = previous.sa_mask;
      if ((previous.sa_flags & SA_NODEFER) == 0) sigaddset(&blocked, signal);
      pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
      return (previous.sa_flags & SA_SIGINFO) != 0
                 ? previous.sa_sigaction(signal, info, signalContext)
                 : previous.sa_handler(signal);
    }
    // A real fault happens again on return, and this time ends the process.
    std::signal(signal, SIG_DFL);
    if (wasSent) std::raise(signal);
  }
};

void installFaultHandler() {
  static std::once_flag once;
  std::call_once(once, FaultHandler::install);
  thread_local const SignalStack signalStack;
}

// AddressSanitizer would move `recovery` off the stack, but its address marks this frame.
[[gnu::no_sanitize_address]] bool Context::runWithFaultRecovery(FunctionRef<void()> body) {
  Recovery recovery;
  recovery.activation = activation_;
  const ScopeExit restore([this, outer = std::exchange(recovery_, &recovery),
                           outerSurvivor = std::exchange(survivor, this)] {
    recovery_ = outer;
    survivor = outerSurvivor;
  });
  if (sigsetjmp(recovery.target, 0) != 0) {
    throwKeptFailure();
    return false;
  }
  body();
  return true;
}

void Context::callHost(FunctionRef<void()> callback) {
  const ScopeExit restore([outer = std::exchange(survivor, nullptr)] { survivor = outer; });
  callback();
}

// Async-signal-safe. Reading the native frames allocates and locks, so that waits until the handler
// has returned. It then runs below those frames or, after a stack overflow, in the stack's reserve.
void Context::scheduleFaultRecovery(void* signalContext) {
  constexpr std::uintptr_t kRedZoneBytes = 128;
  constexpr std::uintptr_t kStackAlignment = 16;
  recovery_->fault = codegen::interruptionOf(signalContext);
  const std::uintptr_t stackPointer =
      std::max(reinterpret_cast<std::uintptr_t>(recovery_->fault.frame) - kRedZoneBytes,
               stack_.limit() - CallStack::kReserveBytes / 2);
  codegen::resumeInFunction(
      signalContext, [](void* context) { static_cast<Context*>(context)->recoverFromFault(); },
      this, reinterpret_cast<const std::byte*>(stackPointer & ~(kStackAlignment - 1)));
}

// A program faults in its own code, or in a C function that holds no lock.
void Context::recoverFromFault() {
  codegen::Interruption fault = recovery_->fault;
  // AddressSanitizer clears the marks of abandoned frames only on stacks that it made.
  if (__asan_unpoison_memory_region != nullptr) {
    __asan_unpoison_memory_region(fault.frame,
                                  reinterpret_cast<const std::byte*>(recovery_) - fault.frame);
  }
  faultPositions_.clear();
  deopt_.frames.clear();
  if (activation_ != recovery_->activation) {
    if (!jit_.codeAt(fault.instruction) && callerFrame != nullptr) {
      fault = {codegen::returnAddressInto(callerFrame) - 1, callerFrame};
    }
    if (const Code* code = jit_.codeAt(fault.instruction).get()) {
      try {
        code->tracePositions(fault.instruction, faultPositions_);
        readActivation(codegen::callerOf(fault.frame, code->tables().frameBytes), nullptr);
      } catch (const std::bad_alloc&) {
        keepFailure();
      }
    }
  }
  abandon();
}

void Context::abandon() {
  while (activation_ != recovery_->activation) leave(*activation_);
  siglongjmp(recovery_->target, 1);
}

}  // namespace hotglass::runtime
