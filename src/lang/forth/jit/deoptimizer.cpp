// Rebuilds interpreter frames from frame states.
#include "lang/forth/jit/frame_state.h"
#include "lang/forth/vm/vm.h"

namespace hotglass::forth {
namespace {

using Frames = std::span<const runtime::TranslatedFrame>;

// Returns the position that the callee of `frame` returns to.
Position getContinuation(const runtime::TranslatedFrame& frame) {
  const auto point = frame.getResumePoint<ResumePoint>();
  return point.kind == ResumeKind::InCatch ? kEndCatch : point.position + 1;
}

// Native frames can hold more than the Vm's stacks, so restoring them may overflow. Later frames
// then restore only the data and float stacks, whose depths a CATCH needs.
class FrameRestorer {
 public:
  explicit FrameRestorer(Vm& vm) : vm_(vm) {}

  // Pushes `frames`, each with the return address of its callee.
  void restoreCallers(Frames frames) {
    for (const runtime::TranslatedFrame& frame : frames) {
      restoreFrame(frame);
      if (point_.kind != ResumeKind::InForwardedCall)
        pushFrameCell(returnAddressOf(getContinuation(frame)));
    }
  }

  void restoreAll(Frames frames) {
    restoreCallers(frames.first(frames.size() - 1));
    restoreFrame(frames.back());
  }

  // In both, the first of `cells` becomes the top of the stack.
  void pushReturnCells(std::span<const Cell> cells) {
    if (!hasOverflowed()) push(cells, vm_.rp, layout::kReturnStack, kReturnStackOverflow);
  }
  void pushLocals(const auto& cells) {
    if (!hasOverflowed()) push(cells, vm_.lp, layout::kLocalsStack, kReturnStackOverflow);
  }

  bool hasOverflowed() const { return overflowCode_ != 0; }

  // Returns `resumption`, or after an overflow one that throws from the overflowing frame.
  Resumption finish(Resumption resumption) {
    if (!hasOverflowed()) return resumption;
    return {.next = position_ + 1, .outcome = vm_.fail(overflowCode_)};
  }

 private:
  void restoreFrame(const runtime::TranslatedFrame& frame) {
    point_ = frame.getResumePoint<ResumePoint>();
    if (!hasOverflowed()) position_ = point_.position;
    for (const Cell item : frame.readAll(kReturnItems)) pushFrameCell(item);
    pushLocals(frame.readAll(kLocals));
    if (point_.kind == ResumeKind::InCatch && !hasOverflowed()) {
      const auto [sp, fp, pinned, inputDepth] = frame.read(kCatch);
      vm_.catches.push_back({sp, fp, vm_.rp, vm_.lp, pinned, point_.position + 1,
                             static_cast<std::uint32_t>(inputDepth)});
    }
    restoreStack(frame, kDataSections, vm_.sp, layout::kDataStack, kStackOverflow);
    restoreStack(frame, kFloatSections, vm_.fp, layout::kFloatStack, kFloatStackOverflow);
  }

  template <class T>
  void restoreStack(const runtime::TranslatedFrame& frame,
                    const frontend::StackSections<T>& sections, T*& pointer, layout::Stack bounds,
                    Cell overflowCode) {
    for (const frontend::StackPointer saved : frame.readAll(sections.pointer))
      pointer = reinterpret_cast<T*>(saved.getAddress());
    for (const T item : frame.readAll(sections.items))
      push(std::array{item}, pointer, bounds, overflowCode);
  }

  void pushFrameCell(Cell cell) {
    if (!point_.isReturnStackExposed) return pushReturnCells({&cell, 1});
    if (!hasOverflowed()) --vm_.rp;
  }

  template <class T>
  void push(const auto& items, T*& pointer, layout::Stack bounds, Cell overflowCode) {
    if (pointer - vm_.at<T>(bounds.limit) >= std::ranges::ssize(items)) {
      pointer -= items.size();
      std::ranges::copy(items, pointer);
    } else if (!hasOverflowed()) {
      overflowCode_ = overflowCode;
    }
  }

  Vm& vm_;
  ResumePoint point_{};    // Of the latest frame.
  Position position_ = 0;  // Of the latest frame up to the first overflow.
  Cell overflowCode_ = 0;
};

// Inserts `frames` below the frames of the nested interpreter that they called.
Resumption restoreSuspended(Vm& vm, Frames frames) {
  const Suspension suspension =
      vm.tiering.suspension.value_or(Suspension{{}, vm.rp, vm.lp, vm.catches.size()});
  std::vector<Cell> returnCells(vm.rp, suspension.returnFloor);
  const std::vector<Cell> locals(vm.lp, suspension.localsFloor);
  const std::vector<CatchFrame> catches(vm.catches.begin() + suspension.catchDepth,
                                        vm.catches.end());
  vm.rp = suspension.returnFloor;
  vm.lp = suspension.localsFloor;
  vm.catches.resize(suspension.catchDepth);
  FrameRestorer restorer(vm);
  restorer.restoreAll(frames);
  const std::ptrdiff_t returnShift = vm.rp - suspension.returnFloor;
  const std::ptrdiff_t localsShift = vm.lp - suspension.localsFloor;

  const Position continuation = getContinuation(frames.back());
  Resumption resumption = suspension.resumption;
  if (resumption.next == kStop) resumption.next = continuation;
  if (!returnCells.empty() && returnCells.back() == returnAddressOf(kStop)) {
    returnCells.back() = returnAddressOf(continuation);
  }
  restorer.pushReturnCells(returnCells);
  restorer.pushLocals(locals);
  if (restorer.hasOverflowed()) return restorer.finish(resumption);

  for (CatchFrame frame : catches) {
    frame.rp += returnShift;
    frame.lp += localsShift;
    if (frame.resume == kStop) frame.resume = continuation;
    vm.catches.push_back(frame);
  }
  vm.inputs.moveReturnPointers(suspension.returnFloor, returnShift);
  return resumption;
}

}  // namespace

Resumption restoreFrames(Vm& vm, Frames frames) {
  const auto point = frames.back().getResumePoint<ResumePoint>();
  if (point.kind == ResumeKind::Suspended)
    return restoreSuspended(vm, frames.first(frames.size() - 1));

  FrameRestorer restorer(vm);
  restorer.restoreAll(frames);
  if (point.kind == ResumeKind::AtInstruction) return restorer.finish({point.position});
  const Instruction* call = vm.tiering.makeCallInstruction(frames.back().read(kPendingWord));
  return restorer.finish({point.position + 1, call});
}

void restoreCallerFrames(Vm& vm, Frames frames) { FrameRestorer(vm).restoreCallers(frames); }

}  // namespace hotglass::forth
