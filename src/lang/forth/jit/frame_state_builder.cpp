#include "lang/forth/jit/frame_state.h"

namespace hotglass::forth {

FrameStateBuilder::FrameStateBuilder(ir::Builder& b, bool isReturnStackExposed)
    : b_(b), isReturnStackExposed_(isReturnStackExposed) {
  constexpr auto kSchema =
      frontend::makeFrameSchema(kReturnItems, kLocals, kDataSections.pointer, kDataSections.items,
                                kFloatSections.pointer, kFloatSections.items, kCatch, kPendingWord);
  b.function().frameSchema.assign(kSchema.begin(), kSchema.end());
}

ir::Value FrameStateBuilder::build(const Frame& frame, const AbstractState& state, ResumeKind kind,
                                   ir::Values catchRecord) {
  frontend::FrameStateWriter writer = beginFrame(frame, state.slots);
  if (kind == ResumeKind::InCatch) {
    writer.appendAll(kCatch, catchRecord);
  } else if (kind != ResumeKind::InCall) {
    state.data.capture(b_, writer, kDataSections);
    state.floats.capture(b_, writer, kFloatSections);
  }
  if (kind == ResumeKind::AtPendingWord)
    writer.append(kPendingWord, b_.constant(xtOf(frame.pendingWord)));
  return writer.emit(b_, ResumePoint{frame.position, kind, isReturnStackExposed_});
}

// Emits the frame states of the callers of `frame`, and returns a writer that contains `slots`.
frontend::FrameStateWriter FrameStateBuilder::beginFrame(const Frame& frame,
                                                         const FrameSlots& slots) {
  ir::Value callerState = kInvalid<ir::Value>;
  if (const Frame* caller = frame.caller) {
    const ResumePoint point{caller->position, ResumeKind::InCall, isReturnStackExposed_};
    callerState = beginFrame(*caller, caller->savedSlots).emit(b_, point);
  }
  frontend::FrameStateWriter writer(callerState);
  writer.appendAll(kReturnItems, slots.returnItems);
  writer.appendAll(kLocals, slots.locals);
  return writer;
}

}  // namespace hotglass::forth
