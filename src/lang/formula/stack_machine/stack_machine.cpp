#include "lang/formula/stack_machine/stack_machine.h"

#include <algorithm>

#include "lang/formula/analysis/simplify.h"
#include "lang/formula/jit/lowering.h"
#include "lang/formula/syntax/lexer.h"
#include "lang/formula/syntax/parser.h"
#include "support/format.h"

namespace hotglass::formula {
namespace {

// More than a level of either walk takes, in any kind of build.
constexpr std::size_t kStackBytesPerNode = 512;

constexpr std::string_view kVariables[] = {"x"};
constexpr Scope kScope{Domain::Integers, kVariables};
constexpr std::string_view kSymbols[] = {"+", "-", "*", "(", ")"};
constexpr std::string_view kBlanks = " \t\r";

[[noreturn]] void refuse(const Span& text, std::uint32_t offset, std::string_view why) {
  const Span token = tokenSpan(text.source, offset);
  throw ProgramError(formatted("'{}' {}", text.source->text.substr(offset, token.length), why),
                     token);
}

// The parser knows a larger language than this generator does.
void checkTokens(const Span& expression) {
  const auto text =
      std::string_view(expression.source->text).substr(0, expression.offset + expression.length);
  bool followsOperand = false;
  for (Token token = tokenAt(text, expression.offset); token.kind != Token::Kind::End;
       token = tokenAt(text, token.offset + token.text.size())) {
    const bool isOperand = token.kind == Token::Kind::Number || token.text == kVariables[0];
    if (!isOperand && std::ranges::count(kSymbols, token.text) == 0) {
      refuse(expression, token.offset, "is not x, a whole number, + - * or a parenthesis");
    }
    if (!followsOperand && (token.text == "-" || token.text == "+")) {
      refuse(expression, token.offset, "needs a left operand: the stack machine has no signs");
    }
    followsOperand = isOperand || token.text == ")";
  }
}

}  // namespace

StackMachine::StackMachine(const Span& expression, bool runsCode)
    : nodes_(treeOf(expression)),
      stack_(runtime::CallStack::kReserveBytes + nodes_.size() * kStackBytesPerNode) {
  stack_.run([&] { generate(nodes_.back(), 0); });
  emit({0x58, 0xc3});  // pop rax; ret
  if (runsCode && kHostRunsTheCode) installed_ = runtime::CodeBlock(code_);
}

codegen::MachineCode StackMachine::optimized(const Span& expression,
                                             const runtime::Options& options) {
  checkTokens(expression);
  ir::Function function = lowerTextbookFunction(simplify(parse(expression, kScope)));
  opt::optimize(function, opt::OptLevel::Optimized, options.optimizer);
  return codegen::generate(function, options.codegen);
}

std::vector<StackMachine::Node> StackMachine::treeOf(const Span& expression) {
  checkTokens(expression);
  const Program program = parse(expression, kScope);
  std::vector<Node> nodes;
  nodes.reserve(program.code.size());  // They point at each other.
  std::vector<const Node*> operands;
  for (const Instruction instruction : program.code) {
    Node& node = nodes.emplace_back(Node{instruction.op});
    if (node.op == Op::Constant) {
      node.literal = program.constants[instruction.operand];
      if (node.literal < 0 || node.literal > INT32_MAX) {
        refuse(expression, instruction.offset, "is too large: a literal must be below 2^31");
      }
    } else if (node.op != Op::Variable) {
      node.left = operands.end()[-2];
      node.right = operands.back();
      operands.resize(operands.size() - 2);
    }
    operands.push_back(&node);
  }
  return nodes;
}

// Emits code that pushes the node's value on top of `depth` others.
void StackMachine::generate(const Node& node, std::size_t depth) {
  maxDepth_ = std::max(maxDepth_, depth + 1);
  if (node.op == Op::Variable) return emit({0x57});  // push rdi

  if (node.op == Op::Constant) {
    emit({0x48, 0xc7, 0xc0});  // mov rax, n
    for (int shift = 0; shift < 32; shift += 8) emit({std::uint8_t(node.literal >> shift)});
  } else {
    generate(*node.left, depth);
    generate(*node.right, depth + 1);
    emit({0x59, 0x58});                                           // pop rcx; pop rax
    if (node.op == Op::Add) emit({0x48, 0x01, 0xc8});             // add rax, rcx
    if (node.op == Op::Subtract) emit({0x48, 0x29, 0xc8});        // sub rax, rcx
    if (node.op == Op::Multiply) emit({0x48, 0x0f, 0xaf, 0xc1});  // imul rax, rcx
  }
  emit({0x50});  // push rax
}

void StackMachine::emit(std::initializer_list<std::uint8_t> bytes) {
  code_.insert(code_.end(), bytes);
}

// Unsigned, so that it wraps as the machine does.
std::uint64_t StackMachine::evaluate(const Node& node, std::uint64_t x) {
  switch (node.op) {
    case Op::Constant: return node.literal;
    case Op::Variable: return x;
    case Op::Add: return evaluate(*node.left, x) + evaluate(*node.right, x);
    case Op::Subtract: return evaluate(*node.left, x) - evaluate(*node.right, x);
    default: return evaluate(*node.left, x) * evaluate(*node.right, x);
  }
}

Word StackMachine::call(Word x) {
  Word result = 0;
  stack_.run([&] {
    result = isNative() ? installed_.as<Word(Word)>()(x) : Word(evaluate(nodes_.back(), x));
  });
  return result;
}

Exercise parseExercise(const Span& line) {
  const auto text = std::string_view(line.source->text).substr(line.offset, line.length);
  const std::size_t bar = std::min(text.find('|'), text.size());
  Exercise exercise{{line.source, line.offset, static_cast<std::uint32_t>(bar)}};

  for (std::size_t start = text.find_first_not_of(kBlanks, bar + 1); start != text.npos;) {
    const std::string_view word = text.substr(start, text.find_first_of(kBlanks, start) - start);
    const std::optional<Word> value = parseNumber(Domain::Integers, word);
    if (!value) {
      throw ProgramError("expected a 64-bit integer as a value of x",
                         tokenSpan(line.source, line.offset + start));
    }
    exercise.arguments.push_back(*value);
    start = text.find_first_not_of(kBlanks, start + word.size());
  }
  return exercise;
}

}  // namespace hotglass::formula
