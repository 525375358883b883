#include "ir/evaluator.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <tuple>

#include "ir/arithmetic.h"
#include "ir/text/text.h"

namespace hotglass::ir {
namespace {

using enum Opcode;

constexpr int kMaxDepth = 1000;

// A value of any type. A scalar is the first word.
using Bits = std::array<std::int64_t, sizeOf(Type::Vec512) / 8>;

std::int64_t laneOf(const Bits& vector, int size, int index) {
  std::int64_t lane = 0;
  std::memcpy(&lane, reinterpret_cast<const char*>(vector.data()) + index * size, size);
  return lane;
}

void setLane(Bits& vector, int size, int index, std::int64_t lane) {
  std::memcpy(reinterpret_cast<char*>(vector.data()) + index * size, &lane, size);
}

// For the opcodes that move data between the words of a vector.
Bits rearrangeLanes(const Inst& inst, const Bits& a, const Bits& b) {
  const bool isOfFloats = inst.op == VPromote || inst.op == VDemote;
  const int narrow = isOfFloats ? 4 : sizeOf(inst.width());
  const int count = sizeOf(inst.type) / narrow / 2;
  const auto narrowLane = [&](const Bits& vector, int index) {
    const std::int64_t lane = laneOf(vector, 2 * narrow, index);
    return isOfFloats ? compute({FDemote, Type::Float32}, Type::Float, lane).value() : lane;
  };
  Bits result{};
  for (int i = 0; i < count; ++i) {
    if (inst.op == VUpperHalf) {
      result[i] = result[count + i] = a[count + i];
    } else if (inst.op == VWiden) {
      setLane(result, 2 * narrow, i, extend(inst.width(), laneOf(a, narrow, i)));
    } else if (inst.op == VPromote) {
      result[i] = compute({FPromote, Type::Float}, Type::Float32, laneOf(a, narrow, i)).value();
    } else {
      setLane(result, narrow, i, narrowLane(a, i));
      setLane(result, narrow, count + i, narrowLane(b, i));
    }
  }
  return result;
}

// Returns `bits` as a constant of `type` would hold them.
Bits canonicalize(Type type, Bits bits) {
  if (type == Type::Int32) bits[0] = extend(Width::S32, bits[0]);
  if (type == Type::Float32) bits[0] = extend(Width::U32, bits[0]);
  return bits;
}

std::int64_t byteSigns(Type type, const Bits& vector) {
  std::int64_t signs = 0;
  for (int i = 0; i < sizeOf(type); ++i) signs |= laneOf(vector, 1, i) >> 7 << i;
  return signs;
}

// The platforms pass integers and floats in separate registers, a float as the first lane of a
// vector, and each scalar that is left over in a word of the stack. So one variadic prototype that
// fills all of these serves every signature.
class CArguments {
 public:
  using Vector = std::int64_t __attribute__((vector_size(16)));

  // Returns false if there are too many arguments.
  bool add(Type type, const Bits& bits) {
    if (isInteger(type) && integerCount_ < kIntegerRegisterCount) {
      words_[integerCount_++] = bits[0];
    } else if (!isInteger(type) && vectorCount_ < vectors_.size()) {
      vectors_[vectorCount_++] = Vector{bits[0], bits[1]};
    } else if (nextStackWord_ < words_.size()) {
      words_[nextStackWord_++] = bits[0];
    } else {
      return false;
    }
    return true;
  }

  template <class Returned>
  Bits call(const void* target) const {
    const auto function = reinterpret_cast<Returned (*)(Vector, ...)>(const_cast<void*>(target));
    const Returned returned = std::apply(
        [&](auto... words) {
          return function(vectors_[0], vectors_[1], vectors_[2], vectors_[3], vectors_[4],
                          vectors_[5], vectors_[6], vectors_[7], words...);
        },
        words_);
    return {returned[0], returned[1]};
  }

 private:
#ifdef __x86_64__
  static constexpr std::size_t kIntegerRegisterCount = 6;
#else
  static constexpr std::size_t kIntegerRegisterCount = 8;
#endif
  static constexpr std::size_t kMaxStackWords = 32;

  std::array<std::int64_t, kIntegerRegisterCount + kMaxStackWords> words_{};
  std::array<Vector, 8> vectors_{};
  std::size_t integerCount_ = 0;
  std::size_t vectorCount_ = 0;
  std::size_t nextStackWord_ = kIntegerRegisterCount;
};

// One call of the function.
class Activation {
 public:
  Activation(const Function& function, const Environment& environment, Outcome& outcome,
             std::uint64_t& steps, int depth)
      : function_(function),
        environment_(environment),
        outcome_(outcome),
        steps_(steps),
        depth_(depth),
        values_(function.valueCount()),
        scratch_(function.stackSlotBytes / sizeof(Bits) + 1) {}

  // Takes the arguments and leaves the results. Returns false after an exit.
  bool run(std::vector<Bits>& passed) {
    for (BlockId block = kEntry;;) {
      const Block& current = function_[block];
      for (std::size_t i = 0; i < current.params.size(); ++i) {
        values_[current.params[i]] = canonicalize(function_[current.params[i]].type, passed.at(i));
      }
      for (const Value value : current.insts) {
        if (++steps_ > environment_.maxSteps) fail(value, "ran for too long");
        if (!execute(value)) return leave(value);
      }
      const Value last = current.terminator();
      passed = readAll(function_.inputs(last));
      const std::uint64_t index = passed.empty() ? 0 : passed[0][0];
      switch (function_[last].op) {
        case Return: return true;
        case Branch: block = current.successors[index != 0 ? 0 : 1]; break;
        default: block = current.successors[std::min(index, current.successors.size() - 1)];
      }
    }
  }

 private:
  [[noreturn]] void fail(Value value, const std::string& problem) const {
    throw std::runtime_error(problem + ": " + Printer(function_).instruction(value));
  }

  Bits read(Value value) const {
    Bits bits{};
    switch (function_[value].op) {
      case Const: bits.fill(function_[value].immediate); return bits;
      case Context: return {reinterpret_cast<std::intptr_t>(environment_.context)};
      case StackSlot: return {reinterpret_cast<std::intptr_t>(scratch_.data())};
      default: return values_[value];
    }
  }

  std::vector<Bits> readAll(std::span<const Value> values) const {
    std::vector<Bits> all;
    all.reserve(values.size());
    for (const Value value : values) all.push_back(read(value));
    return all;
  }

  Bits input(Value value, std::size_t index) const {
    return index < function_[value].inputCount ? read(function_.input(value, index)) : Bits{};
  }

  // Returns false if the instruction exits.
  bool execute(Value value) {
    const Inst& inst = function_[value];
    const Bits a = input(value, 0);
    const Bits b = input(value, 1);
    Bits& result = values_[value];
    switch (inst.op) {
      case Select: result = a[0] != 0 ? b : input(value, 2); return true;
      case VSplat: result.fill(repeatLane(inst.width(), a[0])); return true;
      case VExtract:
        result = {extend(inst.width(),
                         laneOf(a, sizeOf(inst.width()), static_cast<int>(inst.immediate)))};
        return true;
      case VUpperHalf:
      case VWiden:
      case VNarrow:
      case VPromote:
      case VDemote: result = rearrangeLanes(inst, a, b); return true;
      case VByteSigns: result = {byteSigns(typeOfInput(value, 0), a)}; return true;
      case Load:
        std::memcpy(result.data(), addressOf(inst, a), bytesOf(inst, inst.type));
        result[0] = extend(inst.width(), result[0]);
        result = canonicalize(inst.type, result);
        return true;
      case Store:
        std::memcpy(addressOf(inst, a), b.data(), bytesOf(inst, typeOfInput(value, 1)));
        return true;
      case Call:
      case CallPure: return call(value);
      case SymbolAddress: {
        const void* address = findSymbol(value, function_.symbols[inst.immediate]);
        result = {reinterpret_cast<std::intptr_t>(address)};
        return true;
      }
      case Result: result = callResults_.at(inst.immediate); return true;
      case Guard: return a[0] != 0;
      case Deopt: return false;
      case FrameState:
      case Poll: return true;
      default: return has(inst.op, Terminator) || computeWords(value, a, b, input(value, 2));
    }
  }

  bool computeWords(Value value, const Bits& a, const Bits& b, const Bits& c) {
    const Inst& inst = function_[value];
    for (int i = 0; 8 * i < sizeOf(inst.type); ++i) {
      const auto word = compute(inst, typeOfInput(value, 0), a[i], b[i], c[i]);
      if (!word && has(inst.op, MayDeopt)) return false;
      if (!word) fail(value, "undefined operation");
      values_[value][i] = *word;
    }
    return true;
  }

  Type typeOfInput(Value value, std::size_t index) const {
    return function_[function_.input(value, index)].type;
  }
  static void* addressOf(const Inst& inst, const Bits& base) {
    return reinterpret_cast<void*>(wrappingAdd(base[0], inst.immediate));
  }
  static int bytesOf(const Inst& inst, Type type) {
    return inst.width() == Width::Whole ? sizeOf(type) : sizeOf(inst.width());
  }

  const void* findSymbol(Value user, const std::string& name) const {
    const void* address = environment_.findSymbol ? environment_.findSymbol(name) : nullptr;
    if (address == nullptr) fail(user, "undefined symbol");
    return address;
  }

  bool call(Value value) {
    const Callee& callee = function_.calleeOf(value);
    std::span<const Value> arguments = function_.inputs(value).subspan(1);
    if (function_.getFrameState(value) != kInvalid<Value>)
      arguments = arguments.first(arguments.size() - 1);

    if (callee.target == Callee::Target::Self) {
      if (depth_ == kMaxDepth) fail(value, "recursed too deeply");
      callResults_ = readAll(arguments);
      Activation inner(function_, environment_, outcome_, steps_, depth_ + 1);
      if (!inner.run(callResults_)) return false;
    } else {
      const Bits returned = callC(value, arguments);
      callResults_ = {returned, {returned[1]}};
    }
    if (!callee.results.empty()) values_[value] = canonicalize(callee.results[0], callResults_[0]);
    return true;
  }

  Bits callC(Value value, std::span<const Value> arguments) const {
    const Callee& callee = function_.calleeOf(value);
    const void* target = reinterpret_cast<const void*>(input(value, 0)[0]);
    if (callee.target == Callee::Target::Symbol) target = findSymbol(value, callee.name);
    const Type result = function_[value].type;
    const auto isWide = [&](Value argument) { return function_[argument].type > Type::Vec128; };
    if (target == nullptr || callee.convention != Convention::C || isWide(value) ||
        std::ranges::any_of(arguments, isWide)) {
      fail(value, "cannot evaluate this call");
    }

    CArguments passed;
    for (const Value argument : arguments) {
      if (!passed.add(function_[argument].type, read(argument))) fail(value, "too many arguments");
    }
    return result == Type::Void || isInteger(result)
               ? passed.call<std::array<std::int64_t, 2>>(target)
               : passed.call<CArguments::Vector>(target);
  }

  // Puts this activation's frames in front of those of its callees.
  bool leave(Value value) {
    if (function_[value].op != Call)
      outcome_.reason = function_.reasons[function_[value].immediate];
    for (Value state = function_.getFrameState(value); state != kInvalid<Value>;) {
      EvaluatedFrame frame{function_.getDescriptor(state).resumePoint};
      for (const Value input : function_.inputs(std::exchange(state, kInvalid<Value>))) {
        if (function_[input].type == Type::FrameState) {
          state = input;
        } else {
          frame.values.push_back(read(input)[0]);
        }
      }
      outcome_.frames.insert(outcome_.frames.begin(), std::move(frame));
    }
    return false;
  }

  const Function& function_;
  const Environment& environment_;
  Outcome& outcome_;
  std::uint64_t& steps_;
  int depth_;
  IndexVector<Value, Bits> values_;
  std::vector<Bits> scratch_;
  std::vector<Bits> callResults_;
};

}  // namespace

Outcome evaluate(const Function& function, std::span<const std::int64_t> arguments,
                 const Environment& environment) {
  std::vector<Bits> passed;
  for (const std::int64_t argument : arguments) passed.push_back({argument});
  Outcome outcome;
  std::uint64_t steps = 0;
  outcome.returned = Activation(function, environment, outcome, steps, 0).run(passed);
  if (outcome.returned) {
    for (const Bits& result : passed) outcome.results.push_back(result[0]);
  }
  return outcome;
}

}  // namespace hotglass::ir
