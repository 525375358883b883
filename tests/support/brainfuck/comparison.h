// Runs a program in one tier or as an executable, and compares that with the naive interpreter.
#pragma once

#include <span>
#include <string>

#include "lang/brainfuck/dialect.h"
#include "lang/brainfuck/idiom.h"
#include "runtime/jit.h"
#include "tests/support/process.h"
#include "tests/support/tiers.h"

namespace hotglass::brainfuck {

struct Result {
  std::string output;
  std::string error;
  std::string tape;
  runtime::Stats stats;
  IdiomHitCounts idiomHitCounts;
};

Result run(const std::string& text, const Dialect& dialect, const runtime::Options& options,
           const std::string& input = "", IdiomSet disabledIdioms = {});

harness::ProcessResult buildAndRun(const std::string& text, const Dialect& dialect,
                                   const std::string& input = "", IdiomSet disabledIdioms = {});

// Throws if the interpreter, one of the tiers or the executable is wrong. Returns false if the
// program does not end.
bool compareTiers(const std::string& text, const Dialect& dialect, const std::string& input,
                  std::span<const harness::Tier> tiers, bool buildsExecutable,
                  IdiomSet disabledIdioms = {});

}  // namespace hotglass::brainfuck
