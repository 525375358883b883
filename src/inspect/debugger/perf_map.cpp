#include "inspect/debugger/perf_map.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "inspect/text.h"
#include "support/format.h"
#include "support/streams.h"

namespace hotglass::inspect {

PerfMap::PerfMap() {
  const std::string path = formatted("/tmp/perf-{}.map", getpid());
  // Anyone can write in that folder, so a file or a link that is already there is never opened.
  unlink(path.c_str());
  file_ = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file_ < 0) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

PerfMap::~PerfMap() { close(file_); }

void PerfMap::compiled(const runtime::Compilation& compilation) {
  descriptorSink(file_)(
      formatted("{:x} {:x} {}\n", reinterpret_cast<std::uintptr_t>(compilation.address),
                compilation.machineCode.instructionBytes, printable(compilation.function.name)));
}

}  // namespace hotglass::inspect
