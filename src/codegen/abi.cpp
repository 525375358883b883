// Every back end keeps a callee's return address in the word below its caller's frame.
#include "codegen/abi.h"

#include "codegen/stubs.h"

namespace hotglass::codegen {
namespace {

constexpr std::size_t kReturnAddressBytes = 8;

static_assert(offsetof(ContextHeader, entryFrame) == HOTGLASS_ENTRY_FRAME);
static_assert(offsetof(ContextHeader, onDeopt) == HOTGLASS_ON_DEOPT);
static_assert(kFirstFloatRegister * sizeof(std::uint64_t) == HOTGLASS_SAVED_FLOATS);
static_assert(sizeof(SavedRegisters) == HOTGLASS_SAVED_REGISTERS_BYTES);

}  // namespace

// A profiler may pass a frame that has just been left.
[[gnu::no_sanitize_address]] const std::uint8_t* returnAddressInto(const std::byte* frame) {
  return *reinterpret_cast<const std::uint8_t* const*>(frame - kReturnAddressBytes);
}

const std::byte* callerOf(const std::byte* frame, std::uint32_t frameBytes) {
  return frame + frameBytes + kReturnAddressBytes;
}

}  // namespace hotglass::codegen
