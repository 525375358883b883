#include "lang/formula/vm/fallback_stack.h"

#include <alloca.h>

#include <new>

#include "support/scope_exit.h"

namespace hotglass::formula {

FallbackStack::FallbackStack(std::size_t byteCount)
    : byteCount_(byteCount), buffer_(std::make_unique_for_overwrite<std::byte[]>(byteCount)) {}

void FallbackStack::runWithBuffer(FunctionRef<void(void* buffer)> body) {
  const std::thread::id self = std::this_thread::get_id();
  for (;; std::this_thread::yield()) {
    const std::unique_ptr<std::byte[]> allocated(new (std::nothrow) std::byte[byteCount_]);
    if (allocated != nullptr) return body(allocated.get());

    std::thread::id owner;
    if (owner_.compare_exchange_strong(owner, self)) {
      const ScopeExit release([&] { owner_ = std::thread::id(); });
      return body(buffer_.get());
    }
    // A host function has reentered the formula, so waiting would deadlock.
    if (owner == self) return body(alloca(byteCount_));
  }
}

}  // namespace hotglass::formula
