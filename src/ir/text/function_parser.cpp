// Reads a function's text form. Values and blocks may have any names, and be used before they are
// defined.
#include <algorithm>
#include <map>
#include <utility>

#include "ir/arithmetic.h"
#include "ir/text/function_parser.h"
#include "ir/text/text.h"
#include "support/format.h"
#include "support/mapping.h"
#include "support/source.h"

namespace hotglass::ir {
namespace {

using enum Opcode;

constexpr std::int64_t kMaxStackSlotBytes = 1 << 30;

bool isAtDeclaration(const Scanner& scanner) {
  const std::string_view word = scanner.peek();
  return (word == "function" || word == "data" || word == "import" || word == "local") &&
         !scanner.isFollowedBy("=") && !scanner.isFollowedBy(":") && !scanner.isFollowedBy("(");
}

bool takesAttribute(Opcode op, std::string_view key) {
  const auto isOneOf = [&](std::initializer_list<std::string_view> keys) {
    return std::ranges::contains(keys, key);
  };
  switch (op) {
    case Load:
    case Store: return isOneOf({"offset", "alias"}) || std::ranges::contains(kMemoryFlagNames, key);
    case Call:
      return isOneOf({"callee", "address", "self", "native", "c", "results", "reads", "writes"});
    case CallPure: return key == "callee";
    case Result:
    case VExtract: return key == "index";
    case FrameState: return key == "resume";
    case Branch: return key == "probability";
    default: return has(op, MayDeopt) && isOneOf({"reason", "kind"});
  }
}

class FunctionParser {
 public:
  FunctionParser(Scanner& scanner, ReasonTexts& reasonTexts)
      : scanner_(scanner), reasonTexts_(reasonTexts) {}

  // Stops at the next declaration, or at the end of the text.
  Function parse() {
    parseHeader();
    scanner_.expectEndOfLine();
    while (!peek().empty() && !isAtDeclaration(scanner_)) {
      if (accept("\n")) continue;
      parseLine();
      scanner_.expectEndOfLine();
    }
    for (const auto& [name, value] : values_) {
      if (function_[value].type == Type::Void) fail(name, "this value is never defined");
    }
    for (const auto& [name, block] : blocks_) {
      if (function_[block].insts.empty()) fail(name, "this block has no instructions");
    }
    if (blocks_.empty()) fail(peek(), "expected a block");
    if (!hasFrameSchema_) inferSectionSizes();
    return std::move(function_);
  }

 private:
  std::string_view peek() const { return scanner_.peek(); }
  std::string_view take() { return scanner_.take(); }
  bool accept(std::string_view token) { return scanner_.accept(token); }
  void expect(std::string_view token) { scanner_.expect(token); }
  [[noreturn]] void fail(std::string_view token, const std::string& message) const {
    scanner_.fail(token, message);
  }

  // What the attributes of one instruction say.
  struct Attributes {
    Callee callee;
    DeoptReason reason;
    FrameStateDescriptor descriptor;
  };

  void parseHeader() {
    expect("function");
    function_.name = scanner_.takeString();
    if (accept("c")) function_.convention = Convention::C;
    if (accept("stack")) {
      expect("=");
      function_.stackSlotBytes = roundUp(scanner_.takeInteger(0, kMaxStackSlotBytes), 16);
    }
    if (accept("frame")) parseFrameSchema();
    if (accept("->")) function_.results = parseTypes();
  }

  void parseFrameSchema() {
    const auto takeText = [&] { return std::string_view(*reasonTexts_.emplace(take()).first); };
    function_.frameSchema.clear();
    hasFrameSchema_ = true;
    expect("(");
    do {
      if (function_.frameSchema.size() == kMaxFrameSections) {
        fail(peek(), formatted("a frame has at most {} sections", kMaxFrameSections));
      }
      if (peek() == "resume" || peek() == kUntypedSection.name)
        fail(peek(), "this name is reserved");
      const std::string_view name = takeText();
      expect(":");
      function_.frameSchema.push_back({name, takeText()});
    } while (accept(","));
    expect(")");
  }

  // Without a schema, every input but the caller's frame state is in the first section.
  void inferSectionSizes() {
    for (std::uint32_t i = 0; i < function_.valueCount(); ++i) {
      if (function_[Value{i}].op != FrameState) continue;
      const std::size_t size = std::ranges::count_if(function_.inputs(Value{i}), [&](Value input) {
        return function_[input].type != Type::FrameState;
      });
      function_.frameStateDescriptors[function_[Value{i}].immediate].growSection(0, size);
    }
  }

  std::vector<Type> parseTypes() {
    std::vector<Type> types{scanner_.takeType()};
    while (accept(",")) types.push_back(scanner_.takeType());
    return types;
  }

  void parseLine() {
    const std::string_view first = take();
    if (accept("(")) return parseLabelWithParams(first);
    const bool hasColon = accept(":");
    if (hasColon && scanner_.isAtEndOfLine()) return startBlock(first);
    if (!hasColon && peek() != "=")
      return parseInstruction(first, first, function_.add({}), Type::Void);
    const Type type = hasColon ? scanner_.takeType() : Type::Int;
    expect("=");
    parseInstruction(first, take(), define(first), type);
  }

  void startBlock(std::string_view name) {
    block_ = blockNamed(name);
    if (!function_[block_].insts.empty()) fail(name, "this block is defined twice");
  }

  void parseLabelWithParams(std::string_view name) {
    startBlock(name);
    do {
      const Value param = define(take());
      function_[param].type = accept(":") ? scanner_.takeType() : Type::Int;
      function_[block_].params.push_back(param);
    } while (accept(","));
    expect(")");
    expect(":");
  }

  Inst parseOpcode(std::string_view word) const {
    const std::string_view name = word.substr(0, word.find('.'));
    const auto* info = std::ranges::find(kOpcodes, name, &OpcodeInfo::name);
    if (info == std::end(kOpcodes)) fail(word, "expected an opcode");
    Inst inst{.op = static_cast<Opcode>(info - kOpcodes), .flags = MemoryFlags::Here};
    if (word.ends_with(kFloat32LaneSuffix)) {
      inst.lane = FloatLane::F32;
      word.remove_suffix(kFloat32LaneSuffix.size());
    }
    if (inst.op == Branch) inst.detail = static_cast<std::uint8_t>(BranchProbability::Unknown);
    if (name != word && !lookUp(detailNames(inst.op), word.substr(name.size() + 1), inst.detail)) {
      fail(word, "the opcode has no such form");
    }
    return inst;
  }

  void parseInstruction(std::string_view first, std::string_view opcode, Value value, Type type) {
    if (block_ == kInvalid<BlockId>) fail(opcode, "expected a block's label");
    Inst inst = parseOpcode(opcode);
    inst.type = inst.op == FrameState ? Type::FrameState : type;
    inst.origin = function_.origins.add({});

    Attributes attributes;
    std::vector<Value> inputs;
    if (inst.op == SymbolAddress) {
      inst.immediate = takeSymbol();
    } else if ((inst.op == Call || inst.op == CallPure) && peek().starts_with('@')) {
      attributes.callee = {.name = std::string(take().substr(1)), .target = Callee::Target::Symbol};
      inputs.push_back(function_.floating(Const, Type::Int));
    } else if (!scanner_.isAtEndOfLine() && peek() != "->" && !scanner_.isFollowedBy("=")) {
      inputs.push_back(parseOperand(inst.origin));
    }
    while (!inputs.empty() && accept(",")) inputs.push_back(parseOperand(inst.origin));
    if (type != Type::Void) attributes.callee.results = {type};
    if (inst.op == CallPure) attributes.callee.reads = attributes.callee.writes = 0;
    while (!scanner_.isAtEndOfLine() && peek() != "->") parseAttribute(inst, attributes);
    if (accept("->")) {
      do {
        const BlockId successor = blockNamed(take());
        function_[block_].successors.push_back(successor);
      } while (accept(","));
    }

    function_.origins[inst.origin].position = scanner_.getPositionFrom(first);
    if (has(inst.op, MayDeopt)) inst.immediate = intern(function_.reasons, attributes.reason);
    if (inst.op == Call || inst.op == CallPure) {
      inst.immediate = intern(function_.callees, attributes.callee);
    }
    if (inst.op == FrameState) {
      inst.immediate = std::ssize(function_.frameStateDescriptors);
      function_.frameStateDescriptors.push_back(attributes.descriptor);
    }
    if (inputs.size() > kMaxInputs) fail(opcode, formatted("more than {} inputs", kMaxInputs));
    function_[value] = inst;
    function_.setInputs(value, inputs);
    function_[block_].insts.push_back(value);
  }

  void parseAttribute(Inst& inst, Attributes& attributes) {
    const std::string_view key = take();
    const auto section = std::ranges::find(function_.frameSchema, key, &FrameSection::name);
    const bool isSection = inst.op == FrameState && section != function_.frameSchema.end();
    if (!isSection && !takesAttribute(inst.op, key)) {
      fail(key, formatted("expected an attribute of {}", infoOf(inst.op).name));
    }
    if (attributes.callee.target == Callee::Target::Symbol &&
        (key == "callee" || std::ranges::contains(kTargetNames, key))) {
      fail(key, "the call already names its target");
    }
    if (lookUp(kMemoryFlagNames, key, inst.flags) ||
        lookUp(kConventionNames, key, attributes.callee.convention) ||
        lookUp(kTargetNames, key, attributes.callee.target)) {
      return;
    }
    expect("=");
    if (isSection) {
      attributes.descriptor.growSection(section - function_.frameSchema.begin(),
                                        scanner_.takeInteger(0, kMaxInputs));
    } else if (key == "resume") {
      attributes.descriptor.resumePoint = scanner_.takeInteger();
    } else if (key == "offset" || key == "index") {
      inst.immediate = scanner_.takeInteger();
    } else if (key == "alias") {
      inst.alias = static_cast<Alias>(scanner_.takeInteger(0, std::to_underlying(Alias::Volatile)));
    } else if (key == "probability") {
      inst.detail = scanner_.takeInteger(0, 100);
    } else if (key == "reason") {
      attributes.reason.text = *reasonTexts_.insert(scanner_.takeString()).first;
    } else if (key == "kind") {
      if (!lookUp(kDeoptKindNames, peek(), attributes.reason.kind))
        fail(peek(), "expected a kind of deoptimization");
      take();
    } else if (key == "callee") {
      attributes.callee.name = scanner_.takeString();
    } else if (key == "results") {
      attributes.callee.results = parseTypes();
    } else {
      (key == "reads" ? attributes.callee.reads : attributes.callee.writes) =
          scanner_.takeInteger();
    }
  }

  // Returns its index in Function::symbols.
  std::int64_t takeSymbol() {
    if (!peek().starts_with('@')) fail(peek(), "expected a symbol, as in @name");
    const std::string_view name = take().substr(1);
    const auto [entry, isNew] = symbols_.try_emplace(name, std::ssize(function_.symbols));
    if (isNew) function_.symbols.emplace_back(name);
    return entry->second;
  }

  Value parseOperand(OriginId origin) {
    if (accept("context")) return function_.floating(Context, Type::Int);
    if (peek() == "stack" && function_.stackSlotBytes == 0) {
      fail(peek(), "the function's header has no stack=BYTES");
    }
    if (accept("stack")) return function_.floating(StackSlot, Type::Int);
    if (scanner_.isAtEndOfLine()) fail(peek(), "expected an operand");
    if (peek().starts_with('@')) {
      const Value address = function_.add(
          {.op = SymbolAddress, .type = Type::Int, .origin = origin, .immediate = takeSymbol()});
      function_[block_].insts.push_back(address);
      return address;
    }
    const std::string_view word = take();
    if (const std::optional<std::int64_t> bits = parseInteger(word)) {
      const Type type = accept(":") ? scanner_.takeType() : Type::Int;
      if (sizeOf(type) == 4 && (*bits < INT32_MIN || *bits > UINT32_MAX)) {
        fail(word, "the constant does not fit in 32 bits");
      }
      return function_.floating(Const, type, *bits);
    }
    if (const std::optional<double> number = parseFloat(word)) {
      const Type type = accept(":") ? scanner_.takeType() : Type::Float;
      if (isInteger(type)) fail(word, "an integer constant cannot have a fraction or an exponent");
      const FloatLane lane = isVector(type) && accept("F32") ? FloatLane::F32 : FloatLane::F64;
      return function_.floating(Const, type, encodeFloat(*number, type, lane));
    }
    return valueNamed(word);
  }

  // Until it is defined, a value's type is Void.
  Value valueNamed(std::string_view name) {
    const auto [entry, isNew] = values_.try_emplace(name);
    if (isNew) entry->second = function_.add({Param});
    return entry->second;
  }

  Value define(std::string_view name) {
    if (name == "context" || name == "stack" || name.starts_with('@') || parseInteger(name) ||
        parseFloat(name)) {
      fail(name, "this name would be read as a constant or a symbol");
    }
    const Value value = valueNamed(name);
    if (function_[value].type != Type::Void) fail(name, "this value is defined twice");
    return value;
  }

  BlockId blockNamed(std::string_view name) {
    const auto [entry, isNew] = blocks_.try_emplace(name, kEntry);
    if (isNew && blocks_.size() > 1) entry->second = function_.addBlock();
    return entry->second;
  }

  template <class T>
  static std::int64_t intern(std::vector<T>& table, const T& entry) {
    if (table.empty() || table.back() != entry) table.push_back(entry);
    return std::ssize(table) - 1;
  }

  Scanner& scanner_;
  ReasonTexts& reasonTexts_;
  Function function_;
  bool hasFrameSchema_ = false;
  BlockId block_ = kInvalid<BlockId>;
  std::map<std::string_view, Value> values_;
  std::map<std::string_view, BlockId> blocks_;
  std::map<std::string_view, std::int64_t> symbols_;
};

}  // namespace

Function parseFunction(Scanner& scanner, ReasonTexts& reasonTexts) {
  return FunctionParser(scanner, reasonTexts).parse();
}

Function parse(std::string_view text, ReasonTexts& reasonTexts) {
  Scanner scanner(std::make_shared<Source>(Source{"ir", std::string(text)}));
  while (scanner.accept("\n")) continue;
  Function function = parseFunction(scanner, reasonTexts);
  if (!scanner.peek().empty()) scanner.fail(scanner.peek(), "expected only one function");
  return function;
}

}  // namespace hotglass::ir
