// A compiled function's machine code, with labels for its jumps and names for what it touches.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "inspect/recording/provenance.h"

namespace hotglass::inspect {

struct AssemblyLine {
  enum class Role : std::uint8_t { Plain, Jump, Call, Guard, Exit, Padding, Data };

  std::uint32_t offset = 0;
  Role role = Role::Plain;
  ir::OriginId origin = kInvalid<ir::OriginId>;
  ir::Value value = kInvalid<ir::Value>;
  std::string label;
  std::string mnemonic;
  std::string operands;
  std::string comment;
};

struct InstalledCode {
  std::string_view name;
  std::span<const std::uint8_t> bytes;
  const codegen::MachineCode& tables;
  const runtime::SourceMap& sourceMap;
  const void* onlyContext;       // As in ir::Function.
  const ir::Function* function;  // Null once it is gone, which costs the names of some calls.
};

// By offset: the instructions, then the constants and jump tables that they use. A run of
// padding is one line.
std::vector<AssemblyLine> listAssembly(const InstalledCode& code, const Provenance& provenance);

}  // namespace hotglass::inspect
