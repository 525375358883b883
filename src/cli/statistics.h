// The figures that --stats prints.
#pragma once

#include <atomic>
#include <string>

#include "runtime/jit.h"
#include "runtime/observer.h"

namespace hotglass::cli {

class Statistics : public runtime::Observer {
 public:
  void compiled(const runtime::Compilation& compilation) override;
  void deoptimized(const runtime::Code& /*code*/, const codegen::Safepoint& /*site*/) override {
    ++exits_;
  }

  std::uint64_t compilations() const { return compilations_; }
  std::chrono::nanoseconds compileTime() const {
    return std::chrono::nanoseconds(compileNanoseconds_);
  }
  std::string report(const runtime::Stats& stats) const;

 private:
  std::atomic<std::uint64_t> compilations_ = 0;
  std::atomic<std::uint64_t> codeBytes_ = 0;
  std::atomic<std::uint64_t> compileNanoseconds_ = 0;
  std::atomic<std::uint64_t> exits_ = 0;
};

}  // namespace hotglass::cli
