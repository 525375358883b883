// Translates one unit of a Jit to IR.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <vector>

#include "hotglass/engine/jit.hpp"
#include "runtime/code.h"

namespace hotglass::engine {

// The resume point of the frames that the engine adds. A language never sees them.
inline constexpr std::int64_t kHiddenResumePoint = INT64_MIN;

struct Unit {
  UnitDefinition definition;
  runtime::TieringState tiering;
  runtime::Assumption definitionAssumption;    // Made by all code that contains its body.
  runtime::TieringState* entryStub = nullptr;  // Null if Context::enter() can call the code itself.
  std::uint32_t instructionCount = 0;          // Of its latest IR.
  bool isCompiling = false;
};

// What a Jit knows of the program.
struct Program {
  // These throw std::invalid_argument if there is no such element.
  Unit& getUnit(UnitId id);
  runtime::Assumption& getAssumption(AssumptionId id);

  std::deque<Unit> units;
  std::deque<runtime::Assumption> assumptions;
  std::set<std::int64_t> failedSpeculations;  // Resume points.
};

struct UnitBody {
  ir::Function function;   // Verified, and without symbols.
  std::uint32_t size = 0;  // Its instructions, other than frame states.
  std::vector<runtime::Assumption*> assumptions;

  // A call of a unit is a placeholder: a Poll with the state before the call, which is the key, and
  // then a Call without a target.
  std::map<ir::Value, Unit*> calls;
};

UnitBody translateUnit(Program& program, const Unit& unit);

ir::Callee describeCallee(const UnitDefinition& definition);

// Returns a function of (code, slots) that calls a unit's code. It reads each argument from an
// 8-byte slot, and writes the result to the first one.
ir::Function buildEntryStub(const UnitDefinition& definition);

}  // namespace hotglass::engine
