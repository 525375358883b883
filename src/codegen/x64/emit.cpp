// The x86-64 frame, calls, exits and jumps.
#include <algorithm>

#include "codegen/abi.h"
#include "codegen/backend.h"
#include "codegen/emit/emitter.h"
#include "codegen/x64/encoder.h"
#include "codegen/x64/registers.h"
#include "support/mapping.h"

namespace hotglass::codegen::x64 {
namespace {

using ir::Opcode;
using Xbyak::Reg64;
using enum UnwindDirective::Kind;

constexpr std::size_t kTypicalInstBytes = 8;

class Emitter final : public codegen::Emitter {
 public:
  Emitter(MachineFunction& function, const BlockLayout& layout, Assembler& assembler,
          const Options& options)
      : codegen::Emitter(function, layout, assembler, options),
        a_(assembler),
        encoder_(function, assembler, options.cpu),
        hasWideVectors_(widestType_ > ir::Type::Vec128) {
    planFrame();
  }

 private:
  // The frame

  void planFrame() {
    const RegisterSet saved = registersToSave(kPreservedByC);
    for (Register reg = 0; reg <= kR15; ++reg) {
      if ((saved & bitOf(reg)) != 0) saved_.emplace_back(reg);
    }
    const std::size_t pushed = kWordBytes * (saved_.size() + 1);
    const bool needsAlignment = makesCalls_ || function_.ir.stackSlotBytes > 0;
    reservedBytes_ =
        roundUp(function_.slotBytes + pushed, needsAlignment ? kStackAlignment : 1) - pushed;
    frameBytes_ = reservedBytes_ + pushed - kWordBytes;
    function_.incomingOffset = frameBytes_ + kWordBytes;
  }

  void defineCfa(std::size_t distance) {
    addUnwindDirective(DefineCfa, getDwarfNumber(kRsp), distance);
  }

  void emitPrologue() {
    std::size_t depth = kWordBytes;
    for (const Reg64& reg : saved_) {
      a_.push(reg);
      defineCfa(depth += kWordBytes);
      addUnwindDirective(SaveRegister, getDwarfNumber(reg.getIdx()), depth);
    }
    std::size_t left = reservedBytes_;
    for (; left > kProbeBytes; left -= kProbeBytes) {
      a_.sub(a_.rsp, kProbeBytes);
      defineCfa(depth += kProbeBytes);
      a_.test(a_.ptr[a_.rsp], a_.eax);
    }
    if (left > 0) a_.sub(a_.rsp, left);
    defineCfa(depth + left);
  }

  void emitEpilogue() {
    addUnwindDirective(RememberState);
    if (reservedBytes_ > 0) a_.add(a_.rsp, reservedBytes_);
    for (std::size_t i = saved_.size(); i-- > 0;) {
      defineCfa(kWordBytes * (i + 2));
      a_.pop(saved_[i]);
      addUnwindDirective(RestoreRegister, getDwarfNumber(saved_[i].getIdx()));
    }
    defineCfa(kWordBytes);
    a_.ret();
    addUnwindDirective(RestoreState);
  }

  // SSE code runs slowly while the upper halves of the vector registers are in use.
  void leaveWideVectors(const MachineInst& inst) {
    const auto isWide = [&](const Operand& use) {
      return function_.typeOf(use.value) > ir::Type::Vec128;
    };
    if (hasWideVectors_ && std::ranges::none_of(function_.usesOf(inst), isWide)) a_.vzeroupper();
  }

  void emitReturn(const MachineInst& inst) {
    const std::vector<ir::Type>& results = function_.ir.results;
    if (function_.ir.convention == ir::Convention::C && !results.empty() &&
        results[0] == ir::Type::Int) {
      encoder_.copy(a_.rax, encoder_.input(0));
    }
    leaveWideVectors(inst);
    emitEpilogue();
  }

  // Calls and exits

  Xbyak::Address contextField(std::size_t offset) const {
    return a_.qword[Reg64(kContext) + offset];
  }

  // A variadic callee reads from AL how many vector registers hold arguments.
  void setVectorArgumentCount(const MachineInst& call) {
    const auto count = std::ranges::count_if(function_.usesOf(call), [&](const Operand& use) {
      return function_.typeOf(use.value) != ir::Type::Int;
    });
    count == 0 ? a_.xor_(a_.eax, a_.eax) : a_.mov(a_.eax, count);
  }

  void emitCall(const MachineInst& inst) {
    const ir::Callee& callee = function_.ir.calleeOf(inst.value);
    const bool isC = callee.convention == ir::Convention::C;
    const bool hasState = function_.ir.getFrameState(inst.value) != kInvalid<ir::Value>;
    if (publishesFrame(inst)) a_.mov(contextField(offsetof(ContextHeader, callerFrame)), a_.rsp);
    if (isC) leaveWideVectors(inst);
    if (isC && inst.op == Opcode::Call) setVectorArgumentCount(inst);

    if (callee.target == ir::Callee::Target::Self) {
      a_.callEntry();
    } else if (callee.target == ir::Callee::Target::Symbol) {
      a_.callSymbol();
      noteRelocation(callee.name, Relocation::Kind::Call);
    } else {
      const auto address = function_.ir.constantOf(function_.ir.input(inst.value, 0));
      const Place target =
          address ? Place{.kind = Place::Kind::Constant, .bits = *address} : encoder_.input(0);
      encoder_.withInteger(target, [&](const Xbyak::Operand& operand) { a_.call(operand); });
    }

    if (hasState) addSafepoint(inst);
    if (isC && inst.type == ir::Type::Int) a_.mov(encoder_.integerResult(), a_.rax);
  }

  void emitDeopt() override {
    encoder_.encodeUndo();
    if (hasWideVectors_) a_.vzeroupper();
    a_.call(contextField(offsetof(ContextHeader, deoptStub)));
  }

  // Jumps

  void emitLandingPad() override { a_.endbr64(); }
  void emitJump(Label target) override { a_.jump(Flag::Always, target); }

  void emitBranch(bool truth, Label target) override {
    const Flag flag = encoder_.encodeTest();
    a_.jump(truth ? flag : !flag, target);
  }

  void emitSwitch(std::span<const Label> cases, Label otherwise) override {
    const Reg64 index(encoder_.input(0).reg);
    a_.cmp(index, cases.size());
    a_.jump(Flag::AboveEqual, otherwise);
    a_.lea(a_.rax, a_.ptr[a_.rip]);
    a_.referToPool(a_.poolJumpTable(cases));
    a_.add(a_.rax, a_.ptr[a_.rax + index * kWordBytes]);
    a_.jmp(a_.rax);
  }

  // Everything else

  void emitMove(const Move& move) override { encoder_.encodeMove(move); }
  void begin(const MachineInst& inst) override { encoder_.select(inst); }

  void emitInst(const MachineInst& inst) override {
    switch (inst.op) {
      case Opcode::Param: return emitPrologue();
      case Opcode::Return: return emitReturn(inst);
      case Opcode::Call:
      case Opcode::CallPure: return emitCall(inst);
      case Opcode::SymbolAddress:
        a_.mov(encoder_.integerResult(), a_.qword[a_.rip]);
        return noteRelocation(function_.ir.symbols[function_.ir[inst.value].immediate],
                              Relocation::Kind::GotLoad);
      case Opcode::Poll:
        a_.cmp(a_.rsp, contextField(offsetof(ContextHeader, stackLimit)));
        return a_.jump(Flag::Below, getDeoptLabel(inst));
      default:
        encoder_.encodeComputation();
        if (has(inst.op, ir::MayDeopt)) a_.jump(Flag::Overflow, getDeoptLabel(inst));
    }
  }

  Assembler& a_;
  Encoder encoder_;
  const bool hasWideVectors_;
  std::vector<Reg64> saved_;
  std::size_t reservedBytes_ = 0;
};

}  // namespace
}  // namespace hotglass::codegen::x64

namespace hotglass::codegen {

MachineCode emit(MachineFunction& function, const BlockLayout& layout, const Options& options) {
  x64::Assembler assembler(x64::kTypicalInstBytes * function.insts.size());
  return x64::Emitter(function, layout, assembler, options).run();
}

}  // namespace hotglass::codegen
