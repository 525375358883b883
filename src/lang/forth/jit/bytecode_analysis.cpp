#include "lang/forth/jit/bytecode_analysis.h"

#include <algorithm>

#include "support/bailout.h"

namespace hotglass::forth {
namespace {

constexpr int kMaxReturnDepth = 100;
constexpr Cell kMaxLocals = 200;

}  // namespace

BytecodeAnalysis::BytecodeAnalysis(const ThreadedCode& code, const Word& word)
    : code_(code), first_(word.start), last_(word.start + word.length - 1) {
  if (!checkLimit(word.length, "cells", kMaxCells)) return;
  instructions_.resize(word.length);
  findLoops();
  findLocals();
  findReturnDepths();
}

void BytecodeAnalysis::bailOut(std::string_view reason) {
  if (bailoutReason_.empty()) bailoutReason_ = reason;
}

bool BytecodeAnalysis::checkLimit(Cell count, std::string_view unit, Cell limit) {
  if (count > limit) bailOut(BailoutReason::exceedLimit("definition", count, unit, limit).text);
  return count <= limit;
}

void BytecodeAnalysis::findLoops() {
  for (Position position = first_; position <= last_; ++position) {
    if (infoOf(code_[position].op).operand != Operand::Target) continue;
    const auto target = static_cast<Position>(code_[position].operand);
    at(target).isBranchTarget = true;
    if (target <= position) at(target).loopEnd = position;
  }

  // A loop that starts inside another and ends after it extends the outer loop.
  std::vector<Position> openLoops;
  for (Position position = first_; position <= last_; ++position) {
    while (!openLoops.empty() && getLoopEnd(openLoops.back()) < position) {
      const Position end = getLoopEnd(openLoops.back());
      openLoops.pop_back();
      if (!openLoops.empty())
        at(openLoops.back()).loopEnd = std::max(getLoopEnd(openLoops.back()), end);
    }
    if (!openLoops.empty()) at(position).header = openLoops.back();
    if (isLoopHeader(position)) openLoops.push_back(position);
  }
}

void BytecodeAnalysis::findLocals() {
  if (code_[first_].op != Op::EnterLocals) return;
  if (!checkLimit(code_[first_].operand, "locals", kMaxLocals)) return;
  localTypes_.resize(code_[first_].operand, ir::Type::Int);
  for (Position position = first_; position <= last_; ++position) {
    const Instruction& instruction = code_[position];
    if (instruction.op == Op::FloatLocalStore) localTypes_[instruction.operand] = ir::Type::Float;
  }
}

void BytecodeAnalysis::findReturnDepths() {
  std::vector<Position> pending;
  const auto propagateDepth = [&](Position position, int depth) {
    std::int16_t& recordedDepth = at(position).returnDepth;
    if (recordedDepth == kUnreached) {
      recordedDepth = static_cast<std::int16_t>(depth);
      pending.push_back(position);
    } else if (recordedDepth != depth) {
      bailOut("the return stack depth differs between paths");
    }
  };

  propagateDepth(first_, 0);
  while (!pending.empty()) {
    const Position position = pending.back();
    pending.pop_back();
    const Instruction& instruction = code_[position];
    const int depth = at(position).returnDepth;
    const StackEffect effect = infoOf(instruction.op).effect.returns;
    const bool alwaysThrows = instruction.op == Op::Throw && !isBranchTarget(position) &&
                              position > first_ && code_[position - 1].op == Op::Literal &&
                              code_[position - 1].operand != 0;
    if (exitsCallerAt(position)) continue;
    if (instruction.op == Op::Exit) {
      if (depth != 0) bailOut("the word exits with its own items on the return stack");
    } else if (depth < effect.in) {
      usesReturnAddress_ = true;
      bailOut("the word accesses its return address");
    } else if (instruction.op == Op::Branch) {
      propagateDepth(instruction.operand, depth);
    } else if (instruction.op == Op::Loop || instruction.op == Op::PlusLoop) {
      propagateDepth(instruction.operand, depth);
      propagateDepth(position + 1, depth - effect.in);
    } else if (!alwaysThrows) {
      if (infoOf(instruction.op).operand == Operand::Target)
        propagateDepth(instruction.operand, depth);
      propagateDepth(position + 1, depth + effect.growth());
    }
  }
  const auto deepest = std::ranges::max(instructions_, {}, &InstructionInfo::returnDepth);
  checkLimit(deepest.returnDepth, "return-stack items", kMaxReturnDepth);
}

bool BytecodeAnalysis::exitsCallerAt(Position position) const {
  if (at(position).returnDepth != 0) return false;
  if (code_[position].op == Op::RFrom && code_[position + 1].op == Op::Drop) {
    ++position;
  } else if (code_[position].op != Op::RDrop) {
    return false;
  }
  const Instruction& next = code_[position + 1];
  return next.op == Op::Exit || (next.op == Op::Branch && code_[next.operand].op == Op::Exit);
}

bool BytecodeAnalysis::exitsLoop(Position from, Position to) const {
  const Position header = isLoopHeader(from) ? from : at(from).header;
  return header != 0 && to > getLoopEnd(header);
}

std::optional<int> BytecodeAnalysis::getReturnDepth(Position position) const {
  if (at(position).returnDepth == kUnreached) return std::nullopt;
  return at(position).returnDepth;
}

std::optional<Position> BytecodeAnalysis::findBranchAfterDup(Position dup) const {
  Position next = dup + 1;
  if (code_[next].op == Op::IsZero && !isBranchTarget(next)) ++next;
  if (code_[next].op != Op::BranchIfZero || isBranchTarget(next)) return std::nullopt;
  return next;
}

std::optional<Cell> BytecodeAnalysis::findPrecedingLiteral(Position position,
                                                           const Dictionary& words) const {
  if (position == first_ || isBranchTarget(position)) return std::nullopt;
  const Instruction& instruction = code_[position - 1];
  if (instruction.op == Op::Literal) return instruction.operand;
  if (instruction.op != Op::Call || words[wordOf(instruction.operand)].kind != Kind::Constant)
    return std::nullopt;
  return words[wordOf(instruction.operand)].operand();
}

}  // namespace hotglass::forth
