#include "lang/brainfuck/aot/aot_io.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>

#include "lang/brainfuck/jit/abstract_state.h"

namespace hotglass::brainfuck {
namespace {

using ir::BranchProbability;
using ir::Condition;
using ir::Value;
using object::SystemCall;
using State = AotState;

constexpr ir::Access kBufferByte{kStateField.alias, ir::MemoryFlags::Here, ir::Width::U8};
constexpr std::string_view kWrite = "brainfuck.write";
constexpr std::string_view kRead = "brainfuck.read";
constexpr std::string_view kFlush = "brainfuck.flush";
constexpr std::string_view kWriteAll = "brainfuck.write_all";

// Calls the runtime function `name`, which does not access the tape.
std::vector<Value> emitRuntimeCall(ir::Builder& b, std::string_view name,
                                   std::vector<ir::Type> results, ir::Values arguments) {
  constexpr ir::AliasSet kAllButTape = ~setOf(kTapeAlias);
  return b.call({std::string(name), ir::Convention::C, std::move(results), kAllButTape, kAllButTape,
                 ir::Callee::Target::Symbol},
                b.constant(0), arguments);
}

// Returns 0 if `descriptor` is a terminal, and otherwise a negated errno value.
Value emitTerminalQuery(ir::Builder& b, int descriptor) {
  constexpr std::uint32_t kTermiosBytes = 64;  // At least the size of the kernel's struct termios.
  return emitSystemCall(
      b, SystemCall::Control,
      {b.constant(descriptor), b.constant(TCGETS), b.createStackSlot(kTermiosBytes)});
}

// Calls read or write, and returns its result. Retries after EINTR, and after EAGAIN once ppoll has
// reported the descriptor ready: another process that shares it may have made it non-blocking.
Value emitBlockingTransfer(ir::Builder& b, SystemCall call, Value descriptor, Value buffer,
                           Value count) {
  const ir::BlockId retry = b.createBlock();
  const ir::BlockId done = b.createBlock();
  const auto retryIf = [&](Value condition) {
    emitExitIf(b, condition, BranchProbability::Unknown, [&] { b.jump(retry); });
  };
  b.jump(retry);

  b.switchToBlock(retry);
  const Value result = emitSystemCall(b, call, {descriptor, buffer, count});
  retryIf(b.compare(Condition::Equal, result, -EINTR));
  emitExitIf(b, b.compare(Condition::NotEqual, result, -EAGAIN), BranchProbability::Always,
             [&] { b.jump(done, {result}); });

  // The second store sets `events` and clears `revents`.
  constexpr ir::Access kPollField{kStateField.alias, ir::MemoryFlags::Here, ir::Width::U32};
  const Value request = b.createStackSlot(sizeof(pollfd));
  b.store(kPollField, descriptor, request, offsetof(pollfd, fd));
  b.store(kPollField, b.constant(call == SystemCall::Read ? POLLIN : POLLOUT), request,
          offsetof(pollfd, events));
  const Value null = b.constant(0);  // No timeout and no signal mask.
  const Value pollResult =
      emitSystemCall(b, SystemCall::Poll, {request, b.constant(1), null, null, null});
  retryIf(b.compare(Condition::GreaterEqual, pollResult, 0));
  retryIf(b.compare(Condition::Equal, pollResult, -EINTR));
  b.jump(done, {pollResult});

  b.switchToBlock(done);
  return b.appendBlockParam(done);
}

// Writes all `count` bytes of `buffer`. Returns 0 or a negated errno value.
Value emitWriteAll(ir::Builder& b, int descriptor, Value buffer, Value count) {
  return emitRuntimeCall(b, kWriteAll, {ir::Type::Int}, {b.constant(descriptor), buffer, count})[0];
}

// Builds a function whose first parameter is the state.
class RuntimeFunction {
 public:
  RuntimeFunction(std::string_view name, std::vector<ir::Type> results)
      : function(std::string(name), ir::Convention::C),
        b(function),
        state(b.appendBlockParam(ir::kEntry)) {
    function.results = std::move(results);
  }

  Value loadField(std::size_t field) { return b.load(ir::Type::Int, kStateField, state, field); }
  void storeField(std::size_t field, Value value) { b.store(kStateField, value, state, field); }

  Value emitStopTest() { return b.isZero(loadField(offsetof(Environment, high))); }

  void recordFailure(std::size_t field, Value result) {
    storeField(field, result);
    storeField(offsetof(Environment, high), b.constant(0));
    storeField(offsetof(Environment, low), b.constant(Environment::kMaxAddress));
  }

  ir::Function function;
  ir::Builder b;
  Value state;
};

void addWriteAll(object::Module& module) {
  ir::Function function(std::string(kWriteAll), ir::Convention::C);
  function.results = {ir::Type::Int};
  ir::SsaBuilder b(function);
  const Value descriptor = b.appendBlockParam(ir::kEntry);
  const Value buffer = b.appendBlockParam(ir::kEntry);
  const Value count = b.appendBlockParam(ir::kEntry);
  const ir::BlockId header = b.createBlock();
  const ir::Variable position = b.createVariable(b.constant(0));
  b.jump(header);

  b.switchToBlock(header);
  const Value offset = b.useVariable(position);
  emitExitIf(b, b.compare(Condition::Equal, offset, count), BranchProbability::Unknown,
             [&] { b.ret({b.constant(0)}); });
  const Value written = emitBlockingTransfer(b, SystemCall::Write, descriptor,
                                             b.add(buffer, offset), b.sub(count, offset));
  emitExitIf(b, b.compare(Condition::Less, written, 0), BranchProbability::Unknown,
             [&] { b.ret({written}); });
  b.defineVariable(position, b.add(offset, written));
  b.jump(header);
  b.finish();
  module.add(function, object::Linkage::Local);
}

void addFlush(object::Module& module) {
  RuntimeFunction r(kFlush, {});
  ir::Builder& b = r.b;
  const Value count = r.loadField(offsetof(State, outputCount));
  r.storeField(offsetof(State, outputCount), b.constant(0));
  const Value result =
      emitWriteAll(b, STDOUT_FILENO, b.add(r.state, offsetof(State, output)), count);
  emitExitIf(b, result, BranchProbability::Never, [&] {
    r.recordFailure(offsetof(State, writeResult), result);
    b.ret();
  });
  b.ret();
  module.add(r.function, object::Linkage::Local);
}

void addWrite(object::Module& module) {
  RuntimeFunction r(kWrite, {});
  ir::Builder& b = r.b;
  const Value byte = b.emit(ir::Opcode::Extend, ir::Width::U8, {b.appendBlockParam(ir::kEntry)});
  emitExitIf(b, r.emitStopTest(), BranchProbability::Never, [&] { b.ret(); });
  const Value count = r.loadField(offsetof(State, outputCount));
  b.store(kBufferByte, byte, b.add(r.state, count), offsetof(State, output));
  r.storeField(offsetof(State, outputCount), b.add(count, 1));

  const auto flush = [&] {
    emitFlush(b, r.state);
    b.ret();
  };
  emitExitIf(b, b.compare(Condition::Equal, count, State::kBufferBytes - 1),
             BranchProbability::Never, flush);
  emitExitIf(b, b.compare(Condition::Equal, byte, r.loadField(offsetof(State, lineEnd))),
             BranchProbability::Never, flush);
  b.ret();
  module.add(r.function, object::Linkage::Local);
}

void addRead(object::Module& module) {
  RuntimeFunction r(kRead, {ir::Type::Int});
  ir::Builder& b = r.b;
  const auto returnByte = [&](Value index) {
    r.storeField(offsetof(State, inputNext), b.add(index, 1));
    b.ret({b.load(ir::Type::Int, kBufferByte, b.add(r.state, index), offsetof(State, input))});
  };
  const auto returnEnd = [&] { b.ret({b.constant(Input::kEnd)}); };

  const Value next = r.loadField(offsetof(State, inputNext));
  emitExitIf(b, b.compare(Condition::Less, next, r.loadField(offsetof(State, inputCount))),
             BranchProbability::Always, [&] { returnByte(next); });
  emitExitIf(b, r.loadField(offsetof(State, isAtEndOfInput)), BranchProbability::Unknown,
             returnEnd);
  emitFlush(b, r.state);
  emitExitIf(b, r.emitStopTest(), BranchProbability::Never, returnEnd);

  const Value count =
      emitBlockingTransfer(b, SystemCall::Read, b.constant(STDIN_FILENO),
                           b.add(r.state, offsetof(State, input)), b.constant(State::kBufferBytes));
  emitExitIf(b, b.compare(Condition::Greater, count, 0), BranchProbability::Usual, [&] {
    r.storeField(offsetof(State, inputCount), count);
    returnByte(b.constant(0));
  });
  // On a terminal, more input may follow the end.
  r.storeField(offsetof(State, isAtEndOfInput), emitTerminalQuery(b, STDIN_FILENO));
  emitExitIf(b, b.isZero(count), BranchProbability::Usual, returnEnd);
  r.recordFailure(offsetof(State, readResult), count);
  returnEnd();
  module.add(r.function, object::Linkage::Local);
}

}  // namespace

void emitExitIf(ir::Builder& b, Value condition, BranchProbability probability,
                FunctionRef<void()> emitExit) {
  const ir::BranchTargets fork = b.branch(condition, probability);
  b.switchToBlock(fork.ifTrue);
  emitExit();
  b.switchToBlock(fork.ifFalse);
}

Value emitSystemCall(ir::Builder& b, SystemCall call, ir::Values arguments) {
  return b.call(object::calleeOf(call), b.constant(0), arguments)[0];
}

void addInputAndOutput(object::Module& module) {
  addWrite(module);
  addRead(module);
  addFlush(module);
  addWriteAll(module);
}

void emitWrite(ir::Builder& b, Value state, Value byte) {
  emitRuntimeCall(b, kWrite, {}, {state, byte});
}

Value emitRead(ir::Builder& b, Value state) {
  return emitRuntimeCall(b, kRead, {ir::Type::Int}, {state})[0];
}

void emitFlush(ir::Builder& b, Value state) { emitRuntimeCall(b, kFlush, {}, {state}); }

void emitTerminalCheck(ir::Builder& b, Value state) {
  const Value failure = emitTerminalQuery(b, STDOUT_FILENO);
  b.store(kStateField, b.select(failure, b.constant(-1), b.constant('\n')), state,
          offsetof(State, lineEnd));
}

void emitMessage(ir::Builder& b, std::string_view text) {
  const Value buffer = b.createStackSlot(text.size());
  for (std::size_t offset = 0; offset < text.size(); offset += sizeof(std::int64_t)) {
    std::int64_t word = 0;
    text.copy(reinterpret_cast<char*>(&word), sizeof word, offset);
    b.store(kStateField, b.constant(word), buffer, offset);
  }
  emitWriteAll(b, STDERR_FILENO, buffer, b.constant(text.size()));
}

void emitCoordinate(ir::Builder& b, Value number) {
  constexpr std::int64_t kBytes = 24;
  constexpr std::int64_t kBase = 10;
  const Value end = b.add(b.createStackSlot(kBytes), kBytes);
  const ir::BlockId next = b.createBlock();
  b.jump(next, {number, end});

  b.switchToBlock(next);
  const Value rest = b.appendBlockParam(next);
  const Value digit = b.add(b.appendBlockParam(next), -1);
  const Value quotient = b.emit(ir::Opcode::DivU, {rest, b.constant(kBase)});
  b.store(kBufferByte, b.add(b.sub(rest, b.mul(quotient, b.constant(kBase))), '0'), digit);
  emitExitIf(b, quotient, BranchProbability::Unknown, [&] { b.jump(next, {quotient, digit}); });

  const Value colon = b.add(digit, -1);
  b.store(kBufferByte, b.constant(':'), colon);
  emitWriteAll(b, STDERR_FILENO, colon, b.sub(end, colon));
}

}  // namespace hotglass::brainfuck
