// What the tabs of one instance share.
#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "lang/omega/syntax/names.h"
#include "lang/omega/tabs/root.h"
#include "lang/omega/tabs/tab_threads.h"
#include "runtime/jit.h"
#include "runtime/signals/interrupt.h"
#include "support/streams.h"

namespace hotglass::omega {

// The engine's listings know an item by the quote's address above the item's index. A quote that
// is too long for that is never compiled.
inline constexpr int kIndexBits = 16;

inline std::uint64_t positionOf(const Quote& quote, std::int64_t index) {
  return reinterpret_cast<std::uint64_t>(&quote) << kIndexBits |
         std::min<std::uint64_t>(index, (1 << kIndexBits) - 1);
}

// What listings call a quote: the name that it was defined as, or else its place.
std::string labelOf(const Quote& quote);

class World final : public runtime::SourceMap {
 public:
  World(runtime::Options options, Streams streams);

  // Writes all of the bytes at once. Throws a fatal Failure once the output has an error.
  void write(std::string_view bytes);
  void flush();
  bool outputHasFailed();

  void requestInterrupt(runtime::Interrupt kind) {
    if (interrupt_ != runtime::Interrupt::Final) interrupt_ = kind;
  }
  runtime::Interrupt takeInterrupt() { return interrupt_.exchange(runtime::Interrupt::None); }

  runtime::Description describe(std::uint64_t position) const override;
  std::string nameAddress(std::uintptr_t address) const override;

  runtime::Jit jit;
  Names names{jit};
  Root root{*this};
  TabThreads tabs{*this};
  Input& input;
  std::vector<std::string> arguments;
  const runtime::Clock::time_point started = runtime::Clock::now();

 private:
  std::mutex outputMutex_;
  Output& output_;
  std::atomic<runtime::Interrupt> interrupt_ = runtime::Interrupt::None;
};

}  // namespace hotglass::omega
