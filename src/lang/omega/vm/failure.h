// What a word throws when it fails, and `try` catches.
#pragma once

#include <string>

#include "support/source.h"

namespace hotglass::omega {

struct Failure {
  std::string message;
  Span span;                // Filled in by the innermost quote that was written in a file.
  bool isFatal = false;     // No `try` may stop it.
  std::string unknownName;  // If that is the trouble.
};

inline constexpr const char* kOutOfMemory = "ran out of memory";

[[noreturn, gnu::cold, gnu::noinline]] inline void fail(std::string_view message) {
  throw Failure{std::string(message)};
}

// Fails with "SUBJECT COMPLAINT".
[[noreturn, gnu::cold, gnu::noinline]] inline void fail(std::string_view subject,
                                                        std::string_view complaint) {
  fail(std::string(subject).append(" ").append(complaint));
}

[[noreturn, gnu::cold, gnu::noinline]] inline void failUndefined(std::string_view name) {
  throw Failure{.message = std::string(name) + " isn't defined", .unknownName = std::string(name)};
}

[[noreturn]] inline void failUnderflow(std::string_view word) {
  fail(word, "needs more values on the stack");
}

}  // namespace hotglass::omega
