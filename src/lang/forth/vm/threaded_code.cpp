#include "lang/forth/vm/threaded_code.h"

#include <algorithm>

namespace hotglass::forth {

ThreadedCode::ThreadedCode() {
  for (const Op op : {Op::Execute, Op::Stop, Op::EndCatch, Op::Exit}) cells_.add({.op = op});
  greatestSize_ = size();
}

void ThreadedCode::load(std::span<const Instruction> cells, std::span<const Origin> origins) {
  cells_.append(cells);
  loadedOrigins_ = origins;
  greatestSize_ = size();
}

Origin ThreadedCode::originOf(Position position) const {
  if (position < kFirstDefinition || position >= size()) return {};
  const std::size_t index = position - kFirstDefinition;
  return index < loadedOrigins_.size() ? loadedOrigins_[index]
                                       : laterOrigins_[index - loadedOrigins_.size()];
}

// Forgotten cells have the word kInvalid, which is later than any other.
Position ThreadedCode::findFirstCellOf(WordId first) const {
  std::uint32_t kept = laterOrigins_.size();
  while (kept > 0 && laterOrigins_[kept - 1].word >= first) --kept;
  return size() - (laterOrigins_.size() - kept);
}

void ThreadedCode::removeFrom(WordId first, bool isExecuting) {
  while (!drafts_.empty() && draftWord() >= first) abandon();

  const Position cellCount = size() - findFirstCellOf(first);
  forgottenCellCount_ = isExecuting ? cellCount : 0;
  if (isExecuting) {
    std::fill_n(&laterOrigins_[laterOrigins_.size() - cellCount], cellCount, Origin{});
  } else {
    cells_.truncate(size() - cellCount);
    laterOrigins_.truncate(laterOrigins_.size() - cellCount);
  }
}

void ThreadedCode::disableForgottenCells() {
  for (Position position = size() - std::exchange(forgottenCellCount_, 0); position < size();
       ++position) {
    const Op op = cells_[position].op;
    if (op != Op::Exit && op != Op::LeaveLocals && op != Op::UnpinLocals && op != Op::Branch)
      cells_[position] = {.op = Op::Forgotten};
  }
}

void ThreadedCode::begin(WordId word) { drafts_.push_back({word, pending_.size()}); }

std::optional<Cell> ThreadedCode::retarget(UCell index, Cell target) {
  if (index >= draftSize()) return std::nullopt;
  Pending& cell = pending_[drafts_.back().first + index];
  if (infoOf(cell.op).operand != Operand::Target) return std::nullopt;
  return std::exchange(cell.operand, target);
}

std::optional<Place> ThreadedCode::latestOpenBranch() const {
  const auto draft = std::span(pending_).last(draftSize());
  const auto open = std::find_if(draft.rbegin(), draft.rend(), [](const Pending& cell) {
    return infoOf(cell.op).operand == Operand::Target && cell.operand < 0;
  });
  return open == draft.rend() ? std::nullopt : std::optional(open->place);
}

Cell ThreadedCode::finish(Word& word, Place end) {
  if (const Cell failure = append(Op::Exit, 0, end)) return failure;
  const auto draft = std::span(pending_).subspan(drafts_.back().first);
  if (!cells_.hasRoomFor(3 * draft.size())) return kDictionaryOverflow;

  Cell frameSize = 0;
  Cell pinnedSize = 0;
  for (const Pending& cell : draft) {
    const Operand operand = infoOf(cell.op).operand;
    if (cell.op == Op::LocalAddress) {
      pinnedSize = std::max(pinnedSize, cell.operand + 1);
      frameSize = std::max<Cell>(frameSize, 1);
    } else if (operand == Operand::Local) {
      frameSize = std::max(frameSize, cell.operand + 1);
    }
    if (operand == Operand::Target && static_cast<UCell>(cell.operand) >= draft.size()) {
      return kControlMismatch;
    }
  }

  disableForgottenCells();
  word.start = size();
  install(draft, frameSize, pinnedSize, word.place);
  word.length = size() - word.start;
  word.kind = Kind::Colon;
  greatestSize_ = std::max(greatestSize_, size());
  abandon();
  return 0;
}

void ThreadedCode::abandon() {
  pending_.resize(drafts_.back().first);
  drafts_.pop_back();
}

void ThreadedCode::install(std::span<const Pending> draft, Cell frameSize, Cell pinnedSize,
                           Place start) {
  // Each exit pushes the cells after it along, to make room for leaving the frames.
  std::vector<Cell> exits;
  const bool isPinned = pinnedSize != 0;
  if (frameSize != 0) {
    add(Op::EnterLocals, frameSize, start);
    if (isPinned) add(Op::PinLocals, pinnedSize, start);
    for (std::size_t index = 0; index < draft.size(); ++index) {
      if (draft[index].op == Op::Exit) exits.push_back(index);
    }
  }
  const auto positionOf = [&, first = size()](Cell index) {
    const Cell exitsBefore = std::ranges::lower_bound(exits, index) - exits.begin();
    return first + index + exitsBefore * (isPinned ? 2 : 1);
  };

  for (const Pending& cell : draft) {
    if (cell.op == Op::Exit && isPinned) add(Op::UnpinLocals, pinnedSize, cell.place);
    if (cell.op == Op::Exit && frameSize != 0) add(Op::LeaveLocals, frameSize, cell.place);
    const bool branches = infoOf(cell.op).operand == Operand::Target;
    add(cell.op, branches ? positionOf(cell.operand) : cell.operand, cell.place);
  }
}

void ThreadedCode::add(Op op, Cell operand, Place place) {
  cells_.add({.op = op, .operand = operand});
  laterOrigins_.add({place, draftWord()});
}

}  // namespace hotglass::forth
