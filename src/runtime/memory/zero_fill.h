// Zeroing of private anonymous memory, without making untouched pages resident.
#pragma once

#include <cstddef>
#include <span>

namespace hotglass::runtime {

// Zeroes `bytes`. If there are enough whole pages among them, returns those to the system.
void zeroByDiscarding(std::span<std::byte> bytes);

// Returns whether at least half of the whole pages in `bytes` are resident.
bool isMostlyResident(std::span<std::byte> bytes);

}  // namespace hotglass::runtime
