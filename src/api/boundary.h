// What every function of the C API needs where C meets C++.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include <hotglass/common.h>
#include "runtime/options.h"
#include "support/cancellation.h"

namespace hotglass::api {

// `error` may be null.
void setError(hg_error* error, std::size_t offset, std::string_view message) noexcept;

// Describes the exception that is being handled.
void setErrorFromException(hg_error* error) noexcept;

// Returns what `body` does, or `failed` if it throws: no exception may reach a C caller. For the
// same reason, a request to cancel the thread is deferred.
template <class Result, class Body>
Result guarded(hg_error* error, Result failed, Body body) {
  const CancellationGuard cancellationGuard;
  try {
    return body();
  } catch (const std::exception&) {
    setErrorFromException(error);
    return failed;
  }
}

// Throws std::invalid_argument, which names `what`, if the pointer is null.
template <class Pointer>
Pointer required(Pointer pointer, const char* what) {
  if (pointer == nullptr) throw std::invalid_argument(std::string(what) + " is NULL");
  return pointer;
}

// These last as long as the process.
const runtime::Options& optionsFor(hg_jit jit);

}  // namespace hotglass::api
