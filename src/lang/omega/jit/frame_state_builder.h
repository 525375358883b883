// Tracks the interpreter frames around the current item, and emits the frame states from which
// deoptimization rebuilds them.
#pragma once

#include "lang/omega/jit/abstract_state.h"

namespace hotglass::omega {

struct InlinedFrame {
  Frame frame;  // The fields that are compile-time constants.

  // The other fields of a loop's frame.
  TaggedValue subject;
  ir::Value index, limit, resultBase;
  LoopInfo* loopInfo = nullptr;

  FeedbackSlot* feedback = nullptr;  // Of the current item, or of the loop.
  std::uint64_t site = 0;
  ir::OriginId callerOrigin = kInvalid<ir::OriginId>;
  ir::OriginId inlinedAt = kInvalid<ir::OriginId>;
};

class FrameStateBuilder {
 public:
  // Whether the interpreter resumes at the current item or after it.
  enum class Resume : std::uint8_t { Before, After };

  // `rootSite` distinguishes the sites of a specialization from those of the entry function.
  FrameStateBuilder(IrBuilder& b, const AbstractState& state, std::uint64_t rootSite)
      : b_(b), state_(state), rootSite_(rootSite) {}

  void pushFrame(InlinedFrame inlined);
  void pushRun(Quote& quote);  // Deoptimization then resumes at the quote's first item.
  void popFrame();
  void setCurrentItem(std::size_t index);

  std::span<const InlinedFrame> getFrames() const { return frames_; }
  InlinedFrame& getInnermost() { return frames_.back(); }
  TypeFeedback getFeedback() const { return frames_.back().feedback->load(); }

  // Returns the quote that the function implements, or null for an OSR entry.
  const Quote* getOwnQuote() const {
    return isLoop(frames_.front().frame.kind) ? nullptr : frames_.front().frame.body.quote();
  }

  // Identifies the current item and its inlining context. The result is equal in each pass.
  std::uint64_t getCurrentSite() const;

  ir::Value emitFrameState(Resume resume = Resume::Before);

 private:
  const FrameStateDescriptor* internDescriptor();

  IrBuilder& b_;
  const AbstractState& state_;
  const std::uint64_t rootSite_;
  std::vector<InlinedFrame> frames_;
  FrameStateDescriptor scratchDescriptor_;
  const FrameStateDescriptor* latestDescriptor_ = nullptr;
};

}  // namespace hotglass::omega
