// Services that convert floats to and from text, bits and single precision.

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "lang/forth/vm/memory.h"
#include "lang/forth/vm/service.h"
#include "support/format.h"

namespace hotglass::forth {
namespace {

// Removes the first character if it is one of these, and returns it, or else 0.
char take(std::string_view& text, std::string_view characters) {
  if (text.empty() || characters.find(text.front()) == characters.npos) return 0;
  return std::exchange(text, text.substr(1)).front();
}

std::string_view takeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

// A literal in a program must have its E. >FLOAT also takes D, a bare sign, or no exponent.
std::optional<double> parseFloat(std::string_view text, bool isLiteral) {
  const bool isNegative = take(text, "+-") == '-';
  const std::string_view whole = takeDigits(text);
  const std::string_view fraction = take(text, ".") != 0 ? takeDigits(text) : "";
  const bool hasLetter = take(text, isLiteral ? "eE" : "eEdD") != 0;
  const bool isSmall = take(text, "+-") == '-';
  const std::string_view exponent = takeDigits(text);
  if (!text.empty() || (whole.empty() && fraction.empty()) || (isLiteral && !hasLetter)) return {};

  std::string plain = "0";
  plain.append(whole).append(".").append(fraction).append(isSmall ? "e-0" : "e0").append(exponent);
  double value = 0;
  if (std::from_chars(plain.data(), plain.data() + plain.size(), value).ec != std::errc{}) {
    // It is out of range, so the place of its first digit tells on which side.
    std::int32_t power = exponent.empty() ? 0 : INT32_MAX;
    std::from_chars(exponent.data(), exponent.data() + exponent.size(), power);
    const Cell place = plain.find('.') - plain.find_first_not_of("0.");
    value = place + (isSmall ? -power : power) > 0 ? HUGE_VAL : 0;
  }
  return isNegative ? -value : value;
}

// ( c-addr u literal? -- bits flag )
Cells<2> textToFloat(Vm&, Cell address, Cell length, Cell isLiteral) {
  const std::optional<double> value = parseFloat(textAt(address, length), isLiteral != 0);
  return {std::bit_cast<Cell>(value.value_or(0)), flagOf(value.has_value())};
}

std::string_view formatNonFinite(double value) {
  return std::isnan(value) ? "NaN" : value < 0 ? "-infinity" : "infinity";
}

// ( c-addr u -- exponent negative? finite? ) ( F: r -- )
Cells<3> represent(Vm&, Cell address, Cell length, double value) {
  constexpr Cell kMostDigits = 40;
  const std::span<char> digits = bytesAt(address, length);
  const Cell isNegative = flagOf(std::signbit(value) && !std::isnan(value));
  if (!std::isfinite(value)) {
    std::fill(digits.begin(), digits.end(), ' ');
    formatNonFinite(value).copy(digits.data(), digits.size());
    return {0, isNegative, flagOf(false)};
  }

  char text[2 * kMostDigits];
  const int decimals = std::clamp<Cell>(length, 1, kMostDigits) - 1;
  char* end =
      std::to_chars(text, std::end(text), std::fabs(value), std::chars_format::scientific, decimals)
          .ptr;
  end = std::remove_if(text, end, [](char c) { return c == '.' || c == '+'; });
  char* letter = std::find(text, end, 'e');
  Cell exponent = 0;
  std::from_chars(letter + 1, end, exponent);

  std::fill(digits.begin(), digits.end(), '0');
  std::string_view(text, letter).copy(digits.data(), digits.size());
  return {exponent + 1, isNegative, flagOf(true)};
}

std::string textOf(double value, std::chars_format format, int decimals) {
  constexpr int kLongestWholePart = 320;
  std::string text(kLongestWholePart + decimals, 0);
  const char* end = std::to_chars(text.data(), &text.back(), value, format, decimals).ptr;
  text.resize(end - text.data());
  return text;
}

// "12.50", with a point even if nothing follows it. "0.5" loses its 0 if it exceeds `width`.
std::string fixedText(double value, int decimals, std::size_t width) {
  std::string text = textOf(value, std::chars_format::fixed, decimals) + (decimals == 0 ? "." : "");
  if (text.size() > width && decimals > 0 && value != 0 && text[std::signbit(value)] == '0') {
    text.erase(std::signbit(value), 1);
  }
  return text;
}

// "1.25E1", with as many decimals as fit in `width`. If none does, it is "1.E1", or else "1E1".
std::string scientificText(double value, std::size_t width) {
  std::string text;
  for (int decimals = width; decimals >= -1 && (text.empty() || text.size() > width); --decimals) {
    text = textOf(value, std::chars_format::scientific, std::max(decimals, 0));
    const std::size_t letter = text.find('e');
    text = formatted("{}{}E{}", text.substr(0, letter), decimals == 0 ? "." : "",
                     std::stoi(text.substr(letter + 1)));
  }
  // Rounding up to a power of ten can shorten the exponent.
  if (text.size() < width && text.find('.') != text.npos) {
    text.insert(text.find('E'), width - text.size(), '0');
  }
  return text;
}

// ( c-addr width decimals digits -- ) ( F: r -- ) Fixed-point notation if that fits and shows at
// least so many significant digits, or else scientific, or else stars.
void formatFloat(Vm&, Cell address, Cell width, Cell decimals, Cell digits, double value) {
  constexpr Cell kWidest = 1024;
  const std::span<char> field = bytesAt(address, width);
  if (!std::isfinite(value)) {
    std::fill(field.begin(), field.end(), ' ');
    formatNonFinite(value).copy(field.data(), field.size());
    return;
  }
  std::string text = fixedText(value, std::clamp<Cell>(decimals, 0, kWidest), width);
  const std::string scientific = scientificText(value, std::min(width, kWidest));
  const double exponent = std::stoi(scientific.substr(scientific.find('E') + 1));
  if (text.size() > field.size() || std::max(exponent + 1 + decimals, 0.0) < digits) {
    text = scientific;
  }
  const bool fits = text.size() <= field.size();
  std::fill(field.begin(), field.end(), fits ? ' ' : '*');
  if (fits) std::copy_backward(text.begin(), text.end(), field.end());
}

// ( -- bits ) ( F: r -- )
Cell floatToBits(Vm&, double value) { return std::bit_cast<Cell>(value); }

// ( bits -- ) ( F: -- r )
double bitsToFloat(Vm&, Cell bits) { return std::bit_cast<double>(bits); }

// ( addr -- ) ( F: -- r )
double fetchSingle(Vm&, Cell address) { return loadFrom<float>(address); }

// ( addr -- ) ( F: r -- )
void storeSingle(Vm&, Cell address, double value) { storeTo(address, static_cast<float>(value)); }

constexpr Service kServices[] = {
    service<textToFloat>("text>float-bits", WritesNothing),
    service<represent>("represent", Public),
    service<formatFloat>("f>buf-rdp", Public),
    service<floatToBits>("f>bits", WritesNothing),
    service<bitsToFloat>("bits>f", WritesNothing),
    service<fetchSingle>("sf@", Public | WritesNothing),
    service<storeSingle>("sf!", Public),
};

}  // namespace

constinit const ServiceTable kFloatServices = kServices;

}  // namespace hotglass::forth
