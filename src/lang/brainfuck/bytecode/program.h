// Translates source to bytecode lazily.
//
// One pass folds runs and pointer moves, replaces clear and multiply loops with arithmetic, and
// classifies the pointer movement of the other loops. The top level is translated in chunks and a
// long loop on first entry, so code that never runs costs only bracket matching.
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "lang/brainfuck/bytecode/bytecode.h"
#include "lang/brainfuck/dialect.h"
#include "lang/brainfuck/idiom.h"
#include "support/source.h"

namespace hotglass::brainfuck {

class Program {
 public:
  static constexpr std::size_t kMaxNesting = 1'000'000;

  // Throws ProgramError if the brackets do not match.
  Program(std::shared_ptr<const Source> source, Dialect dialect, IdiomSet disabledIdioms = {});

  const std::shared_ptr<const Source>& source() const { return source_; }
  const Dialect& dialect() const { return dialect_; }
  IdiomControl& getIdioms() { return idioms_; }
  const IdiomControl& getIdioms() const { return idioms_; }

  // Returns the next chunk of the top level as a run-once body, or null after the last. Invalidates
  // the previous chunk's operations, unless it was compiled.
  Loop* translateNextChunk();

  void translate(Loop& loop);

 private:
  class Translator;

  void matchBrackets();

  std::shared_ptr<const Source> source_;
  Dialect dialect_;
  IdiomControl idioms_;
  std::unordered_map<std::uint32_t, std::uint32_t> longLoopEnds_;  // Keyed by the start position.
  std::deque<Loop> loops_;
  std::vector<Op> pending_;  // The bodies that are being translated, innermost last.
  Loop* chunk_ = nullptr;
};

}  // namespace hotglass::brainfuck
