// What all parts of the C++ API share.
#pragma once

#include <cstddef>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

#include "common.h"

namespace hotglass {

// A fault in a formula or a program.
class Error : public std::runtime_error {
 public:
  explicit Error(const hg_error& error) : runtime_error(error.message), offset_(error.offset) {}

  // Of the cause, in bytes from the start of the text.
  std::size_t offset() const { return offset_; }

 private:
  std::size_t offset_;
};

namespace detail {

// An exception cannot unwind generated code. So a callback leaves it with the innermost Relay of
// its thread, which throws it again once the library has returned.
class Relay {
 public:
  Relay() : outer_(std::exchange(innermost_, this)) {}
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() { innermost_ = outer_; }

  static bool exists() { return innermost_ != nullptr; }

  void rethrow() const {
    if (thrown_) std::rethrow_exception(thrown_);
  }

  // Returns `failed` if the callback throws, or an earlier one has.
  template <class Result, class Callback>
  static Result call(Result failed, const Callback& callback) noexcept {
    Relay* const relay = innermost_;
    try {
      return relay != nullptr && relay->thrown_ ? failed : callback();
    } catch (...) {
      if (relay != nullptr) relay->thrown_ = std::current_exception();
      return failed;
    }
  }

 private:
  static inline thread_local Relay* innermost_ = nullptr;

  Relay* outer_;
  std::exception_ptr thrown_;
};

// The library would take a zero byte for the end.
inline const char* checkedText(const std::string& text) {
  const std::size_t zero = text.find('\0');
  if (zero != std::string::npos) throw Error({zero, "the text holds a zero byte"});
  return text.c_str();
}

}  // namespace detail
}  // namespace hotglass
