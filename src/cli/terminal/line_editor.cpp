#include "cli/terminal/line_editor.h"

#include <histedit.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "cli/terminal/signals.h"
#include "support/format.h"
#include "support/shared_library.h"

namespace hotglass::cli {
namespace {

constexpr int kHistoryLines = 1000;

struct Libedit {
  SharedLibrary library{"libedit.so.2"};

#define HOTGLASS_IMPORT(name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(library.symbol(#name))
  HOTGLASS_IMPORT(el_init);
  HOTGLASS_IMPORT(el_end);
  HOTGLASS_IMPORT(el_set);
  HOTGLASS_IMPORT(el_source);
  HOTGLASS_IMPORT(el_gets);
  HOTGLASS_IMPORT(el_line);
  HOTGLASS_IMPORT(el_insertstr);
  HOTGLASS_IMPORT(history_init);
  HOTGLASS_IMPORT(history_end);
  HOTGLASS_IMPORT(history);
#undef HOTGLASS_IMPORT
};

std::string historyPath(std::string_view language) {
  const char* home = std::getenv("HOME");
  return home == nullptr ? "" : formatted("{}/.hotglass_{}_history", home, language);
}

std::string commonPrefix(const std::string& a, const std::string& b) {
  return {a.begin(), std::ranges::mismatch(a, b).in1};
}

}  // namespace

class LineEditor::Session : Libedit {
 public:
  explicit Session(Options options)
      : options_(std::move(options)), historyPath_(historyPath(options_.language)) {
    // libedit drops what the locale cannot decode, and in "C" that is all but ASCII.
    std::setlocale(LC_CTYPE, "");
    if (std::string_view(std::setlocale(LC_CTYPE, nullptr)) == "C")
      std::setlocale(LC_CTYPE, "C.UTF-8");
    editor_ = el_init("hotglass", stdin, stdout, stderr);
    if (editor_ == nullptr) throw std::runtime_error("cannot start the line editor");
    el_set(editor_, EL_EDITOR, "emacs");
    el_set(editor_, EL_SIGNAL, 1);
    el_set(editor_, EL_PROMPT, &Session::prompt);
    startHistory();
    bindKeys();
    el_source(editor_, nullptr);
  }

  ~Session() {
    el_end(editor_);
    history_end(history_);
  }

  Outcome read(std::string_view prompt, std::string& line) {
    prompt_ = prompt;
    isCancelled_ = false;
    line.clear();

    reading_ = this;
    int count = 0;
    const char* text = el_gets(editor_, &count);
    if (processIsEnding()) return Outcome::End;
    if (isCancelled_ || (count < 0 && errno == EINTR)) {
      std::puts("^C");
      return Outcome::Cancelled;
    }
    if (text == nullptr) return Outcome::End;

    line = text;
    if (line.ends_with('\n')) line.pop_back();
    if (line.find_first_not_of(" \t") != line.npos) remember(line);
    return Outcome::Line;
  }

 private:
  void startHistory() {
    HistEvent event;
    history_ = history_init();
    history(history_, &event, H_SETSIZE, kHistoryLines);
    history(history_, &event, H_SETUNIQUE, 1);
    history(history_, &event, H_LOAD, historyPath_.c_str());
    el_set(editor_, EL_HIST, history, history_);
  }

  // A history that cannot be saved is no reason to stop the prompt.
  void remember(const std::string& line) {
    HistEvent event;
    history(history_, &event, H_ENTER, line.c_str());
    history(history_, &event, H_SAVE, historyPath_.c_str());
  }

  void bindKeys() {
    el_set(editor_, EL_ADDFN, "complete", "Complete a word", &Session::onTab);
    el_set(editor_, EL_BIND, "^I", "complete", nullptr);
    el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor_, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    // As a key, Ctrl-C cannot be lost between two reads as a signal could.
    el_set(editor_, EL_SETTY, "-d", "-intr", nullptr);
    el_set(editor_, EL_ADDFN, "cancel", "Abandon the line", &Session::onCancel);
    el_set(editor_, EL_BIND, "^C", "cancel", nullptr);
  }

  std::string wordBeforeCursor() {
    const LineInfo* line = el_line(editor_);
    const std::string_view before(line->buffer, line->cursor - line->buffer);
    return std::string(before.substr(before.find_last_of(options_.delimiters) + 1));
  }

  // Extends the word as far as all candidates agree. If that adds nothing, lists them.
  unsigned char complete() {
    const std::string word = wordBeforeCursor();
    if (word.empty() || !options_.complete) return insert(" ");  // Pasted text has tabs.

    std::vector<std::string> candidates = options_.complete(word);
    if (candidates.empty()) return CC_ERROR;
    std::ranges::sort(candidates);
    candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());

    std::string agreed = commonPrefix(candidates.front(), candidates.back());
    if (candidates.size() == 1) agreed += ' ';
    if (agreed.size() > word.size()) return insert(agreed.substr(word.size()));

    std::putchar('\n');
    for (const std::string& candidate : candidates) std::printf("%s  ", candidate.c_str());
    std::putchar('\n');
    return CC_REDISPLAY;
  }

  unsigned char insert(const std::string& text) {
    return el_insertstr(editor_, text.c_str()) == 0 ? CC_REFRESH : CC_ERROR;
  }

  static char* prompt(EditLine* /*editor*/) { return reading_->prompt_.data(); }
  static unsigned char onTab(EditLine* /*editor*/, int /*key*/) { return reading_->complete(); }
  static unsigned char onCancel(EditLine* /*editor*/, int /*key*/) {
    reading_->isCancelled_ = true;
    return CC_EOF;
  }

  // There is one terminal, and libedit's callbacks have no argument of our own.
  static inline Session* reading_ = nullptr;

  Options options_;
  std::string historyPath_;
  std::string prompt_;
  EditLine* editor_ = nullptr;
  History* history_ = nullptr;
  bool isCancelled_ = false;
};

LineEditor::LineEditor(Options options) : session_(std::make_unique<Session>(std::move(options))) {}

LineEditor::~LineEditor() = default;

LineEditor::Outcome LineEditor::read(std::string_view prompt, std::string& line) {
  return session_->read(prompt, line);
}

}  // namespace hotglass::cli
