#include "lang/omega/jit/compilation.h"

#include "lang/omega/jit/translator.h"
#include "lang/omega/tabs/tab.h"
#include "lang/omega/tabs/world.h"
#include "support/format.h"

namespace hotglass::omega {
namespace {

constexpr std::size_t kMaxTranslatedItems = 400'000;  // In all passes of one attempt.

// At a smaller analysis depth, Specialization::needsStack is recomputed in each compilation,
// because it depends on the argument types.
constexpr int kMinCachedAnalysisDepth = 8;

}  // namespace

bool ValueType::merge(const ValueType& other) {
  if (level == Level::None) {
    *this = other;
    return true;
  }
  const Level previous = level;
  level = std::max(level, other.level);
  if (level == Level::Quote && quote != other.quote) level = Level::Tag;
  if (tag != other.tag) level = Level::Any;
  return level != previous;
}

const void* Compilation::compile() {
  if (version.tieringState.getEntryPoint() != nullptr) version.retire("it is being recompiled");
  try {
    return translateAndInstall();
  } catch (const BailoutError& error) {
    if (!markCalleesTooComplex()) {
      tab.jit().bailOut(version.tieringState, labelOf(*start_.body.quote()), error.getReason());
      return nullptr;
    }
  }
  analysis = {};
  analysisDepth_ = 0;
  itemCountAtRetry_ = itemCount_;
  return compile();
}

const void* Compilation::translateAndInstall() {
  const Quote& quote = *start_.body.quote();
  checkLimit("quote", quote.length, "items", kMaxQuoteLength);
  const auto started = runtime::Clock::now();
  while (true) {
    job_ = tab.jit().begin();
    job_.started = started;
    // After begin(), a rebuild of root invalidates the assumptions of this job.
    if (isCancelled_ || !tab.world.root.isLatest(tab.dictionary.root().get())) return nullptr;
    assume(version.isCurrent);
    if (quote.owner != Owner::Tab) assume(tab.units.at(quote.owner).unit->isNotReplaced);
    deoptData_ = std::make_shared<DeoptData>(DeoptData{&version});
    linked_.clear();

    const std::uint64_t revision = revision_;
    std::vector<ir::Function> functions;
    functions.push_back(translateEntry(*this, start_));
    while (functions.size() <= linked_.size()) {
      functions.push_back(translate(*linked_[functions.size() - 1]));
    }
    if (revision == revision_) return install(functions);
  }
}

ir::Function Compilation::translate(Specialization& specialization) {
  specialization.needsAnalysis = false;
  specialization.isBeingTranslated = true;
  ir::Function function = translateSpecialization(*this, specialization);
  specialization.isBeingTranslated = false;
  return function;
}

// `functions` holds the version's own function, and then one for each of `linked_`.
const void* Compilation::install(std::vector<ir::Function>& functions) {
  std::ranges::sort(job_.assumptions);
  job_.assumptions.erase(std::ranges::unique(job_.assumptions).begin(), job_.assumptions.end());
  job_.optLevel = level_;
  job_.payload = deoptData_;
  version.jit.set(&tab.jit());
  if (!isShared) version.deoptData = deoptData_;

  for (std::size_t i = 0; i < linked_.size(); ++i) {
    runtime::TieringState& callee = deoptData_->specializations.at(linked_[i]->quote);
    if (tab.jit().install(callee, functions[i + 1], job_) == nullptr) {
      const std::string reason = formatted("callee {} was not installed", functions[i + 1].name);
      if (callee.hasBailedOut()) {
        tab.jit().bailOut(version.tieringState, functions[0].name, {reason + " after a bailout"});
      }
      version.retire(reason);
      return nullptr;
    }
    job_.started = runtime::Clock::now();
  }
  const void* entry = tab.jit().install(version.tieringState, functions[0], job_);
  if (entry == nullptr && !linked_.empty()) version.retire("its caller was not installed");
  return entry;
}

// Returns whether any callee is newly marked, so that another attempt translates fewer items.
bool Compilation::markCalleesTooComplex() {
  bool hasMarked = false;
  const auto mark = [&](const Quote* quote) {
    if (quote->routine == nullptr || quote->routine->isTooComplex) return;
    quote->routine->isTooComplex.set(true);
    hasMarked = true;
  };
  for (const auto& [quote, specialization] : analysis.specializations) mark(quote);
  for (const auto& [quote, summary] : analysis.summaries) {
    if (summary.callsOthers) mark(quote);
  }
  return hasMarked;
}

void Compilation::cancelSharing() {
  start_.body.quote()->routine->isCompiledPerTab.set(true);
  isCancelled_ = true;
  revise();
}

bool Compilation::countItem() {
  checkLimit("compilation", ++itemCount_ - itemCountAtRetry_, "translated items",
             kMaxTranslatedItems);
  return !isCancelled_;
}

Specialization& Compilation::getSpecialization(Quote& quote) {
  const Routine* routine = quote.routine;
  const bool needsStack = routine != nullptr && (routine->isTooComplex || routine->needsStack);
  const Specialization initial{.quote = &quote, .needsStack = needsStack};
  return analysis.specializations.try_emplace(&quote, initial).first->second;
}

void Compilation::analyze(Specialization& callee) {
  if (tab.stackIsLow()) {
    throw BailoutError({formatted("native stack is exhausted at call depth {}", analysisDepth_)});
  }
  const std::size_t argumentCount = callee.arguments.size();
  const std::size_t descriptorCount = deoptData_->descriptors.size();
  const std::size_t resumePointCount = deoptData_->resumePoints.size();
  std::uint64_t revision = 0;
  ++analysisDepth_;
  do {
    revision = revision_;
    translate(callee);
    // The IR is discarded, and the frame states of a deep call tree are large.
    deoptData_->descriptors.resize(descriptorCount);
    deoptData_->resumePoints.resize(resumePointCount);
  } while (revision != revision_ && callee.arguments.size() == argumentCount &&
           !callee.needsStack && !isCancelled_);
  if (--analysisDepth_ >= kMinCachedAnalysisDepth && callee.needsStack) {
    callee.quote->routine->needsStack.set(true);
  }
  revise();
}

const void* Compilation::link(Specialization& callee) {
  const auto [entry, isNew] = deoptData_->specializations.try_emplace(callee.quote);
  if (isNew) linked_.push_back(&callee);
  return entry->second.getEntryPointSlot();
}

}  // namespace hotglass::omega
