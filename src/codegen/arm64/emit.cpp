// The AArch64 frame, calls, exits and jumps.
//
// A frame starts with the platform's frame record, whose upper word is the return address. That is
// the word below the caller's stack pointer, where the runtime looks for it.
#include <algorithm>
#include <bit>

#include "codegen/abi.h"
#include "codegen/arm64/encoder.h"
#include "codegen/backend.h"
#include "codegen/emit/emitter.h"
#include "ir/analysis/verifier.h"
#include "support/mapping.h"

namespace hotglass::codegen::arm64 {
namespace {

using enum Mnemonic;
using enum UnwindDirective::Kind;
using ir::Opcode;
using ir::Type;

constexpr std::size_t kTypicalInstWords = 2;

Memory contextField(std::int64_t offset) { return {kContext, offset}; }

class Emitter final : public codegen::Emitter {
 public:
  Emitter(MachineFunction& function, const BlockLayout& layout, Assembler& assembler,
          const Options& options)
      : codegen::Emitter(function, layout, assembler, options),
        a_(assembler),
        encoder_(function, assembler),
        entry_(a_.newLabel()) {
    a_.bind(entry_);
    planFrame();
  }

 private:
  // The frame

  // The stack pointer moves two words at a time, so an odd register goes with a scratch one.
  void saveInPairs(RegisterSet registers, Register filler) {
    while (registers != 0) {
      const Register first = std::countr_zero(registers);
      registers &= ~bitOf(first);
      const Register second = registers == 0 ? filler : std::countr_zero(registers);
      registers &= ~bitOf(second);
      saved_.emplace_back(first, second);
    }
  }

  // Even a native leaf needs its record, because it may exit or fault.
  void planFrame() {
    const RegisterSet saved = registersToSave(kPreservedByC);
    reservedBytes_ = roundUp(function_.slotBytes, kStackAlignment);
    const bool isNative = function_.ir.convention == ir::Convention::Native;
    if (!isNative && !makesCalls_ && saved == 0 && reservedBytes_ == 0) return;

    saved_.emplace_back(kFramePointer, kLink);
    saveInPairs(saved & kIntegerRegisters, kScratch);
    saveInPairs(saved & ~kIntegerRegisters, kFloatScratch);
    frameBytes_ = reservedBytes_ + saved_.size() * kStackAlignment - kWordBytes;
    function_.incomingOffset = frameBytes_ + kWordBytes;
  }

  void moveStackPointer(std::int64_t bytes) {
    if (bytes != 0) a_.addConstant(kStackPointer, kStackPointer, bytes);
  }

  void emitPrologue() {
    std::uint32_t depth = 0;
    for (const auto& [low, high] : saved_) {
      a_.pushPair(low, high);
      depth += kStackAlignment;
      addUnwindDirective(SaveRegister, getDwarfNumber(low), depth);
      addUnwindDirective(SaveRegister, getDwarfNumber(high), depth - kWordBytes);
      if (low != kFramePointer) continue;
      addUnwindDirective(DefineCfa, getDwarfNumber(kStackPointer), depth);
      a_.addConstant(kFramePointer, kStackPointer, 0);
      addUnwindDirective(DefineCfa, getDwarfNumber(kFramePointer), depth);
    }
    constexpr std::int64_t kStep = kProbeBytes;
    std::int64_t left = reservedBytes_;
    for (; left > kStep; left -= kStep) {
      moveStackPointer(-kStep);
      a_.store(kZero, {kStackPointer}, Type::Int);
    }
    moveStackPointer(-left);
  }

  void emitReturn() {
    addUnwindDirective(RememberState);
    moveStackPointer(reservedBytes_);
    for (std::size_t i = saved_.size(); i-- > 0;) {
      const auto [low, high] = saved_[i];
      a_.popPair(low, high);
      addUnwindDirective(RestoreRegister, getDwarfNumber(low));
      addUnwindDirective(RestoreRegister, getDwarfNumber(high));
    }
    addUnwindDirective(DefineCfa, getDwarfNumber(kStackPointer), 0);
    a_.op(Ret);
    addUnwindDirective(RestoreState);
  }

  // Calls and exits

  // C saves its return address where it likes, so this pushes the record that a native callee
  // would, and then a copy of the `stackBytes` of stack arguments. The call must be the next
  // instruction.
  void showFrameToCallee(std::int64_t stackBytes) {
    constexpr std::int64_t kStep = kStackAlignment;
    a_.addConstant(kAddressScratch, kStackPointer, 0);
    a_.store(kAddressScratch, contextField(offsetof(ContextHeader, callerFrame)), Type::Int);
    if (stackBytes == 0) {
      a_.addressAhead(kLink, 3);
      return a_.pushPair(kFramePointer, kLink);
    }
    a_.pushPair(kFramePointer, kLink);
    a_.addConstant(kScratch, kStackPointer, 0);
    for (std::int64_t copied = 0; copied < stackBytes; copied += kStep) {
      a_.load(kFloatScratch, {kStackPointer, stackBytes}, Type::Vec128);
      moveStackPointer(-kStep);
      a_.store(kFloatScratch, {kStackPointer}, Type::Vec128);
    }
    a_.addressAhead(kLink, 3);
    a_.store(kLink, {kScratch, kWordBytes}, Type::Int);
  }

  // The arguments that are not among the call's uses are on the stack.
  std::int64_t getStackArgumentBytes(const MachineInst& call) const {
    const auto isArgument = [](const Operand& use) { return use.fixed != kCallTarget; };
    const std::size_t count = ir::getArguments(function_.ir, call.value).size() -
                              std::ranges::count_if(function_.usesOf(call), isArgument);
    return static_cast<std::int64_t>(roundUp(count * kWordBytes, kStackAlignment));
  }

  void emitCall(const MachineInst& inst) {
    using Target = ir::Callee::Target;
    const ir::Callee& callee = function_.ir.calleeOf(inst.value);
    const bool hasState = function_.ir.getFrameState(inst.value) != kInvalid<ir::Value>;
    const bool showsFrame = publishesFrame(inst);
    const auto address = function_.ir.constantOf(function_.ir.input(inst.value, 0));
    if (callee.target == Target::Address && address) a_.loadConstant(kCallTarget, *address);
    const std::int64_t stackBytes = getStackArgumentBytes(inst);
    if (showsFrame) showFrameToCallee(stackBytes);

    switch (callee.target) {
      case Target::Address: a_.op(Blr, 0, kCallTarget); break;
      case Target::Self: a_.call(entry_); break;
      case Target::Symbol:
        a_.op(Bl);
        noteRelocation(callee.name, Relocation::Kind::Call);
        break;
    }
    if (hasState) addSafepoint(inst);
    if (showsFrame) moveStackPointer(stackBytes + kStackAlignment);
  }

  // The linker fills in the page of the symbol's GOT entry, and its offset in that page.
  void emitSymbolAddress(const MachineInst& inst) {
    const Register result = function_.defsOf(inst)[0].location.index;
    a_.op(Adrp, result);
    noteRelocation(function_.ir.symbols[function_.ir[inst.value].immediate],
                   Relocation::Kind::GotLoad);
    a_.load(result, {result}, Type::Int);
  }

  void emitDeopt() override {
    encoder_.encodeUndo();
    a_.load(kScratch, contextField(offsetof(ContextHeader, deoptStub)), Type::Int);
    a_.op(Blr, 0, kScratch);
  }

  void emitPoll(const MachineInst& inst) {
    a_.load(kScratch, contextField(offsetof(ContextHeader, stackLimit)), Type::Int);
    a_.opExtended(Subs, kZero, kStackPointer, kScratch, ir::Width::Whole);
    a_.jumpIf(Flag::Lower, getDeoptLabel(inst));
  }

  // Jumps

  void emitLandingPad() override { a_.op(BtiJc); }
  void emitJump(Label target) override { a_.jump(target); }
  void emitBranch(bool truth, Label target) override { encoder_.encodeBranch(truth, target); }

  void emitSwitch(std::span<const Label> cases, Label otherwise) override {
    const Register index = encoder_.input(0);
    a_.loadConstant(kScratch, std::ssize(cases));
    a_.op(Subs, kZero, index, kScratch);
    a_.jumpIf(Flag::HigherSame, otherwise);
    a_.addressInPool(kScratch, a_.poolJumpTable(cases));
    a_.load(kAddressScratch, {kScratch, 0, index, kWordBytes}, Type::Int);
    a_.op(Add, kScratch, kScratch, kAddressScratch);
    a_.op(Br, 0, kScratch);
  }

  // Everything else

  void emitMove(const Move& move) override { encoder_.encodeMove(move); }
  void begin(const MachineInst& inst) override { encoder_.select(inst); }

  void emitInst(const MachineInst& inst) override {
    switch (inst.op) {
      case Opcode::Param: return emitPrologue();
      case Opcode::Return: return emitReturn();
      case Opcode::Call:
      case Opcode::CallPure: return emitCall(inst);
      case Opcode::SymbolAddress: return emitSymbolAddress(inst);
      case Opcode::Poll: return emitPoll(inst);
      case Opcode::AddChecked:
      case Opcode::SubChecked:
      case Opcode::MulChecked: return a_.jumpIf(encoder_.encodeChecked(), getDeoptLabel(inst));
      default: return encoder_.encodeComputation();
    }
  }

  Assembler& a_;
  Encoder encoder_;
  const Label entry_;
  std::vector<std::pair<Register, Register>> saved_;
  std::uint32_t reservedBytes_ = 0;
};

}  // namespace
}  // namespace hotglass::codegen::arm64

namespace hotglass::codegen {

MachineCode emit(MachineFunction& function, const BlockLayout& layout, const Options& options) {
  arm64::Assembler assembler(arm64::kTypicalInstWords * function.insts.size());
  return arm64::Emitter(function, layout, assembler, options).run();
}

}  // namespace hotglass::codegen
