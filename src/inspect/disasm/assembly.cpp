#include "inspect/disasm/assembly.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>

#include "codegen/abi.h"
#include "hotglass/engine/builder.hpp"
#include "inspect/disasm/disassembler.h"
#include "support/format.h"

namespace hotglass::inspect {
namespace {

using Role = AssemblyLine::Role;
using Flow = Instruction::Flow;

constexpr std::uint32_t kDatumBytes = sizeof(std::int64_t);
constexpr std::int64_t kLowestAddress = 1 << 16;

// Addresses, masks and small integers all make absurd doubles.
std::string asDoubleIfLikely(std::int64_t bits) {
  constexpr double kLargestLikely = 1e100;
  const auto number = std::bit_cast<double>(bits);
  const double size = std::abs(number);
  return size > 1 / kLargestLikely && size < kLargestLikely ? formatShortest(number) : "";
}

std::string describeCheck(const ir::DeoptReason& reason) {
  return reason == ir::kPollReason ? "poll" : formatted("guard: {}", reason.text);
}

class Lister {
 public:
  Lister(const InstalledCode& code, const Provenance& provenance)
      : code_(code),
        provenance_(provenance),
        address_(reinterpret_cast<std::uintptr_t>(code.bytes.data())),
        instructions_(decode(code.bytes.first(code.tables.instructionBytes), address_)) {}

  std::vector<AssemblyLine> run() {
    findExits();
    findTargets();
    nameTargets();
    for (const Instruction& instruction : instructions_) addInstruction(instruction);
    for (const auto& [offset, label] : labels_) {
      if (isData(offset)) addData(offset);
    }
    return std::move(lines_);
  }

 private:
  bool isData(std::uint32_t offset) const { return offset >= code_.tables.instructionBytes; }

  std::int64_t datumAt(std::uint32_t offset) const {
    std::int64_t bits = 0;
    std::memcpy(&bits, &code_.bytes[offset], kDatumBytes);
    return bits;
  }

  std::optional<std::uint32_t> targetOf(const Instruction& instruction) const {
    if (!instruction.target || *instruction.target - address_ >= code_.bytes.size()) return {};
    return *instruction.target - address_;
  }

  const ir::Inst* instAt(std::uint32_t offset) const {
    const ir::Value value = provenance_.rangeAt(offset).value;
    return code_.function != nullptr && value != kInvalid<ir::Value> ? &(*code_.function)[value]
                                                                     : nullptr;
  }

  // Labels

  void findExits() {
    for (const codegen::Safepoint& site : code_.tables.safepoints) {
      if (!site.reason.text.empty()) exits_[provenance_.rangeAt(site.offset - 1).offset] = &site;
    }
  }

  void findTargets() {
    std::vector<std::uint32_t> tables;
    for (const Instruction& instruction : instructions_) {
      const std::optional<std::uint32_t> target = targetOf(instruction);
      if (!target || (*target == 0 && instruction.flow == Flow::Call)) continue;
      labels_[*target];
      const ir::Inst* inst = instAt(instruction.offset);
      if (isData(*target) && inst != nullptr && inst->op == ir::Opcode::Switch) {
        tables.push_back(*target);
      }
    }
    for (const std::uint32_t table : tables) readJumpTable(table);
  }

  // Its entries are distances back from its start, and it ends at the first that is not.
  void readJumpTable(std::uint32_t table) {
    for (std::uint32_t entry = table; entry < code_.bytes.size(); entry += kDatumBytes) {
      const std::uint64_t target = std::uint64_t{table} + datumAt(entry);
      if (target >= code_.tables.instructionBytes || (entry > table && labels_.contains(entry))) {
        break;
      }
      cases_[entry] = target;
      labels_[target];
    }
  }

  void nameTargets() {
    std::map<std::string_view, int> counts;
    for (auto& [offset, label] : labels_) {
      const std::string_view stem = isData(offset)            ? "data"
                                    : exits_.contains(offset) ? "exit"
                                                              : "L";
      label = formatted("{}{}", stem, ++counts[stem]);
    }
  }

  std::string labelAt(std::uint32_t offset) const {
    const auto found = labels_.find(offset);
    return found == labels_.end() ? "" : found->second;
  }

  // Names

  std::string nameAddress(std::int64_t address) const {
    return address >= kLowestAddress ? code_.sourceMap.nameAddress(address) : "";
  }

  std::string nameField(std::int64_t offset) const {
    if (offset == offsetof(codegen::ContextHeader, stackLimit)) return "the stack limit";
    if (offset == offsetof(codegen::ContextHeader, callerFrame))
      return "this frame, for the callee";
    std::string name = code_.sourceMap.nameField(offset);
    if (!name.empty() || code_.onlyContext == nullptr) return name;
    return nameAddress(reinterpret_cast<std::intptr_t>(code_.onlyContext) + offset);
  }

  std::string nameDatum(std::uint32_t offset) const {
    const std::string name = nameAddress(datumAt(offset));
    return name.empty() ? asDoubleIfLikely(datumAt(offset)) : name;
  }

  std::string nameOperand(const Instruction& instruction) const {
    const std::optional<std::uint32_t> target = targetOf(instruction);
    if (target && isData(*target)) return nameDatum(*target);
    const bool hasContext =
        code_.function == nullptr || code_.function->convention == ir::Convention::Native;
    if (instruction.contextOffset && hasContext) return nameField(*instruction.contextOffset);
    return nameAddress(instruction.constant.value_or(0));
  }

  // Lines

  void explainCall(const Instruction& call, AssemblyLine& line) const {
    const ir::Inst* inst = instAt(call.offset);
    if (targetOf(call) == 0) {
      line.operands = code_.name;
    } else if (inst != nullptr &&
               (inst->op == ir::Opcode::Call || inst->op == ir::Opcode::CallPure)) {
      line.comment = code_.function->callees[inst->immediate].name;
    }
  }

  void explain(const Instruction& instruction, AssemblyLine& line) const {
    const auto within = exits_.find(provenance_.rangeAt(instruction.offset).offset);
    const auto entered = exits_.find(targetOf(instruction).value_or(UINT32_MAX));
    if (instruction.flow == Flow::Padding) {
      line.role = Role::Padding;
      line.operands.clear();
      line.comment = "padding, which aligns the loop";
    } else if (within != exits_.end()) {
      line.role = Role::Exit;
      if (instruction.flow == Flow::Call) line.comment = "back to the interpreter";
    } else if (instruction.flow == Flow::Jump && entered != exits_.end()) {
      line.role = Role::Guard;
      line.comment = describeCheck(entered->second->reason);
    } else if (instruction.flow == Flow::Call) {
      line.role = Role::Call;
      explainCall(instruction, line);
    } else if (instruction.flow != Flow::Next) {
      line.role = Role::Jump;
    }
    if (line.comment.empty()) line.comment = nameOperand(instruction);
  }

  void addInstruction(const Instruction& instruction) {
    const codegen::CodeOrigin range = provenance_.rangeAt(instruction.offset);
    AssemblyLine line{.offset = instruction.offset,
                      .origin = range.origin,
                      .value = range.value,
                      .label = labelAt(instruction.offset),
                      .mnemonic = instruction.mnemonic,
                      .operands = instruction.operands};
    if (const std::optional<std::uint32_t> target = targetOf(instruction)) {
      const std::string address = hexOf(*instruction.target);
      if (const std::size_t at = line.operands.find(address); at != std::string::npos) {
        line.operands.replace(at, address.size(), labelAt(*target));
      }
    }
    explain(instruction, line);
    if (line.role == Role::Padding && line.label.empty() && !lines_.empty() &&
        lines_.back().role == Role::Padding)
      return;
    lines_.push_back(std::move(line));
  }

  // A vector constant has the same bits in each lane, so one line tells it all.
  void addData(std::uint32_t offset) {
    do {
      const auto target = cases_.find(offset);
      const bool isCase = target != cases_.end();
      lines_.push_back(
          {.offset = offset,
           .role = Role::Data,
           .label = labelAt(offset),
           .mnemonic = ".quad",
           .operands = isCase ? formatted("{}", datumAt(offset)) : hexOf(datumAt(offset)),
           .comment = isCase ? labelAt(target->second) : nameDatum(offset)});
      offset += kDatumBytes;
    } while (cases_.contains(offset) && !labels_.contains(offset));
  }

  const InstalledCode& code_;
  const Provenance& provenance_;
  const std::uint64_t address_;
  const std::vector<Instruction> instructions_;

  // All by offset.
  std::map<std::uint32_t, const codegen::Safepoint*> exits_;  // Where each exit's own code starts.
  std::map<std::uint32_t, std::string> labels_;
  std::map<std::uint32_t, std::uint32_t> cases_;  // The jump tables' entries, and their targets.

  std::vector<AssemblyLine> lines_;
};

}  // namespace

std::vector<AssemblyLine> listAssembly(const InstalledCode& code, const Provenance& provenance) {
  return Lister(code, provenance).run();
}

}  // namespace hotglass::inspect
