#include "support/child_process.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <initializer_list>

namespace hotglass {
namespace {

sigset_t makeSignalSet(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

}  // namespace

pid_t spawnShell(const std::string& command, Redirection redirection) {
  if (command.find('\0') != command.npos) {
    errno = EINVAL;
    return -1;
  }
  const sigset_t blockedSignals = makeSignalSet({});
  const sigset_t defaultSignals = makeSignalSet({SIGPIPE, SIGXFSZ});
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blockedSignals);
  posix_spawnattr_setsigdefault(&attributes, &defaultSignals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int error = 0;
  if (redirection.descriptor >= 0) {
    error = posix_spawn_file_actions_adddup2(&actions, redirection.descriptor, redirection.target);
  }

  pid_t child = -1;
  const char* const arguments[] = {"sh", "-c", command.c_str(), nullptr};
  if (error == 0) {
    error = posix_spawn(&child, "/bin/sh", &actions, &attributes,
                        const_cast<char* const*>(arguments), environ);
  }
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  errno = error;
  return error == 0 ? child : -1;
}

int waitForChild(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return -1;
  }
  return status;
}

// SIGCHLD is blocked meanwhile, so that a host's handler on this thread does not reap the child.
int runShell(const std::string& command) {
  const sigset_t childSignal = makeSignalSet({SIGCHLD});
  sigset_t hostMask;
  pthread_sigmask(SIG_BLOCK, &childSignal, &hostMask);
  const pid_t child = spawnShell(command);
  const int status = child < 0 ? -1 : waitForChild(child);
  const int error = errno;
  pthread_sigmask(SIG_SETMASK, &hostMask, nullptr);
  errno = error;
  return status;
}

}  // namespace hotglass
