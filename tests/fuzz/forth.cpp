// Forth's words that read numbers, against simple models. The first byte chooses the base.
#include "lang/forth/forth.h"

#include <bit>
#include <cstdlib>
#include <regex>

#include "support/format.h"
#include "tests/fuzz/target.h"
#include "tests/support/property.h"

namespace hotglass::fuzz {
namespace {

using forth::Cell;

// Each leaves only what the models predict.
constexpr const char* kWords = R"(
: digits ( addr u base -- d left )  base !  0 0 2swap >number nip ;
: single ( addr u base -- n flag )  base !  s>number? nip ;
: real   ( addr u base -- bits flag )  drop >float dup if pad f! pad @ else 0 then swap ;
)";

// The stack afterward, from the top down.
std::string resultOf(const char* word, std::string_view text, int base) {
  static Input input(stringFeed(""));
  static Output output([](std::string_view) { return 0; });
  static forth::Forth forth({}, {input, output, output});
  if (!forth.find(word)) forth.evaluate(makeSource("words", kWords));
  for (const Cell cell : {reinterpret_cast<Cell>(text.data()), std::ssize(text), Cell{base}}) {
    forth.push(cell);
  }
  forth.execute(forth.find(word).value());
  std::string stack;
  while (const std::optional<Cell> cell = forth.pop()) stack += formatted("{} ", *cell);
  return stack;
}

// Removes the leading digits.
__uint128_t takeDigits(std::string_view& text, int base) {
  constexpr std::string_view kDigits = "0123456789abcdefghijklmnopqrstuvwxyz";
  __uint128_t value = 0;
  for (; !text.empty(); text.remove_prefix(1)) {
    const std::size_t digit =
        kDigits.substr(0, base).find(std::tolower(static_cast<unsigned char>(text.front())));
    if (digit == kDigits.npos) break;
    value = value * base + digit;
  }
  return value;
}

void tryDigits(std::string_view text, int base) {
  std::string_view rest = text;
  const __uint128_t value = takeDigits(rest, base);
  harness::requireEqual(">NUMBER",
                        formatted("{} {} {} ", rest.size(), Cell(value >> 64), Cell(value)),
                        resultOf("digits", text, base));
}

// The model knows only the standard's syntax, of which Forth takes a superset.
void trySingle(std::string_view text, int base) {
  const std::string result = resultOf("single", text, base);
  if (text.find_first_of("#$%") == 0) {
    base = text[0] == '#' ? 10 : text[0] == '$' ? 16 : 2;
    text.remove_prefix(1);
  }
  const bool isNegative = text.starts_with('-');
  text.remove_prefix(isNegative ? 1 : 0);
  if (text.empty()) return;
  const __uint128_t value = takeDigits(text, base);
  if (!text.empty()) return;
  harness::requireEqual("S>NUMBER?", formatted("-1 {} ", Cell(isNegative ? -value : value)),
                        result);
}

void tryReal(const std::string& text) {
  static const std::regex kSyntax(
      R"(([-+]?(?:\d+(?:\.\d*)?|\.\d+))(?:([deDE][-+]?|[-+])(\d*))?| *)");
  std::string expected = "0 0 ";
  if (std::smatch parts; std::regex_match(text, parts, kSyntax)) {
    const std::string plain =
        parts.str(1) + (parts.str(2).ends_with('-') ? "e-0" : "e0") + parts.str(3);
    expected = formatted("-1 {} ", std::bit_cast<Cell>(std::strtod(plain.c_str(), nullptr)));
  }
  harness::requireEqual(">FLOAT", expected, resultOf("real", text, 10));
}

}  // namespace

void checkInput(std::string_view text) {
  if (text.empty()) return;
  const int base = 2 + static_cast<unsigned char>(text[0]) % 35;
  text.remove_prefix(1);
  tryDigits(text, base);
  trySingle(text, base);
  tryReal(std::string(text));
}

}  // namespace hotglass::fuzz
