#include "lang/formula/formula.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "lang/formula/analysis/simplify.h"
#include "lang/formula/jit/small_integers.h"
#include "lang/formula/syntax/parser.h"
#include "support/float_environment.h"

namespace hotglass::formula {
namespace {

// A longer formula is interpreted.
constexpr std::size_t kMaxCompiledInstructions = 1'000'000;

// So is one whose code would take more than this from its caller's stack.
constexpr std::uint32_t kMaxFrameBytes = 32 << 10;

// Several vectors a step pay for their code only in a long batch of a short formula.
constexpr std::size_t kMinWideRows = 256;
constexpr std::size_t kMaxWideInstructions = 400;

// Calls of maths functions are slow to finish, so more must overlap. Without calls, more vectors
// would only run out of registers.
constexpr int kVectorsWithCalls = 4;
constexpr int kVectorsWithoutCalls = 2;

// Strided columns are packed this many rows at a time, which stay in the cache.
constexpr std::size_t kPackedRows = 256;
constexpr std::size_t kMaxPackedWords = 1 << 16;

constexpr std::ptrdiff_t kWordBytes = sizeof(Word);

// Numbers are moved as bytes, because a column need not be aligned.
void copyWords(const void* from, std::ptrdiff_t fromStride, void* to, std::ptrdiff_t toStride,
               std::size_t count) {
  for (std::ptrdiff_t i = 0; i < static_cast<std::ptrdiff_t>(count); ++i) {
    std::memcpy(static_cast<char*>(to) + i * toStride,
                static_cast<const char*>(from) + i * fromStride, kWordBytes);
  }
}

template <class Void>
Void* addressOfRow(Void* start, std::size_t row, std::ptrdiff_t stride = kWordBytes) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const char, char>;
  return static_cast<Byte*>(start) + static_cast<std::ptrdiff_t>(row) * stride;
}

// Whether vector code for `instruction` on doubles does other operations than scalar code does.
bool differsInVectors(Instruction instruction) {
  const std::optional<MathFunction> function = mathFunctionOf(instruction);
  return isMarker(instruction.op) || instruction.op == Op::Min || instruction.op == Op::Max ||
         (function && *function != MathFunction::Sqrt);
}

}  // namespace

Formula::Formula(const Span& text, const Scope& scope, const runtime::Options& options)
    : program_(simplify(parse(text, scope))),
      options_(options),
      source_(options.observer != nullptr ? text.source : nullptr) {
  if (options.mode == runtime::JitMode::Off || !codegen::hasBackend() ||
      program_.code.size() > kMaxCompiledInstructions) {
    return;
  }
  rowCode_ = compile([&] { return lowerRow(program_, target(), "formula"); });

  // Vectors compute both sides of a condition, which a host's function would notice.
  const bool isDoubles = program_.domain == Domain::Doubles;
  if (program_.calls.empty() && (isDoubles || SmallIntegerArithmetic::suits(program_, target()))) {
    lanes_ = std::min<int>(sizeOf(target().capabilities.widestVector) / kWordBytes, kMaxLanes);
    const bool hasCalls = std::ranges::any_of(program_.code, [target = target()](Instruction each) {
      return DoubleArithmetic::calls(each, target);
    });
    wideVectors_ = isDoubles && hasCalls ? kVectorsWithCalls : kVectorsWithoutCalls;
    vectorsSuitAnyEnvironment_ = isDoubles && std::ranges::none_of(program_.code, differsInVectors);
  }
}

Formula::~Formula() {
  for (const auto& loop : loops_) delete loop.load();
}

runtime::CodeBlock Formula::compile(FunctionRef<ir::Function()> lower) const {
  const auto started = runtime::Clock::now();
  ir::Function function = lower();
  return runtime::compile(function, opt::OptLevel::Baseline, options_,
                          ProgramMap(program_, source_), started, kMaxFrameBytes)
      .block;
}

Stride Formula::strideOf(Gear gear) const {
  return {gear == kScalar ? 1 : lanes_, gear == kWide ? wideVectors_ : 1};
}

// Threads that race each compile the loop, and all but one discard theirs. Without a lock, none
// waits for another, and a fork cannot leave one held. Returns null if the loop cannot be compiled.
LoopFunction* Formula::loopFor(Gear gear) const {
  runtime::CodeBlock* code = loops_[gear].load(std::memory_order_acquire);
  if (code == nullptr) {
    try {
      const ScopedFloatEnvironment floatEnvironment;
      auto fresh = std::make_unique<runtime::CodeBlock>(
          compile([&] { return lowerLoop(program_, target(), strideOf(gear)); }));
      if (loops_[gear].compare_exchange_strong(code, fresh.get())) code = fresh.release();
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }
  return code->as<LoopFunction>();
}

// Calls `map` with whether it may use vector code. That computes operands which a row does not
// need, so it runs with traps disabled. Its maths functions need round-to-nearest, which only a
// formula of integers may impose.
template <class Map>
std::optional<Failure> Formula::runInBatchEnvironment(std::size_t rowCount, Map map) const {
  const bool isIntegers = program_.domain == Domain::Integers;
  if (lanes_ == 1 || rowCount < (isIntegers ? kMinWideRows : lanes_)) return map(false);
  if (vectorsSuitAnyEnvironment_) return map(true);
  const FloatEnvironment current = FloatEnvironment::getCurrent();
  if (!isIntegers && !current.isRoundToNearest()) return map(false);
  const ScopedFloatEnvironment floatEnvironment(
      current, isIntegers ? FloatEnvironment() : current.withTrapsDisabled());
  return map(true);
}

std::optional<Failure> Formula::map(const void* const* columns, std::size_t rows, void* out) const {
  return runInBatchEnvironment(
      rows, [&](bool usesVectors) { return mapContiguous(columns, rows, &out, usesVectors); });
}

std::optional<Failure> Formula::mapAll(StridedColumns columns, std::size_t rows,
                                       StridedOutputs outputs) const {
  return runInBatchEnvironment(rows, [&](bool usesVectors) {
    return columns.strides == nullptr && outputs.strides == nullptr
               ? mapContiguous(columns.starts, rows, outputs.starts, usesVectors)
               : mapStrided(columns, rows, outputs, usesVectors);
  });
}

Fault Formula::evaluateAll(const void* row, void* results) const {
  if (!rowCode_) return interpretAll(program_, row, results);
  if (program_.domain == Domain::Integers) {
    return rowCode_.as<IntegerFunction>()(static_cast<const Word*>(row),
                                          static_cast<Word*>(results));
  }
  if (program_.hasResultList) {
    rowCode_.as<DoubleListFunction>()(static_cast<const double*>(row),
                                      static_cast<double*>(results));
  } else {
    const Word result = evaluate(row).value;
    std::memcpy(results, &result, kWordBytes);
  }
  return kNoFault;
}

std::optional<Failure> Formula::mapContiguous(const void* const* columns, std::size_t rows,
                                              void* const* outputs, bool usesVectors) const {
  const void* const out = program_.hasResultList ? static_cast<const void*>(outputs) : outputs[0];
  const bool goesWide = rows >= kMinWideRows && program_.code.size() <= kMaxWideInstructions;
  const int firstGear = !usesVectors ? kScalar : goesWide ? kWide : kVector;
  std::size_t row = 0;
  for (int gear = firstGear; rowCode_ && gear < kGearCount; ++gear) {
    // What integers gain from vectors repays one more loop at most.
    if (gear == kVector && program_.domain == Domain::Integers) continue;
    const std::size_t end = rows & -strideOf(Gear(gear)).rows();
    LoopFunction* loop = end > row ? loopFor(Gear(gear)) : nullptr;
    if (loop == nullptr) continue;
    Fault fault = kNoFault;
    row = loop(columns, row, end, out, &fault);
    if (fault != kNoFault) return Failure{row, fault};
  }
  return row == rows ? std::nullopt
                     : interpretRows({columns, nullptr}, row, rows, {outputs, nullptr});
}

std::optional<Failure> Formula::interpretRows(StridedColumns columns, std::size_t first,
                                              std::size_t end, StridedOutputs outputs) const {
  for (std::size_t row = first; row < end; ++row) {
    const Fault fault = interpretAll(program_, columns, row, outputs);
    if (fault != kNoFault) return Failure{row, fault};
  }
  return std::nullopt;
}

std::optional<Failure> Formula::mapStrided(StridedColumns columns, std::size_t rows,
                                           StridedOutputs outputs, bool usesVectors) const {
  const std::size_t buffers = program_.variables.usedCount() + program_.resultCount;
  const std::size_t blockRows =
      std::min({rows, kPackedRows, std::max<std::size_t>(kMaxPackedWords / buffers, 1)});
  std::vector<std::uint32_t> used;
  std::vector<Word> packed;
  std::vector<const void*> blocks;
  std::vector<void*> outputBlocks;
  try {
    used = program_.variables.used();
    packed.resize(buffers * blockRows);
    blocks.resize(program_.variables.size());
    outputBlocks.resize(program_.resultCount);
  } catch (const std::bad_alloc&) {
    return interpretRows(columns, 0, rows, outputs);
  }

  for (std::size_t first = 0; first < rows; first += blockRows) {
    const std::size_t count = std::min(blockRows, rows - first);
    Word* buffer = packed.data();
    for (const std::uint32_t variable : used) {
      const std::ptrdiff_t stride = getStride(columns.strides, variable);
      blocks[variable] = addressOfRow(columns.starts[variable], first, stride);
      if (stride != kWordBytes) {
        // A repeated value is still in its buffer from the first block.
        if (stride != 0 || first == 0)
          copyWords(blocks[variable], stride, buffer, kWordBytes, count);
        blocks[variable] = buffer;
      }
      buffer += blockRows;
    }

    for (std::size_t index = 0; index < outputBlocks.size(); ++index) {
      const bool isContiguous = getStride(outputs.strides, index) == kWordBytes;
      outputBlocks[index] = isContiguous ? addressOfRow(outputs.starts[index], first) : buffer;
      buffer += blockRows;
    }
    const std::optional<Failure> failure =
        mapContiguous(blocks.data(), count, outputBlocks.data(), usesVectors);
    for (std::size_t index = 0; index < outputBlocks.size(); ++index) {
      const std::ptrdiff_t stride = getStride(outputs.strides, index);
      if (stride == kWordBytes) continue;
      copyWords(outputBlocks[index], kWordBytes, addressOfRow(outputs.starts[index], first, stride),
                stride, failure ? failure->row : count);
    }
    if (failure) return Failure{first + failure->row, failure->fault};
  }
  return std::nullopt;
}

}  // namespace hotglass::formula
