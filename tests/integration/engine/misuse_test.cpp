// Each mistake in a user's IR must give an error that names it, never wrong code or a crash.
#include <gmock/gmock.h>

#include "hotglass/engine.hpp"

namespace hotglass {
namespace {

using ir::Opcode;
using ir::SsaBuilder;
using ir::Type;
using ir::Value;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Mistake {
  const char* name;
  const char* expectedMessage;
  void (*emit)(SsaBuilder& b, Value x);  // In a function long f(long x).
};

const ir::FunctionDeclaration kLabs{"labs", ir::getSignature<long(long)>()};

const Mistake kMistakes[] = {
    {"MissingJumpArgument", "the argument count is 0; expected 1: Jump -> b1",
     [](SsaBuilder& b, Value) {
       const ir::BlockId next = b.createBlock();
       b.jump(next);
       b.switchToBlock(next);
       b.ret({b.appendBlockParam(next)});
     }},
    {"FoldableTypeMismatch", "input 2 has type float; expected int: v3 = Add 1, 2.0",
     [](SsaBuilder& b, Value) {
       const Value one = b.constant(1);
       b.ret({b.add(one, b.floatConstant(2))});
     }},
    {"InvalidValue", "input 1 is not a value of this function: ",
     [](SsaBuilder& b, Value) { b.ret({b.emit(Opcode::FNeg, {kInvalid<Value>})}); }},
    {"MissingInput", "the input count is 0; expected 2",
     [](SsaBuilder& b, Value) { b.ret({b.emit(Opcode::FAdd, {})}); }},
    {"InvalidOpcode", "the opcode does not exist",
     [](SsaBuilder& b, Value x) { b.ret({b.emit(Opcode{250}, {x})}); }},
    {"InvalidBlock", "block b9 does not exist",
     [](SsaBuilder& b, Value) { b.jump(ir::BlockId{9}); }},
    {"JumpToEntry", "nothing may jump to the entry: Jump v0 -> b0",
     [](SsaBuilder& b, Value x) { b.jump(ir::kEntry, {x}); }},
    {"MissingTerminator", "block b0 is reachable, but has no terminator",
     [](SsaBuilder&, Value) {}},
    {"InstructionAfterTerminator", "block b0 already has a terminator: Return v0",
     [](SsaBuilder& b, Value x) {
       b.ret({x});
       b.ret({x});
     }},
    {"WrongResult", "result 1 has type float; expected int: Return 1.0",
     [](SsaBuilder& b, Value) { b.ret({b.floatConstant(1)}); }},
    {"UseWithoutDominance", "a definition must dominate its uses: Return v",
     [](SsaBuilder& b, Value x) {
       const ir::BranchTargets targets = b.branch(x);
       b.switchToBlock(targets.ifTrue);
       const Value square = b.mul(x, x);
       b.ret({square});
       b.switchToBlock(targets.ifFalse);
       b.ret({square});
     }},
    {"IrreducibleLoop", "a loop must be entered only at its header: Jump",
     [](SsaBuilder& b, Value x) {
       const ir::BranchTargets targets = b.branch(x);
       const ir::BlockId first = b.createBlock();
       const ir::BlockId second = b.createBlock();
       for (const auto& [from, to] : {std::pair(targets.ifTrue, first),
                                      {targets.ifFalse, second},
                                      {first, second},
                                      {second, first}}) {
         b.switchToBlock(from);
         b.jump(to);
       }
     }},
    {"JumpToSealedBlock", "block b1 is sealed",
     [](SsaBuilder& b, Value) {
       const ir::BlockId next = b.createBlock();
       b.sealBlock(next);
       b.jump(next);
     }},
    {"VariableOfWrongType", "variable 0 has type float, but the value has type int",
     [](SsaBuilder& b, Value x) { b.defineVariable(b.declareVariable(Type::Float), x); }},
    {"UndeclaredVariable", "variable 3 is not declared",
     [](SsaBuilder& b, Value) { b.ret({b.useVariable(ir::Variable{3})}); }},
    {"ExtraEntryParameter", "parameter count is 2; expected 1",
     [](SsaBuilder& b, Value) { b.ret({b.appendBlockParam(ir::kEntry)}); }},
    {"WrongArgumentType", "argument 1 has type float; expected int: Call of labs",
     [](SsaBuilder& b, Value) { b.ret({b.call(kLabs, {b.floatConstant(1)})}); }},
    {"DeclarationMismatch", "the argument count is 2; expected 1: v",
     [](SsaBuilder& b, Value x) {
       b.ret({b.call({"labs", ir::getSignature<long(long, long)>()}, {x, x})});
     }},
    {"UnknownSymbol", "'missing' is neither defined nor imported: v1 = SymbolAddress @missing",
     [](SsaBuilder& b, Value) { b.ret({b.symbolAddress("missing")}); }},
    {"GuardInModule", "a C function cannot deoptimize: Guard",
     [](SsaBuilder& b, Value x) { b.guard(x, b.frameState(0, {}), {"x is not zero"}); }},
    {"ContextInModule", "a C function has no context",
     [](SsaBuilder& b, Value) { b.ret({b.context()}); }},
    {"UnsupportedVector", "the target CPU does not support this instruction",
     [](SsaBuilder& b, Value x) {
       b.store({}, b.load(Type::Vec512, {}, x), x, 64);
       b.ret({x});
     }},
};

class Misuse : public testing::TestWithParam<Mistake> {};

TEST_P(Misuse, ThrowsErrorThatNamesIt) {
  const auto compile = [] {
    engine::Module module;
    module.importFunction(kLabs.name, kLabs.signature);
    module.defineFunction("f", kLabs.signature, [](SsaBuilder& b, ir::Values parameters) {
      GetParam().emit(b, parameters[0]);
    });
    module.load({.cpu = engine::Cpu::Baseline});
  };
  EXPECT_THAT(compile, ThrowsMessage<ir::InvalidIrError>(testing::AllOf(
                           HasSubstr("function 'f': "), HasSubstr(GetParam().expectedMessage))));
}

INSTANTIATE_TEST_SUITE_P(Function, Misuse, testing::ValuesIn(kMistakes),
                         [](const auto& mistake) { return mistake.param.name; });

TEST(ModuleMisuse, ReportsConflictingAndMissingDefinitions) {
  engine::Module module;
  module.defineData("a", {});
  module.declareFunction("f", kLabs.signature);
  EXPECT_THAT([&] { module.defineData("a", {}); },
              ThrowsMessage<ir::InvalidIrError>(HasSubstr("'a' is defined twice")));
  EXPECT_THAT([&] { module.declareFunction("f", {}); },
              ThrowsMessage<ir::InvalidIrError>(HasSubstr("'f' was declared earlier")));
  EXPECT_THAT([&] { module.defineData("b", {.alignment = 3}); },
              ThrowsMessage<ir::InvalidIrError>(HasSubstr("has alignment 3")));
  EXPECT_THAT([&] { module.load(); },
              ThrowsMessage<ir::InvalidIrError>(HasSubstr("'f' is declared, but never defined")));

  module.defineFunction("f", kLabs.signature, [](SsaBuilder& b, ir::Values x) { b.ret(x); });
  EXPECT_EQ(module.load().getFunction<long(long)>("f")(5), 5);
}

TEST(ModuleMisuse, ReportsOversizedStackFrame) {
  engine::Module module;
  module.defineFunction("f", kLabs.signature,
                        [](SsaBuilder& b, ir::Values) { b.ret({b.createStackSlot(UINT32_MAX)}); });
  EXPECT_THAT([&] { module.load(); }, ThrowsMessage<std::runtime_error>(HasSubstr("stack frame")));
  EXPECT_THAT([&] { module.writeObjectFile(); },
              ThrowsMessage<std::runtime_error>(HasSubstr("stack frame")));
}

}  // namespace
}  // namespace hotglass
