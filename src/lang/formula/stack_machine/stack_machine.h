// The textbook code generator, for learning. It writes x86-64 bytes straight from the tree, and
// keeps every value on the machine's stack: no IR, no optimizer and no register allocator.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lang/formula/vm/bytecode.h"
#include "runtime/memory/call_stack.h"
#include "runtime/memory/code_heap.h"
#include "runtime/options.h"
#include "support/source.h"

namespace hotglass::formula {

#ifdef __x86_64__
inline constexpr bool kHostRunsTheCode = true;
#else
inline constexpr bool kHostRunsTheCode = false;
#endif

class StackMachine {
 public:
  // Compiles an expression of x, whole literals below 2^31, + - * and parentheses. With
  // `runsCode` false, or on another processor, calls walk the tree. Throws ProgramError.
  StackMachine(const Span& expression, bool runsCode);

  // What the optimizer and the back end make of the same function, for comparison.
  static codegen::MachineCode optimized(const Span& expression, const runtime::Options& options);

  // The body of `long f(long x)`.
  std::span<const std::uint8_t> code() const { return code_; }

  // The most values that are pushed at once.
  std::size_t maxDepth() const { return maxDepth_; }

  bool isNative() const { return static_cast<bool>(installed_); }
  Word call(Word x);

 private:
  struct Node {
    Op op;
    Word literal = 0;
    const Node* left = nullptr;
    const Node* right = nullptr;
  };

  static std::vector<Node> treeOf(const Span& expression);
  static std::uint64_t evaluate(const Node& node, std::uint64_t x);

  void generate(const Node& node, std::size_t depth);
  void emit(std::initializer_list<std::uint8_t> bytes);

  std::vector<Node> nodes_;   // The root is the last.
  runtime::CallStack stack_;  // A long sum is a deep tree, which both walks recurse through.
  std::vector<std::uint8_t> code_;
  std::size_t maxDepth_ = 0;
  runtime::CodeBlock installed_;
};

// A line of input: `EXPR | v v ...`.
struct Exercise {
  Span expression;
  std::vector<Word> arguments;
};

// Throws ProgramError.
Exercise parseExercise(const Span& line);

}  // namespace hotglass::formula
