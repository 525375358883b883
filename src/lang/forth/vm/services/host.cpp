// Services for the keyboard, the clock and the process's surroundings.

#include <sys/resource.h>
#include <sys/time.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <thread>

#include "lang/forth/vm/memory.h"
#include "lang/forth/vm/service.h"
#include "support/child_process.h"

namespace hotglass::forth {
namespace {

constexpr Cell kThousand = 1000;

Cell microsecondsOf(timeval time) { return time.tv_sec * kThousand * kThousand + time.tv_usec; }

// ( -- char ior )
Cells<2> readKey(Vm& vm) {
  Input& input = vm.streams.input;
  do {
    const int key = vm.keyboard.readKey ? vm.keyboard.readKey() : input.get();
    if (key != Input::kEnd) return {key, 0};
    if (input.error() != EINTR) return {0, kEndOfFile};
  } while (!vm.takeInterrupt());
  return {0, kUserInterrupt};
}

// ( -- flag )
Cell hasKey(Vm& vm) {
  return flagOf(vm.keyboard.hasKey ? vm.keyboard.hasKey() : vm.streams.input.hasBuffered());
}

// ( -- )
void startLine(Vm& vm) { vm.startLine(); }

// ( milliseconds -- ior ) In slices, since an interrupt from another thread does not wake it.
Cell pause(Vm& vm, Cell milliseconds) {
  constexpr Cell kSlice = 20;
  vm.streams.output.flush();
  auto until = std::chrono::steady_clock::now();
  for (Cell left = milliseconds; left > 0; left -= kSlice) {
    std::this_thread::sleep_until(until += std::chrono::milliseconds(std::min(left, kSlice)));
    if (vm.takeInterrupt()) return kUserInterrupt;
  }
  return 0;
}

// ( -- dmicroseconds )
Cells<2> wallTime(Vm&) {
  timeval now{};
  gettimeofday(&now, nullptr);
  return {microsecondsOf(now), 0};
}

// ( -- duser dsystem )
Cells<4> processorTime(Vm&) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {microsecondsOf(usage.ru_utime), 0, microsecondsOf(usage.ru_stime), 0};
}

// ( -- second minute hour day month year )
Cells<6> timeAndDate(Vm&) {
  constexpr int kFirstYear = 1900;
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  return {local.tm_sec,  local.tm_min,     local.tm_hour,
          local.tm_mday, local.tm_mon + 1, local.tm_year + kFirstYear};
}

// ( c-addr u -- c-addr' u' )
Cells<2> environmentVariable(Vm&, Cell address, Cell length) {
  // getenv() would cut the name at NUL, and match the part after '=' against a value.
  const std::string name(textAt(address, length));
  const bool isValid = name.find('\0') == name.npos && name.find('=') == name.npos;
  const char* value = isValid ? std::getenv(name.c_str()) : nullptr;
  return {cellOf(value), value != nullptr ? static_cast<Cell>(std::strlen(value)) : 0};
}

// ( c-addr u -- status ior )
Cells<2> runCommand(Vm& vm, Cell address, Cell length) {
  const std::string command(textAt(address, length));
  vm.streams.output.flush();
  vm.files.flushAll();
  const int status = runShell(command);
  if (status >= 0 || errno == ECHILD) return {status, 0};
  const Cell ior = iorOf(errno);
  vm.explain(ior, command);
  return {status, ior};
}

constexpr Service kServices[] = {
    service<readKey>("read-key", WritesNothing),
    service<hasKey>("key?", Public | WritesNothing),
    service<startLine>("?cr", Public | WritesNothing),
    service<pause>("sleep", WritesNothing),
    service<wallTime>("utime", Public | WritesNothing),
    service<processorTime>("cputime", Public | WritesNothing),
    service<timeAndDate>("time&date", Public | WritesNothing),
    service<environmentVariable>("getenv", Public | WritesNothing),
    service<runCommand>("run-shell", WritesNothing),
};

}  // namespace

constinit const ServiceTable kHostServices = kServices;

}  // namespace hotglass::forth
