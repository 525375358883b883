// A function's IR after each pass that changed it. A value keeps its name throughout, and a line
// that a pass leaves alone is stored once.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "codegen/codegen.h"

namespace hotglass::inspect {

enum class IrLineId : std::uint32_t {};

struct IrLine {
  std::string text;
  std::string note;  // Where its values are, once registers have been allocated.
  ir::OriginId origin = kInvalid<ir::OriginId>;
  ir::Value value = kInvalid<ir::Value>;

  // Only for a block's label.
  ir::BlockId block = kInvalid<ir::BlockId>;
  std::vector<ir::BlockId> successors;

  bool operator==(const IrLine&) const = default;
};

struct Stage {
  std::string name;
  std::vector<IrLineId> lines;
};

// The last stage, which shows the register allocator's work.
inline constexpr std::string_view kRegistersStage = "registers";

class Stages {
 public:
  void addPass(std::string_view name, const ir::Function& function);
  void addRegisters(const ir::Function& function, std::span<const codegen::Placement> placements);

  const std::vector<Stage>& all() const { return stages_; }
  const IndexVector<IrLineId, IrLine>& lines() const { return lines_; }

 private:
  void addLine(IrLine line);

  std::vector<Stage> stages_;
  IndexVector<IrLineId, IrLine> lines_;
  std::unordered_map<std::uint64_t, IrLineId> latestLines_;  // By value and block.
};

}  // namespace hotglass::inspect
