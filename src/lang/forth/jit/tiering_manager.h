// Moves a running program between the interpreter and native code.
//
// A word has up to three kinds of entry. The stack entry takes and returns the data stack pointer;
// the interpreter and EXECUTE call it. If the word's effect is fixed, compiled callers use the
// register entry. An OSR entry takes over a running loop until that ends.
//
// Native code keeps return addresses, return-stack items and locals out of the Vm's stacks, and a
// deoptimization restores them. An access to them from a nested interpreter forces one. Once the
// program has taken a stack's address, that stack is in memory: see stack_exposure.h.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "lang/forth/jit/stack_exposure.h"
#include "lang/forth/vm/outcome.h"
#include "lang/forth/vm/threaded_code.h"
#include "runtime/context.h"
#include "support/mapping.h"

namespace hotglass::forth {

class BytecodeAnalysis;
class EffectAnalysis;
class Vm;
struct Entry;
struct WordEffect;
struct WordInfo;

// The number of cells that compiled code may push between stack checks.
inline constexpr Cell kStackMargin = 48 << 10;

// Where the interpreter continues after native code.
struct Resumption {
  Position next = kStop;
  const Instruction* first = nullptr;  // Executed first, as if it were at `next` - 1.
  std::optional<Outcome> outcome;      // If set, the interpreter stops instead.
};

// The state of a nested interpreter whose word did not return normally.
struct Suspension {
  Resumption resumption;  // Here and in the stacks, kStop stands for the native caller.
  Cell* returnFloor;
  Cell* localsFloor;
  std::size_t catchDepth;
};

// Interprets `xt` for native code, with the stacks in memory. If it returns zero, the caller must
// deoptimize with ResumeKind::Suspended; there is then a Suspension unless the word returned.
Cell runNestedInterpreter(Vm& vm, Cell xt) noexcept;

class TieringManager {
 public:
  // One for each word. All zero bits are its initial state, so the table needs no initialization.
  struct Slot {
    runtime::TieringState stackEntry;
    WordInfo* info;
  };

  explicit TieringManager(Vm& vm);
  ~TieringManager();

  runtime::TieringState& getStackEntry(WordId word) const {
    return getSlots()[indexOf(word)].stackEntry;
  }

  // The interpreter calls these with its stack pointers saved: after it has pushed the return
  // address of a compiled or hot word, and when a branch has counted backEdgeInterval back edges.
  Resumption runWord(WordId id);
  Resumption runLoop(Instruction& backwardBranch, const Cell* returnFloor);

  // Returns the word's stack entry, or null if it stays interpreted.
  enum class Urgency : std::uint8_t { IfProfitable, Now };
  const void* compileWord(WordId word, Urgency urgency = Urgency::IfProfitable);

  void recordThrow(ThrowFeedback& feedback, const Cell* returnPointer);
  void invalidateWord(WordId word);
  void forgetFrom(WordId first);

  // Raises the level and retires all code. The stacks that it covers must be saved and complete.
  void exposeStacks(StackExposure exposure);
  StackExposure getStackExposure() const { return stackExposure_; }

  // Returns an instruction that executes `xt`. The next call overwrites it.
  const Instruction* makeCallInstruction(Cell xt) {
    pendingCall_.operand = xt;
    return &pendingCall_;
  }

  // For the analyses and the translator. Each EffectAnalysis has its own epoch.
  WordInfo& getWordInfo(WordId word);
  const BytecodeAnalysis& getBytecodeAnalysis(WordId word);  // Of a colon definition.
  std::uint64_t beginEpoch() { return ++currentEpoch_; }
  bool isEpochValid(std::uint64_t epoch) const { return epoch > lastInvalidEpoch_; }
  void setSignature(WordId word, const WordEffect& effect);
  const void* getInterpreterEntry();  // Replaces a missing stack entry, and also takes the xt.

  const std::uint16_t backEdgeInterval;
  frontend::TargetTable<WordId> callTargets;
  std::optional<Suspension> suspension;  // Of the latest nested interpreter.

  // The input depth at the innermost CATCH, if that is a frame of the running activation.
  static constexpr Cell kNoNativeCatch = -1;
  Cell nativeCatchDepth = kNoNativeCatch;

  // If the return stack is exposed, a stack entry stores this return address at this pointer.
  Cell* calleeReturnPointer = nullptr;
  Cell calleeReturnAddress = 0;

 private:
  struct Job;

  Slot* getSlots() const { return reinterpret_cast<Slot*>(slots_.data()); }
  void addJob(std::deque<Job>& jobs, EffectAnalysis& effects, runtime::TieringState& state,
              const Entry& entry);
  bool runNativeCode(const void* entry);
  const void* compile(runtime::TieringState& state, const Entry& entry,
                      Urgency urgency = Urgency::IfProfitable);
  bool tryCountForWord(WordId word, std::uint32_t backEdgeCount);
  bool unwindsLoop(const Cell* returnPointer);
  bool hasStackMargin() const;
  Resumption resumeAfterDeopt();
  void handleDeopt(const runtime::DeoptInfo& deopt);
  bool disableSpeculation(WordId word);

  Vm& vm_;
  Mapping slots_;
  std::map<WordId, std::unique_ptr<WordInfo>> wordInfos_;
  runtime::TieringState interpreterEntry_;
  StackExposure stackExposure_ = StackExposure::None;
  runtime::Assumption sameStackExposure_;
  Instruction pendingCall_{Op::Call};
  std::uint64_t currentEpoch_ = 0;
  std::uint64_t lastInvalidEpoch_ = 0;  // Effects inferred in this epoch or earlier may be stale.
};

}  // namespace hotglass::forth
