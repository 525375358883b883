// The prologue of each kind of entry.
#include "lang/forth/jit/call_translator.h"
#include "lang/forth/jit/calling_convention.h"
#include "support/format.h"

namespace hotglass::forth {
namespace {

// The stack entry of a larger word calls its register entry, so that the body is compiled once.
constexpr std::uint32_t kMaxDuplicatedSize = 40;

std::string formatName(const Vm& vm, const Entry& entry) {
  const std::string_view title = vm.words.titleOf(entry.word);
  if (entry.kind != Entry::Kind::Osr) return std::string(title);
  return formatted("{} (loop at cell {})", title, entry.loopHeader - vm.words[entry.word].start);
}

// Makes the current frame an activation of the colon definition `word`.
const BytecodeAnalysis& enterDefinition(IrBuilder& b, WordId word) {
  Frame& frame = b.getFrame();
  frame.word = word;
  frame.bytecode = &b.vm.tiering.getBytecodeAnalysis(word);
  frame.position = frame.bytecode->getFirst();
  return *frame.bytecode;
}

// For the entries that take and return the data stack pointer.
void emitStackPrologue(IrBuilder& b, bool usesFloats) {
  b.function().results = {Type::Int};
  b.getState().data.reset(b.appendBlockParam(ir::kEntry));
  if (usesFloats) b.getState().floats.reset(b.loadField(&b.vm.fp));
  if (!b.isReturnStackExposed) return;
  Frame& frame = b.getFrame();
  frame.returnBase = b.loadField(&b.vm.tiering.calleeReturnPointer);
  if (b.entry.kind == Entry::Kind::Osr) return;
  frame.returnAddress = b.loadField(&b.vm.tiering.calleeReturnAddress);
  b.store({kProgramMemory}, frame.returnAddress, frame.returnBase);
}

void translateStackEntry(IrBuilder& b, EffectAnalysis& effects, CallTranslator& calls) {
  const Dictionary& words = b.vm.words;
  WordId word = words.withoutAlias(b.entry.word);
  calls.assumeUnchanged(word);
  emitStackPrologue(b, effects.analyzeWord(word).usesFloats);
  if (words[word].kind == Kind::Does) {
    b.push(b.constant(b.vm.dataAddress(words[word].body)));
    word = wordOf(words[word].operand());
    calls.assumeUnchanged(word);
  }

  if (words[word].kind != Kind::Colon) {
    // After a deoptimization, the interpreter executes the word and continues at kExit.
    b.getFrame().position = kExit - 1;
    calls.translateCall(word);
    b.getFrame().position = kExit;
  } else {
    const WordEffect effect = effects.analyzeWord(word);
    const BytecodeAnalysis& bytecode = enterDefinition(b, word);
    if (!effect.isFixed() || effect.size <= kMaxDuplicatedSize || !b.canPrefetchItems())
      return calls.translateBody(bytecode.getFirst(), bytecode.getLast());
    b.setPosition(bytecode.getFirst());
    calls.translateRegisterCall(word, effect);
    b.getFrame().position = bytecode.getLast();
  }
  if (b.isReachable()) emitReturn(b);
}

void translateRegisterEntry(IrBuilder& b, EffectAnalysis& effects, CallTranslator& calls) {
  const WordEffect effect = effects.analyzeWord(b.entry.word);
  for (int i = 0; i < effect.data.in; ++i) b.push(b.appendBlockParam(ir::kEntry));
  for (int i = 0; i < effect.floats.in; ++i) b.push(b.appendBlockParam(ir::kEntry, Type::Float));
  b.function().results = getResultTypes(effect.data, effect.floats);
  const BytecodeAnalysis& bytecode = enterDefinition(b, b.entry.word);
  calls.translateBody(bytecode.getFirst(), bytecode.getLast());
}

void translateOsrEntry(IrBuilder& b, EffectAnalysis& effects, CallTranslator& calls) {
  const Position header = b.entry.loopHeader;
  const BytecodeAnalysis& bytecode = enterDefinition(b, b.entry.word);
  b.setPosition(header);
  emitStackPrologue(b, effects.analyzeLoop(b.entry.word, header).usesFloats);

  auto& [returnItems, locals] = b.getState().slots;
  const Value returnPointer = b.loadField(&b.vm.rp);
  for (int i = 1; i <= *bytecode.getReturnDepth(header); ++i) {
    returnItems.push_back(b.isReturnStackExposed
                              ? b.constant(0)
                              : b.load(Type::Int, {kVmMemory}, returnPointer, -i * kCellBytes));
  }
  const Value localsPointer = b.loadField(&b.vm.lp);
  for (int i = 0, count = bytecode.getLocalCount(); i < count; ++i) {
    locals.push_back(
        b.load(bytecode.getLocalType(i), {kVmMemory}, localsPointer, (i - count) * kCellBytes));
  }
  calls.translateBody(header, bytecode.getLoopEnd(header));
}

}  // namespace

TranslatedFunction translateEntry(Vm& vm, EffectAnalysis& effects, const Entry& entry) {
  ir::Function function(formatName(vm, entry));
  function.onlyContext = &vm;
  IrBuilder b(function, vm, entry);
  CallTranslator calls(b, effects);
  calls.assumeUnchanged(entry.word);
  switch (entry.kind) {
    case Entry::Kind::Stack: translateStackEntry(b, effects, calls); break;
    case Entry::Kind::Registers: translateRegisterEntry(b, effects, calls); break;
    case Entry::Kind::Osr: translateOsrEntry(b, effects, calls); break;
  }
  return {std::move(function), calls.takeDependencies()};
}

ir::Function buildInterpreterEntry(Vm& vm) {
  ir::Function function("(interpreter)");
  function.results = {Type::Int};
  IrBuilder b(function, vm, {Entry::Kind::Stack, kInvalid<WordId>});
  const Value pointer = b.appendBlockParam(ir::kEntry);
  b.ret({emitNestedInterpreter(b, pointer, b.appendBlockParam(ir::kEntry), kInvalid<Value>)});
  return function;
}

}  // namespace hotglass::forth
