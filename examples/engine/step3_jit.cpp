// Step 3: a tiered JIT, with on-stack replacement and speculation. It takes FILE [PAGE.html].
#include "interpreter.hpp"
#include "translator.hpp"

using Units = std::map<size_t, engine::UnitId>;  // By the pc of an Op::Entry or an Op::Loop.

struct JitTranslator : Translator {
  JitTranslator(engine::JitBuilder& builder, const Program& program, const Units& units)
      : Translator(builder, program), builder(builder), units(units) {}

  // Returns the state in which the interpreter is about to execute the instruction at `pc`.
  Value captureState(size_t pc) { return b_.frameState(pc, peek(stack_.size())); }

  void emitCheck(Value ok, const char* text) override { b_.guard(ok, captureState(pc_), {text}); }

  Value emitCall(const Function& callee) override {
    const Value before = captureState(pc_);
    const std::vector<Value> arguments = pop(callee.parameters.size());
    return callee.address != nullptr
               ? b_.callIndirect(getSignature(callee), b_.address(callee.address), arguments)
               : builder.callUnit(units.at(callee.start), arguments, before, captureState(pc_ + 1));
  }

  // The speculation: a condition that has always been false stays false, so its body is left out.
  void emitBranch(const Instruction& branch) override {
    const bool isCold = branch.profile.getProbability() == ir::BranchProbability::Never;
    if (!isCold) return Translator::emitBranch(branch);
    const Value state = captureState(pc_);
    b_.guard(b_.isZero(pop(1)[0]), state, {"the body is cold", ir::DeoptKind::Unreached});
    jumpTo(branch.operand);
  }

  engine::JitBuilder& builder;
  const Units& units;
};

struct TieredInterpreter : Interpreter {
  TieredInterpreter(Program& program, engine::Jit& jit) : Interpreter(program), jit(jit) {
    jit.addSource(program.path, program.text);
    for (const Function& function : program.functions) {
      for (size_t pc = function.start; pc < function.end; ++pc) {
        if (program.code[pc].op == Op::Entry) addUnit(function, pc, function.end, false);
        if (program.code[pc].op == Op::Loop) addUnit(function, pc, program.code[pc].operand, true);
      }
    }
  }

  // A function takes its arguments in registers, and a loop takes the address of the variables.
  void addUnit(const Function& function, size_t start, size_t end, bool isLoop) {
    const std::uint32_t offset = program_.code[start].range.offset;
    engine::UnitDefinition unit{
        .name = function.name + (isLoop ? " loop" : ""),
        .isLoop = isLoop,
        .signature = getSignature(function),
        .range = {offset, program_.code[end - 1].range.offset + 1 - offset}};
    if (isLoop) unit.signature.parameters = {ir::Type::Int};
    unit.translate = [=, this](engine::JitBuilder& b, ir::Values parameters) {
      std::vector<Value> stack(parameters.begin() + isLoop, parameters.end());
      for (const Type type : program_.code[start].types) {
        stack.push_back(b.load(toIr(type), {}, parameters[0], 8 * std::ssize(stack)));
      }
      JitTranslator translator(b, program_, units);
      translator.translate(start, end, stack);
      if (!b.isTerminated()) b.deopt(translator.captureState(end), {"the loop continues"});
    };
    units[start] = jit.addUnit(unit);
  }

  void reachEntryPoint(size_t pc) override {
    jit.notePosition(program_.code[pc].range);
    std::span<const int64_t> arguments = std::span(stack_).subspan(frames_.back().base);
    const auto address = reinterpret_cast<int64_t>(arguments.data());
    if (program_.code[pc].op == Op::Loop) arguments = {&address, 1};
    const auto [status, result, frames] = jit.execute(units.at(pc), arguments);
    if (status == engine::Execution::Status::Returned) returnValue(result);
    if (status != engine::Execution::Status::Deoptimized) return;

    stack_.resize(frames_.back().base);
    frames_.pop_back();
    for (const frontend::FrameStateReader& frame : frames) {
      frames_.push_back({frame.getResumePoint<size_t>(), stack_.size()});
      stack_.insert(stack_.end(), frame.getValues().begin(), frame.getValues().end());
    }
  }

  engine::Jit& jit;
  Units units;
};

int main(int argc, char** argv) {
  Program program(argv[1]);
  std::optional<engine::Inspector> inspector;
  if (argc > 2) inspector = engine::Inspector({.log = [](auto line) { std::cerr << line; }});
  engine::Jit jit({.inspector = inspector ? &*inspector : nullptr});
  int64_t result = 0;
  jit.run([&] { result = TieredInterpreter(program, jit).runMain(); });
  if (inspector) std::cerr << inspector->renderXray() << inspector->renderProfile();
  if (inspector) std::ofstream(argv[2]) << inspector->renderPage();
  return static_cast<int>(result);
}
