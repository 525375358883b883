// The shell commands of SYSTEM and OPEN-PIPE. Unlike system(3), this leaves the host's signal
// actions alone.
#pragma once

#include <sys/types.h>

#include <string>

namespace hotglass {

// Makes the parent's `descriptor` the child's descriptor `target`.
struct Redirection {
  int descriptor = -1;
  int target = -1;
};

// Starts `command` in /bin/sh, with no signal blocked and the default actions for SIGPIPE and
// SIGXFSZ. Returns the process id, or -1 with errno set.
pid_t spawnShell(const std::string& command, Redirection redirection = {});

// These return the child's wait status, or -1 with errno set.
int waitForChild(pid_t child);
int runShell(const std::string& command);

}  // namespace hotglass
