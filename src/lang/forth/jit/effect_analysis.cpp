#include "lang/forth/jit/effect_analysis.h"

#include <algorithm>

#include "lang/forth/jit/word_info.h"
#include "lang/forth/vm/service.h"

namespace hotglass::forth {
namespace {

constexpr std::size_t kMaxCallDepth = 100;
constexpr int kMaxFixpointIterations = 4;
constexpr std::uint32_t kMaxCountedCalleeSize = 60;
constexpr std::uint32_t kCallSize = 4;

// A site with more targets is specialized only if all have fixed effects and a small total size.
constexpr std::size_t kMaxUnconditionalTargets = 3;
constexpr std::uint32_t kMaxTotalTargetSize = 800;

constexpr std::string_view kCalleeUsesReturnAddress = "a callee accesses its return address";

WordEffect makeFixedEffect(const Effect& effect) {
  return {.data = effect.data,
          .floats = effect.floats,
          .usesFloats = effect.floats.in + effect.floats.out > 0};
}

WordEffect getInstructionEffect(const Instruction& instruction) {
  const OpInfo& info = infoOf(instruction.op);
  switch (instruction.op) {
    case Op::Service: {
      WordEffect effect = makeFixedEffect(serviceAt(instruction.operand).effect);
      effect.size = kCallSize;
      return effect;
    }
    case Op::Throw: return makeFixedEffect(info.effect);
    case Op::QuestionDup:
    case Op::Pick:
    case Op::Roll:
    case Op::SpFetch:
    case Op::SpStore:
    case Op::FloatDepth:
    case Op::Depth: return {EffectKind::Varying};
    case Op::FpFetch:
    case Op::FpStore: return {.kind = EffectKind::Varying, .usesFloats = true};
    case Op::Bye:
    case Op::Quit: return {EffectKind::NeverReturns};
    default:
      // The remaining instructions with an operand push a constant or access a local.
      if (info.isInline || info.operand != Operand::None) return makeFixedEffect(info.effect);
      return {EffectKind::Opaque};
  }
}

bool usesReturnStack(const Instruction& instruction) {
  const StackEffect returns = infoOf(instruction.op).effect.returns;
  return returns.in + returns.out > 0 || getRequiredExposure(instruction) == StackExposure::All;
}

// Adds the properties of `part` that do not depend on execution order.
void accumulate(WordEffect& total, const WordEffect& part) {
  total.usesFloats = total.usesFloats || part.usesFloats;
  total.isStable = total.isStable && part.isStable;
  total.size += part.size <= kMaxCountedCalleeSize ? part.size : kCallSize;
}

// Widens `either` to cover `other`. Returns false if their growths differ.
bool widen(StackEffect& either, StackEffect other) {
  const int growth = either.growth();
  either.in = std::max(either.in, other.in);
  either.out = either.in + growth;
  return growth == other.growth();
}

}  // namespace

std::optional<BailoutReason> WordEffect::findBailoutReason() const {
  if (!bailoutReason.empty()) return BailoutReason{std::string(bailoutReason)};
  if (exitsCaller) return BailoutReason{"the word exits its caller, so it can only be inlined"};
  if (kind != EffectKind::Opaque) return std::nullopt;
  if (!usesReturnAddress) return BailoutReason{"only the interpreter implements the word"};
  return BailoutReason::exceedLimit("word that exits its caller", size, "cells",
                                    kMaxCountedCalleeSize);
}

// Tracks the stack heights in one pass over a definition or a loop. The translator must deoptimize
// on every path that this pass ignores.
class EffectAnalysis::AbstractInterpreter {
 public:
  // Covers the loop at `header`, or by default the whole definition.
  AbstractInterpreter(EffectAnalysis& effects, WordId word, std::optional<Position> header = {})
      : effects_(effects),
        vm_(effects.vm_),
        bytecode_(vm_.tiering.getBytecodeAnalysis(word)),
        word_(word),
        isLoop_(header.has_value()),
        first_(header.value_or(bytecode_.getFirst())),
        last_(header ? bytecode_.getLoopEnd(*header) : bytecode_.getLast()),
        incomingHeights_(last_ - first_ + 1) {}

  // `assumed` is the effect of the word's recursive calls.
  WordEffect run(const WordEffect* assumed) {
    assumed_ = assumed;
    for (position_ = first_; position_ <= last_; ++position_) {
      if (heights_) join(incomingHeights_[position_ - first_]);
      heights_ = incomingHeights_[position_ - first_];
      if (heights_) visitInstruction(vm_.code[position_]);
    }
    if (isLoop_) exitHeights_ = StackHeights{};
    if (!result_.bailoutReason.empty()) {
      result_.kind = EffectKind::Opaque;
    } else if (!exitHeights_) {
      // A word that only exits its caller must still report a varying effect.
      if (!result_.exitsCaller || result_.isFixed()) result_.kind = EffectKind::NeverReturns;
    } else {
      result_.data.out = result_.data.in + exitHeights_->data;
      result_.floats.out = result_.floats.in + exitHeights_->floats;
    }
    return result_;
  }

  bool isRecursive() const { return isRecursive_; }

 private:
  void join(std::optional<StackHeights>& recorded, StackHeights growth = {}) {
    const StackHeights heights{heights_->data + growth.data, heights_->floats + growth.floats};
    if (recorded && recorded != heights) result_.kind = EffectKind::Varying;
    recorded = heights;
  }

  void visitEdge(Position target) {
    if (target < first_ || target > last_ || bytecode_.bypassesLoopHeader(position_, target))
      return;
    std::optional<StackHeights>& incoming = incomingHeights_[target - first_];
    if (target > position_ || incoming) join(incoming);
  }

  void visitCallerExit(StackHeights callee) {
    if (bytecode_.getReturnDepth(position_) != 0 || bytecode_.getLocalCount() > 0) {
      result_.bailoutReason = kCalleeUsesReturnAddress;
    }
    if (!isLoop_) join(exitHeights_, callee);
  }

  void apply(const WordEffect& effect) {
    accumulate(result_, effect);
    if (effect.usesReturnAddress) result_.bailoutReason = kCalleeUsesReturnAddress;
    if (effect.kind == EffectKind::NeverReturns && !effect.exitsCaller) return heights_.reset();
    if (effect.kind == EffectKind::Varying || effect.kind == EffectKind::Opaque)
      result_.kind = EffectKind::Varying;
    result_.data.in = std::max(result_.data.in, effect.data.in - heights_->data);
    result_.floats.in = std::max(result_.floats.in, effect.floats.in - heights_->floats);
    if (effect.exitsCaller) visitCallerExit(*effect.exitsCaller);
    if (effect.kind == EffectKind::NeverReturns) return heights_.reset();
    heights_->data += effect.data.growth();
    heights_->floats += effect.floats.growth();
  }

  void visitCall(WordId callee) {
    if (vm_.words[callee].kind == Kind::Defer)
      return apply(effects_.planDispatch(position_).effect);
    if (callee != word_ || assumed_ == nullptr) return apply(effects_.analyzeWord(callee));
    isRecursive_ = true;
    WordEffect recursiveCall = *assumed_;
    recursiveCall.size = kCallSize;
    apply(recursiveCall);
  }

  void visitDupBranch(Position branch) {
    const bool isTakenIfZero = branch == position_ + 1;
    position_ = branch;
    apply({.data = {1, isTakenIfZero ? 0 : 1}});
    visitEdge(vm_.code[branch].operand);
    heights_->data += isTakenIfZero ? 1 : -1;
  }

  // PICK, ROLL and FPICK after a small literal have a fixed effect.
  WordEffect getShuffleEffect(const Instruction& instruction) const {
    const Cell count = bytecode_.findPrecedingLiteral(position_, vm_.words).value_or(-1) + 1;
    if (count <= 0 || count > kMaxShuffleDepth) return getInstructionEffect(instruction);
    const int items = static_cast<int>(count);
    if (instruction.op == Op::FloatPick)
      return makeFixedEffect({.data = {1, 0}, .floats = {items, items + 1}});
    return makeFixedEffect({.data = {items + 1, instruction.op == Op::Pick ? items + 1 : items}});
  }

  void visitInstruction(const Instruction& instruction) {
    if (bytecode_.exitsCallerAt(position_)) {
      if (!isLoop_) join(result_.exitsCaller);
      return heights_.reset();
    }
    if (infoOf(instruction.op).operand == Operand::Target) {
      apply(makeFixedEffect(infoOf(instruction.op).effect));
      visitEdge(instruction.operand);
      if (instruction.op == Op::Branch) heights_.reset();
      return;
    }
    switch (instruction.op) {
      case Op::Exit:
        if (!isLoop_) join(exitHeights_);
        return heights_.reset();
      case Op::Call: return visitCall(wordOf(instruction.operand));
      case Op::Execute:
        apply({.data = {1, 0}});
        return apply(effects_.planDispatch(position_).effect);
      case Op::Throw:
        // Only a stack entry can throw without deoptimizing.
        if (instruction.feedback.throws.isFrequent && !isLoop_)
          return apply({.kind = EffectKind::Varying, .data = {1, 0}});
        apply(getInstructionEffect(instruction));
        if (bytecode_.findPrecedingLiteral(position_, vm_.words).value_or(0) != 0) heights_.reset();
        return;
      case Op::QuestionDup:
        if (const auto branch = bytecode_.findBranchAfterDup(position_))
          return visitDupBranch(*branch);
        return apply(getInstructionEffect(instruction));
      case Op::Pick:
      case Op::Roll:
      case Op::FloatPick: return apply(getShuffleEffect(instruction));
      default: return apply(getInstructionEffect(instruction));
    }
  }

  EffectAnalysis& effects_;
  Vm& vm_;
  const BytecodeAnalysis& bytecode_;
  const WordId word_;
  const bool isLoop_;
  const Position first_;
  const Position last_;
  const WordEffect* assumed_ = nullptr;

  Position position_ = 0;
  std::optional<StackHeights> heights_ = StackHeights{};  // Empty where unreachable.
  std::vector<std::optional<StackHeights>> incomingHeights_;
  std::optional<StackHeights> exitHeights_;
  WordEffect result_;
  bool isRecursive_ = false;
};

EffectAnalysis::EffectAnalysis(Vm& vm) : vm_(vm), epoch_(vm.tiering.beginEpoch()) {}

WordEffect EffectAnalysis::analyzeWord(WordId id) {
  const Word& word = vm_.words[id];
  if (!vm_.isSystemWord(id)) vm_.tiering.getWordInfo(id);  // Makes invalidateWord() act on it.
  switch (word.kind) {
    case Kind::Colon: return analyzeColon(id);
    case Kind::Primitive:
      return usesReturnStack(word.instruction) ? WordEffect{EffectKind::Opaque}
                                               : getInstructionEffect(word.instruction);
    case Kind::Created:
    case Kind::Variable:
    case Kind::Constant:
    case Kind::Value: return {.data = {0, 1}};
    case Kind::Alias: return analyzeWord(wordOf(word.operand()));
    case Kind::Does: {
      const Word* action = vm_.words.wordAt(word.operand());
      if (action == nullptr || action->kind != Kind::Colon) break;
      WordEffect effect = analyzeColon(wordOf(word.operand()));
      if (effect.exitsCaller) ++effect.exitsCaller->data;
      effect.data.in > 0 ? --effect.data.in : ++effect.data.out;
      // A newer action can be forgotten while the word stays.
      if (word.operand() > xtOf(id)) effect.isStable = false;
      return effect;
    }
    default: break;
  }
  return {.kind = EffectKind::Opaque, .isStable = word.kind != Kind::Unfinished};
}

WordEffect EffectAnalysis::analyzeColon(WordId word) {
  WordInfo& info = vm_.tiering.getWordInfo(word);
  if (info.effectEpoch == epoch_ ||
      (info.effect.isStable && vm_.tiering.isEpochValid(info.effectEpoch))) {
    return info.effect;
  }
  const BytecodeAnalysis& bytecode = vm_.tiering.getBytecodeAnalysis(word);
  if (!bytecode.getBailoutReason().empty()) {
    return {.kind = EffectKind::Opaque,
            .usesReturnAddress = bytecode.usesReturnAddress(),
            .bailoutReason = bytecode.getBailoutReason()};
  }
  if (inProgress_.size() == kMaxCallDepth || std::ranges::contains(inProgress_, word))
    return {.kind = EffectKind::Opaque, .isStable = false};

  inProgress_.push_back(word);
  WordEffect effect = solveRecursion(word);
  inProgress_.pop_back();
  const int maxItemCount =
      std::max({effect.data.in, effect.data.out, effect.floats.in, effect.floats.out});
  if (effect.isFixed() && (maxItemCount > ir::kMaxNativeValues || info.isSpeculationDisabled))
    effect.kind = EffectKind::Varying;
  if (effect.exitsCaller &&
      (effect.kind == EffectKind::Opaque || effect.size > kMaxCountedCalleeSize)) {
    effect = {.kind = EffectKind::Opaque,
              .usesReturnAddress = true,
              .size = effect.size,
              .bailoutReason = effect.bailoutReason};
  }
  info.effectEpoch = epoch_;
  return info.effect = effect;
}

// Iterates to a fixpoint, starting from the effect of the paths that do not recurse.
WordEffect EffectAnalysis::solveRecursion(WordId word) {
  WordEffect assumed{EffectKind::NeverReturns};
  for (int iteration = 1;; ++iteration) {
    AbstractInterpreter pass(*this, word);
    WordEffect effect = pass.run(&assumed);
    if (pass.isRecursive() && effect.exitsCaller) {
      effect.kind = EffectKind::Opaque;
      effect.bailoutReason = "the word is recursive and exits its caller";
    }
    if (!pass.isRecursive() || effect.kind == EffectKind::Opaque ||
        effect.hasSignatureOf(assumed) || iteration > kMaxFixpointIterations)
      return effect;
    if (iteration == kMaxFixpointIterations) effect.kind = EffectKind::Varying;
    assumed = effect;
  }
}

WordEffect EffectAnalysis::analyzeLoop(WordId word, Position header) {
  const BytecodeAnalysis& bytecode = vm_.tiering.getBytecodeAnalysis(word);
  std::string_view reason = bytecode.getBailoutReason();
  if (reason.empty() && !bytecode.getReturnDepth(header)) reason = "the loop is unreachable";
  if (!reason.empty()) return {.kind = EffectKind::Opaque, .bailoutReason = reason};
  return AbstractInterpreter(*this, word, header).run(nullptr);
}

DispatchPlan EffectAnalysis::planDispatch(Position site) {
  const Instruction& instruction = vm_.code[site];
  DispatchPlan plan{vm_.tiering.callTargets.getTargets(instruction.feedback.targets)};
  const std::size_t forgottenCount =
      std::erase_if(plan.targets, [&](WordId target) { return !vm_.words.isXt(xtOf(target)); });
  // Misses are frequent if the targets are short-lived, or if compilation precedes any profile.
  plan.deoptimizesOnMiss = !instruction.feedback.targets.isMegamorphic() &&
                           forgottenCount <= kMaxUnconditionalTargets &&
                           vm_.jit().mode() != runtime::JitMode::Eager;

  WordEffect& combined = plan.effect;
  combined = {.kind = EffectKind::NeverReturns, .isStable = false};
  bool areAllFixed = true;
  for (const WordId target : plan.targets) {
    const WordEffect targetEffect = analyzeWord(target);
    accumulate(combined, targetEffect);
    combined.usesReturnAddress =
        combined.usesReturnAddress || targetEffect.usesReturnAddress || targetEffect.exitsCaller;
    if (targetEffect.kind == EffectKind::NeverReturns) continue;
    if (combined.kind == EffectKind::NeverReturns) {
      combined.kind = EffectKind::Fixed;
      combined.data = targetEffect.data;
      combined.floats = targetEffect.floats;
    }
    areAllFixed = areAllFixed && targetEffect.isFixed();
    if (!targetEffect.isFixed() || !widen(combined.data, targetEffect.data) ||
        !widen(combined.floats, targetEffect.floats))
      plan.deoptimizesOnMiss = false;
  }
  if (plan.targets.size() > kMaxUnconditionalTargets &&
      (!areAllFixed || combined.size > kMaxTotalTargetSize)) {
    plan.targets.clear();
    plan.deoptimizesOnMiss = false;
    combined.size = kCallSize;
  }
  if (!plan.deoptimizesOnMiss) combined.kind = EffectKind::Varying;
  return plan;
}

}  // namespace hotglass::forth
