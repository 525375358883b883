#include "lang/forth/jit/control_flow.h"

#include "lang/forth/jit/calling_convention.h"

namespace hotglass::forth {
namespace {

constexpr int kColdPercent = 2;

void translateExit(IrBuilder& b) {
  Frame& frame = b.getFrame();
  if (frame.caller == nullptr && b.entry.kind == Entry::Kind::Osr)
    return emitOsrExit(b, frame.position);
  if (b.vm.code[frame.position].op == Op::LeaveLocals) return b.getState().slots.locals.clear();
  if (b.isReturnStackExposed) {
    b.emitGuard(b.compare(Condition::Equal, getReturnItem(b, 0), frame.returnAddress),
                {"the return address is unchanged"});
  }
  frame.caller == nullptr ? emitReturn(b) : frame.exitStates.push_back(b.suspendPath());
}

// Translates R> DROP EXIT as the last instruction of the caller, which is an exit. An OSR entry
// covers only part of its word, so there the interpreter performs it.
void translateCallerExit(IrBuilder& b) {
  Frame& callee = b.getFrame();
  if (callee.caller == nullptr) return emitOsrExit(b, callee.position);
  Frame& caller = *callee.caller;
  if (b.isReturnStackExposed || (caller.caller == nullptr && b.entry.kind == Entry::Kind::Osr))
    return b.emitDeopt({"the word returns to its caller"});
  if (b.isDataStackExposed && b.vm.code[callee.position].op == Op::RFrom) {
    b.push(b.constant(returnAddressOf(caller.position + 1)));
    b.getState().data.writeBack(b);
    b.pop();
  }

  const Position callPosition = std::exchange(caller.position, caller.bytecode->getLast());
  const WordId pendingWord = std::exchange(caller.pendingWord, kInvalid<WordId>);
  b.setFrame(caller);
  translateExit(b);
  b.setFrame(callee);
  caller.position = callPosition;
  caller.pendingWord = pendingWord;
}

// +LOOP ends when index - limit changes sign, other than by signed overflow. For a step of known
// sign, that is one unsigned comparison.
Value emitLoopCondition(IrBuilder& b, Value index, Value next, Value limit, Value step) {
  const std::optional<Cell> constantStep = b.function().constantOf(step);
  if (constantStep == 1) return b.compare(Condition::NotEqual, next, limit);
  if (constantStep >= 0) return b.compare(Condition::AboveEqual, b.sub(next, limit), step);
  if (constantStep)
    return b.compare(Condition::AboveEqual, b.sub(index, limit), b.emit(ir::Opcode::Neg, {step}));

  // Complementing both operands reverses the comparison for a negative step.
  const Value sign = b.emit(ir::Opcode::Shr, {step, b.constant(63)});
  return b.compare(Condition::AboveEqual, b.bitXor(b.sub(next, limit), sign),
                   b.sub(b.bitXor(step, sign), sign));
}

}  // namespace

void ControlFlowTranslator::visitInstructions(FunctionRef<void(const Instruction&)> translate) {
  for (frame_.position = first_; frame_.position <= last_; ++frame_.position) {
    if (auto pending = pendingPaths_.extract(frame_.position)) {
      if (b_.isReachable()) pending.mapped().push_back(b_.suspendPath());
      b_.mergePaths(pending.mapped());
    }
    if (!b_.isReachable()) continue;
    b_.setPosition(frame_.position, frame_.inlinedAt);
    if (frame_.bytecode->isLoopHeader(frame_.position)) loops_.emitHeader();
    if (b_.isDataStackExposed) {  // Memory is up to date at the start of each instruction.
      b_.getState().data.writeBack(b_);
      b_.getState().floats.writeBack(b_);
    }
    translate(b_.vm.code[frame_.position]);
  }
  // Only the range of an OSR entry does not end with an exit.
  if (b_.isReachable()) emitOsrExit(b_, frame_.position);
}

bool ControlFlowTranslator::tryTranslate(const Instruction& instruction) {
  if (frame_.bytecode->exitsCallerAt(frame_.position)) {
    translateCallerExit(b_);
    return true;
  }
  switch (instruction.op) {
    case Op::LeaveLocals:
    case Op::Exit: translateExit(b_); return true;
    case Op::Branch: emitJump(instruction.operand); return true;
    case Op::BranchIfZero:
      fetchItems(b_, 1);
      emitBranch(b_.isZero(b_.pop()), [](bool) {});
      return true;
    case Op::QuestionDo: translateQuestionDo(); return true;
    case Op::Loop:
    case Op::PlusLoop: translateLoopStep(instruction.op); return true;
    case Op::QuestionDup: {
      const std::optional<Position> branch = frame_.bytecode->findBranchAfterDup(frame_.position);
      if (!branch || b_.isDataStackExposed) return false;
      translateDupBranch(*branch);
      return true;
    }
    default: return false;
  }
}

// Ends the current path. A guard on the edge resumes at `target`.
void ControlFlowTranslator::emitJump(Position target) {
  const Position source = std::exchange(frame_.position, target);
  if (target < first_ || target > last_) {
    emitOsrExit(b_, target);
  } else if (loops_.hasHeaderAt(target)) {
    loops_.emitBackEdge(target);
  } else if (target <= source || frame_.bytecode->bypassesLoopHeader(source, target)) {
    b_.emitDeopt({"each loop is entered at its header"});
  } else {
    pendingPaths_[target].push_back(b_.suspendPath());
  }
  frame_.position = source;
}

// Emits the current instruction's conditional branch, and calls `updateState` on each edge.
void ControlFlowTranslator::emitBranch(Value condition,
                                       FunctionRef<void(bool isTaken)> updateState) {
  const Instruction& instruction = b_.vm.code[frame_.position];
  if (const std::optional<Cell> constant = b_.function().constantOf(condition)) {
    updateState(*constant != 0);
    if (*constant != 0) emitJump(instruction.operand);
    return;
  }

  const ir::BranchProbability probability = instruction.feedback.branch.directions.getProbability();
  const auto updateColdness = [&](int percent, Position target) {
    if (probability != ir::BranchProbability::Unknown && percent <= kColdPercent &&
        !frame_.bytecode->exitsLoop(frame_.position, target))
      b_.getState().isCold = true;
  };
  AbstractState fallThrough = b_.forkPath(condition, probability);
  updateColdness(static_cast<int>(probability), instruction.operand);
  updateState(true);
  emitJump(instruction.operand);

  b_.resumePath(std::move(fallThrough));
  updateColdness(100 - static_cast<int>(probability), frame_.position + 1);
  updateState(false);
}

void ControlFlowTranslator::translateQuestionDo() {
  fetchItems(b_, 2);
  const Value index = b_.pop();
  const Value limit = b_.pop();
  emitBranch(b_.compare(Condition::Equal, index, limit), [&](bool isSkipped) {
    if (isSkipped) return;
    pushReturnItem(b_, limit);
    pushReturnItem(b_, index);
  });
}

void ControlFlowTranslator::translateLoopStep(Op op) {
  if (op == Op::PlusLoop) fetchItems(b_, 1);
  const Value step = op == Op::PlusLoop ? b_.pop() : b_.constant(1);
  const Value limit = getReturnItem(b_, 1);
  const Value index = getReturnItem(b_, 0);
  const Value next = b_.add(index, step);
  emitBranch(emitLoopCondition(b_, index, next, limit, step), [&](bool isTaken) {
    std::vector<Value>& returnItems = b_.getState().slots.returnItems;
    returnItems.resize(returnItems.size() - (isTaken ? 1 : 2));
    if (isTaken) pushReturnItem(b_, next);
  });
}

// Fuses ?DUP, and any 0= after it, with the branch at `branch`.
void ControlFlowTranslator::translateDupBranch(Position branch) {
  fetchItems(b_, 1);
  const bool isTakenIfZero = branch == frame_.position + 1;
  frame_.position = branch;
  emitBranch(isTakenIfZero ? b_.isZero(b_.peek()) : b_.peek(), [&](bool isTaken) {
    if (isTaken == isTakenIfZero) b_.pop();
  });
}

}  // namespace hotglass::forth
