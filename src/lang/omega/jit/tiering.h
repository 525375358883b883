// Applies the runtime's tiering and deoptimization policies to one tab's quotes.
//
// A quote's baseline code counts calls, and inlines only the quotes that control words are given.
// When the count reaches optimize-threshold, that code deoptimizes and is replaced. A hot loop gets
// an OSR entry, which is taken between two iterations.
#pragma once

#include <cstdint>

#include "lang/omega/vm/routine.h"
#include "runtime/context.h"

namespace hotglass::omega {

class Tab;

class Tiering {
 public:
  explicit Tiering(Tab& tab) : tab_(tab) {}

  // The interpreter is about to run the quote, or an iteration of the loop. These return the code
  // to enter instead, or null.
  const void* countCall(Quote& quote);
  const void* countBackEdge(const Frame& loop);

  void handleDeopt(const runtime::DeoptInfo& deopt);

  // These are null if there is no code.
  const void* getEntryPoint(const Quote& quote) const;
  const void* compileNow(Quote& quote);
  const void* compileIfDue(Quote& quote);

 private:
  bool usesSharedCode(const Quote& quote) const;
  Versions& getOwnVersions(Quote& quote);
  Version& getCallVersion(Quote& quote);
  Version& getLoopVersion(const Frame& loop);
  bool shouldCompile(Version& version, const Quote& quote, opt::OptLevel optLevel,
                     std::uint32_t executionCount);
  const void* compileAndCharge(Version& version, opt::OptLevel optLevel, bool isShared,
                               const Frame& start);
  const void* compileCall(Quote& quote, opt::OptLevel optLevel);

  Tab& tab_;
};

}  // namespace hotglass::omega
