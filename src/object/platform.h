// What object files need to know of the processor and the kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "codegen/codegen.h"
#include "hotglass/engine/function.hpp"

namespace hotglass::object {

// Linux's read, write, ioctl, mmap, munmap and ppoll, for code that has no C library.
enum class SystemCall : std::uint8_t { Read, Write, Control, Map, Unmap, Poll };

// A C function that takes the call's arguments. On failure it returns a negated errno value.
ir::Callee calleeOf(SystemCall call);

// The rest is for the module's own use.

// The code behind such a callee's name, or nothing.
std::optional<codegen::MachineCode> systemCallStub(std::string_view name);

// Instructions that are written out by hand.
codegen::MachineCode codeOf(std::vector<std::uint8_t> bytes);

// Each back end has a folder here that supplies the rest.

codegen::MachineCode stubOfSystemCall(std::uint16_t number);

// Where a process starts: calls `entry`, and exits with what it returns.
codegen::MachineCode startStub(std::string_view entry);

struct Platform {
  std::uint16_t machine;          // ELF's number for the processor.
  std::uint8_t filler;            // Traps if it is run.
  bool marksCodeAndData = false;  // With the symbols $x and $d, where each begins.

  std::uint32_t relative32Relocation;  // For a 32-bit distance from the field to a symbol.

  // The frame at a function's first instruction.
  std::uint8_t dwarfStackPointer;
  std::uint8_t dwarfReturnAddress;
  std::uint8_t bytesPushedByCall;

  // The GNU property for control-flow protection, and the features that generated code supports.
  std::uint32_t controlFlowProperty;
  std::uint32_t controlFlowFeatures;
};
Platform platform();

// One ELF relocation. `offset` counts from that of the codegen::Relocation.
struct RelocationField {
  std::uint32_t offset;
  std::uint32_t type;
  std::int64_t addend;
};
std::vector<RelocationField> getRelocationFields(codegen::Relocation::Kind kind);

// Makes the call whose Relocation is at `offset` go to `target`.
void resolveCall(std::span<std::uint8_t> text, std::size_t offset, std::size_t target);

}  // namespace hotglass::object
