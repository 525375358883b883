// Runs at build time: stage 0 compiles the system's source into the image that Hotglass embeds.

#include <unistd.h>

#include "lang/forth/bootstrap/bootstrap.h"
#include "lang/forth/diagnostics/error.h"

// Takes the folder of the source, and writes the image to standard output.
int main(int count, char** arguments) {
  using namespace hotglass;
  Input input(stringFeed({}));
  Output errors(descriptorSink(STDERR_FILENO), Output::Buffering::Lines);
  try {
    const forth::SourceList sources = forth::readSystemSources(count > 1 ? arguments[1] : ".");
    const forth::Stage stage =
        forth::buildStage({}, sources, {.mode = runtime::JitMode::Off}, {input, errors, errors});
    return descriptorSink(STDOUT_FILENO)(stage.image);
  } catch (const forth::Error& error) {
    errors.write(error.report() + error.backtrace());
  } catch (const std::exception& error) {
    errors.write(std::string(error.what()) + "\n");
  }
  return 1;
}
