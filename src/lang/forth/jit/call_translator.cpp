#include "lang/forth/jit/call_translator.h"

#include "lang/forth/jit/builtins.h"
#include "lang/forth/jit/control_flow.h"

namespace hotglass::forth {

void CallTranslator::assumeUnchanged(WordId word) {
  if (b_.vm.isSystemWord(word) || !assumedWords_.insert(word).second) return;
  dependencies_.assumptions.push_back(&b_.vm.tiering.getWordInfo(word).sameDefinition);
}

void CallTranslator::translateBody(Position first, Position last) {
  ControlFlowTranslator controlFlow(b_, effects_, first, last);
  controlFlow.visitInstructions([&](const Instruction& instruction) {
    inliner_.countInstruction();
    if (controlFlow.tryTranslate(instruction)) return;
    switch (instruction.op) {
      case Op::Call: return translateCall(wordOf(instruction.operand));
      case Op::Execute: fetchItems(b_, 1); return translateIndirectCall(b_.peek(), true);
      default: return translateBuiltin(b_, instruction);
    }
  });
}

void CallTranslator::translateCall(WordId word) {
  if (b_.vm.words[word].kind != Kind::Defer) return translateWord(word);
  assumeUnchanged(word);
  const Value body = b_.constant(b_.vm.dataAddress(b_.vm.words[word].body));
  translateIndirectCall(b_.load(Type::Int, b_.classifyAccess(body), body), false);
}

void CallTranslator::translateWord(WordId id) {
  const Word& word = b_.vm.words[id];
  const Value body = b_.constant(b_.vm.dataAddress(word.body));
  const WordEffect effect = effects_.analyzeWord(id);
  assumeUnchanged(id);
  b_.getFrame().pendingWord = id;

  // A callee that the effect analysis did not see may need a float stack that this function lacks.
  const bool lacksFloats = effect.usesFloats && b_.getState().lacksFloatStack();
  const bool isColon = word.kind == Kind::Colon;
  if (effect.exitsCaller && (lacksFloats || (isColon && !inliner_.canInlineCallerExit(id)))) {
    b_.emitDeopt({"the callee does not access its return address"});
  } else if (effect.kind == EffectKind::NeverReturns && !effect.exitsCaller) {
    b_.emitDeopt({"the callee returns", ir::DeoptKind::Unreached});
  } else if (effect.kind == EffectKind::Opaque || lacksFloats) {
    emitCallChecks(b_);
    (isColon ? emitStackCall : emitInterpreterCall)(b_, b_.constant(xtOf(id)));
  } else {
    switch (word.kind) {
      case Kind::Colon: translateColonCall(id, effect); break;
      case Kind::Primitive: translateBuiltin(b_, word.instruction); break;
      case Kind::Constant: b_.push(b_.constant(word.operand())); break;
      case Kind::Value: b_.push(b_.load(Type::Int, b_.classifyAccess(body), body)); break;
      case Kind::Does: b_.push(body); [[fallthrough]];
      case Kind::Alias: translateWord(wordOf(word.operand())); break;
      default: b_.push(body);
    }
  }
  b_.getFrame().pendingWord = kInvalid<WordId>;
}

void CallTranslator::translateColonCall(WordId word, const WordEffect& effect) {
  if (effect.exitsCaller || inliner_.shouldInline(word, effect)) {
    const BytecodeAnalysis& bytecode = b_.vm.tiering.getBytecodeAnalysis(word);
    inliner_.inlineCall(word, [&] { translateBody(bytecode.getFirst(), bytecode.getLast()); });
  } else if (effect.isFixed() && b_.canPrefetchItems()) {
    translateRegisterCall(word, effect);
  } else {
    emitCallChecks(b_);
    emitStackCall(b_, b_.constant(xtOf(word)));
  }
}

// Emits a polymorphic inline cache: compares `xt` with each profiled target in turn.
void CallTranslator::translateIndirectCall(Value xt, bool isXtOnStack) {
  constexpr ir::DeoptReason kIsProfiledTarget{"the execution token is a profiled target",
                                              ir::DeoptKind::CallTarget};
  DispatchPlan plan = effects_.planDispatch(b_.getFrame().position);
  const std::optional<Cell> constantXt = b_.function().constantOf(xt);
  if (constantXt && !plan.deoptimizesOnMiss && b_.vm.words.isXt(*constantXt))
    plan.targets = {wordOf(*constantXt)};

  const ir::OriginId origin = b_.origin();
  std::vector<AbstractState> results;
  for (const WordId target : plan.targets) {
    if (constantXt && *constantXt != xtOf(target)) continue;
    const Value isTarget = b_.compare(Condition::Equal, xt, xtOf(target));
    std::optional<AbstractState> miss;
    if (constantXt || (plan.deoptimizesOnMiss && target == plan.targets.back())) {
      b_.emitGuard(isTarget, kIsProfiledTarget);
    } else {
      miss = b_.forkPath(isTarget);
    }
    if (isXtOnStack) b_.pop();
    translateWord(target);
    if (b_.isReachable()) results.push_back(b_.suspendPath());
    b_.setOrigin(origin);
    if (!miss) return b_.mergePaths(results);
    b_.resumePath(std::move(*miss));
  }

  if (plan.deoptimizesOnMiss) {
    b_.emitDeopt(kIsProfiledTarget);
  } else {
    emitIndirectCallChecks(b_, xt);
    if (isXtOnStack) b_.pop();
    emitStackCall(b_, xt);
    results.push_back(b_.suspendPath());
  }
  b_.mergePaths(results);
}

void CallTranslator::translateRegisterCall(WordId word, const WordEffect& effect) {
  fetchItems(b_, effect.data.in, effect.floats.in);
  if (!b_.getState().hasPolled) b_.emitPoll();
  ir::Callee callee{.name = std::string(b_.vm.words.titleOf(word)),
                    .convention = ir::Convention::Native,
                    .results = getResultTypes(effect.data, effect.floats),
                    .writes = setOf(kProgramMemory) | setOf(kVmMemory)};

  Value target = b_.constant(0);
  if (b_.entry.kind == Entry::Kind::Registers && word == b_.entry.word) {
    callee.target = ir::Callee::Target::Self;
  } else {
    WordInfo& info = b_.vm.tiering.getWordInfo(word);
    b_.vm.tiering.setSignature(word, effect);
    dependencies_.assumptions.push_back(&info.sameSignature);
    if (!b_.getState().isCold) dependencies_.registerCallees.push_back(word);
    target = b_.load(Type::Int, {ir::Alias::Volatile, ir::MemoryFlags::Always},
                     b_.address(info.registerEntry.getEntryPointSlot()));
    b_.emitGuard(target, {"the callee is compiled", ir::DeoptKind::UncompiledCallee});
  }

  const std::vector<Value> arguments = popArguments(b_, effect.data.in, effect.floats.in);
  // Only a stack entry that forwards to its own word's register entry has no pending word.
  const bool isForwarded = b_.getFrame().pendingWord == kInvalid<WordId>;
  const Value frameState =
      b_.emitFrameState(isForwarded ? ResumeKind::InForwardedCall : ResumeKind::InRegisterCall);
  for (const Value result : b_.call(callee, target, arguments, frameState)) b_.push(result);
}

}  // namespace hotglass::forth
