// The words for output, input, files and time.
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <system_error>
#include <thread>

#include "lang/omega/syntax/printer.h"
#include "lang/omega/tabs/tab.h"
#include "lang/omega/tabs/world.h"
#include "support/format.h"

namespace hotglass::omega::words {
namespace {

using Ticks = std::chrono::duration<std::int64_t, std::centi>;

std::string describe(int error) { return std::generic_category().message(error); }

std::string pathOf(Value string) {
  if (string.text().find('\0') != std::string_view::npos) fail("a file's name can't hold a NUL");
  return std::string(string.text());
}

// A tab that was blocked in a read could not be stopped when the first one ends.
void readInput(Tab& tab, FunctionRef<void(Input&)> read) {
  if (tab.number != Tab::kFirst) fail("only tab 1 can read the input");
  Input& input = tab.world.input;
  if (input.hasBuffered()) {
    read(input);
  } else {
    tab.world.flush();
    tab.whileBlocked([&] { read(input); });
  }
  if (tab.isSafepointRequested()) tab.attend();
  if (input.error() != 0) fail("cannot read the input:", describe(input.error()));
}

std::int64_t cycleCount() {
#ifdef __x86_64__
  return static_cast<std::int64_t>(__builtin_ia32_rdtsc());
#else
  return runtime::Clock::now().time_since_epoch().count();
#endif
}

}  // namespace

Value print(Tab& tab, Operands operands) {
  tab.scratchText.clear();
  appendSource(tab.scratchText, tab.names, operands[0]);
  tab.world.write(tab.scratchText += '\n');
  return kNothing;
}

Value write(Tab& tab, Operands operands) {
  tab.scratchText.clear();
  appendPlain(tab.scratchText, tab.names, operands[0]);
  tab.world.write(tab.scratchText);
  return kNothing;
}

Value say(Tab& tab, Operands operands) {
  tab.scratchText.clear();
  appendPlain(tab.scratchText, tab.names, operands[0]);
  tab.world.write(tab.scratchText += '\n');
  return kNothing;
}

Value emit(Tab& tab, Operands operands) {
  const auto byte = static_cast<char>(operands[0].bits);
  tab.world.write({&byte, 1});
  return kNothing;
}

Value newline(Tab& tab, Operands) {
  tab.world.write("\n");
  return kNothing;
}

// These set up a window in the system that omega comes from.
Value ignoreColor(Tab&, Operands) { return kNothing; }
Value ignoreTitle(Tab&, Operands) { return kNothing; }

Value arguments(Tab& tab, Operands) {
  std::vector<Value> strings;
  strings.reserve(tab.world.arguments.size());
  for (const std::string& argument : tab.world.arguments) {
    strings.push_back(Value::of(tab.heap.newString(argument)));
  }
  return Value::of(tab.heap.newQuote(strings));
}

Value readLine(Tab& tab, Operands) {
  bool hasLine = false;
  readInput(tab, [&](Input& input) { hasLine = input.readLine(tab.scratchText); });
  if (hasLine) tab.stack.push(Value::of(tab.heap.newString(tab.scratchText)));
  tab.stack.push(Value::truth(hasLine));
  return kNothing;
}

Value readAll(Tab& tab, Operands) {
  std::string text;
  readInput(tab, [&](Input& input) { text = input.readAll(); });
  tab.stack.push(Value::of(tab.heap.newString(text)));
  return kNothing;
}

Value loadFile(Tab& tab, Operands operands) {
  try {
    tab.stack.push(Value::of(tab.heap.newString(readFile(pathOf(operands[0])))));
  } catch (const std::system_error& error) {
    fail(error.what());
  }
  return kNothing;
}

Value saveFile(Tab& tab, Operands operands) {
  const std::string_view bytes = operands[0].text();
  const std::string path = pathOf(operands[1]);
  tab.world.flush();  // The file may be where the output goes.
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  bool isWritten = file != nullptr;
  if (isWritten) {
    isWritten = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
    isWritten = std::fclose(file) == 0 && isWritten;
  }
  if (!isWritten) fail(formatted("cannot write {}: {}", path, describe(errno)));
  return kNothing;
}

Value ticks(Tab& tab, Operands) {
  return Value::small((runtime::Clock::now() - tab.world.started) / Ticks(1));
}

Value ticksPerSecond(Tab&, Operands) { return Value::small(Ticks::period::den); }

// One tick at a time, so that Ctrl-C is noticed.
Value sleep(Tab& tab, Operands operands) {
  if (operands[0].bits <= 0) return kNothing;
  tab.world.flush();
  const auto start = runtime::Clock::now();
  std::int64_t slept = 0;
  tab.waitUntil([&] {
    std::this_thread::sleep_until(start + Ticks(++slept));
    return slept == operands[0].bits;
  });
  return kNothing;
}

Value cycles(Tab&, Operands) { return Value::small(cycleCount()); }

Value dateAndTime(Tab& tab, Operands) {
  constexpr int kFirstYear = 1900;
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  gmtime_r(&now, &utc);
  for (const int field : {utc.tm_year + kFirstYear, utc.tm_mon + 1, utc.tm_mday, utc.tm_hour,
                          utc.tm_min, utc.tm_sec}) {
    tab.stack.push(Value::small(field));
  }
  return kNothing;
}

Value timeIt(Tab& tab, Operands operands) {
  const std::int64_t firstTick = ticks(tab, {}).bits;
  const std::int64_t firstCycle = cycleCount();
  tab.interpreter.call(operands[0]);
  const std::int64_t cyclesTaken = cycleCount() - firstCycle;
  tab.world.write(
      formatted("  took {} ticks, {} cycles\n", ticks(tab, {}).bits - firstTick, cyclesTaken));
  return kNothing;
}

}  // namespace hotglass::omega::words
