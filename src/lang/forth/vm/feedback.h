// The profile that the interpreter records in each instruction for the JIT.
#pragma once

#include "hotglass/engine/feedback.hpp"

namespace hotglass::forth {

// Each record has exactly six bytes and no padding, so that images are reproducible.
#pragma pack(push, 2)
struct BranchFeedback {
  frontend::BranchProfile<std::uint16_t> directions;
  std::uint16_t backEdgeCount;  // Since the last call of TieringManager::runLoop().
};

struct ThrowFeedback {
  std::uint16_t isFrequent;
  std::uint32_t throwCount;
};

struct DivisionFeedback {
  std::uint16_t hasFailedSpeculation;
  frontend::ValueProfile<std::uint32_t> divisor;  // At offset 4 of the Instruction, so aligned.
};

// The opcode selects the member. All zero bits are the initial state of each.
union Feedback {
  BranchFeedback branch{};
  ThrowFeedback throws;
  DivisionFeedback division;
  frontend::TargetProfile targets;  // For EXECUTE, and a call of a deferred word.
};
#pragma pack(pop)

}  // namespace hotglass::forth
