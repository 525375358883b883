// Blocking reads and writes on file descriptors, whatever their mode and the host's signal setup.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace hotglass {

// Writes all of `bytes`, retrying after EINTR and EAGAIN. Returns 0 or an errno value.
int writeAll(int descriptor, std::string_view bytes);

// Like writeAll(), but a closed pipe or RLIMIT_FSIZE only returns EPIPE or EFBIG: the process
// receives no SIGPIPE or SIGXFSZ.
int writeAllWithoutSignals(int descriptor, std::string_view bytes);

// Reads into `buffer`, waiting after EAGAIN. Returns the byte count, 0 at end of file, or a negated
// errno value. A signal gives -EINTR, so that a program that waits for input can be interrupted.
std::ptrdiff_t readSome(int descriptor, std::span<char> buffer);

}  // namespace hotglass
