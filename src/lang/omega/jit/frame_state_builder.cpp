#include "lang/omega/jit/frame_state_builder.h"

#include "lang/omega/jit/escape_analysis.h"
#include "lang/omega/tabs/world.h"

namespace hotglass::omega {
namespace {

std::uint64_t combineHash(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

}  // namespace

void FrameStateBuilder::pushFrame(InlinedFrame inlined) {
  Frame& frame = inlined.frame;
  frame.outerLocals = state_.locals.size();
  inlined.site = combineHash(frames_.empty() ? rootSite_ : getCurrentSite(), frame.body.bits);
  inlined.callerOrigin = b_.origin();
  if (!frames_.empty()) {
    const InlinedFrame& caller = frames_.back();
    inlined.inlinedAt = caller.frame.kind == FrameKind::Run ? b_.origin() : caller.inlinedAt;
    inlined.feedback = caller.feedback;
  }
  if (frame.kind != FrameKind::Try) {
    Quote& body = *frame.body.quote();
    b_.compilation.getDeoptData().constants.push_back(frame.body);
    if (body.routine == nullptr) b_.tab.heap.addRoutine(body, {});
    if (frames_.empty()) inlined.feedback = &body.routine->feedback.front();
    if (isLoop(frame.kind)) inlined.feedback = &body.routine->getLoopFeedback();
  }
  if (isLoop(frame.kind)) inlined.loopInfo = &b_.compilation.analysis.loops[inlined.site];
  frames_.push_back(inlined);
}

void FrameStateBuilder::pushRun(Quote& quote) {
  const Value body = Value::of(&quote);
  pushFrame({{.kind = FrameKind::Run, .limit = lengthOf(body), .body = body}});
}

void FrameStateBuilder::popFrame() {
  b_.setOrigin(frames_.back().callerOrigin);
  frames_.pop_back();
}

void FrameStateBuilder::setCurrentItem(std::size_t index) {
  InlinedFrame& run = frames_.back();
  const Quote& quote = *run.frame.body.quote();
  run.frame.index = index;
  run.feedback = &quote.routine->feedback[index];
  b_.setPosition(positionOf(quote, index), run.inlinedAt);
}

std::uint64_t FrameStateBuilder::getCurrentSite() const {
  return combineHash(frames_.back().site, frames_.back().frame.index);
}

ir::Value FrameStateBuilder::emitFrameState(Resume resume) {
  // One append for each section costs far less than one for each record.
  frontend::FrameStateWriter writer;
  std::vector<ir::Value> fields(kLoops.kFieldCount * frames_.size() + 2 * state_.locals.size());
  ir::Value* end = fields.data();
  const auto add = [&](auto... values) { ((*end++ = values), ...); };
  const auto flush = [&](const auto& section) {
    if (end != fields.data())
      writer.appendAll(section, std::span<const ir::Value>(fields.data(), end));
    end = fields.data();
  };
  for (const InlinedFrame& loop : frames_) {
    if (isLoop(loop.frame.kind)) add(loop.index, loop.limit, loop.resultBase);
  }
  flush(kLoops);
  for (const InlinedFrame& loop : frames_) {
    if (isLoop(loop.frame.kind)) add(loop.subject.tag, loop.subject.payload);
  }
  flush(kLoopSubjects);
  for (const AbstractState::Local& local : state_.locals) add(local.value.tag, local.value.payload);
  flush(kLocals);
  state_.stack.capture(b_, writer, kStack);
  describeVirtualObjects(b_, writer);

  const InlinedFrame& innermost = frames_.back();
  const bool skipsItem = innermost.frame.kind == FrameKind::Run && resume == Resume::After;
  std::deque<ResumePoint>& resumePoints = b_.compilation.getDeoptData().resumePoints;
  resumePoints.push_back({internDescriptor(), innermost.frame.index + (skipsItem ? 1 : 0),
                          innermost.feedback, getFeedback()});
  return writer.emit(b_, &resumePoints.back());
}

const FrameStateDescriptor* FrameStateBuilder::internDescriptor() {
  auto& [frames, locals] = scratchDescriptor_;
  frames.clear();
  locals.clear();
  for (const InlinedFrame& inlined : frames_) {
    Frame& frame = frames.emplace_back(inlined.frame);
    if (frame.kind == FrameKind::Run) ++frame.index;  // A caller resumes after the calling item.
  }
  frames.back().index = 0;
  for (const auto& local : state_.locals) locals.push_back({local.name, local.storage});
  if (latestDescriptor_ == nullptr || *latestDescriptor_ != scratchDescriptor_) {
    latestDescriptor_ = &b_.compilation.getDeoptData().descriptors.emplace_back(scratchDescriptor_);
  }
  return latestDescriptor_;
}

}  // namespace hotglass::omega
