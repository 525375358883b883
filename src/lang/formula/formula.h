// A compiled formula, which runs on one row or on columns. Threads may share it.
//
// It runs in its caller's floating-point environment. The caller must construct it in the default
// one, in which literals are converted and constants are folded.
#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "lang/formula/jit/lowering.h"
#include "runtime/compile.h"

namespace hotglass::formula {

// Where a batch stopped. The rows before it have their results.
struct Failure {
  std::size_t row;
  Fault fault;
};

class Formula {
 public:
  // Compiles the function for one row at once, unless the JIT is off. `options` must outlive the
  // formula. Throws ProgramError.
  Formula(const Span& text, const Scope& scope, const runtime::Options& options);
  Formula(const Formula&) = delete;
  Formula& operator=(const Formula&) = delete;
  ~Formula();

  const Program& program() const { return program_; }

  // The code of the function that lowerRow() describes. Empty if the formula is interpreted.
  const runtime::CodeBlock& rowCode() const { return rowCode_; }

  // Rows, columns and results hold numbers of the formula's domain. Only the functions whose names
  // end in `All` accept a formula that has a list of results.
  Outcome evaluate(const void* row) const {
    if (!rowCode_) return interpret(program_, row);
    if (program_.domain == Domain::Doubles) {
      return {std::bit_cast<Word>(rowCode_.as<DoubleFunction>()(static_cast<const double*>(row)))};
    }
    Outcome outcome;
    outcome.fault = rowCode_.as<IntegerFunction>()(static_cast<const Word*>(row), &outcome.value);
    return outcome;
  }

  Fault evaluateAll(const void* row, void* results) const;

  // The columns of unused variables are never read. `out` may be one of the columns. If an
  // allocation fails, the rows are interpreted.
  std::optional<Failure> map(const void* const* columns, std::size_t rows, void* out) const;
  std::optional<Failure> map(StridedColumns columns, std::size_t rows, void* out,
                             std::ptrdiff_t outStride) const {
    return mapAll(columns, rows, {&out, &outStride});
  }
  std::optional<Failure> mapAll(StridedColumns columns, std::size_t rows,
                                StridedOutputs outputs) const;

 private:
  // A batch goes through up to three loops, each of which leaves its odd rows to the next.
  enum Gear { kWide, kVector, kScalar, kGearCount };

  Target target() const {
    return {codegen::capabilitiesOf(options_.codegen.cpu), program_.mathLibrary};
  }
  runtime::CodeBlock compile(FunctionRef<ir::Function()> lower) const;
  Stride strideOf(Gear gear) const;
  LoopFunction* loopFor(Gear gear) const;
  template <class Map>
  std::optional<Failure> runInBatchEnvironment(std::size_t rowCount, Map map) const;
  std::optional<Failure> mapContiguous(const void* const* columns, std::size_t rows,
                                       void* const* outputs, bool usesVectors) const;
  std::optional<Failure> mapStrided(StridedColumns columns, std::size_t rows,
                                    StridedOutputs outputs, bool usesVectors) const;
  std::optional<Failure> interpretRows(StridedColumns columns, std::size_t first, std::size_t end,
                                       StridedOutputs outputs) const;

  Program program_;
  const runtime::Options& options_;
  std::shared_ptr<const Source> source_;  // Kept only for an observer.
  runtime::CodeBlock rowCode_;
  std::uint8_t lanes_ = 1;
  std::uint8_t wideVectors_ = 1;
  bool vectorsSuitAnyEnvironment_ = false;
  mutable std::array<std::atomic<runtime::CodeBlock*>, kGearCount> loops_{};  // Made on first use.
};

}  // namespace hotglass::formula
