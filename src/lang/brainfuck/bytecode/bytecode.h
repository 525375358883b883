// The bytecode that the interpreter runs and that both compilers lower: a tree of loops, each with
// an array of operations. The pointer moves only where a loop tests it; in between, operations name
// cells by their offset from it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lang/brainfuck/loop_summary/loop_summary.h"
#include "runtime/code.h"
#include "support/function_ref.h"

namespace hotglass::brainfuck {

struct Loop;

struct Op {
  enum class Kind : std::uint8_t {
    Add,         // cell[offset] += value
    Set,         // cell[offset] = value
    AddProduct,  // cell[offset] += cell[source] * factor + value
    Drain,       // The same, and then cell[source] = sourceValue
    Copy,        // cell[offset] = cell[source] * factor + value
    Move,        // The same, and then cell[source] = sourceValue
    Write,
    Read,

    // These first move the pointer by `offset`. All but Enter end a body.
    Enter,   // Runs the loop unless the cell is zero.
    Repeat,  // Runs its own body again unless the cell is zero.
    Scan,    // Repeat, as the whole of a body.
    Leave,   // Ends a body that runs only once.
  };

  struct Product {
    std::int32_t source;
    std::uint32_t factor;
  };

  Kind kind;
  std::uint16_t length;  // Of the source text, saturated.
  std::uint32_t position;
  std::int32_t offset;
  std::uint32_t value;
  union {
    Product product;
    Loop* loop;
  };
  std::uint32_t sourceValue;

  bool isArithmetic() const { return kind < Kind::Write; }
  bool isControl() const { return kind >= Kind::Enter; }
  bool hasSource() const { return kind >= Kind::AddProduct && kind <= Kind::Move; }
  bool overwrites() const { return kind == Kind::Set || kind == Kind::Copy || kind == Kind::Move; }
  bool resetsSource() const { return kind == Kind::Drain || kind == Kind::Move; }
};

// An operation's position in the IR is its address.
inline std::uintptr_t getPosition(const Op& op) { return reinterpret_cast<std::uintptr_t>(&op); }
inline const Op& getOpAt(std::uintptr_t position) { return *reinterpret_cast<const Op*>(position); }

// The net pointer movement of one iteration.
enum class Motion : std::uint8_t {
  None,
  ConstantStride,  // By Loop::stride.
  Irregular,       // Data-dependent.
};

// The interpreter's counters for one loop.
struct Profile {
  std::uint64_t skips = 0;
  std::uint64_t entries = 0;
  std::uint64_t repeats = 0;
  std::uint64_t finishes = 0;  // Fewer than entries, if compiled code took over.

  std::uint64_t getMeanRepeatCount() const {
    return repeats / std::max<std::uint64_t>(finishes, 1);
  }
};

struct Loop {
  static constexpr std::uint64_t kRepeatsBeforeSearch = 8;

  std::vector<Op> body;       // Empty until it is translated.
  const Op* after = nullptr;  // Null for a chunk of the top level.
  Profile profile;

  // The interpreter takes its slow path once the profile reaches these counts.
  std::uint64_t slowPathEntryCount = 0;
  std::uint64_t slowPathRepeatCount = 0;

  runtime::TieringState tieringState;

  std::vector<Op> originalBody;  // Kept because compiled code may deoptimize to it.
  bool wasSimplified = false;

  std::vector<LoopSummary> summaries;  // Tried in order at each back edge.
  std::uint64_t nextSearchAt = kRepeatsBeforeSearch;
  bool wasSearchedStatically = false;  // Its short paths were enumerated.
  bool wasSearchedConcretely = false;  // The path of a concrete tape was searched.

  Motion motion = Motion::Irregular;
  bool isSelfLimiting = false;  // Has a constant stride, and writes no cell that it will test.
  std::int32_t stride = 0;
  std::uint32_t size = 0;  // In operations, with those of the loops that were translated with it.

  // With Motion::None, the range of offsets that it may write.
  std::int32_t firstChanged = 0;
  std::int32_t lastChanged = 0;

  std::uint32_t begin = 0;  // The source range, brackets included.
  std::uint32_t end = 0;

  // For the LoopCompiler.
  std::uint64_t nextReviewAt = 0;  // The repeat count at which compilation is reconsidered.
  std::uint64_t chargedWork = 0;   // Interpreter work that has paid for earlier compilations.
  std::uint64_t deoptCount = 0;

  bool isTranslated() const { return !body.empty(); }
  bool canRepeat() const { return body.back().kind != Op::Kind::Leave; }
  bool isScan() const { return isTranslated() && body.back().kind == Op::Kind::Scan; }
  bool isStraightLine() const { return size == body.size() && motion != Motion::Irregular; }

  // Whether the loop has no net pointer movement and never writes the cell at `offset`.
  bool preservesCell(std::int32_t offset) const {
    return motion == Motion::None && (offset < firstChanged || offset > lastChanged);
  }

  // Sets `after` in each loop of the body.
  void linkInnerLoops();
};

// Visits the offset of each cell that an iteration may write. The motion must not be irregular.
void forEachWrite(const Loop& loop, FunctionRef<void(std::int32_t)> visit);

// Returns the sum that `ops` add to the cell at offset 0, if it is odd and all `ops` are additions.
// Otherwise returns 0.
std::uint32_t getCounterStep(std::span<const Op> ops);

// Applies the arithmetic operation `op` to the symbolic `cells`.
void executeSymbolically(const Op& op, Substitution& cells, std::int32_t pointer,
                         std::uint32_t cellMask);

std::string formatOp(const Op& op);

}  // namespace hotglass::brainfuck
