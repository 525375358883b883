// One instance's compiled code: installs it, retires it and frees it.
//
// Retiring code bumps a version and asks every context to look at its stack. Retired code waits on
// the dead list until each context has done so and found no frame of it, so a thread that never
// leaves a loop holds up only the code that it is really in. Any thread may call any member.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "runtime/code.h"
#include "runtime/compile.h"
#include "runtime/deopt/deopt_policy.h"
#include "runtime/tiering/tiering_policy.h"
#include "support/bailout.h"

namespace hotglass::runtime {

class Context;

struct Stats {
  std::uint64_t version = 0;
  std::size_t compilations = 0;
  std::size_t bailouts = 0;
  std::size_t retirements = 0;
  std::size_t liveFunctions = 0;
  std::size_t liveBytes = 0;
  std::size_t deadFunctions = 0;
  std::size_t deadBytes = 0;
  std::size_t contextsInNativeCode = 0;
};

// Everything about one compilation except its IR. Jit::begin() makes it, before lowering.
struct CompilationJob {
  std::uint64_t version;
  Clock::time_point started;
  opt::OptLevel optLevel = opt::OptLevel::Optimized;
  std::vector<Assumption*> assumptions;
  std::shared_ptr<void> payload;
};

class Jit {
 public:
  // `sourceMap` must outlive the Jit, and the Jit its contexts.
  Jit(Options options, ParameterSettings languageDefaults, const SourceMap& sourceMap);
  ~Jit();

  const Options& options() const { return options_; }
  const SourceMap& sourceMap() const { return sourceMap_; }
  const TieringPolicy& getTieringPolicy() const { return tieringPolicy_; }
  const Parameters& getParameters() const { return tieringPolicy_.getParameters(); }
  DeoptPolicy getDeoptPolicy() const { return DeoptPolicy(getParameters()); }
  JitMode mode() const { return tieringPolicy_.getMode(); }
  void setMode(JitMode mode);  // Turning it off retires all code.

  CompilationJob begin() const { return {version_.load(), Clock::now()}; }

  // Compiles `function`, makes it the code of `state`, and returns its entry point. Returns null
  // after a bailout, or if an assumption has been broken since begin().
  const void* install(TieringState& state, ir::Function& function, CompilationJob job);

  // Leaves `state` to the interpreter permanently.
  void bailOut(TieringState& state, std::string_view name, const BailoutReason& reason);

  // Callers go to the fallback at once, and counting restarts. Frames that are running the code
  // deoptimize at their next poll, or when the C function that they called returns.
  void retire(TieringState& state, std::string_view why);
  void retire(const Code& code, std::string_view why);
  void invalidate(Assumption& assumption, std::string_view why);

  // The code that holds this address, or null.
  std::shared_ptr<const Code> codeAt(const void* address) const;
  Stats stats() const;

 private:
  friend class Context;

  using Lock = std::unique_lock<std::recursive_mutex>;

  void retireLocked(Code& code, std::string_view why);
  void freeUnusedCode();

  const Options options_;
  const SourceMap& sourceMap_;
  TieringPolicy tieringPolicy_;
  std::atomic<std::uint64_t> version_ = 0;

  // Recursive, because observers and the destructors of payloads may call back.
  mutable std::recursive_mutex mutex_;
  std::map<const std::uint8_t*, std::shared_ptr<Code>> codeByAddress_;  // Live and dead.
  std::vector<Code*> dead_;
  std::vector<Context*> contexts_;
  Stats stats_;
};

}  // namespace hotglass::runtime
