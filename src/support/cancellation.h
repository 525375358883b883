// Defers pthread_cancel(), whose forced unwinding cannot cross generated code or a destructor.
#pragma once

#include <pthread.h>

namespace hotglass {

// While one exists, a cancellation request for its thread stays pending.
class CancellationGuard {
 public:
  CancellationGuard() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &previousState_); }
  CancellationGuard(const CancellationGuard&) = delete;
  CancellationGuard& operator=(const CancellationGuard&) = delete;
  ~CancellationGuard() { pthread_setcancelstate(previousState_, nullptr); }

 private:
  int previousState_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace hotglass
