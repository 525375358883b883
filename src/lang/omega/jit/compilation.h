// One compilation of a quote or a loop, together with the specializations that it calls.
//
// Translation is optimistic: it assumes that a loop changes no value, that a recursive call takes
// no argument and never returns, and that no list escapes. A pass that disproves an assumption
// weakens the AnalysisResults and calls revise(). The results are monotonic, so repeated passes
// reach a fixed point, and the IR of the last pass is correct. Only that IR is optimized.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "lang/omega/jit/deopt_data.h"

namespace hotglass::omega {

class Tab;

// A longer quote is probably data, and is not compiled.
inline constexpr std::size_t kMaxQuoteLength = 4000;

inline void checkLimit(std::string_view subject, std::size_t value, std::string_view unit,
                       std::size_t limit) {
  if (value > limit) throw BailoutError(BailoutReason::exceedLimit(subject, value, unit, limit));
}

// An element of the lattice None < one quote < one tag < Any.
struct ValueType {
  enum class Level : std::uint8_t { None, Quote, Tag, Any };

  // Computes the least upper bound. Returns whether this type changed.
  bool merge(const ValueType& other);

  // Only the fields that the type does not determine are passed in registers.
  int getRegisterCount() const { return level == Level::Any ? 2 : level == Level::Tag ? 1 : 0; }

  Level level = Level::None;
  Tag tag{};
  Quote* quote = nullptr;
};

// A quote as a function with its arguments and results in registers. It never accesses the stack in
// memory, so its callers spill nothing.
struct Specialization {
  Quote* quote;
  std::vector<ValueType> arguments;               // Top of the stack first.
  std::optional<std::vector<ValueType>> results;  // Top first. Absent until a path returns.
  std::set<NameId> outerLocals;                   // The callers' locals that it may access.
  bool writesVariables = false;
  bool needsStack = false;  // If set, the quote cannot be specialized.
  bool needsAnalysis = true;
  bool isBeingTranslated = false;
};

// A field of a name's Slot: a local that a caller bound, or a definition that changes often.
struct Variable {
  NameId name;
  bool isLocal;

  auto operator<=>(const Variable&) const = default;
};

// Which fields of a value at a loop header need a phi.
struct LoopPhiInfo {
  bool tagVaries = false;
  bool payloadVaries = false;
  std::optional<Tag> backEdgeTag;  // Its constant tag on the back edge, checked before the loop.
};

struct LoopInfo {
  std::map<std::uint64_t, LoopPhiInfo> phis;  // By LiveValue::key.
  int stackDepth = 0;                         // The number of stack values that the loop reads.
  bool movesStack = false;
  std::set<Variable> variables;    // Loaded before the loop, unless `clobbersVariables`.
  bool clobbersVariables = false;  // Whether a call in the loop may write any variable.
};

// Properties of a quote's source, including the quotes nested in it.
struct QuoteSummary {
  std::uint32_t itemCount = 0;  // Saturates at about 1,000.
  std::uint32_t selfCallCount = 0;
  bool callsOthers = false;
};

// What one pass leaves to the next. A site is an item in one inlining context.
struct AnalysisResults {
  std::unordered_map<std::uint64_t, LoopInfo> loops;  // By site.
  std::set<std::uint64_t> escapingSites;
  std::unordered_map<const Quote*, Specialization> specializations;
  std::unordered_map<const Quote*, QuoteSummary> summaries;
  std::unordered_map<const Quote*, std::optional<Tag>> elementTags;  // Of constant lists.
  std::unordered_map<NameId, Quote*> spilledQuotes;  // In callers' locals, for callees to sample.
};

class Compilation {
 public:
  // `start` is a frame of the quote or the loop to compile.
  Compilation(Tab& tab, Version& version, const Frame& start, opt::OptLevel level, bool isShared)
      : tab(tab), version(version), isShared(isShared), level_(level), start_(start) {}

  // Returns the entry point, or null after a bailout or a cancellation.
  const void* compile();

  bool isOptimizing() const { return level_ == opt::OptLevel::Optimized; }
  DeoptData& getDeoptData() const { return *deoptData_; }
  void assume(runtime::Assumption& assumption) { job_.assumptions.push_back(&assumption); }

  // Records that `analysis` has changed, which invalidates the IR of this pass.
  void revise() { ++revision_; }
  void setAndRevise(bool& flag) { revision_ += std::exchange(flag, true) ? 0 : 1; }
  std::uint64_t getRevision() const { return revision_; }

  // Ends a shared compilation whose quote is better compiled for each tab.
  void cancelSharing();

  // Returns false after cancelSharing(). Throws BailoutError if too many items have been counted.
  bool countItem();
  std::size_t getItemCount() const { return itemCount_; }

  Specialization& getSpecialization(Quote& quote);

  // Infers the results and effects of `callee` from its argument types, or adds arguments.
  void analyze(Specialization& callee);

  // Adds `callee` to the functions to compile, and returns its entry point slot.
  const void* link(Specialization& callee);

  Tab& tab;
  Version& version;
  const bool isShared;  // Whether all tabs use the code, which then may depend only on root.
  AnalysisResults analysis;

 private:
  const void* translateAndInstall();
  ir::Function translate(Specialization& specialization);
  const void* install(std::vector<ir::Function>& functions);
  bool markCalleesTooComplex();

  const opt::OptLevel level_;
  const Frame start_;
  runtime::CompilationJob job_{};
  std::shared_ptr<DeoptData> deoptData_;
  std::vector<Specialization*> linked_;
  std::uint64_t revision_ = 0;
  std::size_t itemCount_ = 0;  // Of all passes.
  std::size_t itemCountAtRetry_ = 0;
  int analysisDepth_ = 0;  // The number of active calls of analyze().
  bool isCancelled_ = false;
};

}  // namespace hotglass::omega
