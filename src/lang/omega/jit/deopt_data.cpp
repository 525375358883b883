#include "lang/omega/jit/deopt_data.h"

namespace hotglass::omega {

void TranslatedFrame::visitFrames(FunctionRef<void(Frame)> visit) const {
  const std::vector<Frame>& frames = getDescriptor().frames;
  std::uint32_t loopIndex = 0;
  for (const Frame& described : frames) {
    Frame frame = described;
    if (&described == &frames.back()) frame.index = getResumePoint<const ResumePoint*>()->index;
    if (isLoop(frame.kind)) {
      const LoopRecord loop = readAll(kLoops)[loopIndex];
      frame.subject = readAll(kLoopSubjects)[loopIndex++];
      frame.index += loop.index;
      frame.limit = loop.limit;
      frame.resultBase = loop.resultBase;
    }
    visit(frame);
  }
}

Value* TranslatedFrame::getStackTop(Value* callerTop) const {
  if (readAll(kStack.pointer).empty()) return callerTop;
  return reinterpret_cast<Value*>(read(kStack.pointer).getAddress());
}

Value TranslatedFrame::extractLocal(std::size_t index, Dictionary& dictionary) const {
  const auto [name, storage] = getDescriptor().locals[index];
  const Value value = readAll(kLocals)[index];
  if (storage == LocalStorage::Register) return value;
  if (storage == LocalStorage::Tentative && value.tag != Tag::Unbound) return {};
  return std::exchange(dictionary[name].local, value);
}

Value TranslatedFrame::materialize(Value value, Heap& heap) {
  if (value.tag != kVirtualTag) return value;
  materialized_.resize(readAll(kVirtualObjects).size());
  Quote*& list = materialized_[value.bits];
  if (list != nullptr) return Value::of(list);

  auto [field, length] = readAll(kVirtualObjects)[value.bits];
  const auto fields = readAll(kVirtualFields);
  if (length == VirtualObject::kRange) {
    list = heap.newRange(fields[field].bits, fields[field + 1].bits);
  } else {
    list = heap.newQuote(length);
    for (Value& item : list->items()) item = materialize(fields[field++], heap);
  }
  return Value::of(list);
}

}  // namespace hotglass::omega
