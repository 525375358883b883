// The limit on the memory that one tab may use for its values.
//
// Linux overcommits memory and kills a process that uses too much, so malloc() is no guide.
#pragma once

#include <cstddef>
#include <string>

namespace hotglass::omega {

// Returns the smallest memory limit, in bytes, of this process's cgroup and its ancestors, or
// SIZE_MAX if none has one. Reads cgroup v1 and v2 from /proc and /sys under `rootDirectory`.
std::size_t readCgroupMemoryLimit(const std::string& rootDirectory = {});

// Returns a quarter of the physical memory or of the cgroup's limit, and at least 64 MiB.
std::size_t getMemoryLimit();

// Throws MemoryRefused if `bytes` exceeds getMemoryLimit().
void checkAffordable(std::size_t bytes);

}  // namespace hotglass::omega
