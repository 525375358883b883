// Program text, and errors that point into it.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace hotglass {

struct Source {
  std::string name;
  std::string text;
};

// The most bytes that one source may have, so that offsets fit in 32 bits.
inline constexpr std::size_t kMaxSourceBytes = std::size_t{1} << 30;

// Reads a whole file. Throws std::system_error, which names the path. Rejects a path with a NUL.
std::string readFile(const std::string& path, std::size_t maxBytes = kMaxSourceBytes);

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Drops a leading byte order mark, and then the text of a first line that starts with "#!/". That
// line's newline stays, so line numbers are those of the file.
std::shared_ptr<const Source> makeSource(std::string name, std::string text);
std::shared_ptr<const Source> readSource(const std::string& path);

struct Span {
  std::shared_ptr<const Source> source;  // Null for code that has no text.
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
};

inline bool startsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

// Lines and columns count from 1, and a column is a character of UTF-8.
struct Location {
  std::size_t line;
  std::size_t column;
  std::string_view lineText;
  std::size_t offsetInLine;
};

Location locate(const Source& source, std::size_t offset);

// "FILE:LINE:COLUMN: error: MESSAGE", the line (clipped if long) and a caret, ending in a newline.
std::string describeError(std::string_view file, const Location& location,
                          std::string_view message);

// A fault in the user's program. what() is the bare message, with each NUL written as "\0".
class ProgramError : public std::runtime_error {
 public:
  ProgramError(const std::string& message, Span span);

  const Span& span() const { return span_; }
  std::string report() const;

 private:
  Span span_;
};

}  // namespace hotglass
