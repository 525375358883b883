#include "hotglass/engine/function.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "support/bailout.h"

namespace hotglass::ir {
namespace {

constexpr std::size_t kInitialCapacity = 64;
constexpr std::uint64_t kFibonacciMultiplier = 0x9E3779B97F4A7C15;

}  // namespace

BranchProbability computeProbability(std::uint64_t taken, std::uint64_t notTaken) {
  if (taken == 0) return notTaken == 0 ? BranchProbability::Unknown : BranchProbability::Never;
  if (notTaken == 0) return BranchProbability::Always;
  return static_cast<BranchProbability>(
      std::clamp<std::uint64_t>(100 * taken / (taken + notTaken), 1, 99));
}

Function::Function(std::string name, Convention convention)
    : name(std::move(name)),
      convention(convention),
      floatingBuckets_(kInitialCapacity, kInvalid<Value>) {
  insts_.reserve(kInitialCapacity);
  inputs_.reserve(2 * kInitialCapacity);
  addBlock();
}

Value Function::add(Inst inst, std::span<const Value> inputs) {
  const Value value = insts_.add(inst);
  setInputs(value, inputs);
  return value;
}

void Function::setInputs(Value value, std::span<const Value> inputs) {
  if (inputs.size() > kMaxInputs) {
    throw BailoutError(
        BailoutReason::exceedLimit("an instruction", inputs.size(), "inputs", kMaxInputs));
  }
  insts_[value].firstInput = inputs_.size();
  insts_[value].inputCount = inputs.size();

  // The old array outlives the copy, because `inputs` may point into it.
  std::vector<Value> outgrown;
  if (inputs_.size() + inputs.size() > inputs_.capacity()) {
    outgrown.swap(inputs_);
    inputs_.reserve(2 * (outgrown.size() + inputs.size()));
    inputs_.assign(outgrown.begin(), outgrown.end());
  }
  for (const Value input : inputs) inputs_.push_back(input);
}

Value& Function::floatingBucket(Opcode op, Type type, std::int64_t immediate) {
  const std::size_t mask = floatingBuckets_.size() - 1;
  const auto bits = static_cast<std::uint64_t>(immediate);
  for (std::size_t i = (bits ^ bits >> 32) * kFibonacciMultiplier >> 32;; ++i) {
    Value& bucket = floatingBuckets_[i & mask];
    if (bucket == kInvalid<Value>) return bucket;
    const Inst& inst = insts_[bucket];
    if (inst.immediate == immediate && inst.op == op && inst.type == type) return bucket;
  }
}

Value Function::floating(Opcode op, Type type, std::int64_t immediate) {
  if (type == Type::Int32) immediate = static_cast<std::int32_t>(immediate);
  if (type == Type::Float32) immediate = static_cast<std::uint32_t>(immediate);
  if (2 * floatingCount_ >= floatingBuckets_.size()) {
    std::vector<Value> old(4 * floatingBuckets_.size(), kInvalid<Value>);
    old.swap(floatingBuckets_);
    for (const Value value : old) {
      if (value == kInvalid<Value>) continue;
      floatingBucket(insts_[value].op, insts_[value].type, insts_[value].immediate) = value;
    }
  }
  Value& bucket = floatingBucket(op, type, immediate);
  if (bucket == kInvalid<Value>) {
    bucket = insts_.add({.op = op, .type = type, .immediate = immediate});
    ++floatingCount_;
  }
  return bucket;
}

Value Function::addParam(BlockId block, Type type) {
  const Value param = insts_.add({.op = Opcode::Param, .type = type});
  blocks_[block].params.push_back(param);
  return param;
}

}  // namespace hotglass::ir
