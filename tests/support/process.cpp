#include "tests/support/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <system_error>

#include "support/streams.h"

namespace hotglass::harness {
namespace {

constexpr std::string_view kEmulator = HOTGLASS_EMULATOR;
constexpr int kNotFound = 127;
constexpr int kSignalBase = 128;

int checkSystemCall(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

// Unlike a pipe it has no capacity limit, so it needs no reader while the process runs.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents = {})
      : descriptor_(checkSystemCall(memfd_create("stream", MFD_CLOEXEC), "memfd_create")) {
    descriptorSink(descriptor_)(contents);
    lseek(descriptor_, 0, SEEK_SET);
  }
  MemoryFile(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  void redirectStream(int stream) const { dup2(descriptor_, stream); }

  std::string contents() const {
    lseek(descriptor_, 0, SEEK_SET);
    return Input(descriptorFeed(descriptor_)).readAll();
  }

 private:
  int descriptor_;
};

}  // namespace

ProcessResult runProcess(const std::vector<std::string>& command, const ProcessOptions& options) {
  const MemoryFile input(options.input);
  const MemoryFile output;
  const MemoryFile errors;
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });

  const auto started = std::chrono::steady_clock::now();
  const pid_t child = checkSystemCall(fork(), "fork");
  if (child == 0) {
    input.redirectStream(STDIN_FILENO);
    output.redirectStream(STDOUT_FILENO);
    errors.redirectStream(STDERR_FILENO);
    for (const int inherited : {SIGINT, SIGPIPE}) std::signal(inherited, SIG_DFL);
    alarm(options.timeoutSeconds);
    if (options.directory.empty() || chdir(options.directory.c_str()) == 0) {
      execvp(arguments[0], arguments.data());
    }
    _exit(kNotFound);
  }
  int status = 0;
  checkSystemCall(waitpid(child, &status, 0), "waitpid");
  const auto time = std::chrono::steady_clock::now() - started;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : kSignalBase + WTERMSIG(status),
          output.contents(), errors.contents(), time};
}

std::string getHotglassPath() { return HOTGLASS_COMMAND; }

ProcessResult runHotglass(std::vector<std::string> arguments, const ProcessOptions& options) {
  arguments.insert(arguments.begin(), getHotglassPath());
  return runProcess(arguments, options);
}

bool isEmulated() { return !kEmulator.empty(); }

ProcessResult runTargetProgram(std::vector<std::string> command, const ProcessOptions& options) {
  if (isEmulated()) command.emplace(command.begin(), kEmulator);
  return runProcess(command, options);
}

ProcessResult runShell(const std::string& line, const ProcessOptions& options) {
  return runProcess({"env", "hotglass=" + getHotglassPath(), "emulator=" + std::string(kEmulator),
                     std::string("cc=") + HOTGLASS_CC, std::string("objdump=") + HOTGLASS_OBJDUMP,
                     "bash", "-c", line},
                    options);
}

TemporaryDirectory::TemporaryDirectory()
    : path_(std::filesystem::temp_directory_path() / "hotglass-XXXXXX") {
  checkSystemCall(mkdtemp(path_.data()) == nullptr ? -1 : 0, "mkdtemp");
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryDirectory::write(const std::string& name, std::string_view contents) const {
  const std::filesystem::path file = std::filesystem::path(path_) / name;
  std::filesystem::create_directories(file.parent_path());
  const int descriptor = checkSystemCall(creat(file.c_str(), S_IRUSR | S_IWUSR), "creat");
  descriptorSink(descriptor)(contents);
  close(descriptor);
  return file;
}

std::vector<std::string> listFiles(const std::string& directory, std::string_view extension) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    if (entry.path().extension() == extension) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace hotglass::harness
