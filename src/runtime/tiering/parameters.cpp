#include "runtime/tiering/parameters.h"

#include <algorithm>
#include <utility>

namespace hotglass::runtime {

using enum Parameter;

std::optional<Parameter> findParameter(std::string_view name) {
  const auto* info = std::ranges::find(kParameterInfos, name, &ParameterInfo::name);
  if (info == std::end(kParameterInfos)) return std::nullopt;
  return static_cast<Parameter>(info - kParameterInfos);
}

Parameters::Parameters(ParameterSettings languageDefaults, ParameterSettings userSettings) {
  std::ranges::transform(kParameterInfos, values_.begin(), &ParameterInfo::defaultValue);
  for (const ParameterSettings settings : {languageDefaults, userSettings}) {
    for (const auto [parameter, value] : settings) {
      values_[std::to_underlying(parameter)] = std::min(value, kMaxParameterValue);
    }
  }
  // Rounding up keeps every value that was positive.
  const std::uint32_t scale = std::max((*this)[Scale], 1U);
  for (std::size_t i = 0; i < values_.size(); ++i) {
    if (kParameterInfos[i].isScaled) values_[i] = (values_[i] + scale - 1) / scale;
  }
}

frontend::InliningLimits Parameters::getInliningLimits() const {
  const Parameters& values = *this;
  return {.tinySize = values[InlineTinySize],
          .calleeSize = values[InlineSize],
          .loopCalleeSize = values[InlineLoopSize],
          .softTotalSize = values[InlineSoftTotal],
          .hardTotalSize = values[InlineHardTotal],
          .depth = values[InlineDepth],
          .recursiveSize = values[InlineRecursiveSize],
          .recursiveDepth = values[InlineRecursiveDepth]};
}

}  // namespace hotglass::runtime
