#include "lang/forth/forth.h"

#include <fcntl.h>

#include "lang/forth/diagnostics/listing.h"
#include "lang/forth/vm/memory.h"
#include "lang/forth/vm/service.h"

namespace hotglass::forth {

struct Forth::Parts {
  Parts(const runtime::Options& options, Streams streams)
      : jit(options, {}, listing), vm(*new (memory.data()) Vm(jit, streams, memory)) {
    listing.vm = &vm;
    for (const KernelHostWord& word : kKernelHostWords) {
      vm.hostFunctions.push_back(std::make_unique<HostFunction>([&] { return word.function(vm); }));
    }
  }

  Listing listing;
  runtime::Jit jit;
  Mapping memory{layout::kTotalBytes};
  Vm& vm;
  std::unique_ptr<Vm, void (*)(Vm*)> destroysVm{&vm, [](Vm* placed) { placed->~Vm(); }};

  Cell interpretLines = 0;  // The text interpreter's two entry points.
  Cell interpretBuffer = 0;
  int nesting = 0;

  std::vector<std::string> arguments;
  std::vector<const char*> argv;
};

Forth::Forth(const runtime::Options& options, Streams streams, Image image)
    : parts_(std::make_unique<Parts>(options, streams)) {
  if (image.empty()) return;
  loadImage(vm(), image);
  parts_->interpretLines = xtOf(vm().words.find("interpret-lines", kSystemWordlist));
  parts_->interpretBuffer = xtOf(vm().words.find("interpret", kForthWordlist));
}

Forth::~Forth() = default;

Vm& Forth::vm() { return parts_->vm; }
const Vm& Forth::vm() const { return parts_->vm; }

Ending Forth::evaluate(std::shared_ptr<const Source> source) {
  const std::size_t depth = vm().inputs.depth();
  if (const Cell failure = vm().inputs.pushText(std::move(source))) refuse(failure);
  return run(parts_->interpretLines, depth);
}

Ending Forth::include(const std::string& path) {
  const std::size_t depth = vm().inputs.depth();
  const auto [file, ior] = vm().files.open(path, O_RDONLY);
  if (ior != 0) {
    vm().explain(ior, path);
    refuse(ior);
  }
  if (const Cell failure = vm().inputs.pushFile(file)) refuse(failure);
  return run(parts_->interpretLines, depth);
}

Ending Forth::execute(Cell xt) { return run(xt, vm().inputs.depth()); }

Ending Forth::interpretInput() {
  InputRegisters& input = vm().registers.input;
  input.toIn = input.buffer.length;
  return execute(parts_->interpretLines);
}

std::optional<Ending> Forth::interpretLine() {
  if (!vm().inputs.refill()) return std::nullopt;
  return execute(parts_->interpretBuffer);
}

Ending Forth::run(Cell xt, std::size_t inputDepth) {
  Vm& vm = this->vm();
  const CatchFrame before{vm.sp, vm.fp, vm.rp, vm.lp, vm.pinned};
  const std::size_t catches = vm.catches.size();
  const bool isOutermost = parts_->nesting++ == 0;
  Outcome outcome = vm.execute(xt);
  --parts_->nesting;

  // Ctrl-C ends a blocked read as if the input had ended.
  if (outcome == Outcome::Returned && vm.takeInterrupt()) outcome = vm.fail(kUserInterrupt);
  std::optional<Error> error;
  if (outcome == Outcome::Threw) {
    if (vm.thrown == kUserInterrupt) vm.takeInterrupt();  // An interrupted read leaves it pending.
    error = uncaughtError(vm);
    vm.restoreStackPointers(isOutermost ? vm.at(layout::kDataStack.base) : before.sp,
                            isOutermost ? vm.at<double>(layout::kFloatStack.base) : before.fp);
  }
  if (isOutermost && (error || outcome == Outcome::Quit)) vm.abandonDefinitions();
  vm.rp = before.rp;
  vm.lp = before.lp;
  vm.pinned = before.pinned;
  vm.nativeTrail.clear();
  vm.catches.resize(std::min(catches, vm.catches.size()));
  vm.inputs.popTo(inputDepth);

  if (error) throw Error(*error);
  if (outcome == Outcome::Returned) return Ending::Finished;
  return outcome == Outcome::Bye ? Ending::Bye : Ending::Quit;
}

void Forth::refuse(Cell code) {
  const std::string message = messageFor(vm(), code);
  vm().explanation = {};
  throw Error(code, message, {});
}

bool Forth::isCompiling() const { return vm().registers.state != 0; }

void Forth::requireFinished() {
  if (!isCompiling()) return;
  const WordId word = vm().code.draftWord();
  Span span = vm().sources.spanOf(word != kInvalid<WordId> ? vm().words[word].place : Place{});
  vm().abandonDefinitions();
  throw Error(kUnfinishedDefinition, messageFor(vm(), kUnfinishedDefinition), std::move(span));
}

void Forth::flushFiles() {
  vm().forgetInterrupt();
  const Word& blockFile = vm().words[vm().words.find("block-file", kSystemWordlist)];
  if (loadFrom<Cell>(vm().dataAddress(blockFile.body)) != 0) {
    execute(xtOf(vm().words.find("save-all", kSystemWordlist)));
  }
  vm().files.flushAll();
  if (const std::optional<Files::Loss> loss = vm().files.takeLoss()) {
    vm().explain(loss->ior, loss->path);
    refuse(loss->ior);
  }
}

int Forth::exitStatus() const { return static_cast<int>(vm().exitStatus); }

std::optional<Cell> Forth::find(std::string_view name) const {
  const WordId word = vm().words.find(name, vm().registers.searchOrder());
  if (word == kInvalid<WordId>) return std::nullopt;
  return xtOf(vm().words.withoutAlias(word));
}

std::size_t Forth::depth() const { return parts_->vm.dataStack().size(); }
std::size_t Forth::floatDepth() const { return parts_->vm.floatStack().size(); }

bool Forth::push(Cell cell) {
  if (depth() == layout::kStackCells) return false;
  *--vm().sp = cell;
  return true;
}

bool Forth::pushFloat(double value) {
  if (floatDepth() == layout::kStackCells) return false;
  *--vm().fp = value;
  return true;
}

std::optional<Cell> Forth::pop() {
  if (depth() == 0) return std::nullopt;
  return *vm().sp++;
}

std::optional<double> Forth::popFloat() {
  if (floatDepth() == 0) return std::nullopt;
  return *vm().fp++;
}

void Forth::define(std::string_view name, std::function<Cell()> function) {
  if (name.size() > Dictionary::kMaxNameLength) refuse(kNameTooLong);
  const WordId word = vm().addWord(name, Kind::Host, vm().hostFunctions.size());
  if (word == kInvalid<WordId>) refuse(kDictionaryOverflow);
  vm().hostFunctions.push_back(std::make_unique<HostFunction>(std::move(function)));
  vm().registers.latest = xtOf(word);
}

void Forth::setArguments(std::vector<std::string> arguments) {
  parts_->arguments = std::move(arguments);
  parts_->argv.clear();
  for (const std::string& argument : parts_->arguments) parts_->argv.push_back(argument.c_str());
  vm().registers.argc = parts_->argv.size();
  vm().registers.argv = cellOf(parts_->argv.data());
}

// The program takes arguments from the front too, by counting ARGC down.
std::optional<std::string> Forth::takeArgument() {
  Cell& count = vm().registers.argc;
  std::vector<const char*>& argv = parts_->argv;
  if (count < 2 || count > std::ssize(argv)) return std::nullopt;
  std::copy(argv.begin() + 2, argv.begin() + count, argv.begin() + 1);
  return parts_->arguments[argv.size() - --count];
}

void Forth::compile(std::string_view name) {
  const WordId internal = vm().words.find(name, kSystemWordlist);
  compileNatively(vm(), find(name).value_or(xtOf(internal)));
}

void Forth::interrupt(runtime::Interrupt kind) { vm().interrupt(kind); }

runtime::Stats Forth::stats() const { return parts_->jit.stats(); }

}  // namespace hotglass::forth
