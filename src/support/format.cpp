#include "support/format.h"

#include <charconv>
#include <cmath>

namespace hotglass {

std::string formatErased(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

std::string formatShortest(double number) {
  const double magnitude = std::fabs(number);
  const bool isFixed = magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1e16);
  const auto format = isFixed ? std::chars_format::fixed : std::chars_format::scientific;
  char text[32];
  return {text, std::to_chars(text, std::end(text), number, format).ptr};
}

}  // namespace hotglass
