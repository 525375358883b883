// Runs a test's body in a child process, where it may change process-wide state.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

namespace hotglass {

// Returns the child's status as a shell would give it.
inline int waitForExitStatus(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

// Returns 0 if `body` returns true.
template <class Body>
int runInChild(Body body) {
  constexpr unsigned kTimeoutSeconds = 120;
  const pid_t child = fork();
  if (child == 0) {
    alarm(kTimeoutSeconds);
    _exit(body() ? 0 : 1);
  }
  return waitForExitStatus(child);
}

}  // namespace hotglass
