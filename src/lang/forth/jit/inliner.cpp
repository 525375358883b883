#include "lang/forth/jit/inliner.h"

#include "lang/forth/jit/stacks.h"

namespace hotglass::forth {
namespace {

// These two limits hold whatever the parameters are. The translator recurses for each inlined
// frame.
constexpr std::uint32_t kMaxInliningDepth = 100;

// A function may run without a stack check, and an instruction grows a stack by up to two cells.
constexpr std::uint32_t kMaxInlinedCells = kStackMargin / 2 - BytecodeAnalysis::kMaxCells - 1;

frontend::InliningLimits getClampedLimits(const runtime::Parameters& parameters) {
  frontend::InliningLimits limits = parameters.getInliningLimits();
  limits.depth = std::min(limits.depth, kMaxInliningDepth);
  return limits;
}

}  // namespace

Inliner::Inliner(IrBuilder& b) : b_(b), budget_(getClampedLimits(b.vm.jit().getParameters())) {}

bool Inliner::fitsStackMargin(WordId callee) const {
  return inlinedCellCount_ + b_.vm.words[callee].length <= kMaxInlinedCells;
}

bool Inliner::shouldInline(WordId callee, const WordEffect& effect) const {
  using enum frontend::CallSite::Frequency;
  const Frame& caller = b_.getFrame();
  frontend::CallSite site{.calleeSize = effect.size, .depth = caller.inliningDepth};
  site.frequency = b_.getState().isCold ? Cold : caller.isInLoop() ? InLoop : Normal;
  for (const Frame* frame = &caller; frame != nullptr; frame = frame->caller) {
    if (frame->word == callee) ++site.recursionDepth;
  }
  // If the word has a register entry, its stack entry runs only once for a whole recursion.
  const bool isRecursionTarget =
      callee == b_.entry.word &&
      (b_.entry.kind == Entry::Kind::Registers || !effect.isFixed() || b_.isDataStackExposed);
  if (site.recursionDepth > 0 && !isRecursionTarget) return false;
  return fitsStackMargin(callee) && budget_.shouldInline(site);
}

bool Inliner::canInlineCallerExit(WordId callee) const {
  const FrameSlots& slots = b_.getState().slots;
  return slots.returnItems.empty() && slots.locals.empty() && budget_.hasCapacity(0) &&
         fitsStackMargin(callee);
}

void Inliner::inlineCall(WordId callee, FunctionRef<void()> translateBody) {
  Frame& caller = b_.getFrame();
  Frame frame{.word = callee,
              .bytecode = &b_.vm.tiering.getBytecodeAnalysis(callee),
              .caller = &caller,
              .inlinedAt = b_.origin(),
              .inliningDepth = caller.inliningDepth + 1,
              .isCalledInLoop = caller.isInLoop(),
              .returnBase = caller.returnBase};
  if (b_.isReturnStackExposed) {
    const Cell offset = computeReturnOffset(b_, -1);
    frame.returnDepth = -offset / kCellBytes;
    frame.returnAddress = b_.constant(returnAddressOf(caller.position + 1));
    b_.store({kProgramMemory}, frame.returnAddress, frame.returnBase, offset);
  }
  inlinedCellCount_ += b_.vm.words[callee].length;
  const bool wasCold = b_.getState().isCold;
  caller.savedSlots = std::exchange(b_.getState().slots, {});

  b_.setFrame(frame);
  translateBody();
  b_.setFrame(caller);

  b_.setOrigin(frame.inlinedAt);
  b_.mergePaths(frame.exitStates);
  if (!b_.isReachable()) return;
  b_.getState().slots = std::move(caller.savedSlots);
  b_.getState().isCold = wasCold;
}

}  // namespace hotglass::forth
