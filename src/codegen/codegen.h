// Turns an optimized function into position-independent machine code for the host.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "codegen/location.h"
#include "codegen/unwind_info.h"
#include "hotglass/engine/function.hpp"
#include "hotglass/engine/options.hpp"

namespace hotglass::codegen {

using engine::Cpu;

// What a language may ask of the back end, beyond what every one can do.
struct Capabilities {
  ir::Type widestVector;
  bool rounds;               // FRound
  bool hasFusedMultiplyAdd;  // FMulAdd
};

// Without a back end, everything runs in the interpreters and generate() must not be called.
bool hasBackend();
Cpu hostCpu();
Capabilities capabilitiesOf(Cpu cpu);

// Returns the first reachable instruction or block parameter of the verified `function` that needs
// more than capabilitiesOf(cpu): by its opcode, its type or the type of a constant input.
std::optional<ir::Value> findUnsupported(const ir::Function& function, Cpu cpu);

struct Options {
  Cpu cpu = hostCpu();
  bool fewRegisters = false;      // Makes small tests spill.
  bool checkAllocation = false;   // Throws std::logic_error if the register allocator erred.
  bool listPlacements = false;    // Fills in MachineCode::placements.
  bool recordUnwindInfo = false;  // Fills in MachineCode::unwindInfo.
  bool emitLandingPads = false;   // Marks indirect branch targets, for x86's IBT and Arm's BTI.
};

// One frame of the interpreter, as a FrameState instruction described it.
struct FrameLayout {
  ir::FrameStateDescriptor descriptor;
  std::uint32_t firstValue;  // In MachineCode::stateValues.
};

// A return address at which the frame state is known: that of a call that has one, or of a call of
// the deoptimization stub.
struct Safepoint {
  std::uint32_t offset;
  std::uint32_t firstFrame;  // In MachineCode::frames, outermost first.
  std::uint32_t frameCount;
  ir::DeoptReason reason;
};

// The code from `offset` up to the next entry's came from `origin`.
struct CodeOrigin {
  std::uint32_t offset;
  ir::OriginId origin;
  ir::Value value;  // The instruction that it carries out, or kInvalid for moves and the frame.
};

// One decision of the register allocator.
struct Placement {
  enum class Kind : std::uint8_t {
    Move,        // Before the instruction.
    Use,         // An operand.
    FrameState,  // Kept in case of an exit.
    Result,      // Where the value starts out. Its `instruction` is the value itself.
  };

  Kind kind;
  ir::Value instruction;
  ir::Value value;
  Location location;
  Location from;  // Of a move.
};

// A reference to a symbol, whose operand at `offset` a linker must fill in.
struct Relocation {
  enum class Kind : std::uint8_t {
    Call,     // Of a Callee::Target::Symbol.
    GotLoad,  // A SymbolAddress, which is loaded from the global offset table.
  };

  std::uint32_t offset;
  std::string symbol;
  Kind kind = Kind::Call;
};

// Code starts at an address that is a multiple of this.
inline constexpr std::size_t kCodeAlignment = 64;

struct MachineCode {
  std::vector<std::uint8_t> bytes;     // The entry point is the first.
  std::uint32_t instructionBytes = 0;  // Constants and jump tables follow.
  std::uint32_t frameBytes = 0;        // Between a callee's return address and this function's.

  std::vector<Safepoint> safepoints;  // By offset.
  std::vector<FrameLayout> frames;
  std::vector<Location> stateValues;
  std::vector<std::int64_t> constants;  // For locations that are constants.
  std::vector<CodeOrigin> origins;
  std::vector<Relocation> relocations;
  std::vector<Placement> placements;
  std::vector<UnwindDirective> unwindInfo;  // By offset.
};

// `function` must have been optimized, and findUnsupported() must find nothing in it.
MachineCode generate(const ir::Function& function, const Options& options = {});

}  // namespace hotglass::codegen
