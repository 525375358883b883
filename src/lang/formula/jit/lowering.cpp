#include "lang/formula/jit/lowering.h"

#include <bit>
#include <map>

#include "lang/formula/jit/small_integers.h"
#include "lang/formula/syntax/parser.h"
#include "support/format.h"
#include "support/mapping.h"

namespace hotglass::formula {
namespace {

using ir::Type;
using ir::Value;

constexpr ir::Access kPlain{};
constexpr ir::Access kUnchanging{ir::Alias::Immutable};

constexpr std::int64_t kWordBytes = sizeof(Word);

// A lazy operand that costs less than a mispredicted branch is computed anyway, and then ignored.
constexpr std::uint32_t kBranchCost = 24;

// With more variables than this, keeping their values or addresses would only fill the stack.
constexpr std::size_t kMaxKeptVariables = 32;

// A list of results shares subexpressions if it has at most this many variables.
constexpr std::size_t kMaxSharedVariables = 256;

bool keepsVariables(const Program& program) {
  return program.variables.usedCount() <= kMaxKeptVariables;
}

// Loads that are unchanging get merged, and so does whatever is computed from them. A result may
// be written over a variable, but only after every load that it depends on. That does not
// protect the loads of the next result of a list, so lowerFormula() shares those itself.
ir::Access variableAccess(const Program& program) {
  return keepsVariables(program) && !program.hasResultList ? kUnchanging : kPlain;
}

// Runs the bytecode on a stack of IR values, for one or more independent copies of the formula.
class Walk {
 public:
  using LoadVariable = FunctionRef<Value(int variable, int copy)>;

  Walk(ir::Builder& builder, const Program& program, const Target& target, Arithmetic& arithmetic,
       int copies)
      : b_(builder), program_(program), target_(target), arithmetic_(arithmetic), copies_(copies) {
    stack_.reserve(std::size_t{program.stackDepth} * copies);
    inputs_.reserve(program.inputCount({Op::Choose}));
  }

  // Returns every copy of the first result, then every copy of the second, and so on.
  std::span<const Value> run(LoadVariable loadVariable) {
    b_.function().origins.reserve(program_.code.size());
    for (std::size_t index = 0; index < program_.code.size(); ++index) {
      b_.setPosition(index);
      const Instruction instruction = program_.code[index];
      const bool endsSkip = !skips_.empty() && skips_.back().end == index;
      if (endsSkip) endSkip(instruction);
      if (!speculationEnds_.empty() && speculationEnds_.back() == index)
        endSpeculation(instruction);
      if (!isMarker(instruction.op)) {
        if (!endsSkip) step(instruction, loadVariable);
      } else if (!isVector(arithmetic_.type())) {
        deservesBranch(index, instruction.operand) ? beginSkip(instruction)
                                                   : beginSpeculation(index, instruction);
      }
    }
    return std::span(stack_).last(std::size_t{program_.resultCount} * copies_);
  }

 private:
  struct Skip {
    std::size_t end;
    ir::BlockId join;
  };

  void step(Instruction instruction, LoadVariable loadVariable) {
    const std::size_t count = program_.inputCount(instruction);
    const std::size_t base = stack_.size() - count * copies_;
    if (count == 0) stack_.resize(base + copies_);
    for (int copy = 0; copy < copies_; ++copy) {
      inputs_.clear();
      for (std::size_t i = 0; i < count; ++i) inputs_.push_back(stack_[base + i * copies_ + copy]);
      stack_[base + copy] = compute(instruction, copy, loadVariable);
    }
    stack_.resize(base + copies_);
  }

  Value compute(Instruction instruction, int copy, LoadVariable loadVariable) {
    const int operand = instruction.operand;
    switch (instruction.op) {
      case Op::Constant: return arithmetic_.number(program_.constants[operand]);
      case Op::Variable: return loadVariable(operand, copy);
      case Op::Named: return stack_[operand * copies_ + copy];
      case Op::KeepLast: return inputs_.back();
      case Op::Host: return callHost(program_.calls[operand]);
      default: return arithmetic_.operate(instruction, inputs_);
    }
  }

  Value callHost(const HostCall& call) {
    if (hostArguments_ == kInvalid<Value>) {
      std::size_t most = 1;
      for (const HostCall& any : program_.calls) most = std::max(most, any.function.arity);
      b_.function().stackSlotBytes = roundUp(most * kWordBytes, 16);
      hostArguments_ = b_.function().floating(ir::Opcode::StackSlot, Type::Int);
    }
    for (std::int64_t i = 0; i < std::ssize(inputs_); ++i) {
      b_.store(kPlain, inputs_[i], hostArguments_, i * kWordBytes);
    }
    return b_.call({.name = call.name, .results = {arithmetic_.type()}},
                   b_.address(call.function.address),
                   {b_.address(call.function.data), hostArguments_})[0];
  }

  // Whatever can be observed, a host's function or a division by zero, always costs a branch.
  std::uint32_t costOf(std::size_t index) const {
    const Instruction instruction = program_.code[index];
    if (instruction.op == Op::Host) return kBranchCost;
    if (program_.domain == Domain::Doubles) {
      return DoubleArithmetic::calls(instruction, target_) ? kBranchCost : 1;
    }
    if (instruction.op == Op::Divide || instruction.op == Op::Remainder) {
      const Instruction divisor = program_.code[index - 1];
      const bool isSafe = divisor.op == Op::Constant && program_.constants[divisor.operand] != 0;
      return isSafe ? 1 : kBranchCost;
    }
    return instruction.op == Op::Power ? kBranchCost : 1;
  }

  bool deservesBranch(std::size_t marker, std::size_t end) const {
    std::uint32_t cost = 0;
    for (std::size_t i = marker + 1; i < end && cost < kBranchCost; ++i) cost += costOf(i);
    return cost >= kBranchCost;
  }

  Value numberOf(bool truth) {
    const bool isInteger = program_.domain == Domain::Integers;
    return isInteger ? b_.constant(truth) : b_.floatConstant(truth);
  }

  Value getTestedValue(Instruction marker) const {
    return stack_.end()[marker.op == Op::Else ? -2 : -1];
  }

  // The last operand of && or || is tested only if it is needed, so the test is part of it.
  void convertToTruthIfLogical(Instruction next) {
    if (next.op != Op::And && next.op != Op::Or) return;
    stack_.back() = arithmetic_.operate({Op::NotEqual}, {stack_.back(), numberOf(false)});
  }

  void beginSpeculation(std::size_t index, Instruction marker) {
    // A constant or a variable as an operand of ?: is only moved.
    const auto end = static_cast<std::size_t>(marker.operand);
    const Op next = program_.code[end].op;
    if (end == index + 2 && next != Op::And && next != Op::Or) return;
    arithmetic_.beginSpeculation(getTestedValue(marker), marker.op == Op::Then);
    speculationEnds_.push_back(end);
  }

  void endSpeculation(Instruction next) {
    convertToTruthIfLogical(next);
    arithmetic_.endSpeculation();
    speculationEnds_.pop_back();
  }

  // A branch around the last operand of && || or ?: settles the operator: each side knows the
  // result. One around the middle operand of ?: leaves a dummy, as in the interpreter.
  void beginSkip(Instruction marker) {
    auto [computes, skips] = b_.branch(arithmetic_.isTrue(getTestedValue(marker)));
    if (marker.op != Op::Then) std::swap(computes, skips);
    skips_.push_back({static_cast<std::size_t>(marker.operand), b_.createBlock()});
    b_.switchToBlock(skips);
    b_.jump(skips_.back().join,
            {marker.op == Op::Else ? stack_.back() : numberOf(marker.op == Op::Otherwise)});
    b_.switchToBlock(computes);
  }

  void endSkip(Instruction next) {
    convertToTruthIfLogical(next);
    const ir::BlockId join = skips_.back().join;
    skips_.pop_back();
    b_.jump(join, {stack_.back()});
    b_.switchToBlock(join);
    if (next.op != Op::Else) stack_.resize(stack_.size() - program_.inputCount(next) + 1);
    stack_.back() = b_.appendBlockParam(join, arithmetic_.type());
  }

  ir::Builder& b_;
  const Program& program_;
  const Target& target_;
  Arithmetic& arithmetic_;
  const int copies_;
  std::vector<Value> stack_;  // The copies of each value lie side by side.
  std::vector<Value> inputs_;
  std::vector<Skip> skips_;
  std::vector<std::size_t> speculationEnds_;  // Instruction indices, innermost last.
  Value hostArguments_ = kInvalid<Value>;
};

// What differs between the functions that one formula becomes.
struct Surroundings {
  FunctionRef<Value(Type type, int variable, int copy)> load;
  FunctionRef<void(std::span<const Value> results)> finish;
  FunctionRef<void(Value fault)> fail;  // Ends the current block.
};

Type typeOf(int lanes) {
  constexpr Type kByRank[] = {Type::Float, Type::Vec128, Type::Vec256, Type::Vec512};
  return kByRank[std::countr_zero(static_cast<unsigned>(lanes))];
}

void lowerIntegerVectors(ir::Builder& b, const Program& program, const Target& target,
                         Stride stride, const Surroundings& around) {
  SmallIntegerArithmetic arithmetic(b, typeOf(stride.lanes), target);
  std::map<std::pair<int, int>, Value> loaded;
  const auto load = [&](int variable, int copy) {
    const auto [entry, isNew] = loaded.try_emplace({variable, copy});
    if (isNew)
      entry->second = arithmetic.fromIntegers(around.load(arithmetic.type(), variable, copy));
    return entry->second;
  };
  Walk walk(b, program, target, arithmetic, stride.vectors);
  std::vector<Value> results;
  for (const Value result : walk.run(load)) results.push_back(arithmetic.toIntegers(result));

  const ir::BranchTargets isExact = b.branch(arithmetic.isExact(), ir::BranchProbability::Always);
  b.switchToBlock(isExact.ifFalse);
  around.fail(b.constant(kNoFault));
  b.switchToBlock(isExact.ifTrue);
  around.finish(results);
}

void lowerFormula(ir::Builder& b, const Program& program, const Target& target, Stride stride,
                  const Surroundings& around) {
  if (program.domain == Domain::Integers && stride.lanes > 1) {
    return lowerIntegerVectors(b, program, target, stride, around);
  }
  DoubleArithmetic doubles(b, typeOf(stride.lanes), target);
  IntegerArithmetic integers(b, around.fail);
  Arithmetic& arithmetic =
      program.domain == Domain::Doubles ? static_cast<Arithmetic&>(doubles) : integers;
  const Type type = program.domain == Domain::Doubles ? doubles.type() : integers.type();

  // These come first, so that they dominate the uses in lazy operands.
  std::vector<Value> preloaded;
  if (program.hasResultList && program.variables.usedCount() <= kMaxSharedVariables) {
    preloaded.resize(program.variables.size() * stride.vectors);
    for (const int variable : program.variables.used()) {
      for (int copy = 0; copy < stride.vectors; ++copy) {
        preloaded[variable * stride.vectors + copy] = around.load(type, variable, copy);
      }
    }
  }
  const auto load = [&](int variable, int copy) {
    if (!preloaded.empty()) return preloaded[variable * stride.vectors + copy];
    return around.load(type, variable, copy);
  };
  around.finish(Walk(b, program, target, arithmetic, stride.vectors).run(load));
}

}  // namespace

ir::Function lowerRow(const Program& program, const Target& target, std::string name) {
  const bool isInteger = program.domain == Domain::Integers;
  ir::Function function(std::move(name), ir::Convention::C);
  const bool storesResults = isInteger || program.hasResultList;
  if (isInteger) function.results = {Type::Int};
  if (!storesResults) function.results = {Type::Float};
  ir::Builder b(function);
  const Value row = b.appendBlockParam(ir::kEntry);
  const Value out = storesResults ? b.appendBlockParam(ir::kEntry) : kInvalid<Value>;

  const auto load = [&](Type type, int variable, int /*copy*/) {
    return b.load(type, variableAccess(program), row, variable * kWordBytes);
  };
  const auto finish = [&](std::span<const Value> results) {
    if (!storesResults) return b.ret(results);
    for (std::int64_t index = 0; index < std::ssize(results); ++index) {
      b.store(kPlain, results[index], out, index * kWordBytes);
    }
    if (!isInteger) return b.ret({});
    b.ret({b.constant(kNoFault)});
  };
  const auto fail = [&](Value fault) { b.ret({fault}); };
  lowerFormula(b, program, target, {}, {load, finish, fail});
  return function;
}

ir::Function lowerTextbookFunction(const Program& program) {
  ir::Function function("f", ir::Convention::C);
  function.results = {Type::Int};
  ir::Builder b(function);
  const Value x = b.appendBlockParam(ir::kEntry);
  const auto load = [&](Type /*type*/, int /*variable*/, int /*copy*/) { return x; };
  const auto finish = [&](std::span<const Value> results) { b.ret(results); };
  const auto fail = [](Value /*fault*/) { throw std::logic_error("the function cannot fail"); };
  lowerFormula(b, program, {}, {}, {load, finish, fail});
  return function;
}

ir::Function lowerLoop(const Program& program, const Target& target, Stride stride) {
  ir::Function function(formatted("formula[{}x{}]", stride.vectors, stride.lanes),
                        ir::Convention::C);
  function.results = {Type::Int};
  ir::Builder b(function);
  const Value columns = b.appendBlockParam(ir::kEntry);
  const Value first = b.appendBlockParam(ir::kEntry);
  const Value end = b.appendBlockParam(ir::kEntry);
  const Value out = b.appendBlockParam(ir::kEntry);
  const Value faultAddress = b.appendBlockParam(ir::kEntry);

  const auto loadColumn = [&](std::int64_t variable) {
    return b.load(Type::Int, kPlain, columns, variable * kWordBytes);
  };
  std::vector<Value> preloaded(program.variables.size(), kInvalid<Value>);
  if (keepsVariables(program)) {
    for (const std::uint32_t variable : program.variables.used())
      preloaded[variable] = loadColumn(variable);
  }

  const ir::BlockId loop = b.createBlock();
  const Value row = b.appendBlockParam(loop);
  b.jump(loop, {first});
  b.switchToBlock(loop);
  const Value offset = b.mul(row, b.constant(kWordBytes));
  const std::int64_t vectorBytes = stride.lanes * kWordBytes;

  const auto load = [&](Type type, int variable, int copy) {
    const Value column =
        preloaded[variable] != kInvalid<Value> ? preloaded[variable] : loadColumn(variable);
    return b.load(type, variableAccess(program), b.add(column, offset), copy * vectorBytes);
  };
  const auto finish = [&](std::span<const Value> results) {
    for (std::int64_t index = 0; index < program.resultCount; ++index) {
      const Value column =
          program.hasResultList ? b.load(Type::Int, kPlain, out, index * kWordBytes) : out;
      const Value address = b.add(column, offset);
      for (int copy = 0; copy < stride.vectors; ++copy) {
        b.store(kPlain, results[index * stride.vectors + copy], address, copy * vectorBytes);
      }
    }
    const Value next = b.add(row, static_cast<std::int64_t>(stride.rows()));
    const ir::BranchTargets fork =
        b.branch(b.compare(ir::Condition::NotEqual, next, end), ir::BranchProbability::Usual);
    b.switchToBlock(fork.ifTrue);
    b.jump(loop, {next});
    b.switchToBlock(fork.ifFalse);
    b.ret({end});
  };
  const auto fail = [&](Value fault) {
    b.store({.width = ir::Width::U32}, fault, faultAddress);
    b.ret({row});
  };
  lowerFormula(b, program, target, stride, {load, finish, fail});
  return function;
}

runtime::Description ProgramMap::describe(std::uint64_t position) const {
  const Instruction instruction = program_.code[position];
  return {.span = source_ ? tokenSpan(source_, instruction.offset) : Span{},
          .definition = "formula",
          .bytecode = program_.describe(instruction)};
}

}  // namespace hotglass::formula
