// Generates machine code from unoptimized IR, and lists it without addresses.
#include <cstdint>
#include <set>
#include <span>
#include <stdexcept>

#include "codegen/codegen.h"
#include "inspect/disasm/assembly.h"
#include "inspect/disasm/disassembler.h"
#include "ir/analysis/verifier.h"
#include "ir/text/text.h"
#include "support/format.h"
#include "tests/filetests/drivers.h"
#include "tests/support/engine.h"
#include "tests/support/filetests/pattern.h"

namespace hotglass::filetests {
namespace {

using Role = inspect::AssemblyLine::Role;

// The code never runs, so the CPU level need not be one that the host supports.
codegen::Options parseOptions(const std::vector<std::string>& arguments) {
  codegen::Options options{.cpu = codegen::Cpu::Baseline, .checkAllocation = true};
  for (const std::string& argument : arguments) {
    if (argument == "--cpu=avx2") {
      options.cpu = codegen::Cpu::Avx2;
    } else if (argument == "--cpu=avx512") {
      options.cpu = codegen::Cpu::Avx512;
    } else if (argument == "--few-registers") {
      options.fewRegisters = true;
    } else {
      throw std::invalid_argument(formatted("unknown code generator option '{}'", argument));
    }
  }
  return options;
}

// Returns the offsets of the instructions in `code` that access a field of the context.
std::set<std::uint32_t> findContextAccesses(const codegen::MachineCode& code) {
  std::set<std::uint32_t> offsets;
  for (const inspect::Instruction& instruction :
       inspect::decode(std::span(code.bytes).first(code.instructionBytes), 0)) {
    if (instruction.contextOffset) offsets.insert(instruction.offset);
  }
  return offsets;
}

}  // namespace

std::string runCodegenCase(const Case& testCase) {
  ir::ReasonTexts reasons;
  const ir::Function function = ir::parse(testCase.input, reasons);
  ir::verify(function);
  const codegen::MachineCode code = codegen::generate(function, parseOptions(testCase.arguments));

  const runtime::EmptySourceMap sourceMap;
  const inspect::Provenance provenance(function.origins, code.origins, sourceMap);
  const std::set<std::uint32_t> contextAccesses = findContextAccesses(code);
  const Pattern memoryOperand(R"(\[.*\])");
  std::string listing;
  for (const inspect::AssemblyLine& line : inspect::listAssembly(
           {function.name, code.bytes, code, sourceMap, nullptr, &function}, provenance)) {
    if (!line.label.empty()) listing += line.label + ":\n";
    if (line.role == Role::Padding) continue;
    std::string operands = line.operands;
    if (line.role == Role::Data && line.comment.starts_with('L')) {
      operands = line.comment;  // The target of a jump table entry.
    } else if (function.convention == ir::Convention::Native &&
               contextAccesses.contains(line.offset)) {
      operands = memoryOperand.replaceAll(operands, "[context]");
    }
    listing += formatted("  {}{}{}\n", line.mnemonic, operands.empty() ? "" : " ", operands);
  }
  return listing;
}

}  // namespace hotglass::filetests
