// What the JIT did during one run, as plain data. The xray, the profile and the page are its views.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "inspect/disasm/assembly.h"
#include "inspect/recording/stages.h"
#include "inspect/text.h"

namespace hotglass::inspect {

struct Exits {
  std::uint64_t count = 0;
  std::string where;
};

// One compilation of a function.
struct Unit {
  std::string name;
  std::uintptr_t address;
  std::size_t bytes;
  Provenance provenance;
  std::vector<AssemblyLine> assembly;
  Stages stages;

  std::uint64_t number = 0;  // It counts a run's compilations from 1.
  std::uint32_t count = 0;   // The calls or loop rounds that made it hot.
  Duration compileTime{};
  std::string whyRetired;
  std::map<std::uint32_t, Exits> exits;  // By the offset at which the exit's code starts.

  // These include the runtime's functions that it calls.
  Duration time{};
  std::map<std::uint32_t, Duration> timeByOffset;

  Duration timeOfLine(std::size_t index) const;
  std::string commentOn(const AssemblyLine& line) const;  // With how often an exit was taken.
};

struct Event {
  enum class Kind : std::uint8_t { Hot, Compiled, Declined, Exited, Retired };

  Kind kind;
  Duration at;  // Since the run began, without the time that recording it took.
  std::string name;
  std::uint64_t unit = 0;  // Its number, if there is one.
  std::string where;
  std::string why;          // For an exit, what the guard checks.
  std::uint64_t count = 0;  // Calls or loop rounds, or the exits at this guard so far.
  std::size_t bytes = 0;
  Duration compileTime{};
};

// In the order of Event::Kind.
inline constexpr std::string_view kEventNames[] = {"hot", "compile", "decline", "exit", "retire"};

enum class Tier : std::uint8_t {
  Interpreter,
  Native,
  Runtime,  // C++ that native code called.
  Compiler,
  Other,  // Starting up and parsing, mostly.
};

inline constexpr std::string_view kTierNames[] = {"interpreted", "native", "runtime", "compiling",
                                                  "other"};
inline constexpr std::size_t kTierCount = std::size(kTierNames);

// A sample, once it is known whose time it is.
struct Tick {
  Duration at;
  Duration weight;
  Tier tier = Tier::Other;
  const Step* place = nullptr;
};

struct Recording {
  // The hottest first, then the latest. A very long run drops cold code that has been freed.
  std::vector<std::shared_ptr<Unit>> units;
  std::uint64_t compilations = 0;
  Duration compileTime{};

  // A very long run keeps only the first of them, and of each guard's exits.
  std::vector<Event> events;
  std::uint64_t eventCount = 0;
  std::uint64_t exitCount = 0;

  std::vector<Tick> ticks;
  std::deque<Step> places;  // For ticks to point at.
  Duration sampledTime{};
  Duration elapsed{};
};

}  // namespace hotglass::inspect
