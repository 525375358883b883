#include "opt/optimizer.h"

#include <array>
#include <stdexcept>

#include "ir/analysis/verifier.h"
#include "opt/passes.h"
#include "opt/pipeline.h"

namespace hotglass::opt {
namespace {

// What a function must have for a pass to apply.
enum class Needs : std::uint8_t { Nothing, Branches, Loops };

constexpr std::uint8_t kAnyChange = ValuesChanged | ConstantsPassed | EdgesChanged | UsesRemoved;

// In values. A larger function gets a second look at its loops only after peeling.
constexpr std::uint32_t kSmallFunction = 800;

constexpr int kMaxThreadingRounds = 4;  // Each gets past one more test of a chain.

// A pass runs again only after other passes have made one of the changes that wake it.
// clang-format off
#define HOTGLASS_PASSES(X)                                                                   \
  X(Legalize,        "legalize",         legalizeScalars,       Nothing,  kAnyChange)        \
  X(Sccp,            "sccp",             propagateConstants,    Branches, ConstantsPassed)   \
  X(SimplifyCfg,     "simplify-cfg",     simplifyCfg,           Branches, EdgesChanged)      \
  X(RemovePhis,      "remove-phis",      removeRedundantPhis,   Branches, kAnyChange)        \
  X(Gvn,             "gvn",              numberValues,          Nothing,  ValuesChanged)     \
  X(Dce,             "dce",              removeDeadCode,        Nothing,  kAnyChange)        \
  X(JumpThreading,   "jump-threading",   threadJumps,           Branches, EdgesChanged)      \
  X(SplitConditions, "split-conditions", splitConditions,       Loops,    kAnyChange)        \
  X(ForwardLoads,    "forward-loads",    forwardLoads,          Nothing,  kAnyChange)        \
  X(Ranges,          "ranges",           propagateRanges,       Nothing,  kAnyChange)        \
  X(Licm,            "licm",             hoistInvariants,       Loops,    kAnyChange)        \
  X(Peel,            "peel",             peelLoops,             Loops,    kAnyChange)        \
  X(Polls,           "polls",            removeNeedlessPolls,   Loops,    kAnyChange)        \
  X(Dse,             "dse",              removeDeadStores,      Nothing,  kAnyChange)        \
  X(SinkStores,      "sink-stores",      sinkStores,            Loops,    kAnyChange)        \
  X(LowerDivision,   "lower-division",   lowerDivisions,        Nothing,  kAnyChange)        \
  X(Switches,        "switches",         formSwitches,          Branches, kAnyChange)        \
  X(IfConvert,       "if-convert",       convertToSelects,      Branches, kAnyChange)        \
  X(StrengthReduce,  "strength-reduce",  reduceStrength,        Loops,    kAnyChange)        \
  X(Unroll,          "unroll",           unrollLoops,           Loops,    kAnyChange)        \
  X(DemandedBits,    "demanded-bits",    narrowToDemandedBits,  Nothing,  kAnyChange)        \
  X(Sink,            "sink",             sinkInstructions,      Branches, kAnyChange)
// clang-format on

enum class Pass : std::uint8_t {
#define X(id, name, run, needs, wakers) id,
  HOTGLASS_PASSES(X)
#undef X
};

struct PassInfo {
  std::string_view name;
  void (*run)(Editor&);
  Needs needs;
  std::uint8_t wakers;
};

constexpr PassInfo kPasses[] = {
#define X(id, name, run, needs, wakers) {name, run, Needs::needs, wakers},
    HOTGLASS_PASSES(X)
#undef X
};

class Pipeline {
 public:
  Pipeline(Function& function, const Options& options) : editor_(function), options_(options) {
    changesSince_.fill(kAnyChange);
    report("lowering");
  }

  void finish() { editor_.applyReplacements(); }

  void runBaseline() {
    using enum Pass;
    runAwake({Sccp, SimplifyCfg, RemovePhis, Gvn, LowerDivision});
    if (editor_.hasLoops()) run(DemandedBits);
    run(Dce);
  }

  void runOptimized() {
    using enum Pass;
    simplifyAfter({Sccp});
    for (int i = 0; i < kMaxThreadingRounds && runAwake({JumpThreading}); ++i) simplifyAfter({});
    simplifyAfter({Dce, SplitConditions, ForwardLoads, RemovePhis, Ranges, Sccp});
    if (editor_.hasLoops()) {
      runAwake({Licm, Dce});
      const bool hasPeeled = runAwake({Peel});
      if (hasPeeled) simplifyAfter({});
      if (hasPeeled || editor_.function().valueCount() <= kSmallFunction) {
        changesSince_[static_cast<int>(Ranges)] = kAnyChange;  // It learns from its own first run.
        simplifyAfter({ForwardLoads, RemovePhis, Ranges, Sccp});
      }
    }
    runAwake({Polls, Dse, SinkStores, Dce});
    if (runAwake({LowerDivision, Switches, IfConvert})) simplifyAfter({Licm});
    if (runAwake({StrengthReduce, Dce, Unroll})) simplifyAfter({});
    runAwake({DemandedBits, Dce, Sink});
  }

  // Returns whether the pass changed anything.
  bool run(Pass pass) {
    const PassInfo& info = kPasses[static_cast<int>(pass)];
    if (!applies(info.needs) || isSkipped(pass)) return false;
    if (!resolvesUses(pass)) editor_.applyReplacements();
    info.run(editor_);
    const std::uint8_t changes = editor_.endPass();
    for (std::uint8_t& since : changesSince_) since |= changes;
    changesSince_[static_cast<int>(pass)] = pass == Pass::JumpThreading ? changes : 0;
    report(info.name);
    return changes != 0;
  }

 private:
  // These cope with uses of replaced values, which saves a sweep before each.
  static bool resolvesUses(Pass pass) {
    return pass == Pass::SimplifyCfg || pass == Pass::RemovePhis || pass == Pass::Gvn;
  }

  void report(std::string_view stage) {
    if (options_.verifyEachPass || options_.afterPass) editor_.applyReplacements();
    if (options_.verifyEachPass) verify(editor_.function(), stage);
    if (options_.afterPass) options_.afterPass(stage, editor_.function());
  }

  bool isAwake(Pass pass) const {
    return (changesSince_[static_cast<int>(pass)] & kPasses[static_cast<int>(pass)].wakers) != 0;
  }

  bool applies(Needs needs) {
    return needs == Needs::Nothing ||
           (needs == Needs::Branches ? !editor_.hasOneBlock() : editor_.hasLoops());
  }

  // The other passes rely on legalize, and the back ends on lower-division too.
  bool isSkipped(Pass pass) const {
    const std::string_view name = kPasses[static_cast<int>(pass)].name;
    return pass != Pass::Legalize && pass != Pass::LowerDivision &&
           std::ranges::find(options_.skippedPasses, name) != options_.skippedPasses.end();
  }

  bool runAwake(std::initializer_list<Pass> passes) {
    bool hasChanged = false;
    for (const Pass pass : passes) hasChanged |= isAwake(pass) && run(pass);
    return hasChanged;
  }

  // Folding a branch lets blocks merge, which gives the folder more to do.
  void simplifyAfter(std::initializer_list<Pass> passes) {
    using enum Pass;
    runAwake(passes);
    runAwake({SimplifyCfg, RemovePhis, Gvn});
    if (isAwake(SimplifyCfg)) runAwake({SimplifyCfg, RemovePhis, Gvn, SimplifyCfg});
  }

  Editor editor_;
  const Options& options_;
  std::array<std::uint8_t, std::size(kPasses)> changesSince_{};
};

}  // namespace

void optimize(Function& function, OptLevel optLevel, const Options& options) {
  Pipeline pipeline(function, options);
  if (needsLegalization(function)) pipeline.run(Pass::Legalize);
  optLevel == OptLevel::Baseline ? pipeline.runBaseline() : pipeline.runOptimized();
  pipeline.finish();
}

std::vector<std::string_view> stageNames() {
  std::vector<std::string_view> names{"lowering"};
  for (const PassInfo& pass : kPasses) names.push_back(pass.name);
  return names;
}

void runPasses(Function& function, std::span<const std::string_view> names,
               const Options& options) {
  Pipeline pipeline(function, options);
  for (const std::string_view name : names) {
    const auto* found = std::ranges::find(kPasses, name, &PassInfo::name);
    if (found == std::end(kPasses))
      throw std::invalid_argument("no pass is called " + std::string(name));
    pipeline.run(static_cast<Pass>(found - kPasses));
  }
  pipeline.finish();
}

}  // namespace hotglass::opt
