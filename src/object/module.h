// Functions and data compiled ahead of time, and the ELF files that hold them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/codegen.h"
#include "hotglass/engine/module.hpp"
#include "opt/optimizer.h"

namespace hotglass::object {

using engine::Linkage;

// A function's calls of a Callee::Target::Symbol go to the module's function of that name, or to a
// system call's stub, or else are left to the linker.
class Module {
 public:
  struct Function {
    std::string name;
    Linkage linkage;
    codegen::MachineCode code;
  };

  struct Data {
    std::string name;
    Linkage linkage;
    engine::DataDefinition definition;
  };

  Module(std::string sourceName, opt::Options optimizer, codegen::Options codegen);

  // The function must have Convention::C and hold no address of this process. Throws
  // std::invalid_argument if it is exported and C could not name it, and BailoutError if it exceeds
  // a limit.
  void add(ir::Function& function, Linkage linkage,
           opt::OptLevel optLevel = opt::OptLevel::Optimized, std::size_t maxFrameBytes = SIZE_MAX);

  // Only an object file can have data.
  void addData(std::string name, Linkage linkage, engine::DataDefinition definition);

  // Adds a local function that is already position-independent machine code.
  void addMachineCode(std::string name, codegen::MachineCode code) {
    functions_.push_back({std::move(name), Linkage::Local, std::move(code)});
  }

  // Position-independent, for a C compiler to link.
  std::vector<std::uint8_t> objectFile() const;

  // A static program, whose exit status is what `entry` returns. It takes no arguments. Throws
  // std::logic_error if a linker is needed.
  std::vector<std::uint8_t> executable(std::string_view entry) const;

 private:
  std::string sourceName_;
  opt::Options optimizer_;
  codegen::Options codegen_;
  std::vector<Function> functions_;
  std::vector<Data> data_;
};

}  // namespace hotglass::object
