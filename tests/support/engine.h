// A Jit and a context, for tests that write their own IR.
#pragma once

#include "runtime/context.h"

namespace hotglass::runtime {

class EmptySourceMap : public SourceMap {
 public:
  Description describe(std::uint64_t /*position*/) const override { return {}; }
};

inline Options makeCheckedOptions() {
  return {.optimizer = {.verifyEachPass = true}, .codegen = {.checkAllocation = true}};
}

struct Engine {
  static constexpr std::uint32_t kThreshold = 10;
  static constexpr ParameterSetting kDefaults[] = {{Parameter::CallThreshold, kThreshold}};

  explicit Engine(Options options = makeCheckedOptions())
      : jit(std::move(options), kDefaults, source) {}

  codegen::Entered call(const void* entry, std::int64_t first = 0, std::int64_t second = 0) {
    codegen::Entered entered{};
    context.run([&] { entered = context.enter(entry, first, second); });
    return entered;
  }

  EmptySourceMap source;
  Jit jit;
  Context context{jit};
};

}  // namespace hotglass::runtime
