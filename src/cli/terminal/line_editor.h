// Reads the lines of an interactive prompt from the terminal, with editing, history and completion.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hotglass::cli {

class LineEditor {
 public:
  struct Options {
    // The history is kept in ~/.hotglass_LANGUAGE_history.
    std::string language;

    // Returns the words that Tab may complete `prefix` to, in any order.
    std::function<std::vector<std::string>(std::string_view prefix)> complete;

    // What ends a word.
    std::string delimiters = " \t";
  };

  enum class Outcome {
    Line,
    Cancelled,  // By Ctrl-C, which raises no signal while a line is being edited.
    End,        // By Ctrl-D, or because the terminal has gone.
  };

  // Loads libedit, so that only a prompt pays for it. Throws std::runtime_error.
  explicit LineEditor(Options options);
  ~LineEditor();

  // Shows the prompt on standard output, which the caller has flushed. The line has no newline.
  Outcome read(std::string_view prompt, std::string& line);

 private:
  class Session;

  std::unique_ptr<Session> session_;
};

}  // namespace hotglass::cli
