// Writes out an allocated function: its blocks and their jumps, then its exits, and the tables that
// describe them. A back end supplies the instructions.
#pragma once

#include "codegen/codegen.h"
#include "codegen/emit/assembly.h"
#include "codegen/emit/block_layout.h"

namespace hotglass::codegen {

inline constexpr std::size_t kWordBytes = 8;
inline constexpr std::size_t kStackAlignment = 16;

// A large frame touches the stack this often, so that it cannot step over a host's guard page.
inline constexpr std::size_t kProbeBytes = 4096;

class Emitter {
 public:
  MachineCode run();

 protected:
  Emitter(MachineFunction& function, const BlockLayout& layout, Assembly& assembly,
          const Options& options);
  ~Emitter() = default;

  virtual void emitLandingPad() = 0;
  virtual void emitMove(const Move& move) = 0;

  // Makes the instruction the one that the members below work on.
  virtual void begin(const MachineInst& inst) = 0;

  // Anything but a jump, a branch, a switch, a guard or an exit.
  virtual void emitInst(const MachineInst& inst) = 0;
  virtual void emitJump(Label target) = 0;
  virtual void emitBranch(bool truth, Label target) = 0;  // If the test comes out that way.
  virtual void emitSwitch(std::span<const Label> cases, Label otherwise) = 0;

  // Takes back an operation that overflowed, if its state needs that, and calls the exit stub.
  virtual void emitDeopt() = 0;

  // Where to go if the instruction exits.
  Label getDeoptLabel(const MachineInst& inst);

  // The call just emitted returns to where the instruction's state is known.
  void addSafepoint(const MachineInst& inst);

  // Whether `call` must first store the stack pointer in ContextHeader::callerFrame.
  bool publishesFrame(const MachineInst& call) const;

  // A linker must fill in the last four bytes emitted.
  void noteRelocation(const std::string& symbol, Relocation::Kind kind);

  // The directive applies from the next instruction on.
  void addUnwindDirective(UnwindDirective::Kind kind, std::uint8_t dwarfRegister = 0,
                          std::uint32_t distance = 0);

  // Of the registers that C expects to keep, those that this function has to save.
  RegisterSet registersToSave(RegisterSet preservedByC) const;

  MachineFunction& function_;
  std::uint32_t frameBytes_ = 0;  // For the back end to set.
  bool makesCalls_ = false;
  ir::Type widestType_ = ir::Type::Void;

 private:
  template <class Entry>
  void setOffsets(std::vector<Entry>& entries, const std::vector<Assembly::Mark>& marks) const;
  void noteOrigin(ir::OriginId origin, ir::Value value);

  Label labelOf(ir::BlockId block) const { return labels_[layout_.destination[block]]; }
  bool isNext(ir::BlockId block) const { return layout_.destination[block] == next_; }
  void findIndirectBranchTargets();
  void goTo(ir::BlockId block);
  void branchTo(ir::BlockId ifTrue, ir::BlockId ifFalse);
  void switchTo(std::span<const ir::BlockId> successors);
  void leave(const MachineInst& inst);
  void dispatch(const MachineInst& inst, std::span<const ir::BlockId> successors);
  void emitBlock(ir::BlockId block);

  const BlockLayout& layout_;
  Assembly& assembly_;
  const Options& options_;
  IndexVector<ir::BlockId, Label> labels_;
  IndexVector<ir::BlockId, std::uint8_t> needsLandingPad_;
  ir::BlockId next_{};
  bool callsClobberAll_ = false;
  std::vector<std::pair<Label, const MachineInst*>> exits_;

  MachineCode code_;
  std::vector<Assembly::Mark> siteMarks_;
  std::vector<Assembly::Mark> originMarks_;
  std::vector<Assembly::Mark> relocationMarks_;
  std::vector<Assembly::Mark> unwindMarks_;
};

}  // namespace hotglass::codegen
