// The structure of one colon definition: its loops, its locals and its return-stack depths.
//
// A loop extends from its header, the target of a backward branch, to the last branch to that
// header. A branch that bypasses a header deoptimizes. This keeps the IR reducible, and lets each
// pass over a definition visit its instructions in order.
#pragma once

#include <optional>
#include <vector>

#include "hotglass/engine/opcode.hpp"
#include "lang/forth/vm/threaded_code.h"

namespace hotglass::forth {

class BytecodeAnalysis {
 public:
  static constexpr std::uint32_t kMaxCells = 8000;

  BytecodeAnalysis(const ThreadedCode& code, const Word& word);

  Position getFirst() const { return first_; }
  Position getLast() const { return last_; }

  // The first reason why the definition cannot be compiled. Unless it is empty, only
  // usesReturnAddress() is valid.
  std::string_view getBailoutReason() const { return bailoutReason_; }

  // Whether R> DROP EXIT or an equivalent starts at `position`. Inlined, it is the caller's exit.
  bool exitsCallerAt(Position position) const;

  // Whether it accesses its return address in any other way. Its callers must then be interpreted.
  bool usesReturnAddress() const { return usesReturnAddress_; }

  bool isBranchTarget(Position position) const { return at(position).isBranchTarget; }
  bool isLoopHeader(Position position) const { return at(position).loopEnd != 0; }
  Position getLoopEnd(Position header) const { return at(header).loopEnd; }
  bool isInLoop(Position position) const {
    return isLoopHeader(position) || at(position).header != 0;
  }
  bool bypassesLoopHeader(Position from, Position to) const { return from < at(to).header; }
  bool exitsLoop(Position from, Position to) const;

  // Returns the number of the definition's own return-stack items, or nothing if unreachable.
  std::optional<int> getReturnDepth(Position position) const;

  int getLocalCount() const { return static_cast<int>(localTypes_.size()); }
  ir::Type getLocalType(Cell index) const { return localTypes_[index]; }

  // Returns the conditional branch that follows the ?DUP at `dup`, directly or after 0=.
  std::optional<Position> findBranchAfterDup(Position dup) const;

  // Returns the constant on top of the stack at `position`, if its only predecessor pushes one.
  std::optional<Cell> findPrecedingLiteral(Position position, const Dictionary& words) const;

 private:
  static constexpr int kUnreached = -1;

  struct InstructionInfo {
    Position header = 0;  // Of the innermost loop that contains it, excluding one that it starts.
    Position loopEnd = 0;
    std::int16_t returnDepth = kUnreached;
    bool isBranchTarget = false;
  };

  const InstructionInfo& at(Position position) const { return instructions_[position - first_]; }
  InstructionInfo& at(Position position) { return instructions_[position - first_]; }

  void bailOut(std::string_view reason);
  bool checkLimit(Cell count, std::string_view unit, Cell limit);
  void findLoops();
  void findLocals();
  void findReturnDepths();

  const ThreadedCode& code_;
  Position first_;
  Position last_;
  std::vector<InstructionInfo> instructions_;
  std::vector<ir::Type> localTypes_;
  std::string bailoutReason_;
  bool usesReturnAddress_ = false;
};

}  // namespace hotglass::forth
