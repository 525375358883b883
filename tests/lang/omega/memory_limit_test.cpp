// The cgroup memory limit, read from a mock of /proc and /sys.
#include "lang/omega/heap/memory_limit.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "tests/support/process.h"

namespace hotglass::omega {
namespace {

// `files` maps paths under /sys/fs/cgroup to their contents.
std::size_t readMockLimit(std::string_view membership,
                          const std::map<std::string, std::string>& files) {
  const harness::TemporaryDirectory root;
  const auto writeFile = [&](const std::string& path, std::string_view contents) {
    std::filesystem::create_directories(
        std::filesystem::path(root.path() + "/" + path).parent_path());
    root.write(path, contents);
  };
  if (!membership.empty()) writeFile("proc/self/cgroup", membership);
  for (const auto& [path, contents] : files) writeFile("sys/fs/cgroup/" + path, contents);
  return readCgroupMemoryLimit(root.path());
}

TEST(CgroupMemoryLimit, IsSmallestAmongAncestors) {
  for (const std::string directory : {"", "a/", "a/b:c/"}) {
    std::map<std::string, std::string> files{{"memory.max", "9000\n"},
                                             {"a/memory.max", "max\n"},
                                             {"a/b:c/memory.max", "8000\n"},
                                             {"a/b:c/child/memory.max", "1\n"},
                                             {"a/sibling/memory.max", "2\n"}};
    files[directory + "memory.max"] = "500\n";
    EXPECT_EQ(readMockLimit("0::/a/b:c\n", files), 500U) << directory;
  }
}

TEST(CgroupMemoryLimit, FallsBackToMountPoint) {
  for (const char* membership : {"0::/\n", "0::/not/mounted\n", "malformed", ""}) {
    EXPECT_EQ(readMockLimit(membership, {{"memory.max", "700\n"}}), 700U) << membership;
  }
}

TEST(CgroupMemoryLimit, ReadsVersionOne) {
  EXPECT_EQ(readMockLimit("5:cpu:/x\n4:blkio,memory:/a/b\n0::/\n",
                          {{"memory/memory.limit_in_bytes", "9223372036854771712\n"},
                           {"memory/a/memory.limit_in_bytes", "600\n"},
                           {"memory/x/memory.limit_in_bytes", "1\n"}}),
            600U);
}

TEST(CgroupMemoryLimit, IsUnboundedByDefault) {
  EXPECT_EQ(readMockLimit("0::/a\n", {{"a/memory.max", "max\n"}}), SIZE_MAX);
  EXPECT_EQ(readMockLimit("", {}), SIZE_MAX);
}

}  // namespace
}  // namespace hotglass::omega
