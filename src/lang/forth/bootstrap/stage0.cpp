#include "lang/forth/bootstrap/stage0.h"

#include <cerrno>
#include <charconv>

#include "lang/forth/diagnostics/error.h"
#include "lang/forth/vm/memory.h"
#include "lang/forth/vm/service.h"

namespace hotglass::forth {
namespace {

struct NamedNumber {
  std::string_view name;
  Cell value;
};

constexpr NamedNumber kKernelNumbers[] = {
#define X(name, text) {text, static_cast<Cell>(Kind::name)},
    HOTGLASS_FORTH_KINDS(X)
#undef X
        {"hidden-flag", Hidden},
    {"immediate-flag", Immediate},
    {"primitive-flag", ShownAsPrimitive},
    {"forth-wid", kForthWordlist},
    {"system-wid", kSystemWordlist},
    {"max-order", Registers::kMaxOrder},
    {"max-stack-cells", layout::kStackCells},
    {"input-fileid", kStandardInput},
    {"output-fileid", kStandardOutput},
    {"error-fileid", kStandardError},
    {"unfinished-definition", kUnfinishedDefinition},
    {"unterminated-string", kUnterminatedString},
    {"invalid-argument-ior", iorOf(EINVAL)},
    {"name-too-long-ior", iorOf(ENAMETOOLONG)},
};

class Stage0 {
 public:
  explicit Stage0(Vm& vm) : vm_(vm), input_(vm.registers.input) {}

  void interpretLine() {
    for (std::string_view name; !(name = parseName()).empty();) {
      const WordId word = vm_.words.find(name, vm_.registers.searchOrder());
      if (word != kInvalid<WordId>) {
        interpretWord(word);
      } else if (!interpretOwnWord(name)) {
        interpretNumber(name);
      }
    }
  }

 private:
  std::string_view line() const { return textAt(input_.buffer.address, input_.buffer.length); }
  bool isCompiling() const { return vm_.registers.state != 0; }

  void skipPast(char delimiter) {
    input_.toIn = std::min(line().find(delimiter, input_.toIn), line().size() - 1) + 1;
  }

  std::string_view parseName() {
    const std::size_t start = line().find_first_not_of(' ', input_.toIn);
    if (start == std::string_view::npos) return {};
    const std::string_view name = line().substr(start, line().find(' ', start) - start);
    input_.toIn = start;
    input_.token = {static_cast<Cell>(name.size()), cellOf(name.data())};
    skipPast(' ');
    return name;
  }

  void check(Cell code) const {
    if (code != 0) throw Error(code, messageFor(vm_, code), vm_.sources.spanOf(vm_.inputs.place()));
  }

  void execute(Cell xt) {
    if (vm_.execute(xt) != Outcome::Returned) throw uncaughtError(vm_);
  }

  void interpretWord(WordId id) {
    const Word& word = vm_.words[id];
    if (isCompiling() && word.compiler != 0) return execute(word.compiler);
    if (isCompiling() && !word.has(Immediate)) return check(vm_.compile(xtOf(id)));
    execute(xtOf(id));
  }

  bool interpretOwnWord(std::string_view name) {
    if (name == "\\") {
      input_.toIn = input_.buffer.length;
    } else if (name == "(") {
      skipPast(')');
    } else if (name == ":") {
      vm_.code.begin(define(Kind::Unfinished, 0));
      vm_.registers.state = flagOf(true);
    } else if (name == ";" && isCompiling()) {
      Word& word = vm_.words[vm_.code.draftWord()];
      check(vm_.code.finish(word, vm_.inputs.place()));
      word.flags &= ~Hidden;
      vm_.registers.state = flagOf(false);
    } else if (name == "constant") {
      check(vm_.dataStack().empty() ? kStackUnderflow : 0);
      define(Kind::Constant, *vm_.sp);
      addData(*vm_.sp++);
    } else if (name == "variable") {
      define(Kind::Variable, 0);
      addData(0);
    } else {
      return false;
    }
    return true;
  }

  WordId define(Kind kind, Cell operand) {
    const WordId word = vm_.addWord(parseName(), kind, operand);
    vm_.registers.latest = xtOf(word);
    return word;
  }

  void addData(Cell cell) {
    storeTo(vm_.registers.here, cell);
    vm_.registers.here += sizeof cell;
  }

  void interpretNumber(std::string_view text) {
    Cell value = 0;
    if (text.size() == 3 && text.front() == '\'' && text.back() == '\'') {
      value = static_cast<unsigned char>(text[1]);
    } else {
      const auto parsed = std::from_chars(text.begin(), text.end(), value);
      vm_.explain(kUndefinedWord, text);
      check(parsed.ec == std::errc{} && parsed.ptr == text.end() ? 0 : kUndefinedWord);
    }
    if (isCompiling()) return check(vm_.code.append(Op::Literal, value, vm_.inputs.place()));
    *--vm_.sp = value;
  }

  Vm& vm_;
  InputRegisters& input_;
};

}  // namespace

void defineKernelWords(Vm& vm) {
  const auto define = [&](std::string_view name, bool isPublic, Kind kind, Op op, Cell operand) {
    vm.registers.current = isPublic ? kForthWordlist : kSystemWordlist;
    vm.words[vm.addWord(name, kind, operand)].instruction.op = op;
  };

  for (const OpInfo& info : kOps) {
    const auto op = static_cast<Op>(&info - kOps);
    if (info.operand != Operand::None) {
      define("%" + std::string(info.name), false, Kind::Constant, {}, static_cast<Cell>(op));
    } else if (op != Op::Stop && op != Op::EndCatch && op != Op::Forgotten) {
      define(info.name, op != Op::Forget, Kind::Primitive, op, 0);
    }
  }
  for (std::size_t table = 0; table < std::size(kServiceTables); ++table) {
    Cell operand = table * kServicesPerTable;
    for (const Service& service : *kServiceTables[table]) {
      define(service.name, service.has(Public), Kind::Primitive, Op::Service, operand++);
    }
  }
  for (std::size_t index = 0; index < kKernelHostWords.size(); ++index) {
    define(kKernelHostWords[index].name, true, Kind::Host, {}, index);
  }
  for (const RegisterInfo& info : kRegisters) {
    define(info.name, info.isPublic, Kind::Primitive,
           info.holdsStackAddress ? Op::StackRegister : Op::Register, info.offset);
  }
  for (const NamedNumber& number : kKernelNumbers) {
    define(number.name, false, Kind::Constant, {}, number.value);
  }
  vm.registers.current = kForthWordlist;
}

void compileWithStage0(Vm& vm, std::shared_ptr<const Source> source) {
  const std::size_t depth = vm.inputs.depth();
  vm.inputs.pushText(std::move(source));
  while (vm.inputs.refill()) Stage0(vm).interpretLine();
  vm.inputs.popTo(depth);
}

}  // namespace hotglass::forth
