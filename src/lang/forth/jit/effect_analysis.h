// Infers the effects of words on the data and float stacks.
//
// A word with a fixed effect takes and returns its items in registers, and never accesses the
// stacks in memory. An effect may be speculative: an EXECUTE whose profiled targets share an effect
// has that effect, behind a guard. Paths that deoptimize are ignored.
#pragma once

#include "lang/forth/jit/bytecode_analysis.h"
#include "support/bailout.h"

namespace hotglass::forth {

class Vm;

// The growth of the two stacks since the start of a word or a loop.
struct StackHeights {
  int data = 0;
  int floats = 0;

  bool operator==(const StackHeights&) const = default;
};

enum class EffectKind : std::uint8_t {
  Fixed,
  Varying,       // Compiled code needs the stacks in memory.
  Opaque,        // Only the interpreter can execute the word.
  NeverReturns,  // Every path deoptimizes or loops forever.
};

struct WordEffect {
  EffectKind kind = EffectKind::Fixed;
  StackEffect data;
  StackEffect floats;
  bool usesFloats = false;
  bool usesReturnAddress = false;
  std::optional<StackHeights> exitsCaller;  // Set if any path does. The word must then be inlined.
  bool isStable = true;                     // It depends on no profile.
  std::uint32_t size = 1;                   // In instructions, including those of small callees.
  std::string_view bailoutReason;

  // Returns why the word cannot be compiled as a function, if it cannot.
  std::optional<BailoutReason> findBailoutReason() const;

  bool isFixed() const { return kind == EffectKind::Fixed; }
  bool hasSignatureOf(const WordEffect& other) const {
    return kind == other.kind && data == other.data && floats == other.floats;
  }
};

// How to translate an indirect call site.
struct DispatchPlan {
  std::vector<WordId> targets;     // The words to compare the execution token with.
  bool deoptimizesOnMiss = false;  // Otherwise a miss calls the stack entry.
  WordEffect effect;
};

// The results of one instance are consistent. No Forth code may run during its lifetime.
class EffectAnalysis {
 public:
  // PICK and ROLL with a constant index below this operate on items in registers.
  static constexpr Cell kMaxShuffleDepth = 64;

  explicit EffectAnalysis(Vm& vm);

  WordEffect analyzeWord(WordId id);
  DispatchPlan planDispatch(Position site);

  // Returns the effect of one iteration, which is fixed only if it preserves the stack heights.
  WordEffect analyzeLoop(WordId word, Position header);

 private:
  class AbstractInterpreter;

  WordEffect analyzeColon(WordId word);
  WordEffect solveRecursion(WordId word);

  Vm& vm_;
  std::uint64_t epoch_;
  std::vector<WordId> inProgress_;
};

}  // namespace hotglass::forth
