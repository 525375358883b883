// Writes the text form. An attribute that has its default value is left out.
#include <array>
#include <bit>
#include <cmath>

#include "ir/analysis/cfg.h"
#include "ir/module.h"
#include "ir/text/spelling.h"
#include "ir/text/text.h"
#include "support/format.h"

namespace hotglass::ir {
namespace {

using enum Opcode;

constexpr std::uint32_t kUnnumbered = UINT32_MAX;
constexpr std::int64_t kLargestDecimal = 9'999'999'999;

template <class Items, class Print>
std::string listed(const Items& items, Print print) {
  std::string list;
  for (const auto& item : items) (list += list.empty() ? "" : ", ") += print(item);
  return list;
}

std::string typeList(const std::vector<Type>& types) {
  return listed(types, [](Type type) { return spell(kTypeNames, type); });
}

std::string inQuotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += c == '\n' ? "\\n" : std::string(1, c);
  }
  return result + '"';
}

std::string integer(std::int64_t value) {
  return value >= -kLargestDecimal && value <= kLargestDecimal
             ? formatted("{}", value)
             : formatted("{:#x}", static_cast<std::uint64_t>(value));
}

bool hasFrameSchema(const Function& function) {
  return function.frameSchema.size() != 1 || function.frameSchema[0].name != kUntypedSection.name;
}

std::string formatDescriptor(const Function& function, const FrameStateDescriptor& descriptor) {
  std::string text = " resume=" + integer(descriptor.resumePoint);
  for (std::size_t i = 0;
       hasFrameSchema(function) && i < std::min(function.frameSchema.size(), kMaxFrameSections);
       ++i) {
    const std::size_t size = descriptor.getSectionSize(i);
    if (size != 0) text += formatted(" {}={}", function.frameSchema[i].name, size);
  }
  return text;
}

std::string formatFloat(double number) {
  const std::string text = formatShortest(number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

// A vector is untyped, so it is shown as singles if its lanes are equal and of moderate size.
std::string constant(const Inst& inst) {
  if (inst.type == Type::Int) return integer(inst.immediate);
  const std::string_view type = getTypeName(inst.type);
  const auto [low, high] = std::bit_cast<std::array<float, 2>>(inst.immediate);
  if (isVector(inst.type) && low == high && std::abs(low) >= 1e-9F && std::abs(low) <= 1e9F) {
    return formatted("{}:{} F32", formatFloat(low), type);
  }
  const double number = inst.type == Type::Float32 ? low : std::bit_cast<double>(inst.immediate);
  if (inst.type == Type::Int32 || (!std::isnormal(number) && number != 0)) {
    return formatted("{}:{}", integer(inst.immediate), type);
  }
  return inst.type == Type::Float ? formatFloat(number)
                                  : formatted("{}:{}", formatFloat(number), type);
}

std::string accessAttributes(const Inst& inst) {
  std::string text;
  if (inst.immediate != 0) text += " offset=" + integer(inst.immediate);
  if (inst.alias != Alias{}) text += formatted(" alias={}", static_cast<int>(inst.alias));
  if (inst.flags != MemoryFlags::Here) (text += ' ') += spell(kMemoryFlagNames, inst.flags);
  return text;
}

std::string calleeAttributes(const Callee& callee, Opcode op) {
  std::string text =
      callee.target == Callee::Target::Symbol ? "" : " callee=" + inQuotes(callee.name);
  if (callee.target == Callee::Target::Self) text += " self";
  if (op == CallPure) return text;
  if (callee.convention != Convention::C) text += " native";
  if (callee.results.size() > 1) text += " results=" + typeList(callee.results);
  if (callee.reads != kAllMemory) text += formatted(" reads={:#x}", callee.reads);
  if (callee.writes != kAllMemory) text += formatted(" writes={:#x}", callee.writes);
  return text;
}

// An instruction that fails verification may index past the end of a table.
bool hasValidImmediate(const Function& function, const Inst& inst) {
  const auto index = static_cast<std::uint64_t>(inst.immediate);
  switch (inst.op) {
    case SymbolAddress: return index < function.symbols.size();
    case Call:
    case CallPure: return index < function.callees.size();
    case FrameState: return index < function.frameStateDescriptors.size();
    default: return !has(inst.op, MayDeopt) || index < function.reasons.size();
  }
}

}  // namespace

Printer::Printer(const Function& function, Numbering numbering)
    : function_(function),
      blockNumbers_(function.blockCount(), kUnnumbered),
      valueNumbers_(function.valueCount(), kUnnumbered),
      blockEndedBy_(function.valueCount(), kInvalid<BlockId>) {
  if (numbering == Numbering::Unverified) {
    for (std::uint32_t i = 0; i < function.blockCount(); ++i) order_.push_back(BlockId{i});
  } else {
    const Cfg cfg(function);
    order_.assign_range(cfg.order());
  }
  std::uint32_t next = 0;
  std::uint32_t nextBlock = 0;
  const bool keepsIndices = numbering != Numbering::AsListed;
  const auto number = [&](Value value) {
    valueNumbers_[value] = keepsIndices ? indexOf(value) : next++;
  };
  for (const BlockId block : order_) {
    blockNumbers_[block] = keepsIndices ? indexOf(block) : nextBlock++;
    for (const Value param : function[block].params) number(param);
    for (const Value value : function[block].insts) {
      if (function[value].type != Type::Void) number(value);
      if (has(function[value].op, Terminator)) blockEndedBy_[value] = block;
    }
  }
}

std::string Printer::nameOf(BlockId block) const { return formatted("b{}", blockNumbers_[block]); }

std::string Printer::nameOf(Value value) const {
  if (indexOf(value) >= valueNumbers_.size()) return "missing";
  switch (function_[value].op) {
    case Const: return constant(function_[value]);
    case Context: return "context";
    case StackSlot: return "stack";
    default:
      return valueNumbers_[value] == kUnnumbered ? formatted("unplaced{}", indexOf(value))
                                                 : formatted("v{}", valueNumbers_[value]);
  }
}

std::string Printer::definition(Value value) const {
  const Type type = function_[value].type;
  if (type == Type::Int || type == Type::FrameState) return nameOf(value);
  return formatted("{}:{}", nameOf(value), spell(kTypeNames, type));
}

std::string Printer::label(BlockId block) const {
  const std::string params =
      listed(function_[block].params, [&](Value param) { return definition(param); });
  return params.empty() ? nameOf(block) + ":" : formatted("{}({}):", nameOf(block), params);
}

std::string Printer::attributes(Value value) const {
  const Inst& inst = function_[value];
  if (has(inst.op, MayDeopt)) {
    const DeoptReason& reason = function_.reasons.at(inst.immediate);
    return (reason.text.empty() ? "" : " reason=" + inQuotes(reason.text)) +
           (reason.kind == DeoptKind::Expected
                ? ""
                : formatted(" kind={}", spell(kDeoptKindNames, reason.kind)));
  }
  switch (inst.op) {
    case Load:
    case Store: return accessAttributes(inst);
    case Call:
    case CallPure: return calleeAttributes(function_.callees.at(inst.immediate), inst.op);
    case VExtract:
    case Result: return " index=" + integer(inst.immediate);
    case FrameState:
      return formatDescriptor(function_, function_.frameStateDescriptors.at(inst.immediate));
    case Branch:
      return inst.getProbability() == BranchProbability::Unknown
                 ? ""
                 : " probability=" + integer(inst.detail);
    default: return "";
  }
}

std::string Printer::instruction(Value value) const {
  const Inst& inst = function_[value];
  std::string text = inst.type == Type::Void ? "" : definition(value) + " = ";
  text += infoOf(inst.op).name;
  const Spellings details = detailNames(inst.op);
  if (inst.detail < details.size() && details[inst.detail] != kWidthNames[0]) {
    (text += '.') += details[inst.detail];
  }
  if (inst.lane == FloatLane::F32) text += kFloat32LaneSuffix;
  const auto name = [&](auto id) { return nameOf(id); };
  std::vector<std::string> operands;
  for (const Value input : function_.inputs(value)) operands.push_back(nameOf(input));
  if (hasValidImmediate(function_, inst)) {
    if (const std::string* symbol = findReferencedSymbol(function_, value)) {
      operands.resize(std::max<std::size_t>(operands.size(), 1));
      operands.front() = '@' + *symbol;
    }
  }
  if (!operands.empty()) text += ' ' + listed(operands, std::identity());
  if (hasValidImmediate(function_, inst)) text += attributes(value);
  const BlockId block = blockEndedBy_[value];
  if (block != kInvalid<BlockId> && !function_[block].successors.empty()) {
    text += " -> " + listed(function_[block].successors, name);
  }
  return text;
}

std::string Printer::text() const {
  std::string text = "function " + inQuotes(function_.name);
  if (function_.convention == Convention::C) text += " c";
  if (function_.stackSlotBytes > 0) text += " stack=" + integer(function_.stackSlotBytes);
  if (hasFrameSchema(function_)) {
    const auto formatSection = [](const FrameSection& section) {
      return formatted("{}:{}", section.name, section.signature);
    };
    text += formatted(" frame({})", listed(function_.frameSchema, formatSection));
  }
  if (!function_.results.empty()) text += " -> " + typeList(function_.results);
  text += '\n';
  for (const BlockId block : order_) {
    text += label(block) + '\n';
    for (const Value value : function_[block].insts) text += "  " + instruction(value) + '\n';
  }
  return text;
}

}  // namespace hotglass::ir
