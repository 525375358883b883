// Step 2: compiles the whole program as a module, and runs it.
#include "translator.hpp"

std::string getSymbol(const Function& callee) { return callee.name + std::to_string(callee.start); }

struct ModuleTranslator : Translator {
  using Translator::Translator;

  void emitCheck(Value condition, const char* text) override {
    const ir::BranchTargets targets = b_.branch(condition, ir::BranchProbability::Always);
    b_.switchToBlock(targets.ifFalse);
    b_.call({"fail", ir::getSignature(fail)}, {b_.address(text)});
    b_.ret({b_.constant(0, b_.function().results[0])});
    b_.switchToBlock(targets.ifTrue);
  }

  Value emitCall(const Function& callee) override {
    const ir::Signature signature = getSignature(callee);
    const std::vector<Value> arguments = pop(callee.parameters.size());
    return callee.address != nullptr
               ? b_.callIndirect(signature, b_.address(callee.address), arguments)
               : b_.call({getSymbol(callee), signature}, arguments);
  }
};

int main(int /*argc*/, char** argv) {
  const Program program(argv[1]);
  engine::Module module;
  module.importFunction("fail", fail);
  for (const Function& function : program.functions) {
    const auto translate = [&](ir::SsaBuilder& builder, ir::Values parameters) {
      ModuleTranslator(builder, program).translate(function.start, function.end, parameters);
    };
    if (function.end != 0)
      module.defineFunction(getSymbol(function), getSignature(function), translate);
  }
  return static_cast<int>(
      module.load().getFunction<int64_t()>(getSymbol(program.functions.back()))());
}
