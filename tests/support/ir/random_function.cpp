// The control flow of random functions. Like a front end, it gives each merge a parameter for every
// variable.
#include "tests/support/ir/random_function.h"

#include <algorithm>
#include <cstring>

#include "ir/arithmetic.h"
#include "tests/support/ir/scope.h"

namespace hotglass::ir {
namespace {

using harness::RandomSource;
using enum Opcode;
using enum Condition;

constexpr int kMaxLoopDepth = 3;
constexpr int kMaxRounds = 15;
constexpr int kMaxSelfCalls = 2;
constexpr std::int64_t kRecursionBits = 3;  // These bits of the argument count down.

class Generator : public Scope {
 public:
  using Scope::Scope;

  void generate(int statements) {
    function.results = {Type::Int};
    if (drawOneIn(4)) {
      selfCallsLeft_ = kMaxSelfCalls;
      for (int i = drawBelow(6); i > 0; --i)
        function.results.push_back(chooseAmong({Type::Int, Type::Float}));
      builder.poll(state());
    }
    generateGroup([&] { fill(1 + drawBelow(statements)); });
    generateGroup([&] { finish(); });
  }

 private:
  struct OpenLoop {
    BlockId next;
    BlockId after;
    Value counter;
    Value cursor;  // Moves through the buffer.
  };

  void fill(int statements) {
    while (statements > 0) {
      const int inner = drawBelow(std::min(statements, 12));
      const bool nests = drawBelow(32) >= 23;
      statements -= nests ? 1 + inner : 1;
      generateOptional([&] { nests ? control(inner) : statement(); });
    }
  }

  void control(int statements) {
    switch (drawKind(9)) {
      case 0:
      case 1: return branch(statements);
      case 2: return branchOnMergedFlag(statements);
      case 3: return drawOneIn(2) ? dispatch(statements) : generateCompareChain(statements);
      default: return loops_.size() < kMaxLoopDepth ? loop(statements) : branch(statements);
    }
  }

  void statement() {
    switch (drawKind(27)) {
      case 6: return generateEarlyExit();
      case 7: return drawOneIn(2) ? callC() : callSelf();
      case 8: return permute();
      case 9:
      case 10: return divide();
      case 11:
      case 12: return check();
      case 13:
      case 14: return computeFloat();
      case 15: return computeVector();
      case 16 ... 20: return access();
      case 21:
      case 22: return loops_.empty() ? access() : accessAt(loops_.back().cursor, 0);
      case 23: return drawOneIn(4) ? loadUnderBoundsCheck() : generateGuardedOperation();
      case 24: return generateAliasingAccesses();
      case 25: return loops_.empty() ? callC() : useCounter(loops_.back().counter, pick());
      case 26: return computeBetweenMasks();
      default: return computeInteger();
    }
  }

  // Bits that the outer mask drops may still carry into those that it keeps.
  void computeBetweenMasks() {
    const Value masked = op(And, pick(), -(std::int64_t{1} << drawBelow(12)));
    const Value result = op(chooseAmong({Add, Sub, Mul, Xor}), {masked, pick()});
    assign(op(And, result, std::int64_t{0xFF} << drawBelow(12)));
  }

  // Two accesses that often alias, with an instruction between them that may access that memory.
  void generateAliasingAccesses() {
    accessAt(pointer(), 0);
    const int kind = drawKind(3);
    kind == 0 ? callC() : kind == 1 ? generateEarlyExit() : check();
    accessAt(pointer(), 0);
  }

  // The mask keeps the load in bounds, and is redundant only under this branch.
  void loadUnderBoundsCheck() {
    const Value index = function[kEntry].params[1];
    const BlockId merge = createMergeBlock();
    when(compare(Below, index, builder.constant(8)), [&] {
      const Inst load{.op = Load, .type = Type::Int, .flags = MemoryFlags::Always};
      assign(builder.append(load, {op(Add, {pointer(), op(And, index, 7)})}));
      jump(merge);
    });
    jump(merge);
    enter(merge);
  }

  // An instruction that traps if it is hoisted above its condition or out of its loop.
  void generateGuardedOperation() {
    const Value isSafe =
        drawOneIn(2) ? condition() : op(And, function[kEntry].params[1], 1 << drawBelow(4));
    const bool loads = drawOneIn(2);
    const Value operand =
        op(Select,
           {isSafe, loads ? pointer() : builder.constant(2 + drawBelow(9)), builder.constant(0)});
    const BlockId merge = createMergeBlock();
    when(drawOneIn(2) ? isSafe : operand, [&] {
      const Inst load{.op = Load,
                      .type = Type::Int,
                      .flags = chooseAmong({MemoryFlags::Here, MemoryFlags::MayFault}),
                      .immediate = 8 * drawBelow(3)};
      assign(loads ? builder.append(load, {operand})
                   : op(chooseAmong({Div, Rem, DivU, RemFloor}), {pick(), operand}));
      jump(merge);
    });
    jump(merge);
    enter(merge);
  }

  void finish() {
    std::vector<Value> results{computeChecksum()};
    for (const Type type : std::span(function.results).subspan(1)) {
      results.push_back(pickObservable(type));
    }
    builder.ret(results);
  }

  BlockId createMergeBlock() {
    const BlockId block = builder.createBlock();
    for (const Value variable : variables) builder.appendBlockParam(block, function[variable].type);
    return block;
  }

  void jump(BlockId merge, Values more = {}) {
    std::vector<Value> arguments = variables;
    arguments.insert(arguments.end(), more.begin(), more.end());
    builder.jump(merge, arguments);
  }

  void enter(BlockId merge) {
    builder.switchToBlock(merge);
    std::copy_n(function[merge].params.begin(), variables.size(), variables.begin());
  }

  BranchTargets fork(Value condition) {
    return builder.branch(condition,
                          chooseAmong({BranchProbability::Unknown, BranchProbability::Unknown,
                                       BranchProbability{50}, BranchProbability::Never,
                                       BranchProbability::Always, BranchProbability::Usual}));
  }

  // Ends in the block where the condition is false.
  template <class Build>
  void when(Value condition, Build buildToTerminator) {
    const std::vector<Value> before = variables;
    const BranchTargets sides = fork(condition);
    builder.switchToBlock(sides.ifTrue);
    buildToTerminator();
    variables = before;
    builder.switchToBlock(sides.ifFalse);
  }

  void arm(int statements, BlockId merge) {
    generateGroup([&] { fill(statements); });
    jump(merge);
  }

  void branch(int statements) {
    const BlockId merge = createMergeBlock();
    const int first = drawBelow(statements + 1);
    when(condition(), [&] { arm(first, merge); });
    arm(statements - first, merge);
    enter(merge);
  }

  void branchOnMergedFlag(int statements) {
    const BlockId test = createMergeBlock();
    const Value flag = builder.appendBlockParam(test);
    const auto decide = [&] {
      jump(test, {drawOneIn(3) ? condition() : builder.constant(-drawBelow(2))});
    };
    const Value first = condition();
    when(first, [&] {
      fill(statements / 2);
      decide();
    });
    decide();
    enter(test);
    if (drawOneIn(2)) computeInteger();
    const BlockId merge = createMergeBlock();
    when(chooseAmong({first, flag, compare(Equal, flag, builder.constant(0))}),
         [&] { arm(statements / 2, merge); });
    arm(drawBelow(2), merge);
    enter(merge);
  }

  void dispatch(int statements) {
    const BlockId merge = createMergeBlock();
    const std::vector<Value> before = variables;
    for (const BlockId target :
         builder.emitSwitch(drawOneIn(4) ? pick() : op(And, pick(), 7), drawBelow(8))) {
      builder.switchToBlock(target);
      variables = before;
      arm(drawBelow(2 + statements / 3), merge);
    }
    enter(merge);
  }

  void generateCompareChain(int statements) {
    const BlockId merge = createMergeBlock();
    const Value key = drawOneIn(4) ? pick() : op(Add, op(And, pick(), 7), -2);
    generateRepeated(drawBelow(12), [&] {
      when(compare(Equal, key, builder.constant(drawBelow(9) - 2)), [&] {
        assign(builder.constant(drawBelow(100)));
        arm(drawBelow(2 + statements / 3), merge);
      });
    });
    jump(merge);
    enter(merge);
  }

  // Only a count that ends on equality may wrap around.
  Value chooseLoopStart(Condition staysIf) {
    if (staysIf == NotEqual && drawOneIn(3)) {
      const std::int64_t edge = chooseAmong<std::int64_t>({0, INT64_MIN, INT32_MAX, UINT32_MAX});
      return drawOneIn(2) ? builder.constant(wrappingAdd(edge, drawBelow(13) - 6))
                          : op(Add, op(Shr, pick(), 61), edge);
    }
    return drawOneIn(2) ? op(Shr, pick(), chooseAmong({1, 60})) : builder.constant(drawBelow(4));
  }

  // Counts from a start to a limit, either way and with the test at the top or the bottom.
  void loop(int statements) {
    const int step = chooseAmong({1, 1, 1, 1, -1, -1, 2, 3});
    const bool testsFirst = drawKind(2) == 1;
    const Condition staysIf = drawOneIn(2) ? NotEqual
                              : step > 0   ? chooseAmong({Less, LessEqual, Below})
                                           : Greater;
    const Value start = chooseLoopStart(staysIf);
    Value rounds =
        drawOneIn(2) ? builder.constant(drawBelow(8)) : op(And, pick(), loops_.empty() ? 7 : 3);
    if (loops_.empty() && drawOneIn(2)) rounds = op(Add, rounds, kMaxRounds - 9);
    if (!testsFirst) rounds = op(Add, rounds, 1);
    const Value limit = op(Add, {start, op(Mul, rounds, step)});
    const int stride = chooseAmong({0, 1, 1, 8, -8, -1});

    const BlockId header = createMergeBlock();
    const Value counter = builder.appendBlockParam(header);
    const Value cursor = builder.appendBlockParam(header);
    const OpenLoop open{createMergeBlock(), createMergeBlock(), counter, cursor};
    jump(header, {start, op(Add, pointer(), stride < 0 ? kMaxRounds * -stride : 0)});
    enter(header);
    const auto test = [&](Value count) {
      when(compare(negated(staysIf), count, limit), [&] { jump(open.after); });
    };
    if (drawKind(3) == 2) builder.poll(state());
    const Value stateOfRound = drawKind(6) == 5 ? state() : kInvalid<Value>;
    if (testsFirst) test(counter);
    useCounter(counter, limit);

    loops_.push_back(open);
    arm(statements, open.next);
    loops_.pop_back();

    enter(open.next);
    const Value next = drawKind(4) == 3 ? emitChecked(AddChecked, counter, builder.constant(step))
                                        : op(Add, counter, step);
    if (!testsFirst) test(next);
    jump(header, {next, op(Add, cursor, stride)});
    enter(open.after);
    // A pass that copies the loop must rebuild this state, which no parameter can carry.
    if (stateOfRound != kInvalid<Value>) {
      when(condition(), [&] {
        builder.deopt(drawOneIn(2) ? builder.frameState(0, {pick()}, stateOfRound) : stateOfRound,
                      {"the loop is over"});
      });
    }
  }

  void useCounter(Value counter, Value limit) {
    switch (drawKind(7)) {
      case 5:
        for (int steps = 1 + drawBelow(3); steps > 0; --steps) {
          const Opcode opcode = chooseAmong({Add, Sub, Mul, Shl});
          const Value other =
              drawOneIn(2) ? function[kEntry].params[1] : builder.constant(drawInteger());
          counter = drawOneIn(3) ? op(opcode, {other, counter}) : op(opcode, {counter, other});
        }
        return assign(counter);
      case 0: return assign(op(Add, {op(Mul, {counter, pick()}), pick()}));
      case 1: return assign(op(Xor, {op(Shl, op(Mul, counter, drawInteger()), 3), pick()}));
      case 2:
        return assign(compare(static_cast<Condition>(drawBelow(10)), counter,
                              drawOneIn(2) ? limit : builder.constant(drawBelow(12) - 2)));
      case 3: return assign(op(Add, {counter, pick()}));
      case 4: return assign(counter);
      default: return;
    }
  }

  void generateEarlyExit() {
    if (!loops_.empty() && !drawOneIn(4)) {
      const OpenLoop open = loops_[drawBelow(loops_.size())];
      return when(condition(), [&] { jump(drawOneIn(2) ? open.next : open.after); });
    }
    when(op(And, {op(Neg, {condition()}), compare(Equal, op(And, pick(), 3), builder.constant(1))}),
         [&] {
           drawOneIn(2) ? finish()
                        : builder.deopt(state(), {"unconditional random deoptimization"});
         });
  }

  void permute() {
    for (int i = 1 + drawBelow(6); i > 0; --i) {
      Value& a = variables[drawBelow(variables.size())];
      Value& b = variables[drawBelow(variables.size())];
      if (function[a].type == function[b].type) std::swap(a, b);
    }
  }

  void callSelf() {
    if (selfCallsLeft_ == 0 || loops_.size() > 1) return callC();
    selfCallsLeft_ = loops_.empty() ? selfCallsLeft_ - 1 : 0;
    const Value depth = op(And, function[kEntry].params[1], loops_.empty() ? kRecursionBits : 1);
    const BlockId merge = createMergeBlock();
    when(depth, [&] {
      const Callee self{.name = "self",
                        .convention = Convention::Native,
                        .results = function.results,
                        .target = Callee::Target::Self};
      const Value argument = op(Or, {op(And, pick(), ~kRecursionBits), op(Add, depth, -1)});
      const Value waiting = state();
      for (const Value result :
           builder.call(self, builder.constant(0), {pointer(), argument}, waiting)) {
        assign(result);
      }
      jump(merge);
    });
    jump(merge);
    enter(merge);
  }

  std::vector<OpenLoop> loops_;
  int selfCallsLeft_ = 0;
};

}  // namespace

Function generateFunction(RandomSource& random, RandomBuffer& buffer,
                          const RandomOptions& options) {
  Function function("random");
  Generator generator(random, function, buffer, options);
  generator.generate(options.statements);
  random = static_cast<const RandomSource&>(generator);
  return function;
}

Function generateFunction(std::uint64_t seed, RandomBuffer& buffer, const RandomOptions& options) {
  RandomSource random(seed);
  return generateFunction(random, buffer, options);
}

RandomBuffer generateBufferContents(std::uint64_t seed) {
  RandomSource random(~seed);
  RandomBuffer buffer;
  for (std::size_t i = 0; i < buffer.size(); i += 8) {
    const auto word = random.drawOneIn(4) ? std::bit_cast<std::int64_t>(random.drawDouble())
                                          : random.drawInteger();
    std::memcpy(&buffer[i], &word, sizeof word);
  }
  for (int i = 0; i < 8; ++i) buffer[kSmallBytes + i] = random.drawBelow(kRegionBytes / 2);
  return buffer;
}

std::int64_t generateArgument(std::uint64_t seed) { return RandomSource(seed * 3).drawInteger(); }

}  // namespace hotglass::ir
