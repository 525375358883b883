#include "lang/brainfuck/aot/aot_compiler.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstddef>
#include <cstring>

#include "lang/brainfuck/aot/aot_io.h"
#include "lang/brainfuck/bytecode/program.h"
#include "lang/brainfuck/jit/lowering.h"

#include "support/format.h"
#include "support/line_index.h"

namespace hotglass::brainfuck {
namespace {

using ir::BranchProbability;
using ir::Condition;
using ir::Value;
using object::SystemCall;
using State = AotState;

// The state and then the tape share one mapping.
constexpr std::size_t kTapeOffset = roundUp(sizeof(State), 4096);

constexpr ir::Access kCoordinate{kStateField.alias, ir::MemoryFlags::Here, ir::Width::U32};

std::string getSymbolName(const Loop& loop) {
  return formatted("brainfuck.{}.{}", loop.after == nullptr ? "top" : "loop", loop.begin);
}

// Each top-level chunk is a function, and so is each loop that is too large to inline. They take
// the state and the pointer, and return the pointer, or 0 if a check failed. `emitFailure` must
// terminate its block.
Value emitLoopCall(ir::Builder& b, const Loop& loop, Value state, Value pointer,
                   FunctionRef<void()> emitFailure) {
  const ir::Callee callee{getSymbolName(loop), ir::Convention::C, {ir::Type::Int},
                          ir::kAllMemory,      ir::kAllMemory,    ir::Callee::Target::Symbol};
  const Value result = b.call(callee, b.constant(0), {state, pointer})[0];
  emitExitIf(b, b.isZero(result), BranchProbability::Never, emitFailure);
  return result;
}

class ChunkCompiler final : LoweringHost {
 public:
  ChunkCompiler(Program& program, codegen::Cpu cpu, object::Module& module)
      : program_(program),
        target_{program.dialect(), cpu, program.getIdioms()},
        module_(module),
        lines_(*program.source()) {}

  void compile(Loop& chunk) {
    for (worklist_ = {&chunk}; !worklist_.empty();) {
      Loop& loop = *worklist_.back();
      worklist_.pop_back();
      if (!loop.isTranslated()) program_.translate(loop);
      ir::Function function(getSymbolName(loop), ir::Convention::C);
      ir::Builder b(function);
      state_ = b.appendBlockParam(ir::kEntry);
      lowerLoop(b, loop, b.appendBlockParam(ir::kEntry), target_, *this);
      module_.add(function, object::Linkage::Local);
    }
  }

 private:
  Value emitEnvironment(ir::Builder& /*b*/) override { return state_; }
  void write(ir::Builder& b, Value byte) override { emitWrite(b, state_, byte); }
  Value read(ir::Builder& b) override { return emitRead(b, state_); }
  void stop(ir::Builder& b, const Op& at, Value /*pointer*/) override {
    const auto [line, column] = lines_.find(at.loop->begin);
    b.store(kCoordinate, b.constant(line), state_, offsetof(State, stoppedLine));
    b.store(kCoordinate, b.constant(column), state_, offsetof(State, stoppedColumn));
    b.ret({b.constant(0)});
  }

  bool shouldInline(Loop& inner) override {
    if (!inner.isTranslated()) program_.translate(inner);
    return true;
  }

  Value emitOutOfLineLoop(ir::Builder& b, const Op& enter, Value pointer) override {
    worklist_.push_back(enter.loop);
    return emitLoopCall(b, *enter.loop, state_, pointer, [&] { b.ret({b.constant(0)}); });
  }

  Program& program_;
  const Target target_;
  object::Module& module_;
  const LineIndex lines_;
  std::vector<Loop*> worklist_;
  Value state_{};
};

class EntryBuilder {
 public:
  EntryBuilder(ir::Function& function, Program& program)
      : b_(function), program_(program), layout_(program) {
    function.results = {ir::Type::Int};
  }

  void build(ChunkCompiler& chunks) {
    mapMemory();
    Value pointer = initializeState();
    const ir::BlockId exitBlock = b_.createBlock();
    const Value wasStopped = b_.appendBlockParam(exitBlock);
    while (Loop* chunk = program_.translateNextChunk()) {
      chunks.compile(*chunk);
      pointer =
          emitLoopCall(b_, *chunk, state_, pointer, [&] { b_.jump(exitBlock, {b_.constant(1)}); });
    }
    b_.jump(exitBlock, {b_.constant(0)});
    b_.switchToBlock(exitBlock);
    finish(wasStopped);
  }

 private:
  Value getMappingSize() { return b_.constant(kTapeOffset + layout_.size); }

  void mapMemory() {
    const Value zero = b_.constant(0);
    state_ = emitSystemCall(
        b_, SystemCall::Map,
        {zero, getMappingSize(), b_.constant(PROT_READ | PROT_WRITE),
         b_.constant(MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE), b_.constant(-1), zero});
    failIf(b_.compare(Condition::Less, state_, 0), "there is no memory for the tape");
  }

  // Returns the pointer.
  Value initializeState() {
    const Value tape = b_.add(state_, kTapeOffset);
    b_.store(kStateField, b_.add(tape, layout_.low), state_, offsetof(Environment, low));
    b_.store(kStateField, b_.add(tape, layout_.high), state_, offsetof(Environment, high));
    emitTerminalCheck(b_, state_);
    return b_.add(tape, layout_.origin);
  }

  void finish(Value wasStopped) {
    emitFlush(b_, state_);
    const Value written = b_.load(ir::Type::Int, kStateField, state_, offsetof(State, writeResult));
    const Value read = b_.load(ir::Type::Int, kStateField, state_, offsetof(State, readResult));
    const Value line = b_.load(ir::Type::Int, kCoordinate, state_, offsetof(State, stoppedLine));
    const Value column =
        b_.load(ir::Type::Int, kCoordinate, state_, offsetof(State, stoppedColumn));
    emitSystemCall(b_, SystemCall::Unmap, {state_, getMappingSize()});

    failIf(b_.compare(Condition::Equal, written, -EPIPE), {});
    failIf(b_.compare(Condition::Equal, written, -ENOSPC),
           formatted("cannot write the output: {}", std::strerror(ENOSPC)));
    failIf(written, "cannot write the output");
    failIf(read, "cannot read the input");
    failIf(wasStopped, kOutOfBoundsMessage, {line, column});
    b_.ret({b_.constant(0)});
  }

  void failIf(Value condition, std::string_view message,
              std::initializer_list<Value> coordinates = {}) {
    emitExitIf(b_, condition, BranchProbability::Never, [&] {
      if (!message.empty()) {
        emitMessage(b_, program_.source()->name);
        for (const Value coordinate : coordinates) emitCoordinate(b_, coordinate);
        emitMessage(b_, formatted(": error: {}\n", message));
      }
      b_.ret({b_.constant(1)});
    });
  }

  ir::Builder b_;
  Program& program_;
  const TapeLayout layout_;
  Value state_{};
};

}  // namespace

object::Module compileAheadOfTime(std::shared_ptr<const Source> source, const Dialect& dialect,
                                  const std::string& symbol, const runtime::Options& options,
                                  IdiomSet disabledIdioms) {
  Program program(std::move(source), dialect, disabledIdioms);
  object::Module module(program.source()->name, options.optimizer, options.codegen);
  ChunkCompiler chunks(program, options.codegen.cpu, module);
  ir::Function entry(symbol, ir::Convention::C);
  EntryBuilder(entry, program).build(chunks);
  module.add(entry, object::Linkage::Exported);
  addInputAndOutput(module);
  return module;
}

}  // namespace hotglass::brainfuck
