// What generated code and the runtime agree on. Each back end supplies the functions.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "codegen/location.h"

namespace hotglass::codegen {

// The registers at an exit; the low 64 bits of each.
struct SavedRegisters {
  std::uint64_t values[kRegisterCount];
};

// The start of a context: what the pinned register points at.
struct ContextHeader {
  // A poll exits when the stack pointer is below this. Raising it asks the code to stop.
  std::atomic<std::uintptr_t> stackLimit = 0;

  // The stack pointer of the frame that last called C.
  const std::byte* callerFrame = nullptr;

  // The stack pointer of the innermost enterNativeCode().
  const std::byte* entryFrame = nullptr;

  // An exit calls deoptStub, which saves the registers, passes them to onDeopt with the stack
  // pointer of the exiting frame, and then returns from enterNativeCode().
  void (*deoptStub)() = nullptr;
  void (*onDeopt)(ContextHeader&, const SavedRegisters&, const std::byte* frame) = nullptr;

  // Counted only while guards are forced to fail.
  std::uint64_t guardsRun = 0;
};

struct Entered {
  std::int64_t result;
  bool returned;  // False after an exit.
};

// Calls a Convention::Native function of at most two integers.
extern "C" Entered enterNativeCode(ContextHeader* context, const void* entry, std::int64_t first,
                                   std::int64_t second);
extern "C" void deoptimizeNativeCode();

// Calls `function` with the stack pointer at the top of the given memory.
extern "C" void callOnStack(void (*function)(void*), void* argument, std::byte* stack,
                            std::size_t bytes);

// A frame is named by its stack pointer. This is where its callee will return to.
const std::uint8_t* returnAddressInto(const std::byte* frame);
const std::byte* callerOf(const std::byte* frame, std::uint32_t frameBytes);

// Where a signal stopped the thread, given the handler's third argument.
struct Interruption {
  const std::uint8_t* instruction;
  const std::byte* frame;
};
Interruption interruptionOf(const void* signalContext);

// When the signal handler returns, the thread calls `function`, which must not return, on the stack
// below the 16-byte aligned `stackPointer`.
void resumeInFunction(void* signalContext, void (*function)(void*), void* argument,
                      const std::byte* stackPointer);

}  // namespace hotglass::codegen
