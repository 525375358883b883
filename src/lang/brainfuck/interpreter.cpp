// The interpreter. It also collects the profile and triggers optimization and compilation.
#include "lang/brainfuck/bytecode/simplify_blocks.h"
#include "lang/brainfuck/jit/interpreter_cost.h"
#include "lang/brainfuck/jit/loop_compiler.h"
#include "lang/brainfuck/loop_summary/summary_search.h"
#include "lang/brainfuck/machine.h"

namespace hotglass::brainfuck {

template <class Cell>
class Interpreter {
 public:
  explicit Interpreter(Machine& machine)
      : machine_(machine),
        jit_(machine.jit_),
        dialect_(machine.program_.dialect()),
        environment_(machine.environment_),
        low_(reinterpret_cast<Cell*>(machine.tape_.data() + machine.layout_.low)),
        high_(reinterpret_cast<Cell*>(machine.tape_.data() + machine.layout_.high)),
        warmThreshold_(jit_.getTieringPolicy().limitToFixedThreshold(
            jit_.getParameters()[runtime::Parameter::WarmThreshold])) {}

  void run() {
    while (!environment_.isStopRequested()) {
      Loop* chunk = machine_.program_.translateNextChunk();
      if (chunk == nullptr) return;
      machine_.pointer_ = runFrom(handleEntry(*chunk, static_cast<Cell*>(machine_.pointer_)));
    }
  }

 private:
  // `op` is null at the end of a chunk, or after a stop request.
  struct Cursor {
    const Op* op;
    Cell* pointer;
  };

  // A scan takes the back edge's slow path after this many cells.
  static constexpr std::uint32_t kScanBurst = 64;
  static constexpr std::uint32_t kScanBurstHotCount = 8;
  static constexpr std::uint64_t kNever = UINT64_MAX;

  // Summary searches run at doubling repeat counts. Their threshold is less than half the cost of
  // compiling, so one sees a concrete tape before the loop is compiled.
  static constexpr std::uint64_t kCostToSearch = 10000;
  static constexpr std::uint64_t kCostToSearchOp = 500;

  // Fast paths

  // With so few operations, tests in order of frequency are predicted better than a jump table.
  Cell* runFrom(Cursor cursor) {
    using enum Op::Kind;
    while (cursor.op != nullptr) {
      const Op* op = cursor.op;
      Cell* pointer = cursor.pointer;
      for (;; ++op) {
        Cell& cell = pointer[op->offset];
        if (op->kind <= Set) {
          cell = (op->kind == Set ? 0 : cell) + op->value;
        } else if (op->kind <= Move) {
          Cell& source = pointer[op->product.source];
          cell = (op->kind >= Copy ? 0 : cell) + source * op->product.factor + op->value;
          if (op->resetsSource()) source = op->sourceValue;
        } else if (op->kind == Enter && cell == 0) {
          ++op->loop->profile.skips;
          pointer = &cell;
        } else if (op->isControl()) {
          break;
        } else if (op->kind == Write) {
          Machine::write(&machine_, cell);
        } else {
          read(cell);
        }
      }
      cursor = branch(*op, pointer + op->offset);
    }
    return cursor.pointer;
  }

  [[gnu::always_inline]] Cursor branch(const Op& op, Cell* pointer) {
    if (op.kind == Op::Kind::Enter) return enter(*op.loop, pointer);
    if (op.kind == Op::Kind::Repeat) return endIteration(op, pointer);
    return op.kind == Op::Kind::Scan ? scan(op, pointer) : Cursor{op.loop->after, pointer};
  }

  void read(Cell& cell) {
    const std::int64_t byte = Machine::read(&machine_);
    if (byte != Input::kEnd || dialect_.endOfInput == EndOfInput::MinusOne) {
      cell = byte;
    } else if (dialect_.endOfInput == EndOfInput::Zero) {
      cell = 0;
    }
  }

  [[gnu::always_inline]] Cursor enter(Loop& loop, Cell* pointer) {
    if (loop.profile.entries >= loop.slowPathEntryCount) [[unlikely]] {
      return handleEntry(loop, pointer);
    }
    ++loop.profile.entries;
    return {loop.body.data(), pointer};
  }

  [[gnu::always_inline]] Cursor endIteration(const Op& op, Cell* pointer) {
    Loop& loop = *op.loop;
    if (*pointer == 0) return finish(loop, pointer);
    machine_.context_.notePosition(getPosition(op));
    if (loop.profile.repeats >= loop.slowPathRepeatCount || !environment_.isInBounds(pointer))
        [[unlikely]] {
      return handleBackEdge(loop, pointer);
    }
    ++loop.profile.repeats;
    return {loop.body.data(), pointer};
  }

  [[gnu::always_inline]] Cursor scan(const Op& op, Cell* pointer) {
    Loop& loop = *op.loop;
    std::uint32_t steps = 0;
    const std::ptrdiff_t stride = op.offset;
#pragma GCC unroll 4
    for (; steps < kScanBurst; ++steps, pointer += stride) {
      if (*pointer == 0) break;
    }
    loop.profile.repeats += steps;
    if (*pointer == 0) return finish(loop, pointer);
    machine_.context_.notePosition(getPosition(op));
    return repeat(loop, pointer, kScanBurstHotCount);
  }

  [[gnu::always_inline]] Cursor finish(Loop& loop, Cell* pointer) {
    ++loop.profile.finishes;
    if (isOutOfBounds(pointer) && loop.motion == Motion::ConstantStride) checkBounds(loop, pointer);
    return {loop.after, pointer};
  }

  // Slow paths

  [[gnu::noinline]] Cursor handleEntry(Loop& loop, Cell* pointer) {
    if (loop.profile.entries++ == 0) {
      if (!loop.isTranslated()) machine_.program_.translate(loop);
      if (jit_.mode() == runtime::JitMode::Eager && loop.tieringState.getEntryPoint() == nullptr) {
        LoopCompiler(machine_).compile(loop);
      }
    }
    simplifyIfWarm(loop);
    return startIteration(loop, pointer);
  }

  [[gnu::noinline]] Cursor handleBackEdge(Loop& loop, Cell* pointer) {
    simplifyIfWarm(loop);
    applySummaries(loop, pointer);
    return *pointer == 0 ? finish(loop, pointer) : repeat(loop, pointer, 1);
  }

  void simplifyIfWarm(Loop& loop) {
    const Profile& profile = loop.profile;
    if (!loop.wasSimplified && profile.entries + profile.repeats >= warmThreshold_) {
      simplifyBlocks(loop, machine_.program_);
    }
  }

  [[gnu::noinline]] Cursor repeat(Loop& loop, Cell* pointer, std::uint32_t hotCount) {
    ++loop.profile.repeats;
    if (environment_.isStopRequested()) return {nullptr, pointer};
    if (isOutOfBounds(pointer) && !loop.isSelfLimiting) checkBounds(loop, pointer);
    if (loop.tieringState.getEntryPoint() == nullptr && loop.profile.repeats >= loop.nextReviewAt &&
        jit_.getTieringPolicy().countBackEdge(loop.tieringState, hotCount)) {
      LoopCompiler(machine_).compileIfProfitable(loop);
    }
    return startIteration(loop, pointer);
  }

  Cursor startIteration(Loop& loop, Cell* pointer) {
    if (loop.tieringState.getEntryPoint() != nullptr) {
      loop.slowPathEntryCount = loop.slowPathRepeatCount = 0;
      return runCompiled(loop, pointer);
    }
    const bool mayCompile =
        jit_.mode() != runtime::JitMode::Off && !loop.tieringState.hasBailedOut();
    loop.slowPathEntryCount = loop.wasSimplified ? kNever : warmThreshold_ - 1;
    loop.slowPathRepeatCount =
        !loop.summaries.empty()
            ? 0
            : std::min(loop.nextSearchAt, mayCompile ? loop.nextReviewAt : kNever);
    return {loop.body.data(), pointer};
  }

  void applySummaries(Loop& loop, Cell* pointer) {
    for (LoopSummary& summary : loop.summaries) {
      if (!summary.isWorthTrying()) continue;
      const bool isInBounds =
          pointer + summary.minOffset >= low_ && pointer + summary.maxOffset <= high_;
      if (isInBounds || loop.motion == Motion::None) tryApplySummary(summary, pointer);
    }
    if (loop.profile.repeats >= loop.nextSearchAt && *pointer != 0)
      searchIfProfitable(loop, pointer);
  }

  void searchIfProfitable(Loop& loop, const Cell* pointer) {
    loop.nextSearchAt = 2 * loop.profile.repeats;
    if (loop.motion == Motion::ConstantStride || loop.profile.getMeanRepeatCount() == 0) return;
    const InterpreterCost cost = computeInterpreterCost(loop);
    if (cost.work < kCostToSearch + cost.size * kCostToSearchOp) return;
    findSummaries(loop, dialect_, machine_.program_.getIdioms(),
                  [&](const Polynomial& value) { return value.evaluate(pointer); });
  }

  bool isOutOfBounds(const Cell* pointer) const { return pointer < low_ || pointer > high_; }

  [[gnu::noinline]] void checkBounds(const Loop& loop, Cell* pointer) {
    const bool isMovingOutward = (pointer > high_) == (loop.stride > 0);
    if (loop.motion == Motion::Irregular ||
        (loop.motion == Motion::ConstantStride && isMovingOutward)) {
      throwOutOfBounds(loop, pointer);
    }
  }

  [[noreturn]] void throwOutOfBounds(const Loop& loop, Cell* pointer) {
    machine_.pointer_ = pointer;
    throw ProgramError(std::string(kOutOfBoundsMessage),
                       {machine_.program_.source(), loop.begin, loop.end - loop.begin});
  }

  [[gnu::noinline]] Cursor runCompiled(Loop& loop, Cell* pointer) {
    runtime::Context& context = machine_.context_;
    const codegen::Entered entered =
        context.enter(loop.tieringState.getEntryPoint(), reinterpret_cast<std::intptr_t>(pointer));
    if (entered.returned) return {loop.after, reinterpret_cast<Cell*>(entered.result)};

    const runtime::TranslatedFrame& frame = context.getLastDeopt().frames.back();
    const Op& op = getOpAt(frame.getResumePoint());
    pointer = static_cast<Cell*>(frame.read(kPointerSection));
    if (op.kind == Op::Kind::Enter) {
      LoopCompiler(machine_).handleOmittedLoop(loop);
      return {&op, pointer - op.offset};
    }
    if (environment_.isStopRequested()) return {nullptr, pointer};
    throwOutOfBounds(*op.loop, pointer);
  }

  Machine& machine_;
  runtime::Jit& jit_;
  const Dialect dialect_;
  const Environment& environment_;
  Cell* const low_;
  Cell* const high_;
  const std::uint64_t warmThreshold_;
};

void Machine::interpret() {
  switch (program_.dialect().cellBytes()) {
    case 1: return Interpreter<std::uint8_t>(*this).run();
    case 2: return Interpreter<std::uint16_t>(*this).run();
    default: return Interpreter<std::uint32_t>(*this).run();
  }
}

}  // namespace hotglass::brainfuck
