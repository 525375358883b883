#include "api/instance.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "api/boundary.h"
#include "runtime/context.h"
#include "support/format.h"
#include "support/scope_exit.h"

using namespace hotglass;
using namespace hotglass::api;

hg_instance::hg_instance(const hg_instance_options& options, Reading reading)
    : options_(options),
      output_(sink()),
      errors_(makeCaptureSink(errorText_)),
      input_([this](std::span<char> buffer) { return read(buffer); },
             reading == Reading::FlushesOutput ? &output_ : nullptr) {}

Sink hg_instance::sink() {
  if (options_.write == nullptr) return makeCaptureSink(captured_);
  return [this](std::string_view bytes) { return write(bytes); };
}

// Keeps the first outputLimit_ bytes. The run then ends, even if the program catches write errors.
Sink hg_instance::makeCaptureSink(std::string& target) {
  return [this, &target](std::string_view bytes) {
    const std::size_t freeBytes = outputLimit_ - std::min(outputLimit_, target.size());
    target += bytes.substr(0, freeBytes);
    if (bytes.size() <= freeBytes) return 0;
    exceededOutputLimit_ = true;
    interrupt();
    return EFBIG;
  };
}

int hg_instance::write(std::string_view bytes) const {
  const ScopedFloatEnvironment floatEnvironment = enterHostFloatEnvironment();
  int failure = 0;
  runtime::Context::callHost(
      [&] { failure = options_.write(options_.data, bytes.data(), bytes.size()); });
  return failure;
}

std::ptrdiff_t hg_instance::read(std::span<char> buffer) {
  auto count =
      static_cast<std::ptrdiff_t>(addedInput_.copy(buffer.data(), buffer.size(), addedInputRead_));
  addedInputRead_ += count;
  if (count == 0 && options_.read != nullptr) {
    const ScopedFloatEnvironment floatEnvironment = enterHostFloatEnvironment();
    runtime::Context::callHost(
        [&] { count = options_.read(options_.data, buffer.data(), buffer.size()); });
  }
  return count;
}

void hg_instance::addInput(std::string_view bytes) {
  addedInput_.erase(0, std::exchange(addedInputRead_, 0));
  addedInput_ += bytes;
}

void hg_instance::begin() {
  forgetInterrupt();
  exceededOutputLimit_ = false;
  captured_.clear();
  errorText_.clear();
  if (output_.error() != 0) output_ = Output(sink());
  if (errors_.error() != 0) errors_ = Output(makeCaptureSink(errorText_));
}

void hg_instance::executeAndFlush(const SourcePointer& source) {
  try {
    ++depth_;
    const ScopeExit finish([&] {
      output_.flush();
      errors_.flush();
      --depth_;
    });
    execute(source);
  } catch (const std::runtime_error&) {
    if (!exceededOutputLimit_) throw;
  }
  if (exceededOutputLimit_) {
    throw std::runtime_error(
        formatted("the captured output exceeds the limit of {} bytes; raise the output limit, or "
                  "give a write callback",
                  outputLimit_));
  }
  if (output_.error() != 0) {
    throw std::system_error(output_.error(), std::generic_category(), "cannot write the output");
  }
}

bool hg_instance::run(std::string name, std::string text, hg_error* error) {
  if (depth_ > 0 && !mayNest()) throw std::logic_error("the instance is already running");
  if (text.size() > kMaxSourceBytes) throw std::length_error("the text is too long");
  if (isSpent_) throw std::logic_error("the instance has run out of memory, and can only be freed");
  const ScopedFloatEnvironment floatEnvironment;
  if (depth_ == 0) hostFloatEnvironment_ = floatEnvironment.getPrevious();
  if (depth_ == 0) begin();

  const std::size_t size = text.size();
  const SourcePointer source = makeSource(std::move(name), std::move(text));
  try {
    executeAndFlush(source);
    return true;
  } catch (const ProgramError& failure) {
    const Span& span = failure.span();
    const std::size_t dropped = span.source == source ? size - source->text.size() : 0;
    setError(error, dropped + span.offset, failure.what());
    errorText_ += report(failure);
  } catch (const std::bad_alloc&) {
    isSpent_ = keepsState();
    setErrorFromException(error);
    errorText_ += "error: out of memory\n";
  } catch (const std::exception& failure) {
    setErrorFromException(error);
    errorText_ += formatted("error: {}\n", failure.what());
  }
  return false;
}

hg_instance* hg_instance_create(hg_language language, const hg_instance_options* options,
                                hg_error* error) {
  return guarded<hg_instance*>(error, nullptr, [&] {
    const ScopedFloatEnvironment floatEnvironment;
    const hg_instance_options given = options != nullptr ? *options : hg_instance_options{};
    switch (language) {
      case HG_FORTH: return makeForth(given).release();
      case HG_BRAINFUCK: return makeBrainfuck(given).release();
      case HG_OMEGA: return makeOmega(given).release();
    }
    throw std::invalid_argument("unknown hg_language");
  });
}

void hg_instance_free(hg_instance* instance) {
  const CancellationGuard cancellationGuard;
  const ScopedFloatEnvironment floatEnvironment;
  delete instance;
}

bool hg_instance_run(hg_instance* instance, const char* text, hg_error* error) {
  return guarded(error, false,
                 [&] { return instance->run("<text>", required(text, "the text"), error); });
}

bool hg_instance_run_source(hg_instance* instance, const char* name, const char* text, size_t size,
                            hg_error* error) {
  return guarded(error, false, [&] {
    return instance->run(required(name, "the name"),
                         size == 0 ? std::string() : std::string(required(text, "the text"), size),
                         error);
  });
}

bool hg_instance_add_input(hg_instance* instance, const char* bytes, size_t size) {
  return guarded(nullptr, false, [&] {
    instance->addInput({bytes, size});
    return true;
  });
}

const char* hg_instance_output(const hg_instance* instance, size_t* size) {
  if (size != nullptr) *size = instance->output().size();
  return instance->output().c_str();
}

void hg_instance_set_output_limit(hg_instance* instance, size_t size) {
  instance->setOutputLimit(size);
}

const char* hg_instance_errors(const hg_instance* instance) { return instance->errors().c_str(); }

void hg_instance_interrupt(hg_instance* instance) { instance->interrupt(); }

void hg_install_fault_handler() { runtime::installFaultHandler(); }
