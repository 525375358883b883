// Installed code with the tables that describe its frames, and the things that lead to it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "codegen/codegen.h"
#include "runtime/memory/code_heap.h"
#include "runtime/tiering/tiering_state.h"

namespace hotglass::runtime {

class Code {
 public:
  Code(CodeBlock block, codegen::MachineCode tables, ir::Function& function,
       std::shared_ptr<void> payload);

  const std::string& name() const { return name_; }
  std::span<const std::uint8_t> bytes() const { return block_.bytes(); }
  const codegen::MachineCode& tables() const { return tables_; }
  const IndexVector<ir::OriginId, ir::Origin>& origins() const { return origins_; }
  bool isRetired() const { return retiredAt_ != 0; }

  // What the language asked to keep for as long as the code exists.
  void* payload() const { return payload_.get(); }

  // Null if the code has no safepoint there.
  const codegen::Safepoint* findSafepoint(const std::uint8_t* returnAddress) const;

  // Appends the position that the instruction came from, then those of the calls it is inlined at.
  void tracePositions(const std::uint8_t* instruction, std::vector<std::uint64_t>& positions) const;

  // Counts a deoptimization at the safepoint, and returns how many there have been.
  std::uint32_t countDeopt(const codegen::Safepoint& site) const;

 private:
  friend class Jit;

  std::string name_;
  CodeBlock block_;
  codegen::MachineCode tables_;
  IndexVector<ir::OriginId, ir::Origin> origins_;
  std::shared_ptr<void> payload_;
  mutable std::vector<std::atomic<std::uint32_t>> deoptCounts_;
  TieringState* tieringState_ = nullptr;      // Until it is retired.
  std::atomic<std::uint64_t> retiredAt_ = 0;  // The version that retired it.
};

// Something that compiled code takes for granted, such as the meaning of a name. It can be assumed
// again after it has been broken.
class Assumption {
 private:
  friend class Jit;

  std::vector<std::weak_ptr<Code>> dependents_;
  std::uint64_t brokenAt_ = 0;
};

}  // namespace hotglass::runtime
