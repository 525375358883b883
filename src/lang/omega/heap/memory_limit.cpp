#include "lang/omega/heap/memory_limit.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdint>
#include <string_view>
#include <system_error>

#include "support/mapping.h"
#include "support/source.h"

namespace hotglass::omega {
namespace {

constexpr std::size_t kMinMemoryLimit = 64 << 20;
constexpr std::size_t kMemoryShareDivisor = 4;

// Returns the empty string if `path` cannot be read. Missing files are common, and are checked for
// first because the first exception of a process is slow.
std::string readOptionalFile(const std::string& path) {
  try {
    return access(path.c_str(), R_OK) == 0 ? readFile(path) : "";
  } catch (const std::system_error&) {
    return {};
  }
}

// Removes and returns the part of `text` before `separator`, which is removed too.
std::string_view takeField(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

bool hasMemoryController(std::string_view controllers) {
  while (!controllers.empty()) {
    if (takeField(controllers, ',') == "memory") return true;
  }
  return false;
}

// Returns the smallest number in the files called `fileName` from `cgroupPath` up to `mountPoint`.
// A container may mount its own cgroup there, and then the directories below do not exist.
std::size_t readSmallestLimit(const std::string& mountPoint, std::string_view cgroupPath,
                              std::string_view fileName) {
  std::size_t smallest = SIZE_MAX;
  if (cgroupPath.ends_with('/')) cgroupPath.remove_suffix(1);
  while (true) {
    const std::string text =
        readOptionalFile(std::string(mountPoint).append(cgroupPath).append("/").append(fileName));
    std::size_t limit = SIZE_MAX;  // Unchanged by "max".
    std::from_chars(text.data(), text.data() + text.size(), limit);
    smallest = std::min(smallest, limit);
    const std::size_t lastSlash = cgroupPath.rfind('/');
    if (lastSlash == cgroupPath.npos) return smallest;
    cgroupPath = cgroupPath.substr(0, lastSlash);
  }
}

}  // namespace

std::size_t readCgroupMemoryLimit(const std::string& rootDirectory) {
  const std::string mountPoint = rootDirectory + "/sys/fs/cgroup";
  const std::string membership = readOptionalFile(rootDirectory + "/proc/self/cgroup");
  std::size_t limit = SIZE_MAX;
  std::string_view unifiedPath;
  for (std::string_view lines = membership; !lines.empty();) {
    std::string_view fields = takeField(lines, '\n');  // HIERARCHY:CONTROLLERS:PATH
    const std::string_view hierarchy = takeField(fields, ':');
    const std::string_view controllers = takeField(fields, ':');
    if (hierarchy == "0") {
      unifiedPath = fields;
    } else if (hasMemoryController(controllers)) {
      limit = readSmallestLimit(mountPoint + "/memory", fields, "memory.limit_in_bytes");
    }
  }
  return std::min(limit, readSmallestLimit(mountPoint, unifiedPath, "memory.max"));
}

std::size_t getMemoryLimit() {
  // A guarded static would deadlock a child that forks during its initialization.
  static std::atomic<std::size_t> cachedLimit = 0;
  if (cachedLimit == 0) {
    const std::size_t physicalBytes = sysconf(_SC_PHYS_PAGES) * pageSize();
    const std::size_t availableBytes = std::min(physicalBytes, readCgroupMemoryLimit());
    cachedLimit = std::max(kMinMemoryLimit, availableBytes / kMemoryShareDivisor);
  }
  return cachedLimit;
}

void checkAffordable(std::size_t bytes) {
  if (bytes > kMinMemoryLimit && bytes > getMemoryLimit()) throw MemoryRefused();
}

}  // namespace hotglass::omega
