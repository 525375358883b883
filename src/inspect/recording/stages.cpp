#include "inspect/recording/stages.h"

#include <algorithm>

#include "inspect/disasm/disassembler.h"
#include "ir/analysis/cfg.h"
#include "ir/text/text.h"
#include "support/format.h"
#include "support/function_ref.h"

namespace hotglass::inspect {
namespace {

using codegen::Placement;
using ir::Value;

void forEachLine(const ir::Function& function, const ir::Printer& printer,
                 FunctionRef<void(IrLine)> visit) {
  const ir::Cfg cfg(function);
  for (const ir::BlockId block : cfg.order()) {
    visit({.text = printer.label(block), .block = block, .successors = function[block].successors});
    for (const Value value : function[block].insts) {
      visit({.text = printer.instruction(value), .origin = function[value].origin, .value = value});
    }
  }
}

void appendItem(std::string& list, const std::string& item) {
  (list += list.empty() ? "" : ", ") += item;
}

// Puts the allocator's decisions into words.
class AllocationNotes {
 public:
  AllocationNotes(const ir::Function& function, const ir::Printer& printer,
                  std::span<const Placement> placements)
      : function_(function), printer_(printer), placements_(placements.begin(), placements.end()) {
    std::ranges::stable_sort(placements_, {}, &Placement::instruction);
  }

  std::string onBlock(ir::BlockId block) const {
    std::string places;
    for (const Value param : function_[block].params) {
      if (const std::string place = listed(param, Placement::Kind::Result); !place.empty()) {
        appendItem(places, place);
      }
    }
    return places;
  }

  std::string onInstruction(Value value) const {
    const ir::Type type = function_[value].type;
    if (placementsAt(value).empty()) {
      return type == ir::Type::Void || type == ir::Type::FrameState ? "" : "part of what uses it";
    }
    std::string note = listed(value, Placement::Kind::Result);
    const auto add = [&](std::string_view separator, std::string_view verb, Placement::Kind kind) {
      const std::string places = listed(value, kind);
      if (!places.empty())
        note += formatted("{}{} {}", note.empty() ? "" : separator, verb, places);
    };
    add(" ", note.empty() ? "reads" : "←", Placement::Kind::Use);
    add("; ", "keeps", Placement::Kind::FrameState);
    return note;
  }

  std::vector<IrLine> movesBefore(Value value) const {
    std::vector<IrLine> moves;
    for (const Placement& move : placementsAt(value)) {
      if (move.kind != Placement::Kind::Move) continue;
      const std::string_view verb = move.from.isConstant()   ? "make"
                                    : move.location.isSlot() ? "spill"
                                    : move.from.isSlot()     ? "reload"
                                                             : "move";
      moves.push_back({.text = formatted("{} {}", verb, printer_.nameOf(move.value)),
                       .note = formatted("{} ← {}", placeOf(move.location, move.value),
                                         placeOf(move.from, move.value)),
                       .origin = function_[value].origin});
    }
    return moves;
  }

 private:
  std::span<const Placement> placementsAt(Value instruction) const {
    return {std::ranges::lower_bound(placements_, instruction, {}, &Placement::instruction),
            std::ranges::upper_bound(placements_, instruction, {}, &Placement::instruction)};
  }

  std::string placeOf(codegen::Location location, Value value) const {
    if (location.isConstant()) return printer_.nameOf(value);
    if (location.kind == codegen::Location::Kind::None) return "unused";
    return nameOf(location, sizeOf(function_[value].type));
  }

  std::string listed(Value instruction, Placement::Kind kind) const {
    std::string places;
    for (const Placement& placement : placementsAt(instruction)) {
      if (placement.kind == kind) appendItem(places, placeOf(placement.location, placement.value));
    }
    return places;
  }

  const ir::Function& function_;
  const ir::Printer& printer_;
  std::vector<Placement> placements_;
};

}  // namespace

void Stages::addPass(std::string_view name, const ir::Function& function) {
  stages_.push_back({std::string(name)});
  const ir::Printer printer(function, ir::Numbering::ByIndex);
  forEachLine(function, printer, [&](IrLine line) { addLine(std::move(line)); });
  if (stages_.size() > 1 && stages_.back().lines == stages_[stages_.size() - 2].lines)
    stages_.pop_back();
}

void Stages::addRegisters(const ir::Function& function, std::span<const Placement> placements) {
  stages_.push_back({std::string(kRegistersStage)});
  const ir::Printer printer(function, ir::Numbering::ByIndex);
  const AllocationNotes notes(function, printer, placements);
  forEachLine(function, printer, [&](IrLine line) {
    if (line.block != kInvalid<ir::BlockId>) {
      line.note = notes.onBlock(line.block);
    } else {
      for (IrLine& move : notes.movesBefore(line.value)) addLine(std::move(move));
      line.note = notes.onInstruction(line.value);
    }
    addLine(std::move(line));
  });
  latestLines_ = decltype(latestLines_)();
}

void Stages::addLine(IrLine line) {
  const std::uint64_t key = std::uint64_t{indexOf(line.value)} << 32 | indexOf(line.block);
  const auto [latest, isNew] = latestLines_.try_emplace(key);
  if (isNew || lines_[latest->second] != line) latest->second = lines_.add(std::move(line));
  stages_.back().lines.push_back(latest->second);
}

}  // namespace hotglass::inspect
