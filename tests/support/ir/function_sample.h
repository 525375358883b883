// A random function with a few inputs, for comparing the evaluator with another way to run it.
#pragma once

#include <array>
#include <span>
#include <string>

#include "ir/evaluator.h"
#include "opt/optimizer.h"
#include "support/function_ref.h"
#include "tests/support/ir/random_function.h"

namespace hotglass::ir {

class FunctionSample {
 public:
  using Arguments = std::span<const std::int64_t>;

  FunctionSample(harness::RandomSource& random, Type widestVector, bool rounds);
  FunctionSample(const FunctionSample&) = delete;

  const Function& getFunction() const { return function_; }
  std::string describe() const;

  // Throws unless `run` gives the evaluator's results, deoptimizations and memory. `run` may give
  // only the first result. Returns whether the function returned for any input.
  bool compare(const char* what, FunctionRef<Outcome(Arguments)> run);

  // Throws, with the IR before and after, if a pass changes the result for any input.
  void checkEachPass(opt::Options options);

  const opt::OptLevel optLevel;

 private:
  const std::array<std::uint64_t, 3> inputs_;
  RandomBuffer buffer_;
  const Function function_;
};

}  // namespace hotglass::ir
