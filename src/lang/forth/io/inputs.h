// The stack of input sources: the user's input at the bottom, then included files and evaluated
// strings. THROW pops it, so INCLUDED and EVALUATE need no CATCH, and an uncaught error finds
// everything still in place for its report.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "lang/forth/io/files.h"
#include "lang/forth/io/source_copies.h"
#include "lang/forth/io/sources.h"
#include "lang/forth/vm/registers.h"

namespace hotglass::forth {

class Vm;

class Inputs {
 public:
  static constexpr std::size_t kMaxDepth = 100'000;
  static constexpr std::size_t kMaxOpenTexts = 256;

  struct Frame {
    std::uint32_t source = 0;  // 0 for a string.
    std::string_view name;     // Both are in copies_.
    std::string_view text;
    std::size_t lineStart = 0;
    std::size_t nextLine = 0;
    Cell file = 0;        // Closed with the frame.
    Cell fileOffset = 0;  // Where the text starts in the file.
    bool fileIsLent = false;
    Place outerPlace;
    InputRegisters outerRegisters;
    const Cell* returnPointer = nullptr;
  };

  explicit Inputs(Vm& vm) : vm_(vm), frames_(1) {}

  // Follows the top of the return stack, from `floor` up, when that is moved by so many cells.
  void moveReturnPointers(const Cell* floor, std::ptrdiff_t cells) {
    for (Frame& frame : frames_) {
      if (frame.returnPointer != nullptr && frame.returnPointer < floor)
        frame.returnPointer += cells;
    }
  }

  // Reads a line of the user's input, or returns false. Without it, lines come from the Streams.
  std::function<bool(std::string&)> readUserLine;

  // These return a THROW code. A text has no current line until refill().
  Cell pushString(Cell address, Cell length);
  Cell pushText(std::shared_ptr<const Source> source);
  Cell pushFile(Cell id);

  void popTo(std::size_t depth);
  const std::size_t& depth() const { return depth_; }  // Compiled code reads it in place.
  std::span<const Frame> frames() const { return frames_; }
  std::string_view getSourceName() const { return frames_.back().name; }  // Of the innermost text.

  // At the end of a file or of the user's input, returns false and leaves an empty input buffer.
  bool refill();
  Cell lineStart() const { return frames_.back().lineStart; }
  bool returnToLine(UCell start);

  // Lets the program read on from the end of the current line, if it is interpreting this file.
  void lendFile(Cell id) {
    if (frames_.back().file == id) seekPastCurrentLine();
  }

  // Of the current token. In a string, that of the token which led to the string.
  Place place() const;

  // Opens a file beside the one being included, or else in the working directory.
  Files::OpenResult openIncluded(const std::string& name);

  // What REQUIRED consults. Forgetting the words that a file came after forgets the file too.
  bool wasIncluded(Cell id) const;
  void forgetIncludedAfter(std::uint32_t wordCount);

 private:
  struct Included {
    std::string path;
    std::uint32_t wordCount;
  };

  Cell push(Frame frame, const InputRegisters& registers);
  bool extendUserInput();
  void seekPastCurrentLine();
  bool isPointedInto(std::uint32_t newestSource) const;

  Vm& vm_;
  std::vector<Frame> frames_;
  std::size_t depth_ = 1;
  std::size_t openTexts_ = 0;
  std::shared_ptr<Source> userInput_;
  std::vector<Included> included_;
  SourceCopies copies_;
};

}  // namespace hotglass::forth
