#include "tests/support/formula/random_formula.h"

#include <bit>
#include <cmath>

#include "lang/formula/math/library.h"
#include "lang/formula/syntax/builtins.h"
#include "support/format.h"

namespace hotglass::formula {
namespace {

constexpr std::string_view kVariables[] = {"x", "y", "z"};

double mixDoubles(void* /*data*/, const double* arguments) {
  return arguments[0] - 2 * arguments[1];
}
Word mixIntegers(void* /*data*/, const Word* arguments) {
  return arguments[0] ^ (arguments[1] >> 1);
}

class Generator {
 public:
  Generator(harness::RandomSource& random, Domain domain)
      : random_(random), isInteger_(domain == Domain::Integers), callsHost_(random.drawOneIn(8)) {}

  std::string formula() {
    const std::string definitions = generateDefinitions();
    return definitions + expression(1 + random_.drawBelow(5));
  }

  ResultList generateResultList() {
    ResultList list{generateDefinitions(), {expression(2)}};
    random_.generateRepeated(random_.drawBelow(6), [&] { list.results.push_back(expression(3)); });
    return list;
  }

 private:
  // A named value may hide a variable, or an earlier one.
  std::string generateDefinitions() {
    std::string text;
    random_.generateRepeated(random_.chooseAmong({0, 1, 1, 2, 6}), [&] {
      const std::string name = random_.chooseAmong({"z", "u", "v", "w"});
      text += formatted("{} {} ", name, random_.chooseAmong({"=", ":="}));
      text += expression(2) + "; ";
      names_.push_back(name);
    });
    return text;
  }

  std::string leaf() {
    if (!random_.drawOneIn(3)) return random_.chooseElement(names_);
    if (!random_.drawOneIn(3))
      return random_.chooseAmong({"0", "1", "2", "3", "(-1)", "(-0)", "4"});
    return isInteger_
               ? random_.chooseAmong({"7", "(-8)", "1000003", "0x100000000", "9223372036854775807"})
               : random_.chooseAmong({".5", "0.1", "pi", "1e308", "5e-324", "(1/0)", "(0/0)"});
  }

  std::string expression(int depth) {
    std::string text;
    random_.generateGroup(
        [&] { text = random_.drawBelow(8) == 0 || depth == 0 ? leaf() : operation(depth - 1); });
    return text;
  }

  std::string generateTruth(int depth) {
    const int kind = depth == 0 ? 0 : random_.drawKind(4);
    if (kind == 1) return "(~" + generateTruth(depth - 1) + ")";
    if (kind == 2) return "(not (" + expression(depth - 1) + "))";
    const std::string a = kind == 0 ? expression(depth) : generateTruth(depth - 1);
    const std::string b = kind == 0 ? expression(depth) : generateTruth(depth - 1);
    return formatted(
        "({} {} {})", a,
        kind == 0 ? random_.chooseAmong({"<", "!=", "and", "or"}) : random_.chooseAmong({"&", "|"}),
        b);
  }

  std::string generateCall(std::string_view name, std::size_t arity, int depth) {
    std::string text = std::string(name) + "(" + expression(depth);
    while (--arity > 0) text += ", " + expression(depth);
    return text + ")";
  }

  std::string generateBitwise(int depth) {
    const std::string a = expression(depth);
    if (random_.drawOneIn(5)) return "(~" + a + ")";
    const char* symbol = random_.chooseAmong({"&", "|", "<<", ">>"});
    return formatted("({} {} {})", a, symbol, expression(depth));
  }

  // The functions and operators that the parser expands or checks.
  std::string generateDerivedOperation(int depth) {
    switch (random_.drawKind(6)) {
      case 0: return generateTruth(depth);
      case 1: return generateCall(random_.chooseAmong({"if", "where", "sum", "avg"}), 3, depth);
      case 2: return isInteger_ ? generateBitwise(depth) : generateCall("copysign", 2, depth);
      default: {
        const Definition& definition = random_.chooseElement(kDefinitions);
        if (isInteger_ && definition.forIntegers.empty()) return generateBitwise(depth);
        return generateCall(definition.name, definition.arity, depth);
      }
    }
  }

  std::string operation(int depth) {
    if (random_.drawOneIn(5)) return generateDerivedOperation(depth);
    if (!isInteger_ && !callsHost_ && random_.drawOneIn(12)) {
      const char* variable = random_.chooseAmong({"x", "y"});
      return formatted("diff({}, {})", expression(depth), variable);
    }
    const int kind = random_.drawKind(isInteger_ ? 11 : 14);
    const std::string a = expression(depth);
    if (kind == 0) return formatted("{}({})", random_.chooseAmong({"-", "!", "abs"}), a);
    if (kind == 1)
      return formatted("({} ^ {})", a, random_.chooseAmong({2, 3, random_.drawBelow(37) - 18}));
    const MathInfo& maths = random_.chooseElement(kMathFunctions);
    if (kind >= 11 && maths.arity == 1) return formatted("{}({})", maths.name, a);

    const std::string b = expression(depth);
    if (kind >= 11) return formatted("{}({}, {})", maths.name, a, b);
    if (kind == 2) return formatted("({} ? {} : {})", a, b, expression(depth));
    if (kind == 3) {
      const std::string third = random_.drawOneIn(4) ? ", " + leaf() : "";
      return formatted("{}({}, {}{})", random_.chooseAmong({"min", "max"}), a, b, third);
    }
    if (kind == 4 && callsHost_) return formatted("mix({}, {})", a, b);
    if (kind == 5 && random_.drawOneIn(2)) return generateChain(a, b, depth);
    const char* symbol = kind <= 5
                             ? random_.chooseAmong({"<", "<=", ">", ">=", "==", "!=", "&&", "||"})
                             : random_.chooseAmong({"+", "-", "*", "+", "-", "*", "/", "%", "^"});
    return formatted("({} {} {})", a, symbol, b);
  }

  // Returns a chain of three or more operands that starts with `first` and `second`.
  std::string generateChain(const std::string& first, const std::string& second, int depth) {
    const auto pickOperator = [&] {
      return random_.chooseAmong({"<", "<=", ">", ">=", "==", "!="});
    };
    std::string text = formatted("({} {} {}", first, pickOperator(), second);
    do {
      text += formatted(" {} ", pickOperator());
      text += expression(depth / 2);
    } while (random_.drawOneIn(3) && text.size() < kMaxChainBytes);
    return text + ")";
  }

  static constexpr std::size_t kMaxChainBytes = 200;

  harness::RandomSource& random_;
  const bool isInteger_;
  const bool callsHost_;
  std::vector<std::string> names_{std::begin(kVariables), std::end(kVariables)};
};

Word randomDouble(harness::RandomSource& random) {
  if (random.drawOneIn(20)) return random.drawBits();
  if (random.drawOneIn(6)) {
    return std::bit_cast<Word>(random.chooseAmong<double>(
        {0.0, -0.0, 1, -1, INFINITY, -INFINITY, NAN, 1e300, 5e-324, -1e-310, 3e-308, 1e-200}));
  }
  const double whole = random.drawBelow(2001) - 1000;
  return std::bit_cast<Word>(whole / random.chooseAmong({2.0, 97.0, 997.0}));
}

}  // namespace

Scope makeTestScope(Domain domain) {
  using Address = void (*)();
  static const Binding<HostFunction> kMixes[] = {
      {"mix", {reinterpret_cast<Address>(mixDoubles), nullptr, 2}},
      {"mix", {reinterpret_cast<Address>(mixIntegers), nullptr, 2}}};
  return {domain, kVariables, {}, {&kMixes[domain == Domain::Integers ? 1 : 0], 1}};
}

std::string generateFormula(harness::RandomSource& random, Domain domain) {
  return Generator(random, domain).formula();
}

ResultList generateResultList(harness::RandomSource& random, Domain domain) {
  return Generator(random, domain).generateResultList();
}

Rows generateRows(std::uint64_t seed, Domain domain, std::size_t count) {
  harness::RandomSource random(seed);
  Rows rows(count, std::vector<Word>(std::size(kVariables)));
  for (auto& row : rows) {
    for (Word& value : row)
      value = domain == Domain::Doubles ? randomDouble(random) : random.drawInteger();
  }
  return rows;
}

}  // namespace hotglass::formula
