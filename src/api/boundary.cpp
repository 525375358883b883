#include "api/boundary.h"

#include <algorithm>
#include <new>

#include "support/source.h"

namespace hotglass::api {

void setError(hg_error* error, std::size_t offset, std::string_view message) noexcept {
  if (error == nullptr) return;
  std::size_t length = std::min(message.size(), sizeof error->message - 1);
  const auto splitsCharacter = [&] {
    return length < message.size() && !startsCharacter(message[length]);
  };
  while (length > 0 && splitsCharacter()) --length;
  error->offset = offset;
  *std::copy_n(message.begin(), length, error->message) = '\0';
}

void setErrorFromException(hg_error* error) noexcept {
  try {
    throw;
  } catch (const ProgramError& fault) {
    setError(error, fault.span().offset, fault.what());
  } catch (const std::bad_alloc&) {
    setError(error, 0, "out of memory");
  } catch (const std::exception& fault) {
    setError(error, 0, fault.what());
  }
}

const runtime::Options& optionsFor(hg_jit jit) {
  // Never destroyed, so that a host's own static objects can use formulas to the end.
  static const auto* const kOptions = new runtime::Options[]{
      {runtime::JitMode::Auto}, {runtime::JitMode::Off}, {runtime::JitMode::Eager}};
  if (static_cast<unsigned>(jit) > HG_JIT_EAGER) throw std::invalid_argument("unknown hg_jit");
  return kOptions[jit];
}

// A fork while another thread was making them would leave the child waiting for ever.
[[maybe_unused]] static const runtime::Options& kMadeAtStart = optionsFor(HG_JIT_AUTO);

}  // namespace hotglass::api

const char* hg_version() { return HOTGLASS_VERSION; }
