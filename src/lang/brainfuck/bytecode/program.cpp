#include "lang/brainfuck/bytecode/program.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "ir/arithmetic.h"
#include "support/format.h"

namespace hotglass::brainfuck {
namespace {

using Kind = Op::Kind;

// Longer loops are translated on first entry. This also bounds the translator's recursion depth.
constexpr std::uint32_t kLongLoopBytes = 2048;
constexpr std::size_t kOpsPerChunk = 1024;

std::size_t findRunEnd(std::string_view text, std::size_t position) {
  const char command = text[position];
  constexpr std::size_t kWordBytes = sizeof(std::uint64_t);
  const std::uint64_t wholeWord = command * (UINT64_MAX / UINT8_MAX);
  while (position + kWordBytes <= text.size() &&
         std::memcmp(&text[position], &wholeWord, kWordBytes) == 0) {
    position += kWordBytes;
  }
  while (position < text.size() && text[position] == command) ++position;
  return position;
}

// Whether the cell at `offset` is provably zero after `ops`.
bool endsWithZeroAt(std::span<const Op> ops, std::int32_t offset) {
  for (std::size_t i = ops.size(); i-- > 0;) {
    const Op& op = ops[i];
    if (op.kind == Kind::Enter) {
      if (offset == 0 || !op.loop->preservesCell(offset)) return offset == 0;
      offset += op.offset;
    } else if (op.resetsSource() && op.product.source == offset) {
      return true;
    } else if (op.kind != Kind::Write && op.offset == offset) {
      return op.kind == Kind::Set && op.value == 0;
    }
  }
  return false;
}

bool changesCellsAhead(const Loop& loop) {
  bool changes = false;
  forEachWrite(loop, [&](std::int32_t offset) {
    changes |= offset % loop.stride == 0 && offset / loop.stride > 0;
  });
  return changes;
}

void classifyMotion(Loop& loop) {
  const auto recordChange = [&](std::int32_t offset) {
    loop.firstChanged = std::min(loop.firstChanged, loop.stride + offset);
    loop.lastChanged = std::max(loop.lastChanged, loop.stride + offset);
  };
  bool isRegular = true;
  loop.size = loop.body.size();
  for (const Op& op : loop.body) {
    if (op.isControl()) loop.stride += op.offset;
    if (!op.isControl()) recordChange(op.offset);
    if (op.resetsSource()) recordChange(op.product.source);
    if (op.kind != Kind::Enter) continue;
    recordChange(op.loop->firstChanged);
    recordChange(op.loop->lastChanged);
    loop.size += op.loop->size;
    isRegular &= op.loop->motion == Motion::None;
  }
  if (isRegular) loop.motion = loop.stride == 0 ? Motion::None : Motion::ConstantStride;
  loop.isSelfLimiting = loop.motion == Motion::ConstantStride && !changesCellsAhead(loop);
}

}  // namespace

// Translates one body, onto the end of the program's pending operations.
class Program::Translator {
 public:
  Translator(Program& program, std::size_t position)
      : program_(program),
        ops_(program.pending_),
        text_(program.source_->text),
        first_(ops_.size()),
        position_(position),
        sourceStart_(position) {}

  std::size_t position() const { return position_; }

  // Stops at the closing bracket, at the end of the text, or with this many operations.
  void read(std::size_t maxOps = SIZE_MAX) {
    while (position_ < text_.size() && ops_.size() - first_ < maxOps) {
      switch (text_[position_]) {
        case '>': offset_ += parseRun(); break;
        case '<': offset_ -= parseRun(); break;
        case '+': add(parseRun()); break;
        case '-': add(-parseRun()); break;
        case '.': parseCommand(Kind::Write); break;
        case ',': parseCommand(Kind::Read); break;
        case '[': parseLoop(); break;
        case ']': return;
        default: sourceStart_ += sourceStart_ == position_++ ? 1 : 0;
      }
    }
  }

  void finishLoop(Loop& loop) {
    ++position_;
    const bool runsOnce =
        endsWithZeroAt(body(), offset_) && program_.idioms_.tryApply(Idiom::RunOnceLoop);
    const Kind last = runsOnce                         ? Kind::Leave
                      : body().empty() && offset_ != 0 ? Kind::Scan
                                                       : Kind::Repeat;
    finish(loop, last);
  }

  void finish(Loop& loop, Kind last) {
    emit(last).loop = &loop;
    loop.body.assign(body().begin(), body().end());
    loop.end = position_;
    ops_.resize(first_);
    loop.linkInnerLoops();
    classifyMotion(loop);
  }

 private:
  std::span<Op> body() const { return std::span(ops_).subspan(first_); }

  std::int32_t parseRun() {
    const std::size_t start = std::exchange(position_, findRunEnd(text_, position_));
    return static_cast<std::int32_t>(position_ - start);
  }

  void parseCommand(Kind kind) {
    ++position_;
    emit(kind);
  }

  // Extends the source range of `op` to the current position.
  void extendSourceRange(Op& op) {
    op.length = std::min<std::size_t>(position_ - op.position, UINT16_MAX);
    sourceStart_ = position_;
  }

  Op& emit(Kind kind, std::uint32_t value = 0) {
    Op& op =
        ops_.emplace_back(Op{kind, 0, static_cast<std::uint32_t>(sourceStart_), offset_, value});
    extendSourceRange(op);
    return op;
  }

  void add(std::uint32_t amount) {
    Op* last = body().empty() ? nullptr : &ops_.back();
    if (last != nullptr && last->offset == offset_ && last->kind <= Kind::Set) {
      last->value += amount;
      extendSourceRange(*last);
    } else {
      emit(Kind::Add, amount);
    }
  }

  void parseLoop() {
    const std::uint32_t begin = position_++;
    const auto& longLoops = program_.longLoopEnds_;
    if (const auto found = longLoops.find(begin); found != longLoops.end()) {
      return enter(program_.loops_.emplace_back(), begin, found->second);
    }
    Translator inner(program_, position_);
    inner.read();
    const std::uint32_t step = inner.offset_ == 0 ? getCounterStep(inner.body()) : 0;
    if (step != 0 && program_.idioms_.tryApply(Idiom::MultiplyLoop)) {
      position_ = inner.position_ + 1;
      return replaceMultiplyLoop(inner.first_, step);
    }
    Loop& loop = program_.loops_.emplace_back();
    inner.finishLoop(loop);
    enter(loop, begin, loop.end);
  }

  void enter(Loop& loop, std::uint32_t begin, std::uint32_t end) {
    emit(Kind::Enter).loop = &loop;
    offset_ = 0;
    loop.begin = begin;
    sourceStart_ = position_ = loop.end = end;
  }

  // [--->++<]  =>  cell[1] += cell[0] * 2 / 3;  cell[0] = 0
  //
  // An odd step is invertible, so the loop always ends, after cell[0] / -step iterations.
  void replaceMultiplyLoop(std::size_t first, std::uint32_t step) {
    const auto changesCounter = [](const Op& op) { return op.offset == 0; };
    ops_.erase(std::remove_if(ops_.begin() + first, ops_.end(), changesCounter), ops_.end());
    if (ops_.size() == first) {
      emit(Kind::Set);
      return;
    }
    const auto start = static_cast<std::uint32_t>(sourceStart_);
    for (Op& op : std::span(ops_).subspan(first)) {
      const Op::Product product{offset_, op.value * ir::inverseOf(-step)};
      op = {Kind::AddProduct, 0, start, offset_ + op.offset, 0, {product}};
      extendSourceRange(op);
    }
    ops_.back().kind = Kind::Drain;
  }

  Program& program_;
  std::vector<Op>& ops_;
  const std::string_view text_;
  const std::size_t first_;
  std::size_t position_;
  std::size_t sourceStart_;  // The text from here on belongs to the next operation.
  std::int32_t offset_ = 0;
};

Program::Program(std::shared_ptr<const Source> source, Dialect dialect, IdiomSet disabledIdioms)
    : source_(std::move(source)), dialect_(dialect), idioms_{disabledIdioms} {
  matchBrackets();
}

void Program::matchBrackets() {
  const std::string_view text = source_->text;
  const auto makeError = [&](std::size_t position, const std::string& message) {
    return ProgramError(message, {source_, static_cast<std::uint32_t>(position), 1});
  };
  std::vector<std::uint32_t> open;
  std::size_t nextOpen = text.find('[');
  std::size_t nextClose = text.find(']');
  while (nextOpen != nextClose) {
    if (nextOpen < nextClose) {
      if (open.size() == kMaxNesting) {
        throw makeError(nextOpen, formatted("loops are nested more than {} deep", kMaxNesting));
      }
      open.push_back(nextOpen);
      nextOpen = text.find('[', nextOpen + 1);
    } else {
      if (open.empty()) throw makeError(nextClose, "this ']' has no matching '['");
      if (nextClose - open.back() > kLongLoopBytes) longLoopEnds_[open.back()] = nextClose + 1;
      open.pop_back();
      nextClose = text.find(']', nextClose + 1);
    }
  }
  if (!open.empty()) throw makeError(open.back(), "this '[' has no matching ']'");
}

Loop* Program::translateNextChunk() {
  const std::uint32_t begin = chunk_ == nullptr ? 0 : chunk_->end;
  if (begin == source_->text.size()) return nullptr;
  Loop& chunk = loops_.emplace_back();
  // Tools may ask about compiled code later.
  if (chunk_ != nullptr && chunk_->tieringState.getCompilationCount() == 0)
    chunk.body = std::move(chunk_->body);
  chunk.begin = begin;
  Translator translator(*this, begin);
  translator.read(kOpsPerChunk);
  translator.finish(chunk, Kind::Leave);
  return chunk_ = &chunk;
}

void Program::translate(Loop& loop) {
  Translator translator(*this, loop.begin + 1);
  translator.read();
  translator.finishLoop(loop);
}

}  // namespace hotglass::brainfuck
