#include "ir/analysis/instruction_rules.h"

#include <algorithm>
#include <utility>

#include "ir/analysis/verifier.h"
#include "ir/text/spelling.h"
#include "support/format.h"

namespace hotglass::ir {
namespace {

using enum Opcode;
using Values = std::span<const Value>;
using BrokenRule = std::optional<std::string>;

constexpr int kVectorArgumentRegisterCount = 8;

BrokenRule require(bool holds, std::string_view rule) {
  return holds ? std::nullopt : BrokenRule(rule);
}

// Matches types against the letters of one opcode's signature.
class SignatureMatcher {
 public:
  bool matches(char letter, Type type) {
    switch (letter) {
      case 'q': return type == Type::Int;
      case 'w': return type == Type::Int32;
      case 'k': return isInteger(type);
      case 'd': return type == Type::Float;
      case 'g': return type == Type::Float32;
      case 's': return type == Type::FrameState;
      case ':': return type == Type::Void;
      case 'i': return isInteger(type) && bind(integer_, type);
      case 'f': return isFloat(type) && bind(shared_, type);
      case 'v': return isVector(type) && bind(shared_, type);
      case 'n': return (isFloat(type) || isVector(type)) && bind(shared_, type);
      default: return isData(type) && bind(shared_, type);
    }
  }

  std::string_view describe(char letter) const {
    switch (letter) {
      case 'q': return "int";
      case 'w': return "i32";
      case 'k': return "int or i32";
      case 'd': return "float";
      case 'g': return "f32";
      case 's': return "state";
      case ':': return "void";
      case 'i': return integer_ == Type::Void ? "int or i32" : getTypeName(integer_);
      default: break;
    }
    if (shared_ != Type::Void) return getTypeName(shared_);
    if (letter == 'f') return "float or f32";
    return letter == 'v' ? "a vector" : letter == 'n' ? "a float or a vector" : "a data type";
  }

 private:
  static bool bind(Type& variable, Type type) {
    if (variable == Type::Void) variable = type;
    return variable == type;
  }

  // The types that the letters stand for, once one of them is matched.
  Type integer_ = Type::Void;  // i
  Type shared_ = Type::Void;   // f, v, n and x
};

class InstructionChecker {
 public:
  InstructionChecker(const Function& function, const Inst& inst, Values inputs)
      : function_(function), inst_(inst), inputs_(inputs) {}

  BrokenRule run() const {
    if (std::to_underlying(inst_.op) >= std::size(kOpcodes)) return "the opcode does not exist";
    for (const auto check :
         {&InstructionChecker::checkInputs, &InstructionChecker::checkSignature,
          &InstructionChecker::checkAttributes, &InstructionChecker::checkOpcode}) {
      if (BrokenRule broken = (this->*check)()) return broken;
    }
    return std::nullopt;
  }

 private:
  Type getType(Value value) const { return function_[value].type; }
  bool isNative() const { return function_.convention == Convention::Native; }
  bool isImmediateBelow(std::size_t size) const {
    return inst_.immediate >= 0 && std::cmp_less(inst_.immediate, size);
  }

  BrokenRule checkInputs() const {
    if (inst_.op == Param || has(inst_.op, Floating)) return "this opcode cannot be in a block";
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (indexOf(inputs_[i]) >= function_.valueCount()) {
        return formatted("input {} is not a value of this function", i + 1);
      }
      const Inst& input = function_[inputs_[i]];
      if (input.op == Context && !isNative()) return "a C function has no context";
      if (input.op == Const && !isData(input.type)) return "a constant must have a data type";
    }
    return std::nullopt;
  }

  BrokenRule checkSignature() const {
    const std::string_view signature = infoOf(inst_.op).signature;
    const std::size_t fixedCount = signature.find_first_of("*:");
    const bool isVariadic = signature[fixedCount] == '*';
    if (isVariadic ? inputs_.size() < fixedCount : inputs_.size() != fixedCount) {
      return formatted("the input count is {}; expected {}{}", inputs_.size(),
                       isVariadic ? "at least " : "", fixedCount);
    }
    SignatureMatcher matcher;
    for (std::size_t i = 0; i < fixedCount; ++i) {
      if (matcher.matches(signature[i], getType(inputs_[i]))) continue;
      return formatted("input {} has type {}; expected {}", i + 1, getTypeName(getType(inputs_[i])),
                       matcher.describe(signature[i]));
    }
    const bool isVoidCall = inst_.op == Call && inst_.type == Type::Void;
    if (isVoidCall || matcher.matches(signature.back(), inst_.type)) return std::nullopt;
    return formatted("the result has type {}; expected {}", getTypeName(inst_.type),
                     matcher.describe(signature.back()));
  }

  BrokenRule checkAttributes() const {
    constexpr std::uint8_t kMaxPercent = 100;
    if (inst_.lane != FloatLane::F64 &&
        (inst_.lane != FloatLane::F32 || !has(inst_.op, HasLane) || !isVector(inst_.type))) {
      return "only a floating-point operation on vectors has the form F32";
    }
    if (inst_.op == Branch) {
      return require(
          inst_.detail <= kMaxPercent || inst_.getProbability() == BranchProbability::Unknown,
          "a probability must be from 0 to 100");
    }
    if (inst_.detail >= std::max<std::size_t>(detailNames(inst_.op).size(), 1)) {
      return "the opcode has no such form";
    }
    if (!has(inst_.op, MayDeopt)) return std::nullopt;
    if (!isNative()) return "a C function cannot deoptimize";
    return require(isImmediateBelow(function_.reasons.size()), "the reason does not exist");
  }

  BrokenRule checkOpcode() const {
    switch (inst_.op) {
      case FCompare:
      case FMask:
        return require(inst_.condition() < Condition::Below, "floats have no unsigned conditions");
      case Extend: return checkWidth(inst_.type);
      case FloatBits: return checkBitCast(inst_.type, getType(inputs_[0]));
      case BitsToFloat: return checkBitCast(getType(inputs_[0]), inst_.type);
      case VBlend:
        return require(inst_.type != Type::Float32, "VBlend needs 64-bit lanes; use VBitSelect");
      case VWiden:
      case VNarrow: return require(inst_.width() != Width::Whole, "the lanes must be narrow");
      case VExtract:
        return require(isImmediateBelow(sizeOf(getType(inputs_[0])) / sizeOf(inst_.width())),
                       "the vector has no lane at this index");
      case SymbolAddress:
        return require(isImmediateBelow(function_.symbols.size()), "the symbol does not exist");
      case Load: return checkAccess(inst_.type);
      case Store: return checkAccess(getType(inputs_[1]));
      case Call:
      case CallPure: return checkCall();
      case Result: return checkResult();
      case FrameState: return checkFrameState();
      case Return: return findTypeMismatch(function_, "result", inputs_, function_.results);
      default: return std::nullopt;
    }
  }

  static BrokenRule checkBitCast(Type integer, Type floatType) {
    return require(sizeOf(integer) >= sizeOf(floatType), "the bits of a float need an int");
  }

  BrokenRule checkWidth(Type type) const {
    if (inst_.width() == Width::Whole) return std::nullopt;
    if (!isInteger(type)) return "only integers can be narrow";
    return require(sizeOf(inst_.width()) < sizeOf(type), "the width must be narrower than i32");
  }

  BrokenRule checkAccess(Type type) const {
    if (BrokenRule broken = checkWidth(type)) return broken;
    return require(inst_.alias <= Alias::Volatile, "an alias class must be from 0 to 31");
  }

  BrokenRule checkCall() const {
    if (!isImmediateBelow(function_.callees.size())) return "the callee does not exist";
    const Callee& callee = function_.callees[inst_.immediate];
    if (inst_.type != (callee.results.empty() ? Type::Void : callee.results[0])) {
      return "a call's type must be that of the callee's first result";
    }
    const bool hasState = inst_.op == Call && getType(inputs_.back()) == Type::FrameState;
    const bool isCalleeNative = callee.convention == Convention::Native;
    if (!isNative() && (hasState || isCalleeNative)) {
      return "a C function can neither pass a frame state nor call a native function";
    }
    if (inst_.op == CallPure && isCalleeNative) return "a pure call must be of a C function";

    const Values arguments = inputs_.subspan(1, inputs_.size() - (hasState ? 2 : 1));
    BrokenRule broken =
        findConventionViolation(function_, callee.convention, arguments, callee.results);
    if (broken || callee.target != Callee::Target::Self) return broken;
    if (callee.convention != function_.convention || callee.results != function_.results) {
      return "a call of the function itself must have its convention and results";
    }
    return findTypeMismatch(function_, "argument", arguments,
                            getTypes(function_, function_[kEntry].params));
  }

  BrokenRule checkResult() const {
    if (inputs_.size() != 1 || function_[inputs_[0]].op != Call) return "the input must be a call";
    const std::vector<Type>& results = function_.calleeOf(inputs_[0]).results;
    return require(inst_.immediate != 0 && isImmediateBelow(results.size()) &&
                       results[inst_.immediate] == inst_.type,
                   "the callee has no such result");
  }

  BrokenRule checkFrameState() const {
    if (!isImmediateBelow(function_.frameStateDescriptors.size())) {
      return "the frame state has no descriptor";
    }
    const FrameStateDescriptor& descriptor = function_.frameStateDescriptors[inst_.immediate];
    const bool isInlined = !inputs_.empty() && getType(inputs_[0]) == Type::FrameState;
    const Values values = inputs_.subspan(isInlined ? 1 : 0);
    const std::span schema(function_.frameSchema);
    if (std::ranges::any_of(values, [&](Value value) { return getType(value) == Type::Float32; })) {
      return "a frame state cannot hold an f32; convert it to float or to its bits";
    }
    if (schema.size() > kMaxFrameSections || !std::ranges::is_sorted(descriptor.sectionEnds) ||
        descriptor.getValueCount() != values.size() ||
        descriptor.getSectionStart(schema.size()) != values.size()) {
      return "each value of a frame state is in a section of the schema";
    }
    for (std::size_t i = 0; i < schema.size(); ++i) {
      if (holdsRecords(values.subspan(descriptor.getSectionStart(i), descriptor.getSectionSize(i)),
                       schema[i].signature)) {
        continue;
      }
      return formatted("the section {} holds records of the signature \"{}\"", schema[i].name,
                       schema[i].signature);
    }
    return std::nullopt;
  }

  bool holdsRecords(Values values, std::string_view signature) const {
    if (signature.empty() || values.size() % signature.size() != 0) return false;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Type type = getType(values[i]);
      const char letter = signature[i % signature.size()];
      if (!(isInteger(type) && letter != 'f') && !(type == Type::Float && letter != 'i')) {
        return false;
      }
    }
    return true;
  }

  const Function& function_;
  const Inst& inst_;
  Values inputs_;
};

BrokenRule compareTypes(std::string_view noun, std::span<const Type> actual,
                        std::span<const Type> expected) {
  if (actual.size() != expected.size()) {
    return formatted("the {} count is {}; expected {}", noun, actual.size(), expected.size());
  }
  const auto [found, required] = std::ranges::mismatch(actual, expected);
  if (found == actual.end()) return std::nullopt;
  return formatted("{} {} has type {}; expected {}", noun, found - actual.begin() + 1,
                   getTypeName(*found), getTypeName(*required));
}

BrokenRule checkNativeRegisterCounts(std::string_view noun, std::span<const Type> types) {
  const std::ptrdiff_t integerCount = std::ranges::count_if(types, isInteger);
  const std::ptrdiff_t otherCount = std::ssize(types) - integerCount;
  if (integerCount <= kMaxNativeValues && otherCount <= kMaxNativeValues) return std::nullopt;
  return formatted("there are {} integer and {} other {}; the convention allows {} and {}",
                   integerCount, otherCount, noun, kMaxNativeValues, kMaxNativeValues);
}

}  // namespace

std::vector<Type> getTypes(const Function& function, Values values) {
  std::vector<Type> types;
  types.reserve(values.size());
  for (const Value value : values) types.push_back(function[value].type);
  return types;
}

BrokenRule findBrokenRule(const Function& function, const Inst& inst, Values inputs) {
  return InstructionChecker(function, inst, inputs).run();
}

BrokenRule findConventionViolation(const Function& function, Convention convention,
                                   Values parameters, std::span<const Type> results) {
  const std::vector<Type> types = getTypes(function, parameters);
  if (!std::ranges::all_of(types, isData) || !std::ranges::all_of(results, isData)) {
    return "arguments and results must have data types";
  }
  if (convention == Convention::Native) {
    BrokenRule broken = checkNativeRegisterCounts("arguments", types);
    return broken ? broken : checkNativeRegisterCounts("results", results);
  }
  if (results.size() > 1 && (results.size() > 2 || std::ranges::count(results, Type::Int) != 2)) {
    return "a C function returns one value, or two of type int";
  }
  int floatRegisterCount = 0;
  for (const Type type : types) {
    if (!isInteger(type) && ++floatRegisterCount > kVectorArgumentRegisterCount && isVector(type)) {
      return "a vector must be among the first eight arguments that are not integers";
    }
  }
  return std::nullopt;
}

BrokenRule findTypeMismatch(const Function& function, std::string_view noun, Values values,
                            std::span<const Type> expected) {
  const auto getType = [&](Value value) { return function[value].type; };
  if (std::ranges::equal(values, expected, {}, getType)) return std::nullopt;
  return compareTypes(noun, getTypes(function, values), expected);
}

BrokenRule findArgumentMismatch(const Signature& signature, std::span<const Type> arguments) {
  std::vector<Type> expected;
  expected.reserve(arguments.size());
  for (const AbiType parameter : signature.parameters) expected.push_back(parameter.type);
  // C promotes a variadic float to double.
  for (std::size_t i = expected.size(); signature.isVariadic && i < arguments.size(); ++i) {
    expected.push_back(arguments[i] == Type::Float32 ? Type::Float : arguments[i]);
  }
  return compareTypes("argument", arguments, expected);
}

}  // namespace hotglass::ir
