#include "lang/forth/jit/tiering_manager.h"

#include <algorithm>
#include <unordered_set>

#include "lang/forth/jit/frame_state.h"
#include "lang/forth/jit/translator.h"
#include "lang/forth/jit/word_info.h"
#include "runtime/memory/zero_fill.h"

namespace hotglass::forth {
namespace {

using runtime::Parameter;

std::uint16_t getBackEdgeInterval(const runtime::Jit& jit) {
  const runtime::JitMode mode = jit.options().mode;
  if (mode == runtime::JitMode::Eager || mode == runtime::JitMode::Loops) return 1;
  const std::uint32_t interval = jit.getParameters()[Parameter::BackEdgeInterval];
  return jit.getTieringPolicy().limitToFixedThreshold(std::min<std::uint32_t>(interval, INT16_MAX));
}

void zeroUnusedCells(Vm& vm, layout::Stack stack, void* pointer) {
  runtime::zeroByDiscarding({vm.at<std::byte>(stack.limit), static_cast<std::byte*>(pointer)});
}

}  // namespace

TieringManager::TieringManager(Vm& vm)
    : backEdgeInterval(getBackEdgeInterval(vm.jit())),
      vm_(vm),
      slots_(Dictionary::kMaxWords * sizeof(Slot)) {}

TieringManager::~TieringManager() = default;

WordInfo& TieringManager::getWordInfo(WordId word) {
  WordInfo*& info = getSlots()[indexOf(word)].info;
  if (info == nullptr) info = (wordInfos_[word] = std::make_unique<WordInfo>()).get();
  return *info;
}

const BytecodeAnalysis& TieringManager::getBytecodeAnalysis(WordId word) {
  std::optional<BytecodeAnalysis>& bytecode = getWordInfo(word).bytecode;
  return bytecode ? *bytecode : bytecode.emplace(vm_.code, vm_.words[word]);
}

// Compilation

// A function that is translated and not yet installed.
struct TieringManager::Job {
  runtime::TieringState& state;
  TranslatedFunction translated;
  runtime::CompilationJob request;
  runtime::Clock::duration translationTime;
};

void TieringManager::addJob(std::deque<Job>& jobs, EffectAnalysis& effects,
                            runtime::TieringState& state, const Entry& entry) {
  const auto bailOut = [&](const BailoutReason& reason) {
    vm_.jit().bailOut(state, vm_.words.titleOf(entry.word), reason);
  };
  if (getInterpreterEntry() == nullptr) return bailOut({"compilation of (interpreter) failed"});
  runtime::CompilationJob request = vm_.jit().begin();
  const WordEffect effect = entry.kind == Entry::Kind::Osr
                                ? effects.analyzeLoop(entry.word, entry.loopHeader)
                                : effects.analyzeWord(entry.word);
  if (entry.kind == Entry::Kind::Registers) setSignature(entry.word, effect);
  if (entry.kind == Entry::Kind::Registers && !effect.isFixed()) return;
  if (const std::optional<BailoutReason> reason = effect.findBailoutReason())
    return bailOut(*reason);
  if (stackExposure_ == StackExposure::All && !vm_.words.findDefinition(xtOf(entry.word)))
    return bailOut({"the return stack is exposed, and the word has no return address"});

  try {
    TranslatedFunction translated = translateEntry(vm_, effects, entry);
    request.assumptions = std::move(translated.dependencies.assumptions);
    request.assumptions.push_back(&sameStackExposure_);
    request.payload = std::make_shared<WordId>(entry.word);
    const auto translationTime = runtime::Clock::now() - request.started;
    jobs.push_back({state, std::move(translated), std::move(request), translationTime});
  } catch (const BailoutError& error) {
    bailOut(error.getReason());
  }
}

// Also compiles the register entries that `entry` calls, transitively.
const void* TieringManager::compile(runtime::TieringState& state, const Entry& entry,
                                    Urgency urgency) {
  EffectAnalysis effects(vm_);
  std::deque<Job> jobs;
  addJob(jobs, effects, state, entry);
  std::unordered_set<const runtime::TieringState*> queued{&state};
  std::size_t instructionCount = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    instructionCount += jobs[i].translated.function.valueCount();
    for (const WordId callee : jobs[i].translated.dependencies.registerCallees) {
      runtime::TieringState& target = getWordInfo(callee).registerEntry;
      if (target.getEntryPoint() == nullptr && !target.hasBailedOut() &&
          queued.insert(&target).second)
        addJob(jobs, effects, target, {Entry::Kind::Registers, callee});
    }
  }
  const runtime::CompilationCandidate candidate{opt::OptLevel::Optimized, instructionCount,
                                                state.getHotCount()};
  if (urgency == Urgency::IfProfitable && !jobs.empty() &&
      !vm_.jit().getTieringPolicy().shouldCompile(state, candidate, vm_.getCompilationBudget())) {
    return nullptr;
  }
  for (; !jobs.empty(); jobs.pop_front()) {
    Job& job = jobs.front();
    job.request.started = runtime::Clock::now() - job.translationTime;
    vm_.jit().install(job.state, job.translated.function, std::move(job.request));
  }
  return state.getEntryPoint();
}

const void* TieringManager::compileWord(WordId word, Urgency urgency) {
  return compile(getStackEntry(word), {Entry::Kind::Stack, word}, urgency);
}

const void* TieringManager::getInterpreterEntry() {
  if (interpreterEntry_.getEntryPoint() != nullptr || interpreterEntry_.hasBailedOut())
    return interpreterEntry_.getEntryPoint();
  ir::Function function = buildInterpreterEntry(vm_);
  return vm_.jit().install(interpreterEntry_, function, vm_.jit().begin());
}

void TieringManager::setSignature(WordId word, const WordEffect& effect) {
  WordInfo& info = getWordInfo(word);
  if (info.signature && !info.signature->hasSignatureOf(effect)) {
    vm_.jit().invalidate(info.sameSignature, "the stack effect of a callee changed");
    vm_.jit().retire(info.registerEntry, "its stack effect changed");
    // Code that is being translated already uses the new signature.
    info.sameSignature = {};
  }
  info.signature = effect;
}

// Execution

bool TieringManager::hasStackMargin() const {
  return vm_.sp - vm_.at(layout::kDataStack.limit) > kStackMargin &&
         vm_.fp - vm_.at<double>(layout::kFloatStack.limit) > kStackMargin && !vm_.stackIsLow() &&
         (stackExposure_ != StackExposure::All ||
          vm_.rp - vm_.at(layout::kReturnStack.limit) > kStackMargin);
}

// Returns false if the code deoptimized.
bool TieringManager::runNativeCode(const void* entry) {
  nativeCatchDepth = kNoNativeCatch;
  calleeReturnPointer = vm_.rp;
  const auto [pointer, hasReturned] = vm_.enter(entry, cellOf(vm_.sp));
  if (hasReturned) vm_.sp = reinterpret_cast<Cell*>(pointer);
  return hasReturned;
}

Resumption TieringManager::runWord(WordId id) {
  const void* entry = getStackEntry(id).getEntryPoint();
  if (entry == nullptr) entry = compileWord(id);
  if (entry == nullptr || !hasStackMargin()) return {vm_.words[id].start};

  calleeReturnAddress = *vm_.rp;
  return runNativeCode(entry) ? Resumption{kExit} : resumeAfterDeopt();
}

// A word that is called repeatedly needs no OSR entry, so its back edges count as calls.
bool TieringManager::tryCountForWord(WordId word, std::uint32_t backEdgeCount) {
  runtime::TieringState& state = getStackEntry(word);
  if (!vm_.jit().getTieringPolicy().prefersFunctionToOsr(state)) return false;
  if (vm_.jit().getTieringPolicy().countCall(state, backEdgeCount)) compileWord(word);
  return true;
}

Resumption TieringManager::runLoop(Instruction& backwardBranch, const Cell* returnFloor) {
  const auto header = static_cast<Position>(backwardBranch.operand);
  const std::uint16_t backEdgeCount =
      std::exchange(backwardBranch.feedback.branch.backEdgeCount, 0);
  const WordId word = vm_.code.originOf(header).word;
  if (word == kInvalid<WordId>) return {header};

  runtime::TieringState& state = getWordInfo(word).osrEntries[header];
  if (state.getEntryPoint() == nullptr &&
      (tryCountForWord(word, backEdgeCount) ||
       !vm_.jit().getTieringPolicy().countBackEdge(state, backEdgeCount)))
    return {header};
  if (state.getEntryPoint() == nullptr &&
      compile(state, {Entry::Kind::Osr, word, header}) == nullptr)
    return {header};

  backwardBranch.feedback.branch.backEdgeCount = backEdgeInterval;
  const BytecodeAnalysis& bytecode = getBytecodeAnalysis(word);
  const int depth = *bytecode.getReturnDepth(header);
  const int locals = bytecode.getLocalCount();
  if (returnFloor - vm_.rp < depth || vm_.at(layout::kLocalsStack.base) - vm_.lp < locals ||
      !hasStackMargin()) {
    return {header};
  }
  vm_.rp += depth;
  vm_.lp += locals;
  if (!runNativeCode(state.getEntryPoint())) return resumeAfterDeopt();
  vm_.rp -= *bytecode.getReturnDepth(vm_.position);
  vm_.lp -= locals;
  return {vm_.position};
}

Resumption TieringManager::resumeAfterDeopt() {
  const runtime::DeoptInfo& deopt = vm_.getLastDeopt();
  if (!deopt.code().isRetired()) handleDeopt(deopt);
  return restoreFrames(vm_, deopt.frames);
}

void TieringManager::handleDeopt(const runtime::DeoptInfo& deopt) {
  const runtime::DeoptEvent event{deopt.reason.kind, deopt.count};
  if (vm_.jit().getDeoptPolicy().selectAction(event) == runtime::DeoptAction::Ignore) return;

  const auto point = deopt.frames.back().getResumePoint<ResumePoint>();
  const auto getCallee = [&] {
    return point.kind == ResumeKind::AtPendingWord ? wordOf(deopt.frames.back().read(kPendingWord))
                                                   : vm_.code.originOf(point.position).word;
  };
  const auto retire = [&](std::string_view reason) { vm_.jit().retire(deopt.code(), reason); };

  using enum ir::DeoptKind;
  switch (deopt.reason.kind) {
    case CallTarget: return retire("an indirect call has a new target");
    case Speculation: return retire("a division has operands outside its profile");
    case Unreached:
      if (EffectAnalysis(vm_).analyzeWord(getCallee()).kind == EffectKind::NeverReturns) return;
      return retire("a callee that never returned now returns");
    case Exception:
      if (point.kind != ResumeKind::AtInstruction ||
          !vm_.code[point.position].feedback.throws.isFrequent)
        return;
      return retire("a THROW reached throw-limit");
    case StackCheck:
      if (!disableSpeculation(*static_cast<const WordId*>(deopt.code().payload()))) return;
      return retire("prefetched stack items do not exist");
    case UncompiledCallee: {
      const WordId callee = getCallee();
      runtime::TieringState& state = getWordInfo(callee).registerEntry;
      if (vm_.jit().getTieringPolicy().countCall(state,
                                                 vm_.jit().getParameters()[Parameter::DeoptCost])) {
        compile(state, {Entry::Kind::Registers, callee}, Urgency::Now);
      }
      if (state.hasBailedOut() && disableSpeculation(callee))
        setSignature(callee, {EffectKind::Varying});
      return;
    }
    default: return;
  }
}

// Returns false if speculation was already disabled.
bool TieringManager::disableSpeculation(WordId word) {
  if (std::exchange(getWordInfo(word).isSpeculationDisabled, true)) return false;
  lastInvalidEpoch_ = currentEpoch_;
  return true;
}

// Invalidation

// Returns whether a word below the innermost CATCH is in a loop.
bool TieringManager::unwindsLoop(const Cell* returnPointer) {
  if (vm_.catches.empty()) return false;
  for (const Cell* item = returnPointer; item < vm_.catches.back().rp; ++item) {
    if (!vm_.code.isReturnAddress(*item)) continue;
    const auto call = static_cast<Position>(*item - kReturnTag - 1);
    // The item may be stale, or only look like a return address.
    const WordId word = vm_.code.originOf(call).word;
    if (word == kInvalid<WordId> || call - vm_.words[word].start >= vm_.words[word].length)
      continue;
    const BytecodeAnalysis& bytecode = getBytecodeAnalysis(word);
    if (bytecode.getBailoutReason().empty() && bytecode.isInLoop(call)) return true;
  }
  return false;
}

// Words that throw natively lose their register entries, so only a frequent THROW is compiled so.
// A THROW that ends a loop would slow each iteration, so it gets a higher limit.
void TieringManager::recordThrow(ThrowFeedback& feedback, const Cell* returnPointer) {
  if (feedback.isFrequent) return;
  const std::uint32_t limit = vm_.jit().getTieringPolicy().isAdaptive()
                                  ? vm_.jit().getParameters()[Parameter::ThrowLimit]
                                  : backEdgeInterval;
  if (++feedback.throwCount % std::max(limit, 1U) != 0) return;
  if (vm_.jit().getTieringPolicy().isAdaptive() &&
      feedback.throwCount < vm_.jit().getParameters()[Parameter::LoopThrowLimit] &&
      unwindsLoop(returnPointer)) {
    return;
  }
  feedback.isFrequent = true;
  lastInvalidEpoch_ = currentEpoch_;
}

void TieringManager::invalidateWord(WordId word) {
  WordInfo* info = getSlots()[indexOf(word)].info;
  if (info == nullptr) return;
  vm_.jit().invalidate(info->sameDefinition, "DOES> changed a word that it uses");
  lastInvalidEpoch_ = currentEpoch_;
}

// The contents of unused stack cells depend on the tier, so they are zeroed.
void TieringManager::exposeStacks(StackExposure exposure) {
  if (stackExposure_ == StackExposure::None) {
    zeroUnusedCells(vm_, layout::kDataStack, vm_.sp);
    zeroUnusedCells(vm_, layout::kFloatStack, vm_.fp);
  }
  if (exposure == StackExposure::All) zeroUnusedCells(vm_, layout::kReturnStack, vm_.rp);
  stackExposure_ = exposure;
  vm_.jit().invalidate(sameStackExposure_, "the program took the address of a stack");
}

// Every entry of a word depends on its `sameDefinition`, so this retires them too.
void TieringManager::forgetFrom(WordId first) {
  const auto forgotten = wordInfos_.lower_bound(first);
  for (auto next = forgotten; next != wordInfos_.end(); ++next) {
    vm_.jit().invalidate(next->second->sameDefinition, "a word that it uses was forgotten");
  }
  wordInfos_.erase(forgotten, wordInfos_.end());
  for (std::uint32_t i = indexOf(first); i < vm_.words.size(); ++i)
    std::construct_at(getSlots() + i);
}

}  // namespace hotglass::forth
