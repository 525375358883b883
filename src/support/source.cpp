#include "support/source.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "support/format.h"

namespace hotglass {
namespace {

constexpr std::size_t kBytesAroundCaret = 70;
constexpr std::string_view kShebangPrefix = "#!/";

// An exception's what() and the C API's messages are C strings, which would end at a NUL in `text`.
std::string escapeNuls(std::string_view text) {
  std::string escaped;
  for (std::size_t index; (index = text.find('\0')) != text.npos; text.remove_prefix(index + 1)) {
    escaped.append(text.substr(0, index)).append("\\0");
  }
  return escaped.append(text);
}

std::size_t characterStart(std::string_view text, std::size_t offset) {
  while (offset > 0 && offset < text.size() && !startsCharacter(text[offset])) --offset;
  return std::min(offset, text.size());
}

// Blanks as wide as `text`, whatever the terminal's tab stops.
std::string blanksUnder(std::string_view text) {
  std::string blanks;
  for (const char byte : text) {
    if (startsCharacter(byte)) blanks += byte == '\t' ? '\t' : ' ';
  }
  return blanks;
}

// Keeps a binary file from sending commands to the terminal.
std::string withoutControls(std::string_view text) {
  const auto isControl = [](unsigned char byte) { return byte < ' ' && byte != '\t'; };
  std::string shown(text);
  std::replace_if(shown.begin(), shown.end(), isControl, '?');
  return shown;
}

// For the causes of an error that cannot be seen in the line.
std::string_view noteOn(const Location& location) {
  const std::string_view line = location.lineText;
  if (location.line == 1 && (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF"))) {
    return "note: the text is in UTF-16; save it as UTF-8\n";
  }
  const std::string_view rest = line.substr(std::min(location.offsetInLine, line.size()));
  const bool hasOddSpace = rest.substr(0, rest.find_first_of(" \t")).find("\xC2\xA0") != rest.npos;
  return hasOddSpace ? "note: there is a no-break space (U+00A0) here; make it a plain one\n" : "";
}

}  // namespace

std::string readFile(const std::string& path, std::size_t maxBytes) {
  const auto failure = [&](int code) {
    return std::system_error(code, std::generic_category(), "cannot read " + escapeNuls(path));
  };
  if (path.find('\0') != path.npos) throw failure(EINVAL);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  if (!file) throw failure(errno);

  std::string text;
  if (struct stat status{}; fstat(fileno(file.get()), &status) == 0 && S_ISREG(status.st_mode)) {
    text.reserve(std::min<std::size_t>(status.st_size, maxBytes));
  }
  char chunk[16384];
  while (const std::size_t count = std::fread(chunk, 1, sizeof chunk, file.get())) {
    if (text.size() + count > maxBytes) throw failure(EFBIG);
    text.append(chunk, count);
  }
  if (std::ferror(file.get()) != 0) throw failure(errno);
  return text;
}

std::shared_ptr<const Source> makeSource(std::string name, std::string text) {
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (text.starts_with(kShebangPrefix)) text.erase(0, text.find_first_of("\r\n"));
  return std::make_shared<const Source>(Source{std::move(name), std::move(text)});
}

std::shared_ptr<const Source> readSource(const std::string& path) {
  return makeSource(path, readFile(path));
}

Location locate(const Source& source, std::size_t offset) {
  const std::string_view text = source.text;
  const std::string_view before = text.substr(0, offset);
  const std::size_t lineStart = before.rfind('\n') + 1;
  const std::string_view lead = before.substr(lineStart);

  std::string_view lineText = text.substr(lineStart, text.find('\n', lineStart) - lineStart);
  if (lineText.ends_with('\r')) lineText.remove_suffix(1);
  return {.line = 1 + static_cast<std::size_t>(std::ranges::count(before, '\n')),
          .column = 1 + static_cast<std::size_t>(std::ranges::count_if(lead, startsCharacter)),
          .lineText = lineText,
          .offsetInLine = lead.size()};
}

std::string describeError(std::string_view file, const Location& location,
                          std::string_view message) {
  const std::string_view line = location.lineText;
  const std::size_t caret = std::min(location.offsetInLine, line.size());
  const std::size_t first = characterStart(line, caret - std::min(caret, kBytesAroundCaret));
  const std::size_t last = std::max(caret, characterStart(line, caret + kBytesAroundCaret));
  const std::string lead =
      (first > 0 ? "..." : "") + withoutControls(line.substr(first, caret - first));
  return formatted("{}:{}:{}: error: {}\n{}{}{}\n{}^\n{}", file, location.line, location.column,
                   message, lead, withoutControls(line.substr(caret, last - caret)),
                   last < line.size() ? "..." : "", blanksUnder(lead), noteOn(location));
}

ProgramError::ProgramError(const std::string& message, Span span)
    : std::runtime_error(escapeNuls(message)), span_(std::move(span)) {}

std::string ProgramError::report() const {
  if (!span_.source) return formatted("error: {}\n", what());
  return describeError(span_.source->name, locate(*span_.source, span_.offset), what());
}

}  // namespace hotglass
