#include "ir/analysis/verifier.h"

#include "ir/analysis/cfg.h"
#include "ir/analysis/instruction_rules.h"
#include "ir/text/text.h"
#include "support/format.h"

namespace hotglass::ir {
namespace {

using enum Opcode;

[[noreturn]] void throwError(const Function& function, std::string_view stage, OriginId origin,
                             std::string_view details) {
  const bool hasPosition = indexOf(origin) < function.origins.size();
  throw InvalidIrError(
      formatted("function '{}'{}{}: {}", function.name, stage.empty() ? "" : " after ", stage,
                details),
      hasPosition ? std::optional(function.origins[origin].position) : std::nullopt);
}

[[noreturn]] void throwError(const Function& function, std::string_view stage, Value value,
                             std::string_view rule) {
  const Printer printer(function, Numbering::Unverified);
  throwError(function, stage, function[value].origin,
             formatted("{}: {}\n{}", rule, printer.instruction(value), printer.text()));
}

bool fitsSuccessors(Opcode op, std::size_t count) {
  switch (op) {
    case Jump: return count == 1;
    case Branch: return count == 2;
    case Switch: return count >= 1;
    default: return count == 0;
  }
}

// The Cfg relies on these rules.
void verifyTerminators(const Function& function, std::string_view stage) {
  std::vector<BlockId> pending{kEntry};
  IndexVector<BlockId, bool> isSeen(function.blockCount());
  while (!pending.empty()) {
    const BlockId id = pending.back();
    const Block& block = function[id];
    pending.pop_back();
    if (block.insts.empty()) {
      throwError(function, stage, kInvalid<OriginId>,
                 formatted("block b{} is reachable, but has no terminator", indexOf(id)));
    }
    const Value last = block.terminator();
    if (!has(function[last].op, Terminator)) {
      throwError(function, stage, last, "the block must end in a terminator");
    }
    if (!fitsSuccessors(function[last].op, block.successors.size())) {
      throwError(function, stage, last, "the terminator has the wrong number of successors");
    }
    for (const BlockId successor : block.successors) {
      if (successor == kEntry) throwError(function, stage, last, "nothing may jump to the entry");
      if (!isSeen[successor]) pending.push_back(successor);
      isSeen[successor] = true;
    }
  }
}

class Verifier {
 public:
  Verifier(const Function& function, std::string_view stage)
      : function_(function),
        stage_(stage),
        cfg_(function),
        definingBlocks_(function.valueCount(), kInvalid<BlockId>) {}

  void run() {
    for (const BlockId block : cfg_.order()) {
      block_ = block;
      for (const Value param : function_[block].params) {
        value_ = param;
        require(function_[param].op == Param && isData(function_[param].type),
                "a parameter must have a data type");
        define();
      }
      Value previous = kInvalid<Value>;
      for (const Value value : function_[block].insts) {
        value_ = value;
        verifyPosition(previous);
        reject(findBrokenRule(function_, function_[value], function_.inputs(value)));
        define();
        previous = value;
      }
      verifyEdges();
    }
  }

 private:
  void require(bool holds, std::string_view rule) const {
    if (!holds) throwError(function_, stage_, value_, rule);
  }
  void reject(const std::optional<std::string>& brokenRule) const {
    if (brokenRule) throwError(function_, stage_, value_, *brokenRule);
  }

  void define() {
    require(definingBlocks_[value_] == kInvalid<BlockId>, "a value must be defined once");
    definingBlocks_[value_] = block_;
  }

  void verifyPosition(Value previous) const {
    const Opcode op = function_[value_].op;
    require(!has(op, Terminator) || value_ == function_[block_].terminator(),
            "a terminator must come last");
    for (const Value input : function_.inputs(value_)) {
      if (indexOf(input) >= function_.valueCount() || has(function_[input].op, Floating)) continue;
      require(definingBlocks_[input] != kInvalid<BlockId> &&
                  cfg_.dominates(definingBlocks_[input], block_),
              "a definition must dominate its uses");
      if (op != Result) continue;
      require(
          previous == input || (previous != kInvalid<Value> && function_[previous].op == Result &&
                                function_.input(previous, 0) == input),
          "a result must follow its call");
      require(previous == input || function_[previous].immediate < function_[value_].immediate,
              "the results of a call must be in order of their indices");
    }
  }

  void verifyEdges() const {
    for (const BlockId to : function_[block_].successors) {
      require(!cfg_.isBackEdge(block_, to) || cfg_.dominates(to, block_),
              "a loop must be entered only at its header");
      if (function_[value_].op == Jump) {
        reject(findTypeMismatch(function_, "argument", function_.inputs(value_),
                                getTypes(function_, function_[to].params)));
      } else {
        require(function_[to].params.empty() && cfg_.predecessors(to).size() == 1,
                "a branch's successor must have no parameters and no other predecessor");
      }
    }
  }

  const Function& function_;
  std::string_view stage_;
  Cfg cfg_;
  IndexVector<Value, BlockId> definingBlocks_;  // Of the values that have been visited.
  BlockId block_ = kEntry;
  Value value_ = kInvalid<Value>;
};

}  // namespace

void verify(const Function& function, std::string_view stage) {
  verifyTerminators(function, stage);
  if (const auto violation = findConventionViolation(function, function.convention,
                                                     function[kEntry].params, function.results)) {
    throwError(function, stage, function[function[kEntry].insts.front()].origin, *violation);
  }
  Verifier(function, stage).run();
}

void verifyNewInstruction(const Function& function, BlockId block, const Inst& inst,
                          std::span<const Value> inputs) {
  std::optional<std::string> rule = findBrokenRule(function, inst, inputs);
  const std::vector<Value>& earlier = function[block].insts;
  if (!earlier.empty() && has(function[earlier.back()].op, Terminator)) {
    rule = formatted("block b{} already has a terminator", indexOf(block));
  }
  if (!rule) return;
  if (std::to_underlying(inst.op) >= std::size(kOpcodes)) {
    reportInvalidIr(function, inst.origin, *rule);
  }
  Function copy = function;
  const Value value = copy.add(inst, inputs);
  copy[block].insts.push_back(value);
  reportInvalidIr(copy, value, *rule);
}

void reportInvalidIr(const Function& function, OriginId origin, std::string_view rule) {
  throwError(function, {}, origin, rule);
}

void reportInvalidIr(const Function& function, Value value, std::string_view rule) {
  throwError(function, {}, value, rule);
}

std::span<const Value> getArguments(const Function& function, Value call) {
  const std::span<const Value> inputs = function.inputs(call).subspan(1);
  return inputs.first(inputs.size() - (function.getFrameState(call) != kInvalid<Value> ? 1 : 0));
}

}  // namespace hotglass::ir
