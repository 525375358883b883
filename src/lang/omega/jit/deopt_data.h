// The layout of omega's frame states, and their run-time reader, for deoptimization and the
// garbage collector. FrameStateBuilder is the writer.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "frontend/virtual_stack.h"
#include "lang/omega/vm/dictionary.h"
#include "lang/omega/vm/routine.h"
#include "runtime/context.h"

namespace hotglass::omega {

// Where compiled code stores a local that it bound, and so what the frame state holds for it.
enum class LocalStorage : std::uint8_t {
  Register,  // The frame state holds its value. The name's slot is untouched.
  Spilled,   // In the slot, for a callee. The frame state holds the local that it shadows.

  // `->name` stored to the slot, and may have assigned or bound. The frame state holds the slot's
  // previous value, which is Unbound if it bound.
  Tentative,
};

// The compile-time part of a frame state. Consecutive frame states share one.
struct FrameStateDescriptor {
  struct Local {
    NameId name;
    LocalStorage storage;

    bool operator==(const Local&) const = default;
  };

  // Frame::outerLocals indexes `locals`. A loop's Frame::index is added to LoopRecord::index.
  std::vector<Frame> frames;
  std::vector<Local> locals;

  bool operator==(const FrameStateDescriptor&) const = default;
};

struct ResumePoint {
  const FrameStateDescriptor* descriptor;
  std::int64_t index;  // Frame::index of the innermost frame, which `descriptor` omits.
  FeedbackSlot* feedback;
  TypeFeedback feedbackWhenCompiled;
};

struct LoopRecord {
  std::int64_t index;
  std::int64_t limit;
  Value* resultBase;
};

// A list that has not been allocated. A value refers to it by kVirtualTag and the record's index.
struct VirtualObject {
  static constexpr std::int64_t kRange = -1;  // As `length`: the fields are the range's bounds.

  std::int64_t firstField;  // An index into kVirtualFields.
  std::int64_t length;
};
inline constexpr Tag kVirtualTag{-1};

inline constexpr frontend::FrameSection<LoopRecord> kLoops{0, "loops"};
inline constexpr frontend::FrameSection<Value> kLoopSubjects{1, "subjects"};
inline constexpr frontend::FrameSection<Value> kLocals{2, "locals"};
inline constexpr frontend::StackSections<Value> kStack{{3, "top"}, {4, "stack"}};
inline constexpr frontend::FrameSection<VirtualObject> kVirtualObjects{5, "objects"};
inline constexpr frontend::FrameSection<Value> kVirtualFields{6, "fields"};
inline constexpr auto kFrameSchema = frontend::makeFrameSchema(
    kLoops, kLoopSubjects, kLocals, kStack.pointer, kStack.items, kVirtualObjects, kVirtualFields);
inline constexpr std::array kValueSections{kLoopSubjects, kLocals, kStack.items, kVirtualFields};

// The payload of all functions of one compilation. They are retired together, because each depends
// on the signatures of the others.
struct DeoptData {
  static const DeoptData& get(const runtime::Code& code) {
    return *static_cast<const DeoptData*>(code.payload());
  }

  Version* version;
  std::vector<Value> constants;  // Roots for the garbage collector.
  std::deque<FrameStateDescriptor> descriptors;
  std::deque<ResumePoint> resumePoints;
  std::unordered_map<const Quote*, runtime::TieringState> specializations;
};

// One native frame, as the interpreter frames, locals and stack values that it represents.
class TranslatedFrame : public frontend::FrameStateReader {
 public:
  explicit TranslatedFrame(const FrameStateReader& reader) : FrameStateReader(reader) {}

  const FrameStateDescriptor& getDescriptor() const {
    return *getResumePoint<const ResumePoint*>()->descriptor;
  }

  // Visits the interpreter frames, outermost first.
  void visitFrames(FunctionRef<void(Frame)> visit) const;

  // Returns the pointer at which kStack.items belong. A specialization has none, and returns
  // `callerTop`: its items go above those of the outer frames.
  Value* getStackTop(Value* callerTop) const;

  // Returns the value of local `index`, and restores the slot if the local is in it. Returns
  // Unbound for a tentative local that an outer frame bound.
  Value extractLocal(std::size_t index, Dictionary& dictionary) const;

  // Allocates `value` if it is virtual. Each object is allocated once, to preserve its identity.
  Value materialize(Value value, Heap& heap);

 private:
  std::vector<Quote*> materialized_;  // Parallel to kVirtualObjects.
};

}  // namespace hotglass::omega
