// Turns a simplified formula into a C function in IR: for one row, or a loop over columns.
//
// The position of each IR instruction is the index of the bytecode instruction behind it.
#pragma once

#include <string>

#include "lang/formula/jit/arithmetic.h"
#include "lang/formula/vm/interpreter.h"
#include "runtime/observer.h"

namespace hotglass::formula {

using DoubleFunction = double(const double* row);
using DoubleListFunction = void(const double* row, double* results);
using IntegerFunction = Fault(const Word* row, Word* results);

// One of those three, as the program's domain and `hasResultList` say.
ir::Function lowerRow(const Program& program, const Target& target, std::string name);

// `long f(long x)`, for a program of one integer that never divides.
ir::Function lowerTextbookFunction(const Program& program);

// How a loop steps through its rows. Only a formula without host functions can have several at
// once, and one on integers only if SmallIntegerArithmetic suits it. Unless it is plain
// arithmetic on doubles, such a loop needs round-to-nearest and disabled floating-point traps.
struct Stride {
  int lanes = 1;
  int vectors = 1;  // Their operations alternate, so that the processor can overlap them.

  constexpr std::size_t rows() const { return std::size_t(lanes) * vectors; }
};

// Computes rows from `first` up to `end`, which is one or more whole strides further. Each row is
// read before it is written, so `out` may be a column. Returns `end`, or sets `fault` and returns
// the row that failed. Vectors of integers also stop, with no fault, at rows that they cannot do.
// For a list of results, `out` points to an array that has the address of each one's column.
using LoopFunction = std::size_t(const void* const* columns, std::size_t first, std::size_t end,
                                 const void* out, Fault* fault);

ir::Function lowerLoop(const Program& program, const Target& target, Stride stride);

class ProgramMap final : public runtime::SourceMap {
 public:
  ProgramMap(const Program& program, std::shared_ptr<const Source> source)
      : program_(program), source_(std::move(source)) {}

  runtime::Description describe(std::uint64_t position) const override;

 private:
  const Program& program_;
  std::shared_ptr<const Source> source_;  // May be null.
};

}  // namespace hotglass::formula
