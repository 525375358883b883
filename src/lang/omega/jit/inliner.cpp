#include "lang/omega/jit/inliner.h"

namespace hotglass::omega {
namespace {

using Frequency = frontend::CallSite::Frequency;

constexpr std::uint32_t kMaxSummarizedItems = 1000;

// A higher-order quote such as `fold` may be nested in itself this often without being recursive.
constexpr std::uint32_t kMaxNesting = 4;

void addToSummary(const Quote& nested, const Quote& root, const Dictionary& dictionary,
                  QuoteSummary& summary) {
  for (const Value item : nested.items()) {
    if (++summary.itemCount > kMaxSummarizedItems) return;
    // A list without words is data, and counts as one item.
    if (item.tag == Tag::Quote && item.quote()->routine != nullptr &&
        std::ranges::any_of(item.quote()->items(), isName, &Value::tag)) {
      addToSummary(*item.quote(), root, dictionary, summary);
    }
    const Value meaning = item.tag == Tag::Word ? dictionary.meaningOf(item.name()) : Value{};
    if (meaning == Value::of(&root)) {
      ++summary.selfCallCount;
    } else if (meaning.tag == Tag::Quote) {
      summary.callsOthers = true;
    }
  }
}

}  // namespace

QuoteSummary summarizeQuote(const Quote& quote, const Dictionary& dictionary) {
  QuoteSummary summary;
  addToSummary(quote, quote, dictionary, summary);
  return summary;
}

QuoteSummary& Inliner::getSummary(const Quote& quote) {
  const auto [entry, isNew] = compilation_.analysis.summaries.try_emplace(&quote);
  if (isNew) entry->second = summarizeQuote(quote, compilation_.tab.dictionary);
  return entry->second;
}

// The alternative is a deoptimization, which is smaller than a call, so each item counts twice.
bool Inliner::shouldInlineColdBranch(const Quote& quote) {
  const QuoteSummary& summary = getSummary(quote);
  return budget_.shouldInline({.calleeSize = 2 * summary.itemCount,
                               .frequency = Frequency::Cold,
                               .hasUncountedCalls = summary.callsOthers});
}

bool Inliner::shouldInlineCallee(Quote& quote, AbstractState& state) {
  if (!compilation_.isOptimizing() || !canInlineOperand(quote)) return false;
  QuoteSummary& summary = getSummary(quote);
  if (summary.callsOthers && quote.routine != nullptr && quote.routine->isTooComplex) return false;

  frontend::CallSite site{.calleeSize = summary.itemCount,
                          .hasUncountedCalls = summary.callsOthers,
                          .selfCallCount = summary.selfCallCount};
  std::uint32_t nesting = 0;
  for (const InlinedFrame& inlined : frames_.getFrames()) {
    ++site.depth;
    if (isLoop(inlined.frame.kind)) site.frequency = Frequency::InLoop;
    if (inlined.frame.kind == FrameKind::Run && inlined.frame.body.quote() == &quote) ++nesting;
  }
  if (summary.selfCallCount > 0) {
    // Only the function that the recursion stays in gains from copies of the quote.
    if (&quote != frames_.getOwnQuote()) return false;
    if (!isSpecialization_ && !compilation_.getSpecialization(quote).needsStack) return false;
    site.recursionDepth = nesting;
  } else if (nesting == kMaxNesting) {
    summary.selfCallCount = 2;  // An estimate: the summary cannot count indirect calls.
    state.abandon();
    return false;
  }
  return budget_.shouldInline(site);
}

}  // namespace hotglass::omega
