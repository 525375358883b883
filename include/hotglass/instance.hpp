// Forth, Brainfuck and omega for C++.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "common.hpp"
#include "instance.h"

namespace hotglass {

struct InstanceOptions {
  hg_jit jit = HG_JIT_AUTO;

  // Takes the program's output, which run() otherwise returns.
  std::function<void(std::string_view bytes)> write = {};

  // Fills some of the buffer with input and returns how much, or 0 at the end.
  std::function<std::size_t(std::span<char> buffer)> read = {};

  int cellBits = 8;  // These two are Brainfuck's.
  hg_eof eof = HG_EOF_UNCHANGED;

  // Without `write`, a run fails when it has printed more bytes than this.
  std::size_t outputLimit = HG_DEFAULT_OUTPUT_LIMIT;
};

// One thread at a time may use an instance, but any may interrupt it. What a callback throws
// reaches the caller of run().
class Instance {
 public:
  explicit Instance(hg_language language, InstanceOptions options = {})
      : options_(std::make_unique<InstanceOptions>(std::move(options))) {
    const hg_instance_options plain{options_->jit,
                                    options_->write ? write : nullptr,
                                    options_->read ? read : nullptr,
                                    options_.get(),
                                    options_->cellBits,
                                    options_->eof};
    hg_error error{};
    handle_.reset(hg_instance_create(language, &plain, &error));
    if (!handle_) throw Error(error);
    hg_instance_set_output_limit(get(), options_->outputLimit);
  }

  // Returns the output, or throws Error.
  std::string run(std::string_view text, const std::string& name = "<text>") {
    detail::Relay relay;
    hg_error error{};
    const bool ran = hg_instance_run_source(get(), name.c_str(), text.data(), text.size(), &error);
    relay.rethrow();
    if (!ran) throw Error(error);
    return output();
  }

  void addInput(std::string_view bytes) {
    if (!hg_instance_add_input(get(), bytes.data(), bytes.size())) throw std::bad_alloc();
  }

  // Of the latest run, even if it failed.
  std::string output() const {
    std::size_t size = 0;
    const char* bytes = hg_instance_output(get(), &size);
    return {bytes, size};
  }
  std::string errors() const { return hg_instance_errors(get()); }

  void interrupt() const { hg_instance_interrupt(handle_.get()); }

  // For the C API. It stays this object's.
  hg_instance* get() { return handle_.get(); }
  const hg_instance* get() const { return handle_.get(); }

 private:
  struct Free {
    void operator()(hg_instance* instance) const { hg_instance_free(instance); }
  };

  static int write(void* data, const char* bytes, std::size_t size) {
    return detail::Relay::call(EIO, [&] {
      static_cast<InstanceOptions*>(data)->write({bytes, size});
      return 0;
    });
  }
  static std::ptrdiff_t read(void* data, char* buffer, std::size_t capacity) {
    return detail::Relay::call<std::ptrdiff_t>(-EIO, [&] {
      return static_cast<std::ptrdiff_t>(
          static_cast<InstanceOptions*>(data)->read({buffer, capacity}));
    });
  }

  std::unique_ptr<InstanceOptions> options_;  // The library points at it.
  std::unique_ptr<hg_instance, Free> handle_;
};

struct Brainfuck : Instance {
  explicit Brainfuck(InstanceOptions options = {}) : Instance(HG_BRAINFUCK, std::move(options)) {}
};

struct Omega : Instance {
  explicit Omega(InstanceOptions options = {}) : Instance(HG_OMEGA, std::move(options)) {}
};

class Forth : public Instance {
 public:
  explicit Forth(InstanceOptions options = {}) : Instance(HG_FORTH, std::move(options)) {}

  // These throw Error if the stack is full or empty.
  void push(std::int64_t cell) { require(hg_forth_push(get(), cell), kOverflow); }
  void pushFloat(double value) { require(hg_forth_push_float(get(), value), kOverflow); }
  std::int64_t pop() {
    std::int64_t cell = 0;
    require(hg_forth_pop(get(), &cell), kUnderflow);
    return cell;
  }
  double popFloat() {
    double value = 0;
    require(hg_forth_pop_float(get(), &value), kUnderflow);
    return value;
  }
  std::size_t depth() const { return hg_forth_depth(get()); }
  std::size_t floatDepth() const { return hg_forth_float_depth(get()); }

  // The word may use the stacks and run more source. If it throws, Forth sees an ABORT.
  void define(const std::string& name, std::function<void()> word) {
    hg_error error{};
    void* data = &words_.emplace_back(std::move(word));
    require(hg_forth_define(get(), name.c_str(), callWord, data, &error), error);
  }

 private:
  static constexpr std::int64_t kAbort = -1;
  static constexpr hg_error kOverflow{0, "stack overflow"};
  static constexpr hg_error kUnderflow{0, "stack underflow"};

  static void require(bool holds, const hg_error& otherwise) {
    if (!holds) throw Error(otherwise);
  }

  static std::int64_t callWord(hg_instance* /*forth*/, void* data) {
    return detail::Relay::call(kAbort, [&] {
      (*static_cast<std::function<void()>*>(data))();
      return std::int64_t{0};
    });
  }

  std::list<std::function<void()>> words_;  // The library points at its elements.
};

}  // namespace hotglass
