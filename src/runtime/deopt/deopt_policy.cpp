#include "runtime/deopt/deopt_policy.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace hotglass::runtime {

DeoptAction DeoptPolicy::selectAction(const DeoptEvent& event) const {
  using enum ir::DeoptKind;
  using enum DeoptAction;
  const auto afterLimit = [&](DeoptAction action) {
    return hasReachedLimit(event) ? action : Ignore;
  };
  switch (event.kind) {
    case Expected:
    case Poll: return Ignore;
    case TierUp:
    case StaleConstant: return Recompile;
    case UncompiledCallee: return CountCallee;
    case Unreached:
    case CallTarget:
    case Exception: return afterLimit(Recompile);
    case Speculation:
    case OperandCheck: return afterLimit(event.hasNewFeedback ? Recompile : StopSpeculating);
    case SignCheck:
    case StackCheck: return afterLimit(StopSpeculating);
  }
  std::unreachable();
}

// One deoptimization may be an accident, such as the end of the input. By the limit, the
// interpreter has profiled the site. A language may find that recompiling would not help, so it is
// asked again only each time that the count doubles.
bool DeoptPolicy::hasReachedLimit(const DeoptEvent& event) const {
  constexpr std::uint32_t kMaxDoublings = 30;
  const std::uint32_t doublings = std::min(
      {event.compilationCount, parameters_[Parameter::DeoptLimitDoublings], kMaxDoublings});
  const std::uint64_t limit = std::uint64_t{std::max(parameters_[Parameter::DeoptLimit], 1U)}
                              << doublings;
  return event.count % limit == 0 && std::has_single_bit(event.count / limit);
}

}  // namespace hotglass::runtime
