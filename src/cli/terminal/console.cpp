#include "cli/terminal/console.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#include "cli/args/command.h"
#include "cli/terminal/signals.h"
#include "support/format.h"

namespace hotglass::cli {

void throwIfUnreadable(const Input& input) {
  if (input.error() == 0) return;
  throw std::system_error(input.error(), std::generic_category(), "cannot read standard input");
}

Console::Console()
    : output_(descriptorSink(STDOUT_FILENO),
              isatty(STDOUT_FILENO) != 0 ? Output::Buffering::Lines : Output::Buffering::Full),
      errors_(
          [this, write = descriptorSink(STDERR_FILENO)](std::string_view bytes) {
            output_.flush();
            return write(bytes);
          },
          Output::Buffering::Lines),
      input_(descriptorFeed(STDIN_FILENO), &output_) {
  // A file that the program opens must not take the place of a closed stream. Opened the wrong way
  // round, this fails as the closed one would.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

int Console::finish(int status) {
  output_.flush();
  // A closed pipe only means that the reader has seen enough.
  if (output_.error() != 0 && output_.error() != EPIPE) {
    errors_.write(formatted("hotglass: error: cannot write the output: {}\n",
                            std::strerror(output_.error())));
  }
  errors_.flush();
  endProcessIfAsked();
  if (output_.error() != 0) return kFailure;
  if (status == kInterrupted) dieOf(SIGINT);
  return status == kSuccess && errors_.error() != 0 ? kFailure : status;
}

}  // namespace hotglass::cli
