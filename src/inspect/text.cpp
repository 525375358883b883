#include "inspect/text.h"

#include <algorithm>
#include <bit>

#include "support/format.h"

namespace hotglass::inspect {
namespace {

constexpr char32_t kInvalid = 0xFFFF'FFFF;

struct Character {
  char32_t code;
  std::size_t size;
};

bool continuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

Character firstOf(std::string_view text) {
  constexpr char32_t kSmallest[] = {0, 0, 0x80, 0x800, 0x10000};  // By size.
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t size = std::countl_one(lead);
  if (size == 0) return {lead, 1};
  if (size == 1 || size >= std::size(kSmallest) || size > text.size()) return {kInvalid, 1};

  char32_t code = lead & (0x7F >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (!continuesCharacter(byte)) return {kInvalid, 1};
    code = code << 6 | (byte & 0x3F);
  }
  const bool isSurrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kSmallest[size] || code > 0x10FFFF || isSurrogate) return {kInvalid, 1};
  return {code, size};
}

template <class Visit>
void forEachCharacter(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const Character character = firstOf(text);
    visit(character.code, text.substr(0, character.size));
    text.remove_prefix(character.size);
  }
}

bool isControl(char32_t code) { return code < ' ' || (code >= 0x7F && code < 0xA0); }

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  forEachCharacter(text, [&](char32_t code, std::string_view bytes) {
    if (code == '\t' || code == '\n' || code == '\r') {
      shown += ' ';
    } else {
      shown += code == kInvalid || isControl(code) ? "?" : bytes;
    }
  });
  return shown;
}

std::size_t widthOf(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continuesCharacter);
}

std::string clipped(std::string_view text, std::size_t width) {
  if (widthOf(text) <= width) return std::string(text);
  std::size_t end = 0;
  for (std::size_t kept = 1; kept < width; ++kept) end += firstOf(text.substr(end)).size;
  return std::string(text.substr(0, end)) + "…";
}

std::string jsonString(std::string_view text) {
  std::string json = "\"";
  forEachCharacter(text, [&](char32_t code, std::string_view bytes) {
    if (code == kInvalid) {
      json += '?';
    } else if (code == '"' || code == '\\') {
      (json += '\\') += bytes;
    } else if (code == '<' || isControl(code)) {
      json += formatted("\\u{:04x}", static_cast<std::uint32_t>(code));
    } else {
      json += bytes;
    }
  });
  return json + '"';
}

std::string describeTime(Duration time) {
  constexpr double kStep = 1000;
  double amount = static_cast<double>(time.count()) / kStep;
  std::string_view unit = "µs";
  for (const std::string_view larger : {"ms", "s"}) {
    if (amount < kStep) break;
    amount /= kStep;
    unit = larger;
  }
  return formatted("{:.{}f} {}", amount, amount < 10 ? 2 : amount < 100 ? 1 : 0, unit);
}

std::string describeShare(Duration part, Duration whole) {
  if (part == Duration::zero()) return {};
  return formatted("{:.1f}%", 100.0 * part / whole);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string whereIs(const Span& span) {
  if (!span.source) return {};
  const Location location = locate(*span.source, span.offset);
  return formatted("{}:{}:{}", span.source->name, location.line, location.column);
}

}  // namespace hotglass::inspect
