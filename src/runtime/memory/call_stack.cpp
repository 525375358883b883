#include "runtime/memory/call_stack.h"

#include <exception>

#include "codegen/abi.h"

// AddressSanitizer has to be told when the stack changes. These are null in other builds.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_start_switch_fiber(void** fakeStack,
                                                                              const void* bottom,
                                                                              std::size_t size);
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_finish_switch_fiber(
    void* fakeStack, const void** oldBottom, std::size_t* oldSize);
}

namespace hotglass::runtime {
namespace {

bool isSanitized() { return __sanitizer_start_switch_fiber != nullptr; }

struct Job {
  FunctionRef<void()> body;
  std::exception_ptr failure;
  const void* hostStack = nullptr;
  std::size_t hostStackBytes = 0;
};

void runJob(void* argument) {
  Job& job = *static_cast<Job*>(argument);
  if (isSanitized()) __sanitizer_finish_switch_fiber(nullptr, &job.hostStack, &job.hostStackBytes);
  try {
    job.body();
  } catch (...) {
    job.failure = std::current_exception();
  }
  if (isSanitized()) __sanitizer_start_switch_fiber(nullptr, job.hostStack, job.hostStackBytes);
}

}  // namespace

CallStack::CallStack(std::size_t bytes) : memory_(roundUp(bytes + kReserveBytes, pageSize())) {
  memory_.forbid(0, pageSize());
}

void CallStack::run(FunctionRef<void()> body) {
  Job job{body};
  void* fakeStack = nullptr;
  if (isSanitized()) __sanitizer_start_switch_fiber(&fakeStack, memory_.data(), memory_.size());
  codegen::callOnStack(runJob, &job, memory_.data(), memory_.size());
  if (isSanitized()) __sanitizer_finish_switch_fiber(fakeStack, nullptr, nullptr);
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace hotglass::runtime
