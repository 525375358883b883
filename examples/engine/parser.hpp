// Mini's front end: checks types and emits bytecode for a stack machine, in one pass.
#pragma once

#include <charconv>
#include <cmath>
#include <fstream>
#include <hotglass/engine.hpp>
#include <iostream>

using namespace hotglass;
using ir::Condition, ir::Opcode, ir::Value, std::int64_t, std::size_t;

enum Type { Int, Float, Ints, Floats };
enum class Op { Entry, Loop, Const, Get, Set, Pop, Math, Load, Store, Jump, Branch, Call, Return };

struct Function {
  std::string name;
  std::vector<Type> parameters;
  Type result;
  Op op = Op::Call;
  Opcode opcode{};  // For Op::Math.
  Condition condition{};
  void* address = nullptr;  // Of a C function.
  size_t start = 0, end = 0;
};

struct Instruction {
  Op op;
  int64_t operand = 0;        // A constant, a variable, a count, a function or a jump target.
  std::vector<Type> types{};  // Of a constant, or of the variables at a loop.
  ir::SourceRange range{};
  frontend::BranchProfile<std::uint32_t> profile{};
};

[[noreturn]] inline void fail(const char* expected) {
  std::cerr << "error: expected " << expected << '\n';
  std::fflush(stdout), std::_Exit(1);
}

// An array is the address of its length, which the elements follow. It lives until the end.
inline int64_t allocate(int64_t length) {
  static std::vector<std::vector<int64_t>> arrays;
  if (length < 0 || length >= 1 << 28) fail("0 <= length < 2^28");
  arrays.emplace_back(length + 1).front() = length;
  return reinterpret_cast<int64_t>(arrays.back().data());
}
inline int64_t printInt(int64_t value) { return std::printf("%ld\n", value); }
inline int64_t printFloat(double value) { return std::printf("%.9f\n", value); }

class Program {
 public:
  explicit Program(const char* file) : path(file != nullptr ? file : "") {
    if (!std::getline(std::ifstream(path), text, '\0')) fail("a readable file");
    addBuiltins();
    for (take(); !token_.empty();) parseFunction();
    const Function& main = functions.back();
    require(main.name == "main" && main.result == Int && main.parameters.empty(),
            "(fn main int ()");
  }

  std::string path, text;
  std::vector<Instruction> code;
  std::vector<Function> functions;

 private:
  void addBuiltins() {
    using enum Opcode;
    // clang-format off
    functions = {
        {"ints", {Int}, Ints, Op::Call, {}, {}, reinterpret_cast<void*>(allocate)},
        {"floats", {Int}, Floats, Op::Call, {}, {}, reinterpret_cast<void*>(allocate)},
        {"print", {Int}, Int, Op::Call, {}, {}, reinterpret_cast<void*>(printInt)},
        {"print", {Float}, Int, Op::Call, {}, {}, reinterpret_cast<void*>(printFloat)},
        {"get", {Ints, Int}, Int, Op::Load},       {"get", {Floats, Int}, Float, Op::Load},
        {"put", {Ints, Int, Int}, Int, Op::Store}, {"put", {Floats, Int, Float}, Float, Op::Store},
        {"+", {Int, Int}, Int, Op::Math, Add},     {"+", {Float, Float}, Float, Op::Math, FAdd},
        {"-", {Int, Int}, Int, Op::Math, Sub},     {"-", {Float, Float}, Float, Op::Math, FSub},
        {"*", {Int, Int}, Int, Op::Math, Mul},     {"*", {Float, Float}, Float, Op::Math, FMul},
        {"/", {Int, Int}, Int, Op::Math, Div},     {"/", {Float, Float}, Float, Op::Math, FDiv},
        {"%", {Int, Int}, Int, Op::Math, Rem},     {"sqrt", {Float}, Float, Op::Math, FSqrt},
        {"=", {Int, Int}, Int, Op::Math, Compare}, {"float", {Int}, Float, Op::Math, IntToFloat},
        {"<", {Int, Int}, Int, Op::Math, Compare, Condition::Less},
        {"<", {Float, Float}, Int, Op::Math, FCompare, Condition::Less}};
    // clang-format on
  }

  void require(bool holds, const char* expected) const {
    if (holds) return;
    const std::string before = text.substr(0, previous_.offset);
    std::cerr << path << ':' << std::ranges::count(before, '\n') + 1 << ':'
              << before.size() - before.rfind('\n') << ": ";
    fail(expected);
  }

  std::string take() {
    previous_ = range_;
    const size_t start = text.find_first_not_of(" \t\r\n", range_.offset + range_.length);
    range_.offset = std::min(start, text.size());
    const std::string_view rest = std::string_view(text).substr(range_.offset);
    const auto next = rest.substr(0, std::max<size_t>(rest.find_first_of("() \t\r\n"), 1));
    range_.length = next.size();
    return std::exchange(token_, next);
  }
  bool accept(const char* token) { return token_ == token && !take().empty(); }
  void expect(const char* token) { require(take() == token, token); }

  size_t emit(Op op, int64_t operand = 0, std::vector<Type> types = {}) {
    code.push_back({op, operand, std::move(types), previous_});
    return code.size() - 1;
  }

  Type parseType() {
    const std::vector<std::string> names{"int", "float", "ints", "floats"};
    const auto found = std::ranges::find(names, take());
    require(found != names.end(), "a type");
    return static_cast<Type>(found - names.begin());
  }

  // (fn NAME TYPE (NAME TYPE ...) STATEMENT ... (return VALUE))
  void parseFunction() {
    expect("("), expect("fn");
    Function& function = functions.emplace_back(Function{take(), {}, parseType()});
    function.start = emit(Op::Entry);
    names_.clear(), types_.clear();
    for (expect("("); !accept(")"); types_.push_back(parseType())) names_.push_back(take());
    function.parameters = types_;
    while (parseStatement() != "return") continue;
    expect(")");
    function.end = code.size();
  }

  // Returns the statement's first word. A variable is a slot of the stack, until its block ends.
  std::string parseStatement() {
    expect("(");
    std::string word = take();
    if (word == "if" || word == "while") {
      const size_t loop = word == "while" ? emit(Op::Loop, 0, types_) : 0;
      require(parseValue() == Int, "an int");
      const size_t branch = emit(Op::Branch), outerCount = names_.size();
      while (token_ != ")") parseStatement();
      emit(Op::Pop, static_cast<int64_t>(names_.size() - outerCount));
      names_.resize(outerCount), types_.resize(outerCount);
      if (word == "while") code[loop].operand = emit(Op::Jump, static_cast<int64_t>(loop)) + 1;
      code[branch].operand = std::ssize(code);
    } else if (word == "let") {
      const std::string name = take();
      types_.push_back(parseValue()), names_.push_back(name);
    } else if (word == "set" || word == "return") {
      const int64_t slot = word == "set" ? findVariable(take()) : -1;
      require(parseValue() == (slot < 0 ? functions.back().result : types_[slot]), "another type");
      emit(slot < 0 ? Op::Return : Op::Set, slot);
    } else {
      parseCall(word), emit(Op::Pop, 1);
    }
    return expect(")"), word;
  }

  Type parseValue() {
    const std::string word = take();
    if (word == "(") {
      const Type type = parseCall(take());
      return expect(")"), type;
    }
    const auto parse = [&, end = word.data() + word.size()](auto& number) {
      return std::from_chars(word.data(), end, number) == std::from_chars_result{end, {}};
    };
    if (int64_t n = 0; parse(n)) return emit(Op::Const, n, {Int}), Int;
    if (double x = 0; parse(x)) return emit(Op::Const, std::bit_cast<int64_t>(x), {Float}), Float;
    return types_[code[emit(Op::Get, findVariable(word))].operand];
  }

  Type parseCall(const std::string& name) {
    const ir::SourceRange range = previous_;
    std::vector<Type> arguments;
    while (token_ != ")") arguments.push_back(parseValue());
    previous_ = range;
    const auto callee = std::ranges::find_if(functions, [&](const Function& function) {
      return function.name == name && function.parameters == arguments;
    });
    require(callee != functions.end(), "a function that takes these arguments");
    return emit(callee->op, callee - functions.begin()), callee->result;
  }

  int64_t findVariable(const std::string& name) const {
    const auto found = std::find(names_.rbegin(), names_.rend(), name);
    require(found != names_.rend(), "a variable");
    return names_.rend() - found - 1;
  }

  std::string token_;
  ir::SourceRange range_, previous_;
  std::vector<std::string> names_;  // Of the variables in scope.
  std::vector<Type> types_;
};
