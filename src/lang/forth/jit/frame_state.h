// The layout of Forth's frame states. FrameStateBuilder writes them, and deoptimizer.cpp reads
// them.
#pragma once

#include "lang/forth/jit/abstract_state.h"
#include "lang/forth/jit/tiering_manager.h"

namespace hotglass::forth {

enum class ResumeKind : std::uint8_t {
  AtInstruction,    // The instruction at `position` is next.
  AtPendingWord,    // That instruction has resolved to the word in kPendingWord, which is next.
  InCall,           // The callee owns the data and float stacks, and returns to `position` + 1.
  InCatch,          // As InCall, under the CATCH that kCatch describes.
  InRegisterCall,   // As InCall, but the callee owns only its arguments.
  InForwardedCall,  // As InRegisterCall, but the callee takes over this frame's return address.
  Suspended,        // Not a frame: TieringManager::suspension has the result of the last call.
};

struct ResumePoint {
  Position position;
  ResumeKind kind;
  bool isReturnStackExposed = false;  // If so, the frame's return-stack cells are in memory.
  std::uint16_t padding = 0;
};

struct CatchRecord {
  Cell* sp;
  double* fp;
  Cell* pinned;
  Cell inputDepth;
};

inline constexpr frontend::FrameSection<Cell> kReturnItems{0, "returns"};
inline constexpr frontend::FrameSection<Cell> kLocals{1, "locals", ir::kUntypedSection.signature};
inline constexpr frontend::StackSections<Cell> kDataSections{{2, "sp"}, {3, "data"}};
inline constexpr frontend::StackSections<double> kFloatSections{{4, "fp"}, {5, "floats", "f"}};
inline constexpr frontend::FrameSection<CatchRecord> kCatch{6, "catch"};
inline constexpr frontend::FrameSection<Cell> kPendingWord{7, "xt"};

class FrameStateBuilder {
 public:
  // Sets the frame schema of the function that `b` builds.
  FrameStateBuilder(ir::Builder& b, bool isReturnStackExposed);

  // Emits the frame states of `frame` and of the frames that it is inlined into.
  ir::Value build(const Frame& frame, const AbstractState& state, ResumeKind kind,
                  ir::Values catchRecord);

 private:
  frontend::FrameStateWriter beginFrame(const Frame& frame, const FrameSlots& slots);

  ir::Builder& b_;
  const bool isReturnStackExposed_;
};

// Pushes deoptimized `frames` onto the Vm's stacks, and returns where the interpreter resumes.
Resumption restoreFrames(Vm& vm, std::span<const runtime::TranslatedFrame> frames);

// Pushes `frames`, which are all in calls, after their callee has faulted.
void restoreCallerFrames(Vm& vm, std::span<const runtime::TranslatedFrame> frames);

}  // namespace hotglass::forth
