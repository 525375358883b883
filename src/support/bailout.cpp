#include "support/bailout.h"

#include "support/format.h"

namespace hotglass {
namespace {

std::string groupDigits(std::uint64_t number) {
  constexpr std::uint64_t kGroup = 1000;
  if (number < kGroup) return std::to_string(number);
  return formatted("{},{:03}", groupDigits(number / kGroup), number % kGroup);
}

}  // namespace

BailoutReason BailoutReason::exceedLimit(std::string_view subject, std::uint64_t value,
                                         std::string_view unit, std::uint64_t limit) {
  return {formatted("{} has {} {}; the limit is {}", subject, groupDigits(value), unit,
                    groupDigits(limit))};
}

}  // namespace hotglass
