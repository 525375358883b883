// Compares functions that use variables with a direct simulation of the same statements.
#include <gmock/gmock.h>

#include <random>

#include "hotglass/engine.hpp"

namespace hotglass {
namespace {

using ir::Condition;
using ir::Value;

constexpr int kVariableCount = 5;
using Variables = std::array<std::uint64_t, kVariableCount>;

struct Statement {
  enum class Kind : std::uint8_t { Assign, If, Repeat, BreakIfOdd };

  Kind kind;
  int target, left, right;
  bool sealsEarly;
  std::vector<Statement> first, second;
};

std::vector<Statement> generateStatements(std::mt19937& random, int depth) {
  const auto pickVariable = [&] { return static_cast<int>(random() % kVariableCount); };
  std::vector<Statement> statements(random() % 5);
  for (Statement& statement : statements) {
    const auto kind = static_cast<Statement::Kind>(depth == 0 ? 0 : random() % 4);
    statement = {kind, pickVariable(), pickVariable(), pickVariable(), random() % 2 == 0};
    if (kind == Statement::Kind::Assign) continue;
    statement.first = generateStatements(random, depth - 1);
    statement.second = generateStatements(random, depth - 1);
  }
  return statements;
}

// Returns false after a break.
bool simulate(const std::vector<Statement>& statements, Variables& variables) {
  for (const Statement& statement : statements) {
    const bool isOdd = variables[statement.left] % 2 != 0;
    switch (statement.kind) {
      case Statement::Kind::Assign:
        variables[statement.target] =
            variables[statement.left] * 3 + variables[statement.right] + 1;
        break;
      case Statement::Kind::If:
        if (!simulate(isOdd ? statement.first : statement.second, variables)) return false;
        break;
      case Statement::Kind::Repeat:
        for (int i = 0; i < 3 && simulate(statement.first, variables); ++i) continue;
        break;
      case Statement::Kind::BreakIfOdd:
        if (isOdd) return false;
    }
  }
  return true;
}

class StatementTranslator {
 public:
  StatementTranslator(ir::SsaBuilder& builder, Value argument) : b_(builder) {
    for (ir::Variable& variable : variables_) variable = b_.declareVariable();
    b_.defineVariable(variables_[0], argument);
  }

  void translateFunction(const std::vector<Statement>& statements) {
    const ir::BlockId exit = b_.createBlock();
    translate(statements, exit);
    enter(exit, false);
    Value hash = b_.constant(0);
    for (const ir::Variable variable : variables_) {
      hash = b_.add(b_.mul(hash, b_.constant(31)), b_.useVariable(variable));
    }
    b_.ret({hash});
  }

 private:
  void enter(ir::BlockId block, bool seals) {
    b_.jump(block);
    if (seals) b_.sealBlock(block);
    b_.switchToBlock(block);
  }

  void translate(const std::vector<Statement>& statements, ir::BlockId exit) {
    for (const Statement& statement : statements) {
      const Value left = b_.useVariable(variables_[statement.left]);
      if (statement.kind == Statement::Kind::Assign) {
        const Value right = b_.useVariable(variables_[statement.right]);
        b_.defineVariable(variables_[statement.target],
                          b_.add(b_.add(b_.mul(left, b_.constant(3)), right), 1));
      } else if (statement.kind == Statement::Kind::Repeat) {
        translateLoop(statement);
      } else {
        const bool isBreak = statement.kind == Statement::Kind::BreakIfOdd;
        const ir::BranchTargets targets = b_.branch(b_.bitAnd(left, b_.constant(1)));
        const ir::BlockId join = b_.createBlock();
        b_.switchToBlock(targets.ifTrue);
        if (!isBreak) translate(statement.first, exit);
        b_.jump(isBreak ? exit : join);
        b_.switchToBlock(targets.ifFalse);
        if (!isBreak) translate(statement.second, exit);
        enter(join, statement.sealsEarly);
      }
    }
  }

  // The counter is an explicit block parameter, to mix those with variables.
  void translateLoop(const Statement& statement) {
    const ir::BlockId header = b_.createBlock();
    const ir::BlockId exit = b_.createBlock();
    b_.jump(header, {b_.constant(0)});
    b_.switchToBlock(header);
    b_.useVariable(variables_[statement.right]);
    const Value counter = b_.appendBlockParam(header);
    const ir::BranchTargets targets = b_.branch(b_.compare(Condition::Less, counter, 3));
    b_.switchToBlock(targets.ifTrue);
    translate(statement.first, exit);
    b_.jump(header, {b_.add(counter, 1)});
    if (statement.sealsEarly) b_.sealBlock(header);
    b_.switchToBlock(targets.ifFalse);
    enter(exit, statement.sealsEarly);
  }

  ir::SsaBuilder& b_;
  std::array<ir::Variable, kVariableCount> variables_{};
};

TEST(SsaBuilder, MatchesSimulationOnRandomStatements) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const std::vector<Statement> statements = generateStatements(random, 3);
    engine::Module module;
    module.defineFunction("f", ir::getSignature<std::uint64_t(std::uint64_t)>(),
                          [&](ir::SsaBuilder& b, ir::Values parameters) {
                            StatementTranslator(b, parameters[0]).translateFunction(statements);
                          });
    const engine::LoadedModule loaded = module.load({.verifiesPasses = true});
    for (const std::uint64_t argument : {0, 1, 6, 77}) {
      Variables variables{argument};
      simulate(statements, variables);
      std::uint64_t expected = 0;
      for (const std::uint64_t variable : variables) expected = expected * 31 + variable;
      ASSERT_EQ(loaded.getFunction<std::uint64_t(std::uint64_t)>("f")(argument), expected)
          << "seed " << seed;
    }
  }
}

TEST(SsaBuilder, FindsDefinitionAcrossManyMergesWithoutRecursion) {
  constexpr int kMergeCount = 30'000;
  engine::Module module;
  module.defineFunction("f", ir::getSignature<long(long)>(),
                        [](ir::SsaBuilder& b, ir::Values parameters) {
                          const ir::Variable variable = b.createVariable(b.add(parameters[0], 1));
                          for (int i = 0; i < kMergeCount; ++i) {
                            const ir::BlockId next = b.createBlock();
                            b.jump(next);
                            b.switchToBlock(next);
                          }
                          b.ret({b.useVariable(variable)});
                        });
  EXPECT_EQ(module.load().getFunction<long(long)>("f")(41), 42);
}

}  // namespace
}  // namespace hotglass
