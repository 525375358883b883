#include "lang/formula/syntax/parser.h"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>

#include "lang/formula/math/library.h"
#include "lang/formula/syntax/builtins.h"
#include "lang/formula/syntax/lexer.h"
#include "lang/formula/syntax/suggestions.h"
#include "support/format.h"
#include "support/spelling.h"

namespace hotglass::formula {
namespace {

enum class Precedence : std::uint8_t {
  Bracket,  // Only its closing token ends it.
  Conditional,
  Or,
  And,
  Not,
  BitOr,
  BitAnd,
  Complement,  // Of `~` before a comparison of doubles. Otherwise it is a prefix like `-`.
  Equality,
  Order,
  Shift,
  Sum,
  Product,
  Prefix,
  Power,
};

constexpr bool groupsLeft(Precedence precedence) {
  return precedence >= Precedence::Or && precedence <= Precedence::Product &&
         precedence != Precedence::Not && precedence != Precedence::Complement;
}

constexpr bool isComparison(Precedence precedence) {
  return precedence == Precedence::Equality || precedence == Precedence::Order;
}

struct Infix {
  std::string_view symbol;
  Op op;
  Precedence precedence;
};

constexpr Infix kInfixes[] = {
    {"*", Op::Multiply, Precedence::Product},
    {"+", Op::Add, Precedence::Sum},
    {"-", Op::Subtract, Precedence::Sum},
    {"/", Op::Divide, Precedence::Product},
    {"^", Op::Power, Precedence::Power},
    {"**", Op::Power, Precedence::Power},
    {"%", Op::Remainder, Precedence::Product},
    {"<", Op::Less, Precedence::Order},
    {"<=", Op::LessEqual, Precedence::Order},
    {">", Op::Greater, Precedence::Order},
    {">=", Op::GreaterEqual, Precedence::Order},
    {"==", Op::Equal, Precedence::Equality},
    {"!=", Op::NotEqual, Precedence::Equality},
    {"&&", Op::And, Precedence::And},
    {"||", Op::Or, Precedence::Or},
    {"and", Op::And, Precedence::And},
    {"or", Op::Or, Precedence::Or},
    {"&", Op::BitAnd, Precedence::BitAnd},
    {"|", Op::BitOr, Precedence::BitOr},
    {"<<", Op::ShiftLeft, Precedence::Shift},
    {">>", Op::ShiftRight, Precedence::Shift},
};

constexpr bool takesMore(Op op) { return op == Op::Min || op == Op::Max || op == Op::Add; }

constexpr bool yieldsTruth(Op op) { return op == Op::Not || (op >= Op::Less && op <= Op::Or); }

constexpr std::size_t kLongestQuote = 60;

// Spares a typical formula the reallocation of its vectors.
constexpr std::size_t kInitialCapacity = 16;

template <class Table>
auto* findNamed(const Table& table, std::string_view name) {
  const auto found = std::ranges::find_if(table, [&](auto& entry) { return entry.name == name; });
  return found == std::end(table) ? nullptr : &*found;
}

std::string quoted(std::string_view text) {
  if (!text.empty() && static_cast<unsigned char>(text[0]) < ' ') return "a control character";
  if (text.size() <= kLongestQuote) return formatted("'{}'", text);
  std::size_t length = kLongestQuote;
  while (length > 0 && (text[length] & 0xC0) == 0x80) --length;  // Keeps UTF-8 characters whole.
  return formatted("'{}...'", text.substr(0, length));
}

std::string_view resolveAlias(std::string_view name) {
  const auto* alias = findNamed(kFunctionAliases, name);
  return alias != nullptr ? alias->meaning : name;
}

// Something that has been opened, and whose last operand is still being read.
struct Pending {
  enum class Kind : std::uint8_t { Operator, Group, Call, Question };

  Kind kind;
  Precedence precedence = Precedence::Bracket;
  Instruction instruction{};  // What an operator or a call emits when it ends.
  std::uint32_t arguments = 0;
  std::uint32_t nesting = 0;
  bool followsTruth = false;               // Whether the previous operand is a truth value.
  const Definition* definition = nullptr;  // If set, a call inlines it instead of `instruction`.
};

// A variable or a named value.
struct NamedOperand {
  Instruction instruction;
  bool isTruth = false;
};

class Parser {
 public:
  Parser(const Span& text, const Scope& scope, bool isDefinition)
      : source_(text.source),
        text_(std::string_view(source_->text).substr(0, text.offset + text.length)),
        scope_(scope),
        isDefinition_(isDefinition),
        token_(tokenAt(text_, text.offset)) {
    program_.domain = scope.domain;
    program_.code.reserve(std::min<std::size_t>(text.length, kMaxInstructions));
    program_.constants.reserve(kInitialCapacity);
    program_.variables.reserve(scope.variables.size());
    pending_.reserve(kInitialCapacity);
    for (const std::string_view name : scope.variables) addVariable(name);
    for (const std::string_view name : scope.jacobianVariables) addJacobianVariable(name);
  }

  Program parseFormula() && {
    for (int position = 0; startsNamedValue(); ++position) {
      const std::string_view name = take().text;
      const Token equals = take();
      parseExpression();
      if (!accept(";") || token_.kind == Token::Kind::End) {
        fail(equals.offset,
             formatted("{} names a value, so '; RESULT' must follow; to compare, write '=='",
                       quoted(equals.text)));
      }
      names_.insert_or_assign(name, NamedOperand{{Op::Named, position}, isTruth_});
    }
    token_.text == "[" ? parseResultList() : parseExpression();
    const Token last = token_;
    if (accept(";") && token_.kind != Token::Kind::End) {
      fail(last.offset,
           "only a named value, such as 'd = x - y', may come before ';'; "
           "for several results write '[a, b]'");
    }
    if (program_.derivativeRequest != nullptr) finishDerivativeRequest();
    return std::move(program_);
  }

 private:
  Token peek() const { return tokenAt(text_, token_.offset + token_.text.size()); }
  Token take() { return std::exchange(token_, peek()); }

  DerivativeRequest& requestDerivatives(std::uint32_t offset) {
    if (program_.derivativeRequest == nullptr) {
      program_.derivativeRequest =
          std::make_unique<DerivativeRequest>(DerivativeRequest{source_, offset});
    }
    return *program_.derivativeRequest;
  }

  void addJacobianVariable(std::string_view name) {
    if (!isForDoubles()) fail(token_.offset, "a formula of integers has no Jacobian");
    const auto found = names_.find(name);
    if (found == names_.end()) {
      fail(token_.offset,
           formatted("the Jacobian's variable {} is not a given variable", quoted(name)));
    }
    requestDerivatives(token_.offset)
        .jacobianVariables.push_back(found->second.instruction.operand);
  }

  // Adds the derivatives of the host's functions that are called, their derivatives, and so on.
  void finishDerivativeRequest() {
    DerivativeRequest& request = *program_.derivativeRequest;
    if (!request.jacobianVariables.empty()) program_.hasResultList = true;
    for (int index = 0; index < std::ssize(program_.calls); ++index) {
      for (const HostDerivative& partial : scope_.derivatives) {
        if (partial.function != program_.calls[index].name) continue;
        const std::size_t arity = program_.calls[index].function.arity;
        const auto* derivative = findNamed(scope_.functions, partial.derivative);
        if (derivative == nullptr || derivative->meaning.arity != arity) {
          fail(request.offset,
               formatted("the derivative {} of {} must be a host function of arity {}",
                         quoted(partial.derivative), quoted(partial.function), arity));
        }
        request.hostPartials.push_back({index, partial.argumentIndex, addHostCall(*derivative)});
      }
    }
  }

  void parseResultList() {
    if (!scope_.allowsResultList) fail(token_.offset, "expected one result, found a list");
    take();
    program_.hasResultList = true;
    for (parseExpression(); accept(","); parseExpression()) ++program_.resultCount;
    if (!accept("]")) expected("',' or ']'");
    if (token_.kind != Token::Kind::End && token_.text != ";") expected("the end of the formula");
  }

  // Skips `var` if that is a keyword here.
  bool startsNamedValue() {
    if (token_.kind != Token::Kind::Name) return false;
    Token next = peek();
    if (next.kind == Token::Kind::Name && token_.text == "var") {
      const Token after = tokenAt(text_, next.offset + next.text.size());
      if (after.text != "=" && after.text != ":=") return false;
      token_ = std::exchange(next, after);
    }
    return next.text == "=" || next.text == ":=";
  }

  bool isForDoubles() const { return scope_.domain == Domain::Doubles; }

  bool accept(std::string_view symbol) {
    if (token_.text != symbol) return false;
    take();
    return true;
  }

  [[noreturn]] void fail(std::uint32_t offset, const std::string& message) const {
    throw ProgramError(message, tokenSpan(source_, offset));
  }

  [[noreturn]] void expected(std::string_view what) const {
    const bool isEnd = token_.kind == Token::Kind::End;
    fail(token_.offset, formatted("expected {}, found {}", what,
                                  isEnd ? "the end of the formula" : quoted(token_.text)));
  }

  void failIfAmbiguous(const Token& token) const {
    if (const auto* advice = findNamed(kAmbiguousSpellings, token.text)) {
      fail(token.offset, formatted("{} is ambiguous: {}", quoted(token.text), advice->meaning));
    }
  }

  [[noreturn]] void failAtBitwise(std::uint32_t offset, std::string_view alternative) const {
    fail(offset,
         formatted("{} needs truth values or integers; to test doubles for zero, write '{}'",
                   quoted(tokenAt(text_, offset).text), alternative));
  }

  void emit(Instruction instruction) {
    if (program_.code.size() == kMaxInstructions) {
      fail(instruction.offset,
           formatted("the formula has more than {} operations and operands", kMaxInstructions));
    }
    if (instruction.op == Op::Variable) program_.variables.markUsed(instruction.operand);
    if (!isMarker(instruction.op)) {
      stackDepth_ += 1 - static_cast<int>(program_.inputCount(instruction));
    }
    if (instruction.op != Op::KeepLast) isTruth_ = yieldsTruth(instruction.op);
    program_.code.push_back(instruction);
  }

  // Emits the instruction of `pending`, whose last operand has just been emitted.
  void emitPending(const Pending& pending) {
    Instruction instruction = pending.instruction;
    const bool hasTruthOperands = pending.followsTruth && isTruth_;
    switch (instruction.op) {
      case Op::Complement:
        if (isTruth_) instruction.op = Op::Not;
        if (!isTruth_ && isForDoubles()) failAtBitwise(instruction.offset, "!");
        return emit(instruction);
      case Op::BitAnd:
      case Op::BitOr:
        if (!hasTruthOperands && isForDoubles()) {
          failAtBitwise(instruction.offset, instruction.op == Op::BitAnd ? "&&" : "||");
        }
        [[fallthrough]];
      case Op::Choose:
        emit(instruction);
        isTruth_ = hasTruthOperands;
        return;
      default: return emit(instruction);
    }
  }

  void emitConstant(Word value, std::uint32_t offset) {
    emit({Op::Constant, static_cast<int>(program_.constants.size()), offset});
    program_.constants.push_back(value);
  }

  Instruction addVariable(std::string_view name) {
    const Instruction variable{Op::Variable, static_cast<int>(program_.variables.size())};
    if (program_.variables.size() == kMaxVariables) {
      fail(token_.offset, formatted("there are more than {} variables", kMaxVariables));
    }
    if (!names_.emplace(name, NamedOperand{variable}).second) {
      fail(token_.offset, formatted("the variable {} is given twice", quoted(name)));
    }
    program_.variables.add(name);
    return variable;
  }

  void open(Pending pending) {
    const std::uint32_t outer = pending_.empty() ? 0 : pending_.back().nesting;
    const bool isNested = !groupsLeft(pending.precedence) || pending.instruction.op == Op::KeepLast;
    pending.nesting = outer + (isNested ? 1 : 0);
    if (pending.nesting > kMaxNesting) {
      fail(pending.instruction.offset,
           formatted("the nesting is deeper than the limit of {} levels", kMaxNesting));
    }
    pending_.push_back(pending);
  }

  void openOperator(Op op, Precedence precedence, std::uint32_t offset) {
    open({Pending::Kind::Operator, precedence, {op, 0, offset}, 0, 0, isTruth_});
  }

  // Ends the operators that keep the latest operand from one of this precedence.
  void reduce(Precedence next) {
    for (; !pending_.empty(); pending_.pop_back()) {
      Pending& last = pending_.back();
      if (last.precedence < next || (last.precedence == next && !groupsLeft(next))) break;
      // `~x > 1` can only mean `~(x > 1)` if x is a double.
      if (last.instruction.op == Op::Complement && next > Precedence::Complement && !isTruth_ &&
          isForDoubles()) {
        last.precedence = Precedence::Complement;
        break;
      }
      emitPending(last);
    }
  }

  // Prepares for a comparison operator of `precedence` at `offset`. If the pending operator has the
  // same precedence, emits it as a link of a chain: `a < b` becomes `a < b && b`, with `b`
  // evaluated once.
  void beginComparison(Precedence precedence, std::uint32_t offset) {
    reduce(precedence == Precedence::Equality ? Precedence::Order : Precedence::Shift);
    if (pending_.empty() || pending_.back().precedence != precedence) return;
    const Instruction link = pending_.back().instruction;
    pending_.pop_back();
    const int rightIndex = stackDepth_ - 1;
    emit({Op::Named, rightIndex - 1, link.offset});
    emit({Op::Named, rightIndex, link.offset});
    emit(link);
    emit({Op::Then, 0, offset});
    emit({Op::Named, rightIndex, offset});
    open({Pending::Kind::Operator, precedence, {Op::KeepLast, 2, offset}});
    openOperator(Op::And, precedence, offset);
  }

  // Ends every operator in the innermost bracket, and says whether that is of this kind.
  bool reduceTo(Pending::Kind kind) {
    reduce(Precedence::Bracket);
    return !pending_.empty() && pending_.back().kind == kind;
  }

  void parseExpression() {
    do {
      parseOperand();
      while (token_.text == ")") closeParenthesis();
    } while (parseInfix());

    const bool isEnd = token_.kind == Token::Kind::End || token_.text == ";";
    const bool endsElement = program_.hasResultList && (token_.text == "," || token_.text == "]");
    if (!isEnd && !endsElement) {
      failIfAmbiguous(token_);
      expected("an operator");
    }
    reduce(Precedence::Bracket);
    if (!pending_.empty()) expectedClosing();
  }

  [[noreturn]] void expectedClosing() const {
    if (pending_.empty()) expected("an operator");
    expected(pending_.back().kind == Pending::Kind::Question ? "':'" : "')'");
  }

  // Reads a number or a name, and whatever opens before it.
  void parseOperand() {
    for (;;) {
      const std::uint32_t offset = token_.offset;
      if (token_.kind == Token::Kind::Number) return parseLiteral();
      if (token_.kind == Token::Kind::Name) {
        const Token name = take();
        if (name.text == "not" && isNotOperator()) {
          openOperator(Op::Not, Precedence::Not, offset);
          continue;
        }
        if (!accept("(")) return emitName(name);
        open(resolveCall(name));
        if (token_.text == ")") return;
        pending_.back().arguments = 1;
      } else if (accept("(")) {
        open({.kind = Pending::Kind::Group, .instruction = {.offset = offset}});
      } else if (accept("-")) {
        openOperator(Op::Negate, Precedence::Prefix, offset);
      } else if (accept("!")) {
        openOperator(Op::Not, Precedence::Prefix, offset);
      } else if (accept("~")) {
        openOperator(Op::Complement, Precedence::Prefix, offset);
      } else if (!accept("+")) {
        if (token_.text == "//") failIfAmbiguous(token_);
        expected("a number, a name or '('");
      }
    }
  }

  bool isAvailable(std::string_view name) const {
    return scope_.availableNames && std::ranges::count(*scope_.availableNames, name) != 0;
  }

  bool findsAnyName() const { return scope_.findsVariables && !scope_.availableNames; }

  // Whether the `not` before the current token is the operator. It is a name wherever it can be.
  bool isNotOperator() const {
    if (token_.text == "(") return findNamed(scope_.functions, "not") == nullptr;
    if (token_.text == "-" || token_.text == "+") {
      return !names_.contains("not") && findNamed(scope_.constants, "not") == nullptr &&
             !isAvailable("not") && !findsAnyName();
    }
    return token_.kind == Token::Kind::Name || token_.kind == Token::Kind::Number ||
           token_.text == "!" || token_.text == "~";
  }

  const Infix* findInfix() const {
    const auto* infix = std::ranges::find(kInfixes, token_.text, &Infix::symbol);
    return infix != std::end(kInfixes) ? infix : nullptr;
  }

  // Reads what stands between two operands, if there is such a thing.
  bool parseInfix() {
    const std::uint32_t offset = token_.offset;
    if (token_.kind == Token::Kind::End) return false;
    if (token_.text == ",") {
      if (program_.hasResultList && !reduceTo(Pending::Kind::Call)) return false;
      parseComma();
      return true;
    }
    if (const Infix* infix = findInfix()) {
      if (infix->precedence == Precedence::Shift && isForDoubles()) {
        fail(offset, formatted("{} needs integers; to scale a double, write 'x * 2^n'",
                               quoted(token_.text)));
      }
      if (isComparison(infix->precedence)) {
        beginComparison(infix->precedence, offset);
      } else {
        reduce(infix->precedence);
      }
      if (infix->op == Op::And) emit({Op::Then, 0, offset});
      if (infix->op == Op::Or) emit({Op::Otherwise, 0, offset});
      openOperator(infix->op, infix->precedence, offset);
    } else if (token_.text == "?") {
      reduce(Precedence::Conditional);
      emit({Op::Then, 0, offset});
      open({Pending::Kind::Question, Precedence::Bracket, {Op::Choose, 0, offset}});
    } else if (token_.text == ":") {
      if (!reduceTo(Pending::Kind::Question)) fail(offset, "this ':' has no '?' before it");
      pending_.back().followsTruth = isTruth_;
      emit({Op::Else, 0, offset});
      pending_.back().kind = Pending::Kind::Operator;
      pending_.back().precedence = Precedence::Conditional;
    } else {
      return false;
    }
    take();
    return true;
  }

  void parseComma() {
    if (!reduceTo(Pending::Kind::Call)) {
      failIfAmbiguous(token_);
      expectedClosing();
    }
    const std::uint32_t offset = take().offset;
    Pending& call = pending_.back();
    ++call.arguments;
    if (call.instruction.op == Op::Choose) {
      call.followsTruth = isTruth_;
      emit({call.arguments == 2 ? Op::Then : Op::Else, 0, offset});
    } else if (call.arguments > 2 && takesMore(call.instruction.op)) {
      // The arguments are combined as they come, which keeps the stack shallow.
      emit(call.instruction);
    }
  }

  void closeParenthesis() {
    const bool isCall = reduceTo(Pending::Kind::Call);
    if (isCall) {
      emitCall(pending_.back());
    } else if (!reduceTo(Pending::Kind::Group)) {
      if (pending_.empty()) fail(token_.offset, "this ')' has no '(' before it");
      expectedClosing();
    }
    pending_.pop_back();
    take();

    // `not` is a function in some dialects, and an operator in others.
    if (isCall || pending_.empty() || pending_.back().precedence != Precedence::Not) return;
    if (const Infix* infix = findInfix(); infix != nullptr && infix->precedence > Precedence::Not) {
      fail(pending_.back().instruction.offset,
           formatted("'not (a) {0} b' is ambiguous: write '(not a) {0} b' or 'not (a {0} b)'",
                     infix->symbol));
    }
  }

  void parseLiteral() {
    const Token literal = take();
    std::optional<Word> value = parseNumber(scope_.domain, literal.text);
    // The size of the most negative integer fits only with its sign. Negating it changes nothing.
    if (!value && !pending_.empty() && pending_.back().instruction.op == Op::Negate) {
      value = parseNumber(scope_.domain, formatted("-{}", literal.text));
    }
    if (!value) {
      const bool isNumber = parseNumber(Domain::Doubles, literal.text).has_value();
      fail(literal.offset, formatted("{} is not {}", quoted(literal.text),
                                     isNumber ? "a 64-bit integer" : "a number"));
    }
    emitConstant(*value, literal.offset);
  }

  void emitName(const Token& name) {
    if (const auto found = names_.find(name.text); found != names_.end()) {
      const NamedOperand& named = found->second;
      emit({named.instruction.op, named.instruction.operand, name.offset});
      isTruth_ = named.isTruth;
      return;
    }
    if (!isAvailable(name.text)) {
      if (tryEmitConstant(name)) return;
      if (!scope_.findsVariables) failAtUnknownName(name);
    }
    emit({Op::Variable, addVariable(name.text).operand, name.offset});
  }

  bool tryEmitConstant(const Token& name) {
    if (const auto* constant = findNamed(scope_.constants, name.text)) {
      emitConstant(constant->meaning, name.offset);
      return true;
    }
    const Binding<double>* builtIn = findNamed(kReservedConstants, name.text);
    if (builtIn == nullptr && !findsAnyName()) {
      if (name.text == "true" || name.text == "false") {
        emitConstant(encodeInteger(name.text == "true"), name.offset);
        isTruth_ = true;
        return true;
      }
      builtIn = findNamed(kOtherConstants, name.text);
    }
    if (builtIn == nullptr || !isForDoubles()) return false;
    emitConstant(std::bit_cast<Word>(builtIn->meaning), name.offset);
    return true;
  }

  Word encodeInteger(Word value) const {
    return isForDoubles() ? std::bit_cast<Word>(static_cast<double>(value)) : value;
  }

  [[noreturn]] void failAtUnknownName(const Token& name) const {
    const std::string_view function = resolveAlias(name.text);
    if (findNamed(scope_.functions, name.text) || findNamed(kInstructionFunctions, function) ||
        findNamed(kMathFunctions, function) || findNamed(kDefinitions, function)) {
      fail(name.offset, formatted("the function {} needs '('", quoted(name.text)));
    }
    std::vector<std::string_view> known;
    if (scope_.availableNames)
      known.assign(scope_.availableNames->begin(), scope_.availableNames->end());
    for (const auto& constant : scope_.constants) known.push_back(constant.name);
    for (const auto& entry : names_) known.push_back(entry.first);
    fail(name.offset, formatted("unknown name {}{}", quoted(name.text),
                                didYouMean(nearestName(name.text, known))));
  }

  // Returns the index of `host` in Program::calls.
  int addHostCall(const Binding<HostFunction>& host) {
    const HostCall* call = findNamed(program_.calls, host.name);
    if (call == nullptr) {
      call = &program_.calls.emplace_back(HostCall{host.meaning, std::string(host.name)});
    }
    return static_cast<int>(call - program_.calls.data());
  }

  Pending resolveCall(const Token& name) {
    Pending call{.kind = Pending::Kind::Call, .instruction = {.offset = name.offset}};
    if (const auto* host = findNamed(scope_.functions, name.text)) {
      call.instruction = {Op::Host, addHostCall(*host), name.offset};
    } else if (!resolveBuiltIn(name.text, call) && !resolveBuiltIn(resolveAlias(name.text), call)) {
      failIfAmbiguous(name);
      fail(name.offset, formatted("unknown function {}{}", quoted(name.text),
                                  didYouMean(suggestFunction(name.text, scope_))));
    }
    if (!isForDoubles() && !acceptsIntegers(call)) {
      fail(name.offset, formatted("the function {} is not for integers", quoted(name.text)));
    }
    return call;
  }

  // Sets the target of `call`, or returns false if there is no built-in function `name`.
  bool resolveBuiltIn(std::string_view name, Pending& call) const {
    const Binding<Op>* function = findNamed(kInstructionFunctions, name);
    if (function == nullptr && isDefinition_) function = findNamed(kInternalFunctions, name);
    if (function != nullptr) {
      call.instruction.op = function->meaning;
      return true;
    }
    if (const MathInfo* maths = findNamed(kMathFunctions, name)) {
      call.instruction.op = Op::Maths;
      call.instruction.operand = static_cast<int>(maths - std::begin(kMathFunctions));
      return true;
    }
    call.definition = findNamed(kDefinitions, name);
    if (call.definition == nullptr && isDefinition_)
      call.definition = findNamed(kInternalDefinitions, name);
    return call.definition != nullptr;
  }

  static bool acceptsIntegers(const Pending& call) {
    if (call.definition != nullptr) return !call.definition->forIntegers.empty();
    const Op op = call.instruction.op;
    if (op != Op::Maths) return op != Op::CopySign && op != Op::Diff;
    return isRounding(static_cast<MathFunction>(call.instruction.operand));
  }

  void emitCall(const Pending& call) {
    const Op op = call.instruction.op;
    const std::uint32_t offset = call.instruction.offset;
    const std::size_t arity =
        call.definition != nullptr ? call.definition->arity : program_.inputCount(call.instruction);
    if (call.arguments < arity || (call.arguments > arity && !takesMore(op))) {
      fail(offset, formatted("{} takes {}{} argument{}, not {}",
                             quoted(tokenAt(text_, offset).text), takesMore(op) ? "at least " : "",
                             arity, arity == 1 ? "" : "s", call.arguments));
    }
    if (call.definition != nullptr) return inlineDefinition(*call.definition, offset);
    if (op == Op::Diff) {
      if (program_.code.back().op != Op::Variable) {
        fail(program_.code.back().offset, "the second argument of 'diff' must be a variable");
      }
      requestDerivatives(offset);
    }
    // Rounding leaves an integer as it is.
    if (op != Op::Maths || isForDoubles()) emitPending(call);
    if (op == Op::Maths) isTruth_ = false;
    if (op == Op::Add && tokenAt(text_, offset).text == "avg") {
      emitConstant(encodeInteger(call.arguments), offset);
      emit({Op::Divide, 0, offset});
    }
  }

  // The arguments stay on the stack, where the body reads them as it reads named values.
  void inlineDefinition(const Definition& definition, std::uint32_t offset) {
    const Program body = parseDefinition(
        isForDoubles() ? definition.forDoubles : definition.forIntegers, scope_.domain);
    const int bodyIndex = stackDepth_;
    const int argumentIndex = bodyIndex - static_cast<int>(definition.arity);
    for (const Instruction instruction : body.code) {
      switch (instruction.op) {
        case Op::Constant: emitConstant(body.constants[instruction.operand], offset); break;
        case Op::Variable: emit({Op::Named, argumentIndex + instruction.operand, offset}); break;
        case Op::Named: emit({Op::Named, bodyIndex + instruction.operand, offset}); break;
        default: emit({instruction.op, instruction.operand, offset});
      }
    }
    emit({Op::KeepLast, stackDepth_ - 1 - argumentIndex, offset});
  }

  const std::shared_ptr<const Source>& source_;
  const std::string_view text_;
  const Scope& scope_;
  const bool isDefinition_;
  Token token_;
  Program program_;
  int stackDepth_ = 0;    // The number of values on the stack after the code emitted so far.
  bool isTruth_ = false;  // Whether the top value is a truth value.
  std::vector<Pending> pending_;
  std::unordered_map<std::string_view, NamedOperand> names_;
};

}  // namespace

Program parse(const Span& text, const Scope& scope) {
  return Parser(text, scope, /*isDefinition=*/false).parseFormula();
}

Program parseDefinition(std::string_view text, Domain domain) {
  static constexpr std::string_view kParameters[] = {"a", "b", "c", "r"};
  const Span span = wholeOf(makeSource("definition", std::string(text)));
  const Scope scope{domain, kParameters};
  return Parser(span, scope, /*isDefinition=*/true).parseFormula();
}

Span wholeOf(std::shared_ptr<const Source> source) {
  const std::size_t length = source->text.size();
  if (length > kMaxSourceBytes) {
    throw ProgramError(formatted("the formula is longer than {} bytes", kMaxSourceBytes), {});
  }
  const std::uint32_t start = source->text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  return {std::move(source), start, static_cast<std::uint32_t>(length - start)};
}

Span tokenSpan(std::shared_ptr<const Source> source, std::uint32_t offset) {
  const auto length = static_cast<std::uint32_t>(tokenAt(source->text, offset).text.size());
  return {std::move(source), offset, length};
}

}  // namespace hotglass::formula
