#include "lang/formula/syntax/lexer.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <cstdlib>
#include <span>
#include <string>

namespace hotglass::formula {
namespace {

struct CodePointRange {
  char32_t first;
  char32_t last;
};

// The blocks of Unicode that hold letters. They leave out whatever may be read as an operator, an
// exponent or a space, such as U+00D7, U+00B2 and U+2212.
constexpr CodePointRange kLetters[] = {
    {0xB5, 0xB5},     {0xC0, 0xD6},     {0xD8, 0xF6},       {0xF8, 0x2AF},     {0x386, 0x386},
    {0x388, 0x3F5},   {0x3F7, 0x5F2},   {0x620, 0x669},     {0x66E, 0x115E},   {0x1161, 0x166C},
    {0x1E00, 0x1FBC}, {0x2102, 0x2102}, {0x210A, 0x2113},   {0x2115, 0x2115},  {0x2119, 0x211D},
    {0x2124, 0x2124}, {0x2126, 0x2126}, {0x212A, 0x2138},   {0x3041, 0x30FA},  {0x30FC, 0x312F},
    {0x3400, 0x9FFF}, {0xAC00, 0xD7A3}, {0x1D400, 0x1D7CB}, {0x20000, 0x323AF}};

// Combining accents and subscripts, which cannot start a name.
constexpr CodePointRange kMarks[] = {{0x300, 0x36F},   {0x1D62, 0x1D6A}, {0x2080, 0x2089},
                                     {0x2090, 0x209C}, {0x20D0, 0x20DC}, {0x2C7C, 0x2C7C}};

// Those of <cctype> depend on the locale.
char lowerCase(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
bool isSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool startsName(char c) { return (lowerCase(c) >= 'a' && lowerCase(c) <= 'z') || c == '_'; }
bool continuesName(char c) { return startsName(c) || isDigit(c); }
bool continuesUtf8(char c) { return (c & 0xC0) == 0x80; }
bool isSign(char c) { return c == '+' || c == '-'; }

bool isHexadecimal(std::string_view text) {
  return text.size() > 2 && text[0] == '0' && lowerCase(text[1]) == 'x';
}

bool startsNumber(std::string_view text) {
  return isDigit(text[0]) || (text.size() > 1 && text[0] == '.' && isDigit(text[1]));
}

std::size_t lengthWhile(std::string_view text, bool (*continues)(char)) {
  return std::find_if_not(text.begin() + 1, text.end(), continues) - text.begin();
}

// Returns the byte count of the UTF-8 character that starts `text`, or 0 if it is malformed or in
// none of `ranges`.
std::size_t matchCharacter(std::string_view text, std::span<const CodePointRange> ranges) {
  constexpr char32_t kMinCodePointByLength[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t codePoint = lead & (0x7F >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!continuesUtf8(byte)) return 0;
    codePoint = codePoint << 6 | (byte & 0x3F);
  }
  const bool isListed = std::ranges::any_of(ranges, [&](CodePointRange range) {
    return codePoint >= range.first && codePoint <= range.last;
  });
  return isListed && codePoint >= kMinCodePointByLength[length] ? length : 0;
}

// Returns 0 if `text` does not start with a name.
std::size_t getNameLength(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    const char c = text[length];
    if (startsName(c) || (length > 0 && isDigit(c))) {
      ++length;
      continue;
    }
    if ((c & 0x80) == 0) break;
    std::size_t byteCount = matchCharacter(text.substr(length), kLetters);
    if (byteCount == 0 && length > 0) byteCount = matchCharacter(text.substr(length), kMarks);
    if (byteCount == 0) break;
    length += byteCount;
  }
  return length;
}

std::size_t skipSpacesAndComments(std::string_view text, std::size_t offset) {
  while (offset < text.size()) {
    if (text[offset] == '#') {
      offset = std::min(text.find_first_of("\r\n", offset), text.size());
    } else if (isSpace(text[offset])) {
      ++offset;
    } else {
      break;
    }
  }
  return offset;
}

std::size_t numberLength(std::string_view text) {
  const char exponentMark = isHexadecimal(text) ? 'p' : 'e';
  std::size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool signsExponent = isSign(c) && lowerCase(text[length - 1]) == exponentMark;
    if (!continuesName(c) && c != '.' && !signsExponent) break;
  }
  return length;
}

std::size_t symbolLength(std::string_view text) {
  if (text.size() > 1) {
    if (text[1] == '=' && std::string_view("<>=!:").contains(text[0])) return 2;
    if (text[1] == text[0] && std::string_view("*/&|<>").contains(text[0])) return 2;
  }
  return lengthWhile(text, continuesUtf8);
}

std::optional<Word> parseDouble(std::string_view text) {
  // std::from_chars is several times faster, but rejects '+', '0x' and values out of range.
  double decimal = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), decimal);
  if (error == std::errc() && stop == text.data() + text.size())
    return std::bit_cast<Word>(decimal);

  static const locale_t kPlainLocale = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string terminated(text);
  char* end = nullptr;
  const double value = strtod_l(terminated.c_str(), &end, kPlainLocale);
  if (text.empty() || end != terminated.c_str() + terminated.size()) return std::nullopt;
  return std::bit_cast<Word>(value);
}

// A hexadecimal number may set all 64 bits.
std::optional<Word> parseInteger(std::string_view text) {
  const bool isNegative = text.starts_with('-');
  if (!text.empty() && isSign(text[0])) text.remove_prefix(1);
  const bool isHex = isHexadecimal(text);
  if (isHex) text.remove_prefix(2);

  std::uint64_t magnitude = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] =
      std::from_chars(text.data(), text.data() + text.size(), magnitude, isHex ? 16 : 10);
  const std::uint64_t most = isHex ? UINT64_MAX : std::uint64_t{INT64_MAX} + isNegative;
  if (error != std::errc() || stop != end || magnitude > most) return std::nullopt;
  return static_cast<Word>(isNegative ? -magnitude : magnitude);
}

}  // namespace

Token tokenAt(std::string_view text, std::size_t offset) {
  const auto start = static_cast<std::uint32_t>(skipSpacesAndComments(text, offset));
  // The end is just after the last token, so that an error there points at a line with text.
  if (start == text.size()) return {Token::Kind::End, static_cast<std::uint32_t>(offset), {}};

  const std::string_view rest = text.substr(start);
  if (startsNumber(rest)) return {Token::Kind::Number, start, rest.substr(0, numberLength(rest))};
  if (const std::size_t length = getNameLength(rest); length > 0) {
    return {Token::Kind::Name, start, rest.substr(0, length)};
  }
  return {Token::Kind::Symbol, start, rest.substr(0, symbolLength(rest))};
}

bool isName(std::string_view text) { return !text.empty() && getNameLength(text) == text.size(); }

std::optional<Word> parseNumber(Domain domain, std::string_view text) {
  return domain == Domain::Doubles ? parseDouble(text) : parseInteger(text);
}

}  // namespace hotglass::formula
