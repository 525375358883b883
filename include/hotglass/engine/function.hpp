// A function in SSA form: a graph of blocks with parameters, stored in arrays.
//
// Two rules keep every pass simple. Only a jump passes arguments: each successor of a branch or a
// switch has no parameters and no other predecessor, so no edge is critical. And the graph is
// reducible: a loop is entered only at its header. Nothing jumps to the entry block.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "deopt.hpp"
#include "index.hpp"
#include "opcode.hpp"

namespace hotglass::ir {

enum class Value : std::uint32_t {};  // An instruction, and the value that it computes.
enum class BlockId : std::uint32_t {};
enum class OriginId : std::uint32_t {};

inline constexpr BlockId kEntry{0};

// Where an instruction came from. Only the language knows what a position means.
struct Origin {
  std::uint64_t position;
  OriginId inlinedAt = kInvalid<OriginId>;
};

// A position as a Module or a Jit interprets it: bytes of the text that was given to addSource().
struct SourceRange {
  static constexpr SourceRange fromPosition(std::uint64_t position) {
    return {static_cast<std::uint32_t>(position >> 32), static_cast<std::uint32_t>(position)};
  }
  constexpr std::uint64_t toPosition() const { return std::uint64_t{offset} << 32 | length; }

  std::uint32_t offset = 0;
  std::uint32_t length = 0;
};

// A function or a module breaks a rule of the IR. what() names the function, the rule and the
// instruction on its first line, and may go on with the function's text.
class InvalidIrError : public std::logic_error {
 public:
  InvalidIrError(const std::string& message, std::optional<std::uint64_t> position)
      : logic_error(message), position_(position) {}

  // Returns the instruction's source position, if it has one.
  std::optional<std::uint64_t> getPosition() const { return position_; }

 private:
  std::optional<std::uint64_t> position_;
};

// Accesses of different classes never overlap. A language numbers its own from 0 to 29.
enum class Alias : std::uint8_t {
  Immutable = 30,  // Never changes while the code, or a caller that inlines it, can see it.
  Volatile = 31,   // May change at any time; each access happens exactly as written.
};

using AliasSet = std::uint32_t;
inline constexpr AliasSet kAllMemory = ~AliasSet{0};
constexpr AliasSet setOf(Alias alias) { return AliasSet{1} << static_cast<int>(alias); }

// What is known about an access's address.
enum class MemoryFlags : std::uint8_t {
  Always,    // Valid whatever any branch or guard decides, so a load may move above them.
  Here,      // Valid on the paths that reach the access. An unused load may be deleted.
  MayFault,  // A fault must happen if it would have, after all earlier stores and no later one.
};

struct Access {
  Alias alias{};
  MemoryFlags flags = MemoryFlags::Here;
  Width width = Width::Whole;
};

// How often a branch goes to its first successor, in percent. 0 and 100 make the other side cold.
enum class BranchProbability : std::uint8_t {
  Never = 0,
  Rare = 3,
  Usual = 97,
  Always = 100,
  Unknown = 255
};

// The probability that a profile shows.
BranchProbability computeProbability(std::uint64_t taken, std::uint64_t notTaken);

enum class Convention : std::uint8_t {
  // Between compiled functions: there is a context, and the callee preserves no register.
  Native,
  // The platform's, with either one result or a struct of two Int. A vector must be among the
  // first eight arguments that are not integers. Such a function has no context or frame states.
  C,
};

// The most integers that Convention::Native passes or returns, and also the most floats.
inline constexpr int kMaxNativeValues = 8;

struct Callee {
  enum class Target : std::uint8_t {
    Address,  // The call's first input.
    Self,     // This function. The first input is ignored.
    Symbol,   // `name`, in the module or imported. The first input is ignored.
  };

  std::string name;
  Convention convention = Convention::C;
  std::vector<Type> results;
  AliasSet reads = kAllMemory;
  AliasSet writes = kAllMemory;
  Target target = Target::Address;

  bool operator==(const Callee&) const = default;
};

struct Inst {
  Opcode op;
  Type type = Type::Void;
  std::uint8_t detail = 0;  // A width, condition, rounding or probability.
  Alias alias{};
  MemoryFlags flags = MemoryFlags::Here;
  FloatLane lane{};
  std::uint16_t inputCount = 0;
  std::uint32_t firstInput = 0;
  OriginId origin = kInvalid<OriginId>;  // Rewrites keep this; listings and backtraces need it.
  std::int64_t immediate = 0;            // For MayDeopt opcodes, an index into Function::reasons.

  Width width() const { return static_cast<Width>(detail); }
  Condition condition() const { return static_cast<Condition>(detail); }
  Rounding rounding() const { return static_cast<Rounding>(detail); }
  BranchProbability getProbability() const { return static_cast<BranchProbability>(detail); }
};
static_assert(sizeof(Inst) == 24);

inline constexpr std::size_t kMaxInputs = UINT16_MAX;

struct Block {
  std::vector<Value> params;
  std::vector<Value> insts;  // The last one is the terminator.
  std::vector<BlockId> successors;

  Value terminator() const { return insts.back(); }
};

// Passes leave dead instructions and unreachable blocks in the tables: only what a walk from the
// entry block finds is part of the function.
class Function {
 public:
  explicit Function(std::string name = {}, Convention convention = Convention::Native);

  Inst& operator[](Value value) { return insts_[value]; }
  const Inst& operator[](Value value) const { return insts_[value]; }
  Block& operator[](BlockId block) { return blocks_[block]; }
  const Block& operator[](BlockId block) const { return blocks_[block]; }

  std::uint32_t valueCount() const { return insts_.size(); }
  std::uint32_t blockCount() const { return blocks_.size(); }

  // Adding an instruction invalidates these spans, and references to instructions.
  std::span<Value> inputs(Value value) {
    return {inputs_.data() + insts_[value].firstInput, insts_[value].inputCount};
  }
  std::span<const Value> inputs(Value value) const {
    return {inputs_.data() + insts_[value].firstInput, insts_[value].inputCount};
  }
  Value input(Value value, std::size_t index) const { return inputs(value)[index]; }

  // Returns the frame state that a Deopt, a guard or a call carries, or kInvalid.
  Value getFrameState(Value value) const {
    const auto all = inputs(value);
    return !all.empty() && insts_[all.back()].type == Type::FrameState ? all.back()
                                                                       : kInvalid<Value>;
  }
  const FrameStateDescriptor& getDescriptor(Value frameState) const {
    return frameStateDescriptors[insts_[frameState].immediate];
  }
  const Callee& calleeOf(Value call) const { return callees[insts_[call].immediate]; }

  bool isConstant(Value value) const { return insts_[value].op == Opcode::Const; }
  std::optional<std::int64_t> constantOf(Value value) const {
    return isConstant(value) ? std::optional(insts_[value].immediate) : std::nullopt;
  }

  // Makes an instruction that is not yet in any block. `inputs` may be another instruction's.
  Value add(Inst inst, std::span<const Value> inputs = {});
  void setInputs(Value value, std::span<const Value> inputs);

  // Equal floating instructions are one value, so constants compare by identity. The `immediate`
  // of an Int32 is stored sign-extended, and that of a Float32 zero-extended.
  Value floating(Opcode op, Type type, std::int64_t immediate = 0);

  BlockId addBlock() { return blocks_.add({}); }
  Value addParam(BlockId block, Type type);

  std::string name;
  Convention convention;
  std::vector<Type> results;
  std::vector<Callee> callees;
  std::vector<std::string> symbols;
  std::vector<DeoptReason> reasons;
  std::vector<FrameStateDescriptor> frameStateDescriptors;
  std::vector<FrameSection> frameSchema{kUntypedSection};
  IndexVector<OriginId, Origin> origins;
  std::uint32_t stackSlotBytes = 0;

  // Whether a Builder verifies each instruction before it folds it.
  bool isChecked = false;

  // Set if the code only ever runs in one context. Addresses near it then need no register.
  const void* onlyContext = nullptr;

 private:
  Value& floatingBucket(Opcode op, Type type, std::int64_t immediate);

  IndexVector<Value, Inst> insts_;
  IndexVector<BlockId, Block> blocks_;
  std::vector<Value> inputs_;
  std::vector<Value> floatingBuckets_;  // Open addressing; the size is a power of two.
  std::size_t floatingCount_ = 0;
};

}  // namespace hotglass::ir
