#include "lang/forth/jit/builtins.h"

#include "lang/forth/vm/primitives.h"
#include "lang/forth/vm/service.h"

namespace hotglass::forth {
namespace {

using ir::Opcode;

constexpr Cell kCellShift = 3;
constexpr int kMaxRegisterResults = 2;  // Of ir::Convention::C.

constexpr ir::DeoptReason kIsCompilable{"the instruction does not require the interpreter"};

Value emitDepth(IrBuilder& b, layout::Stack bounds, Value pointer) {
  const Value byteCount = b.sub(b.address(b.vm.at(bounds.base)), pointer);
  return b.emit(Opcode::ShrU, {byteCount, b.constant(kCellShift)});
}

void translateFloatDepth(IrBuilder& b) {
  const frontend::VirtualStack& floats = b.getState().floats;
  const Value pointer = floats.hasBasePointer() ? floats.pointer(b) : b.loadField(&b.vm.fp);
  b.push(emitDepth(b, layout::kFloatStack, pointer));
}

// Runs the primitive word for `op` in a nested interpreter.
void translateInterpreted(IrBuilder& b, Op op) {
  for (std::uint32_t i = 0; i < b.vm.words.size(); ++i) {
    const Word& word = b.vm.words[WordId{i}];
    if (word.kind != Kind::Primitive || word.instruction.op != op) continue;
    emitCallChecks(b);
    return emitInterpreterCall(b, b.constant(xtOf(WordId{i})));
  }
  b.emitDeopt(kIsCompilable);
}

void translateQuestionDup(IrBuilder& b) {
  AbstractState zero = b.forkPath(b.peek());
  b.push(b.peek());
  std::array paths{b.suspendPath(), std::move(zero)};
  b.mergePaths(paths);
}

// One local may hold a cell in one scope and a float in another, so accesses convert its bits.
void translateLocalAccess(IrBuilder& b, Op op, Cell operand) {
  const auto convert = [&](Type type, Value value) {
    if (b.function()[value].type == type) return value;
    return b.emit(type == Type::Int ? Opcode::FloatBits : Opcode::BitsToFloat, {value});
  };
  const BytecodeAnalysis& bytecode = *b.getFrame().bytecode;
  std::vector<Value>& locals = b.getState().slots.locals;
  switch (op) {
    case Op::EnterLocals:
      for (Cell i = 0; i < operand; ++i) locals.push_back(b.constant(0, bytecode.getLocalType(i)));
      return;
    case Op::LocalFetch: return b.push(convert(Type::Int, locals[operand]));
    case Op::FloatLocalFetch: return b.push(convert(Type::Float, locals[operand]));
    default:
      locals[operand] =
          convert(bytecode.getLocalType(operand), op == Op::LocalStore ? b.pop() : b.popFloat());
  }
}

void movePinnedPointer(IrBuilder& b, Cell cellCount) {
  const Value pointer = b.add(b.loadField(&b.vm.pinned), cellCount * kCellBytes);
  const Value freeBytes = b.sub(pointer, b.address(b.vm.at(layout::kPinnedStack.limit)));
  b.emitGuard(b.compare(Condition::BelowEqual, freeBytes, layout::kStackCells * kCellBytes),
              {"the pinned stack pointer is in bounds"});
  b.storeField(&b.vm.pinned, pointer);
}

void translatePickOrRollInMemory(IrBuilder& b, Op op) {
  b.getState().data.spill(b, 1);
  const Value items = b.add(b.getState().data.pointer(b), kCellBytes);
  b.emitGuard(b.compare(Condition::Below, b.peek(), emitDepth(b, layout::kDataStack, items)),
              {"the index is less than the stack depth"});
  const Value index = b.pop();
  const ir::Alias alias = b.isDataStackExposed ? kProgramMemory : kDataStackMemory;
  if (op == Op::Roll) {
    const ir::Callee callee{.name = "roll", .reads = setOf(alias), .writes = setOf(alias)};
    b.call(callee, b.address(rollStack), {items, index});
    return;
  }
  const Value offset = b.emit(Opcode::Shl, {index, b.constant(kCellShift)});
  b.push(b.load(Type::Int, {alias}, b.add(items, offset)));
}

// PICK, ROLL and FPICK with a small constant index only rearrange cached items.
void translatePickOrRoll(IrBuilder& b, Op op) {
  AbstractState& state = b.getState();
  const Cell constantIndex = b.function().constantOf(b.peek()).value_or(-1);
  const bool isSmall = constantIndex >= 0 && constantIndex < EffectAnalysis::kMaxShuffleDepth;
  if (op == Op::FloatPick && (!isSmall || state.lacksFloatStack()))
    return translateInterpreted(b, op);
  if (!isSmall) return translatePickOrRollInMemory(b, op);

  const int index = static_cast<int>(constantIndex);
  op == Op::FloatPick ? fetchItems(b, 1, index + 1) : fetchItems(b, index + 2);
  b.pop();
  frontend::VirtualStack& stack = op == Op::FloatPick ? state.floats : state.data;
  const frontend::Item item = stack.peek(index);
  if (op != Op::Roll) return stack.push(item);
  for (int i = index; i > 0; --i) stack.replace(i, stack.peek(i - 1));
  stack.replace(0, item);
}

void translateStackPointerStore(IrBuilder& b, frontend::VirtualStack& stack, layout::Stack bounds) {
  constexpr ir::DeoptReason kIsValid{
      "the stack pointer is aligned, in bounds and not near overflow"};
  const std::size_t lowest = bounds.limit + kStackMargin * kCellBytes;
  const Value offset = b.sub(b.peek(), b.address(b.vm.at(lowest)));
  b.emitGuard(b.compare(Condition::BelowEqual, offset, bounds.base - lowest), kIsValid);
  b.emitGuard(b.isZero(b.bitAnd(b.peek(), b.constant(kCellBytes - 1))), kIsValid);
  const Value pointer = b.pop();
  stack.spill(b);
  stack.reset(pointer);
}

void translateService(IrBuilder& b, const Service& service) {
  if (service.has(NeedsFrames)) return b.emitDeopt(kIsCompilable);
  const StackEffect data = service.effect.data;
  const StackEffect floats = service.effect.floats;
  fetchItems(b, data.in, floats.in);
  std::vector<Value> arguments = popArguments(b, data.in, floats.in);
  ir::Callee callee{.name = std::string(service.name), .writes = 0};
  if (!service.has(WritesNothing)) {
    callee.writes = setOf(kProgramMemory) | setOf(kVmMemory);
    if (b.isDataStackExposed) evictItems(b);
  }

  // The frame state is empty: it only lets a fault in the service find the callers.
  const Value frameState =
      frontend::FrameStateWriter().emit(b, ResumePoint{b.getFrame().position, ResumeKind::InCall});
  if (data.out <= kMaxRegisterResults) {
    callee.results = getResultTypes(data, floats);
    arguments.insert(arguments.begin(), b.context());
    for (const Value result : b.call(callee, b.address(service.function()), arguments, frameState))
      b.push(result);
    return;
  }

  // Other services run on temporary stacks in the native frame: cells below `base`, floats above.
  const Cell cellCount = std::max(data.in, data.out);
  const Value base =
      b.add(b.createStackSlot((cellCount + floats.in) * kCellBytes), cellCount * kCellBytes);
  for (int i = 0; i < std::ssize(arguments); ++i) {
    const Cell slot = i < data.in ? -1 - i : std::ssize(arguments) - 1 - i;
    b.store({kVmMemory}, arguments[i], base, slot * kCellBytes);
  }
  const Value floatPointer = b.loadField(&b.vm.fp);
  b.storeField(&b.vm.sp, b.add(base, -data.in * kCellBytes));
  b.storeField(&b.vm.fp, base);
  callee.writes |= setOf(kVmMemory);
  b.call(callee, b.address(service.invoke), {b.context()}, frameState);
  b.storeField(&b.vm.fp, floatPointer);
  for (int i = 1; i <= data.out; ++i) b.push(b.load(Type::Int, {kVmMemory}, base, -i * kCellBytes));
}

}  // namespace

void translateBuiltin(IrBuilder& b, const Instruction& instruction) {
  const Op op = instruction.op;
  const Cell operand = instruction.operand;
  // Only the interpreter raises the exposure.
  if (getRequiredExposure(instruction) > b.vm.tiering.getStackExposure())
    return b.emitDeopt({"the program takes no new stack address"});
  if (op == Op::Bye || op == Op::Quit || op == Op::RpStore) return b.emitDeopt(kIsCompilable);
  if (op == Op::SetDoes || op == Op::Forget) return translateInterpreted(b, op);
  const OpInfo& info = infoOf(op);
  fetchItems(b, info.effect.data.in, info.effect.floats.in);
  if (info.isInline) return translatePrimitive(b, instruction);

  AbstractState& state = b.getState();
  switch (op) {
    case Op::Literal: return b.push(b.constant(operand));
    case Op::FloatLiteral: return b.push(b.constant(operand, Type::Float));
    case Op::Address: return b.push(b.constant(b.vm.dataAddress(operand)));
    case Op::Register:
    case Op::StackRegister: return b.push(b.constant(cellOf(&b.vm.registers) + operand));
    case Op::Service: return translateService(b, serviceAt(operand));
    case Op::Catch: return translateCatch(b);
    case Op::Throw: return translateThrow(b, instruction);
    case Op::EnterLocals:
    case Op::LocalFetch:
    case Op::LocalStore:
    case Op::FloatLocalFetch:
    case Op::FloatLocalStore: return translateLocalAccess(b, op, operand);
    case Op::LocalAddress: return b.push(b.add(b.loadField(&b.vm.pinned), operand * kCellBytes));
    case Op::PinLocals: return movePinnedPointer(b, -operand);
    case Op::UnpinLocals: return movePinnedPointer(b, operand);
    case Op::QuestionDup: return translateQuestionDup(b);
    case Op::Pick:
    case Op::Roll:
    case Op::FloatPick: return translatePickOrRoll(b, op);
    case Op::Depth: return b.push(emitDepth(b, layout::kDataStack, state.data.pointer(b)));
    case Op::FloatDepth: return translateFloatDepth(b);
    case Op::SpFetch: return b.push(state.data.pointer(b));
    case Op::FpFetch: return b.push(state.floats.pointer(b));
    case Op::RpFetch: return b.push(b.add(b.getFrame().returnBase, computeReturnOffset(b, 0)));
    case Op::SpStore: return translateStackPointerStore(b, state.data, layout::kDataStack);
    case Op::FpStore: return translateStackPointerStore(b, state.floats, layout::kFloatStack);
    default: return b.emitDeopt(kIsCompilable);
  }
}

}  // namespace hotglass::forth
