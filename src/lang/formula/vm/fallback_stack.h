// Preallocated memory for an interpreter stack that is too deep for the thread's stack, so that
// evaluation succeeds when allocation fails.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <thread>

#include "support/function_ref.h"

namespace hotglass::formula {

class FallbackStack {
 public:
  // Throws std::bad_alloc.
  explicit FallbackStack(std::size_t byteCount);

  // Calls `body` with `byteCount` bytes for its exclusive use. They come from the heap, so that
  // threads run in parallel. If allocation fails, threads take turns with the preallocated buffer.
  void runWithBuffer(FunctionRef<void(void* buffer)> body);

 private:
  const std::size_t byteCount_;
  const std::unique_ptr<std::byte[]> buffer_;
  std::atomic<std::thread::id> owner_{};  // The thread that is using `buffer_`, if any.
};

}  // namespace hotglass::formula
