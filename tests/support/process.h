// Runs child processes, including the hotglass command, and captures their output.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace hotglass::harness {

struct ProcessResult {
  int status;  // The exit status, or 128 plus the number of the terminating signal.
  std::string output;
  std::string errors;
  std::chrono::duration<double> time;
};

struct ProcessOptions {
  std::string input;
  std::string directory;         // The working directory. If empty, it is inherited.
  unsigned timeoutSeconds = 60;  // Enforced with SIGALRM.
};

// Searches PATH for `command[0]`. The status is 127 if it is not found.
ProcessResult runProcess(const std::vector<std::string>& command,
                         const ProcessOptions& options = {});

// The path of the command. A CMake target that runs it must depend on hotglass_command.
std::string getHotglassPath();
ProcessResult runHotglass(std::vector<std::string> arguments, const ProcessOptions& options = {});

// Whether the tests were built for another processor, and so run under an emulator.
bool isEmulated();

// Sanitizers quarantine freed memory, and cannot run under an address space limit.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kIsSanitized = true;
#else
inline constexpr bool kIsSanitized = false;
#endif

// Runs a program that was built for the same processor as the tests.
ProcessResult runTargetProgram(std::vector<std::string> command,
                               const ProcessOptions& options = {});

// Runs a line of bash, for pipes, redirections and signals. In it $hotglass is the command, $cc and
// $objdump are the tools for its processor, and $emulator goes before a program that they built.
ProcessResult runShell(const std::string& line, const ProcessOptions& options = {});

// Creates a unique directory, and removes it recursively on destruction.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::string& path() const { return path_; }

  // Returns the file's path.
  std::string write(const std::string& name, std::string_view contents) const;

 private:
  std::string path_;
};

// Returns the sorted paths of the files in `directory` that have `extension`.
std::vector<std::string> listFiles(const std::string& directory, std::string_view extension);

}  // namespace hotglass::harness
