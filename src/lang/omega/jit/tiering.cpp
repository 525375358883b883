#include "lang/omega/jit/tiering.h"

#include <algorithm>

#include "lang/omega/jit/inliner.h"
#include "lang/omega/tabs/tab.h"
#include "support/format.h"

namespace hotglass::omega {
namespace {

using opt::OptLevel;
using runtime::DeoptAction;
using runtime::JitMode;
using runtime::Parameter;

// Quote::earlyRuns counts up to this.
constexpr std::uint32_t kMaxEarlyRuns = 60;

// Estimates for the tiering policy.
constexpr std::uint32_t kWorkPerItem = 3;
constexpr std::uint32_t kIrInstructionsPerItem = 6;

// Whether the program built `quote` at run time.
bool isTransient(const Quote& quote) {
  return quote.owner == Owner::Tab && !quote.routine->listing.isUsers;
}

}  // namespace

const void* Tiering::countCall(Quote& quote) {
  const runtime::TieringPolicy& policy = tab_.jit().getTieringPolicy();
  runtime::CompilationBudget& budget = tab_.getCompilationBudget();
  budget.addInterpretedWork(kWorkPerItem * quote.length);
  std::uint32_t callCount = 1;
  if (quote.routine == nullptr) {
    // Most lists that run at all run only a few times, and are not worth a routine.
    callCount += quote.earlyRuns;
    const std::uint32_t minCallCount = policy.getMode() == JitMode::Eager ? 1 : 2;
    if (callCount <
        std::clamp(policy.getTransientCompileThreshold(budget), minCallCount, kMaxEarlyRuns)) {
      ++quote.earlyRuns;
      return nullptr;
    }
    tab_.heap.addRoutine(quote, {});
  }
  Version& version = getCallVersion(quote);
  if (const void* entry = version.tieringState.getEntryPoint()) return entry;

  Routine& routine = *quote.routine;
  routine.callCount.set(routine.callCount + callCount);
  if (!policy.countCall(version.tieringState, callCount)) return nullptr;
  const OptLevel optLevel =
      version.isHot ? OptLevel::Optimized : policy.selectOptLevel(routine.callCount);
  return shouldCompile(version, quote, optLevel, routine.callCount) ? compileCall(quote, optLevel)
                                                                    : nullptr;
}

// A loop whose body is hot may still be short, and is then better compiled as part of its quote. So
// both the body and the loop have a threshold.
const void* Tiering::countBackEdge(const Frame& loop) {
  const bool isWhile = loop.kind == FrameKind::While;
  if (loop.body.tag != Tag::Quote || (isWhile && loop.subject.tag != Tag::Quote)) return nullptr;
  const runtime::TieringPolicy& policy = tab_.jit().getTieringPolicy();
  Quote& body = *loop.body.quote();
  if (body.routine == nullptr ||
      (policy.getMode() == JitMode::Auto &&
       body.routine->callCount < policy.getParameters()[Parameter::LoopBodyThreshold])) {
    return nullptr;
  }

  Version& version = getLoopVersion(loop);
  const Quote* test = isWhile ? loop.subject.quote() : nullptr;
  if (const void* entry = version.tieringState.getEntryPoint(); entry && version.test == test)
    return entry;

  // The loops of a nest finish innermost first. Compiling them in that order would translate each
  // one again for every loop around it, so a loop waits until it has an iteration to run.
  if (policy.getMode() == JitMode::Auto && !isWhile && loop.index >= loop.limit) return nullptr;
  if (body.routine->getLoopFeedback().load().isInterpreted ||
      !policy.countBackEdge(version.tieringState) ||
      !shouldCompile(version, body, OptLevel::Optimized, version.tieringState.getHotCount())) {
    return nullptr;
  }
  version.test = test;
  return compileAndCharge(version, OptLevel::Optimized, false, loop);
}

void Tiering::handleDeopt(const runtime::DeoptInfo& deopt) {
  const DeoptKind kind = deopt.reason.kind;
  if (deopt.code().isRetired()) return;
  const ResumePoint& point = *deopt.frames.back().getResumePoint<const ResumePoint*>();
  if (kind == DeoptKind::Unreached) {
    point.descriptor->frames.back().body.quote()->routine->callCount.set(deopt.count);
  }
  const DeoptAction action = tab_.jit().getDeoptPolicy().selectAction(
      {.kind = kind,
       .count = deopt.count,
       .hasNewFeedback = point.feedback->load() != point.feedbackWhenCompiled});
  if (action == DeoptAction::Ignore) return;

  Version& version = *DeoptData::get(deopt.code()).version;
  if (kind == DeoptKind::TierUp) {
    version.isHot.set(true);
    return version.retire("tier-up: its call count reached the threshold");
  }
  if (kind == DeoptKind::SignCheck) {
    version.hasNegativeDividends.set(true);
  } else if (action == DeoptAction::StopSpeculating) {
    point.feedback->update([&](TypeFeedback& site) {
      (kind == DeoptKind::Speculation ? site.isSpeculationDisabled : site.isInterpreted) = true;
    });
  }
  version.retire(formatted("it no longer holds that {}", deopt.reason.text));
}

const void* Tiering::getEntryPoint(const Quote& quote) const {
  if (quote.routine == nullptr) return nullptr;
  if (quote.owner == Owner::Tab || usesSharedCode(quote)) {
    return quote.routine->versions.call.tieringState.getEntryPoint();
  }
  const auto& own = tab_.units.at(quote.owner).ownVersions;
  const auto found = own.find(&quote);
  return found == own.end() ? nullptr : found->second.call.tieringState.getEntryPoint();
}

const void* Tiering::compileNow(Quote& quote) {
  if (tab_.jit().mode() == JitMode::Off) return nullptr;
  if (quote.routine == nullptr) tab_.heap.addRoutine(quote, {});
  if (const void* entry = getEntryPoint(quote); entry && getCallVersion(quote).isHot) return entry;
  tab_.catchUpWithRoot();
  return compileCall(quote, opt::OptLevel::Optimized);
}

const void* Tiering::compileIfDue(Quote& quote) {
  const void* entry = getEntryPoint(quote);
  if (entry != nullptr || quote.routine == nullptr ||
      !getCallVersion(quote).tieringState.isDeferred())
    return entry;
  return compileNow(quote);
}

bool Tiering::usesSharedCode(const Quote& quote) const {
  return quote.owner != Owner::Tab && tab_.dictionary.agreesWithRoot() &&
         !quote.routine->isCompiledPerTab;
}

Versions& Tiering::getOwnVersions(Quote& quote) {
  if (quote.owner == Owner::Tab) return quote.routine->versions;
  return tab_.units.at(quote.owner).ownVersions[&quote];
}

Version& Tiering::getCallVersion(Quote& quote) {
  return (usesSharedCode(quote) ? quote.routine->versions : getOwnVersions(quote)).call;
}

// A loop's code is made for the values that it finds on entry, and so is never shared.
Version& Tiering::getLoopVersion(const Frame& loop) {
  auto& loops = getOwnVersions(*loop.body.quote()).loops;
  if (loops == nullptr) loops = std::make_unique<std::array<Version, kLoopKinds>>();
  return (*loops)[static_cast<int>(loop.kind)];
}

bool Tiering::shouldCompile(Version& version, const Quote& quote, OptLevel optLevel,
                            std::uint32_t executionCount) {
  const runtime::TieringPolicy& policy = tab_.jit().getTieringPolicy();
  runtime::CompilationBudget& budget = tab_.getCompilationBudget();
  const std::uint32_t transientThreshold = policy.getTransientCompileThreshold(budget);
  if (isTransient(quote) && quote.routine->callCount < transientThreshold) return false;

  // Both the cost of compiling and the work that it saves grow with the size of the quote.
  const std::uint64_t itemCount = summarizeQuote(quote, tab_.dictionary).itemCount;
  runtime::CompilationCandidate candidate{optLevel, kIrInstructionsPerItem * itemCount,
                                          executionCount};
  const std::uint64_t workPerCall = kWorkPerItem * std::min<std::uint64_t>(quote.length, itemCount);
  if (optLevel == OptLevel::Optimized &&
      workPerCall > policy.getParameters()[Parameter::WorkPerCount]) {
    candidate.measuredWork = workPerCall * executionCount;
  }
  const bool isAccepted = policy.shouldCompile(version.tieringState, candidate, budget);

  // A refused transient quote has still cost a routine, which a higher threshold avoids.
  if (isTransient(quote) && (isAccepted || transientThreshold < kMaxEarlyRuns)) {
    budget.countTransientCompilation();
  }
  return isAccepted;
}

const void* Tiering::compileAndCharge(Version& version, OptLevel optLevel, bool isShared,
                                      const Frame& start) {
  Compilation compilation(tab_, version, start, optLevel, isShared);
  const void* entry = compilation.compile();
  tab_.jit().getTieringPolicy().chargeActualSize(
      tab_.getCompilationBudget(), optLevel, kIrInstructionsPerItem * compilation.getItemCount());
  return entry;
}

const void* Tiering::compileCall(Quote& quote, opt::OptLevel optLevel) {
  Version& version = getCallVersion(quote);
  const bool isShared = quote.owner != Owner::Tab && &version == &quote.routine->versions.call;
  version.isHot.set(optLevel == opt::OptLevel::Optimized);
  const void* entry = compileAndCharge(version, optLevel, isShared,
                                       {.kind = FrameKind::Run, .body = Value::of(&quote)});
  return entry == nullptr && isShared && !usesSharedCode(quote) ? compileCall(quote, optLevel)
                                                                : entry;
}

}  // namespace hotglass::omega
