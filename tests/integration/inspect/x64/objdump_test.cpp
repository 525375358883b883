// Compares the disassembler with objdump, over everything that the x86-64 back end emits.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "codegen/codegen.h"
#include "hotglass/engine/builder.hpp"
#include "inspect/disasm/disassembler.h"
#include "ir/text/text.h"
#include "opt/optimizer.h"
#include "support/format.h"
#include "support/source.h"
#include "tests/support/ir/operations.h"
#include "tests/support/ir/random_function.h"
#include "tests/support/process.h"

namespace hotglass::inspect {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Tokens = std::vector<std::string>;

constexpr int kSeeds = 60;

void appendCodeOf(const ir::Function& function, const codegen::Options& options, Bytes& code) {
  const codegen::MachineCode generated = codegen::generate(function, options);
  code.insert(code.end(), generated.bytes.begin(),
              generated.bytes.begin() + generated.instructionBytes);
}

void appendEveryOperation(codegen::Cpu cpu, Bytes& code) {
  using enum ir::OperandForm;
  for (const ir::Operation& operation : ir::listOperations(cpu)) {
    for (const ir::OperandForm form : {Register, Memory, Constant}) {
      ir::Function function = buildOperation(operation, form, 0x0505050505050505);
      opt::optimize(function, opt::OptLevel::Baseline);
      appendCodeOf(function, {.cpu = cpu}, code);
    }
  }
}

// Nothing is run, so the host need not have these instructions.
Bytes sampleCode() {
  const std::string cFrame =
      readFile(HOTGLASS_SOURCE_DIR "/tests/integration/inspect/x64/c_frame.ir");
  Bytes code;
  ir::RandomBuffer buffer;
  ir::ReasonTexts reasons;
  for (const codegen::Cpu cpu :
       {codegen::Cpu::Baseline, codegen::Cpu::Avx2, codegen::Cpu::Avx512}) {
    const codegen::Capabilities capabilities = codegen::capabilitiesOf(cpu);
    appendCodeOf(ir::parse(cFrame, reasons), {.cpu = cpu}, code);
    appendEveryOperation(cpu, code);
    for (int seed = 0; seed < kSeeds; ++seed) {
      ir::Function function =
          ir::generateFunction(seed, buffer, {capabilities.widestVector, capabilities.rounds});
      opt::optimize(function, opt::OptLevel::Baseline);
      appendCodeOf(function, {.cpu = cpu, .fewRegisters = seed % 4 == 0}, code);
    }
  }
  return code;
}

// Words and marks, with each number as its 64 bits in hexadecimal and no displacement of zero.
Tokens tokensOf(std::string text) {
  for (char& each : text) each = static_cast<char>(std::tolower(each));
  Tokens tokens;
  for (std::size_t at = 0, end = 0; (at = text.find_first_not_of(' ', end)) != text.npos;) {
    end = at + 1;
    while (std::isalnum(text[at]) != 0 && std::isalnum(text[end]) != 0) ++end;
    std::string token = text.substr(at, end - at);
    if (std::isdigit(token[0]) != 0) {
      std::uint64_t number = std::stoull(token, nullptr, 0);
      if (tokens.back() == "-") number = -number;
      const bool hasSign = tokens.back() == "-" || tokens.back() == "+";
      if (hasSign) tokens.pop_back();
      if (hasSign && number == 0) continue;
      token = hexOf(number);
    }
    tokens.push_back(token);
  }
  return tokens;
}

// Rewrites objdump's spelling where the two tools merely have different habits.
std::string respelled(std::string text) {
  const auto replace = [&](std::string_view from, std::string_view to) {
    const std::size_t at = text.find(from);
    if (at != text.npos) text.replace(at, from.size(), to);
    return at != text.npos;
  };
  if (const std::size_t comment = text.find('#'); comment != text.npos) {
    const std::size_t rip = text.find("rip");
    const std::size_t end = text.find(']');
    text = text.substr(0, rip) + text.substr(comment + 1) + text.substr(end, comment - end);
  }
  replace("movabs", "mov");
  replace("xchg   ax,ax", "nop");
  for (const auto& [name, number] : {std::pair("eq", 0), {"lt", 1}, {"le", 2}, {"neq", 4}}) {
    for (const char* suffix : {"sd", "pd", "ss", "ps"}) {
      if (replace(formatted("cmp{}{}", name, suffix), formatted("cmp{}", suffix))) {
        text += formatted(",{}", number);
      }
    }
  }
  return text;
}

// objdump gives an immediate as unsigned, in the width of its operation.
bool tokensAgree(const std::string& ours, const std::string& theirs) {
  if (ours == theirs) return true;
  if (!ours.starts_with("0xffffffff") || !theirs.starts_with("0x")) return false;
  const std::uint64_t number = std::stoull(ours, nullptr, 0);
  const std::uint64_t narrow = std::stoull(theirs, nullptr, 0);
  return std::ranges::any_of(std::array{8, 16, 32}, [&](int bits) {
    return narrow >> (bits - 1) == 1 && (narrow | UINT64_MAX << bits) == number;
  });
}

struct Listed {
  std::uint32_t offset;
  std::string text;
};

std::vector<Listed> askObjdump(const Bytes& code) {
  const harness::TemporaryDirectory directory;
  const harness::ProcessResult outcome = harness::runProcess(
      {"objdump", "-D", "-b", "binary", "-m", "i386:x86-64", "-M", "intel", "--no-show-raw-insn",
       directory.write("code", std::string(code.begin(), code.end()))});
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  std::vector<Listed> listed;
  std::istringstream lines(outcome.output);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t colon = line.find(":\t");
    if (colon == line.npos) continue;
    listed.push_back(
        {static_cast<std::uint32_t>(std::stoul(line, nullptr, 16)), line.substr(colon + 2)});
  }
  return listed;
}

TEST(Disassembler, AgreesWithObjdumpOnEveryInstructionOfTheBackEnd) {
  const Bytes code = sampleCode();
  const std::vector<Instruction> ours = decode(code, 0);
  const std::vector<Listed> theirs = askObjdump(code);
  ASSERT_EQ(ours.size(), theirs.size());

  std::set<std::string> seen;
  std::set<std::string> disputed;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    ASSERT_EQ(ours[i].offset, theirs[i].offset);
    seen.insert(ours[i].mnemonic);
    const std::string text = ours[i].mnemonic + " " + ours[i].operands;
    if (!std::ranges::equal(tokensOf(text), tokensOf(respelled(theirs[i].text)), tokensAgree) &&
        disputed.insert(ours[i].mnemonic).second) {
      ADD_FAILURE() << text << "  is, to objdump,  " << theirs[i].text;
    }
  }

  std::istringstream expected(
      readFile(HOTGLASS_SOURCE_DIR "/tests/integration/inspect/x64/mnemonics.txt"));
  for (std::string mnemonic; expected >> mnemonic;) {
    EXPECT_TRUE(seen.contains(mnemonic)) << "the sample has no " << mnemonic;
  }
}

TEST(Disassembler, ListsAddressesBytesAndText) {
  const Bytes code{0x48, 0x01, 0xC8, 0x7D, 0xFB, 0x06, 0xC3};
  EXPECT_EQ(disassemble(code, 0x1000),
            "0x1000  48 01 c8                       add rax, rcx\n"
            "0x1003  7d fb                          jge 0x1000\n"
            "0x1005  06                             .byte 0x6\n"
            "0x1006  c3                             ret\n");
  EXPECT_EQ(decode(code, 0, 2).size(), 2);
}

}  // namespace
}  // namespace hotglass::inspect
