#include "tests/support/ir/scope.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "ir/arithmetic.h"

namespace hotglass::ir {
namespace {

using enum Opcode;
using enum Condition;

constexpr int kConditions = 10;
constexpr int kFloatConditions = 6;
constexpr int kMaxFlagDepth = 2;
constexpr int kWidths = 7;
constexpr int kNarrowWidths = 5;  // The first ones apply to an Int32.
constexpr int kRoundings = 4;
constexpr Alias kRegions[] = {Alias{0}, Alias{1}, Alias::Immutable, Alias::Volatile};

struct Pair {
  std::uint64_t first;
  std::uint64_t second;
};

std::uint64_t mixIntoBuffer(std::uint8_t* buffer, std::uint64_t a, std::uint64_t b) {
  std::uint64_t sum = a;
  for (int i = 0; i < 32; ++i) sum = sum * 31 + std::exchange(buffer[i], sum + b);
  return sum;
}

Pair split(std::uint64_t a, double x, std::uint64_t b, std::uint64_t c, double y, std::uint64_t d,
           std::uint64_t e, std::uint64_t f) {
  return {a + 3 * b + 5 * c + (x < y ? 1 : 0), d - 7 * e + 9 * f};
}

double mixDoubles(double x, std::uint64_t a, double y) {
  return x - 0.5 * y + static_cast<int>(a % 8);
}

// Both targets pass some integers and some floats of this signature on the stack.
constexpr std::size_t kArgumentGroupCount = 5;
std::uint32_t mixArgumentGroups(std::int64_t a0, std::int32_t b0, double c0, float d0,
                                std::int64_t a1, std::int32_t b1, double c1, float d1,
                                std::int64_t a2, std::int32_t b2, double c2, float d2,
                                std::int64_t a3, std::int32_t b3, double c3, float d3,
                                std::int64_t a4, std::int32_t b4, double c4, float d4) {
  std::uint64_t sum = 0;
  for (const std::int64_t a : {a0, a1, a2, a3, a4}) sum = sum * 31 + a;
  for (const std::int32_t b : {b0, b1, b2, b3, b4}) sum = sum * 31 + b;
  for (const double c : {c0, c1, c2, c3, c4}) sum = sum * 31 + std::bit_cast<std::uint64_t>(c);
  for (const float d : {d0, d1, d2, d3, d4}) sum = sum * 31 + std::bit_cast<std::uint32_t>(d);
  return sum ^ sum >> 32;
}

}  // namespace

Scope::Scope(const RandomSource& random, Function& function, RandomBuffer& buffer,
             const RandomOptions& options)
    : RandomSource(random),
      function(function),
      builder(function),
      buffer_(buffer),
      options_(options) {
  vector_ = std::min(options.widestVector, chooseAmong({Type::Vec128, Type::Vec256, Type::Vec512}));
  if (drawOneIn(2)) vector_ = Type::Void;
  has32BitTypes_ = drawOneIn(2) && options.uses32BitTypes;
  builder.setPosition(0);
  builder.appendBlockParam(kEntry);
  variables = {builder.appendBlockParam(kEntry)};
  accumulatesChecksum_ = drawOneIn(2);
  if (accumulatesChecksum_) variables.insert(variables.begin(), builder.constant(0));
  generateRepeated(chooseAmong({2, 4, 4, 8, 8, 24, 48}), [&] {
    const Type type = chooseType();
    const Inst load{.op = Load, .type = type, .immediate = drawBelow(kRegionBytes / 2)};
    variables.push_back(drawOneIn(3) ? pick(type) : builder.append(load, {pointer()}));
  });
}

Type Scope::chooseIntegerType() { return has32BitTypes_ && drawOneIn(2) ? Type::Int32 : Type::Int; }
Type Scope::chooseFloatType() {
  return has32BitTypes_ && drawOneIn(2) ? Type::Float32 : Type::Float;
}

Type Scope::chooseType() {
  if (drawKind(3) != 2) return chooseIntegerType();
  return vector_ == Type::Void || drawOneIn(2) ? chooseFloatType() : vector_;
}

// Without a `type`, the result has the one that its signature gives, or that of the last input.
Value Scope::op(Opcode opcode, std::initializer_list<Value> inputs, int detail, Type type) {
  if (type == Type::Void) {
    const bool isInt = infoOf(opcode).signature.back() == 'q';
    type = isInt ? Type::Int : function[*std::rbegin(inputs)].type;
  }
  return builder.append({opcode, type, static_cast<std::uint8_t>(detail)}, inputs);
}

Value Scope::opOnLanes(Opcode opcode, FloatLane lane, std::initializer_list<Value> inputs,
                       int detail) {
  const Value value = op(opcode, inputs, detail);
  function[value].lane = lane;
  return value;
}

Value Scope::compare(Condition condition, Value a, Value b) {
  return op(Compare, {a, b}, static_cast<int>(condition));
}

Value Scope::emitWithDeopt(Opcode opcode, Type type, Values inputs) {
  function.reasons.push_back(
      {"a random condition holds", static_cast<DeoptKind>(drawBelow(std::size(kDeoptKindNames)))});
  return builder.append({.op = opcode, .type = type, .immediate = std::ssize(function.reasons) - 1},
                        inputs);
}

Value Scope::emitChecked(Opcode opcode, Value a, Value b) {
  const Type type = function[a].type;
  return emitWithDeopt(opcode, type, {a, b, state()});
}

void Scope::guard(Value condition) { emitWithDeopt(Guard, Type::Void, {condition, state()}); }

Value* Scope::findVariable(Type type) {
  const std::span<Value> all = std::span(variables).subspan(accumulatesChecksum_ ? 1 : 0);
  const std::size_t first = drawBelow(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    Value& variable = all[(first + i) % all.size()];
    if (function[variable].type == type) return &variable;
  }
  return nullptr;
}

Value Scope::pick(Type type) {
  if (const Value* variable = drawOneIn(6) ? nullptr : findVariable(type)) return *variable;
  if (isInteger(type)) return builder.constant(drawInteger(), type);
  const FloatLane lane = isVector(type) && drawOneIn(2) ? FloatLane::F32 : FloatLane::F64;
  return builder.floatConstant(drawDouble(), type, lane);
}

Value Scope::replaceNan(Value value, FloatLane lane) {
  return op(VAnd, {value, opOnLanes(FMask, lane, {value, value}, static_cast<int>(Equal))});
}

Value Scope::pickObservable(Type type) {
  return isFloat(type) ? replaceNan(pick(type)) : pick(type);
}

Value Scope::generateSmallInteger() {
  switch (drawKind(6)) {
    case 0: return op(And, pick(), chooseAmong({1, 7, 255, 65535, 0xF0}));
    case 1: return op(chooseAmong({Shr, ShrU}), pick(), 33 + drawBelow(31));
    case 2: return op(Extend, {pick()}, 1 + drawBelow(kWidths - 1));
    case 3:
      return op(Sub,
                {builder.constant(drawBelow(9)), op(ShrU, pick(), chooseAmong({1, 2, 32, 56}))});
    case 4:
      return op(chooseAmong({Rem, RemFloor, Div}), op(Shr, pick(), chooseAmong({0, 60})),
                2 + drawBelow(4));
    default: return builder.constant(drawBelow(20) - 4);
  }
}

// True is -1, as in Forth.
Value Scope::generateFlag() {
  const Value truth = ++flagDepth_ > kMaxFlagDepth ? compare(Less, pick(), pick()) : condition();
  --flagDepth_;
  return op(Neg, {truth});
}

Value Scope::condition() {
  if (lastConditionBlock_ == builder.block() && drawOneIn(4)) return lastCondition_;
  const auto relation = static_cast<Condition>(drawBelow(kConditions));
  const Value zero = builder.constant(0);
  Value result = kInvalid<Value>;
  switch (drawKind(12)) {
    case 0: result = pick(); break;
    case 1: result = op(And, pick(), 1 << drawBelow(8)); break;
    case 2: {
      const Type type = chooseFloatType();
      result = op(FCompare, {pick(type), pick(type)}, drawBelow(kFloatConditions));
      break;
    }
    case 3: result = op(chooseAmong({And, Or, Xor}), {generateFlag(), generateFlag()}); break;
    case 4:
      result = compare(relation, drawOneIn(2) ? generateFlag() : op(Xor, generateFlag(), -1), zero);
      break;
    case 5: result = compare(relation, generateSmallInteger(), generateSmallInteger()); break;
    case 6:
      result = compare(relation, op(chooseAmong({Add, Sub, Xor}), {pick(), pick()}), zero);
      break;
    case 7:
      result = compare(chooseAmong({Equal, NotEqual}),
                       op(chooseAmong({Rem, RemFloor}), pick(), 2 + drawBelow(8)), zero);
      break;
    case 8: result = compare(relation, pick(), builder.constant(drawInteger())); break;
    default: {
      const Type type = chooseIntegerType();
      result = compare(relation, pick(type), pick(type));
    }
  }
  lastConditionBlock_ = builder.block();
  return lastCondition_ = result;
}

Value Scope::state() {
  Value result = kInvalid<Value>;
  for (int frames = chooseAmong({1, 1, 2, 3}); frames > 0; --frames) {
    std::vector<Value> values(drawBelow(5));
    for (Value& value : values)
      value = pickObservable(drawOneIn(5) ? Type::Float : chooseIntegerType());
    result = builder.frameState(drawBelow(1000), values, result);
  }
  return result;
}

void Scope::assign(Value value) {
  if (accumulatesChecksum_ && function[value].type == Type::Int) {
    variables[0] = op(Add, {op(Mul, variables[0], 3), value});
  }
  if (Value* variable = findVariable(function[value].type)) *variable = value;
}

Value Scope::computeChecksum() {
  Value sum = builder.constant(0);
  for (Value value : variables) {
    if (drawBelow(8) == 0) continue;
    const Type type = function[value].type;
    if (isFloat(type)) value = op(FloatBits, {replaceNan(value)}, 0, Type::Int);
    if (type == Type::Int32) value = op(Widen, {value});
    if (isVector(type)) {
      const Value lane = op(VExtract, {value});
      function[lane].immediate = drawBelow(sizeOf(type) / 8);
      value = op(Add, {op(VByteSigns, {value}), lane});
    }
    sum = op(Add, {op(Mul, sum, 33), value});
  }
  return sum;
}

void Scope::computeInteger() {
  if (chooseIntegerType() == Type::Int32) return drawOneIn(3) ? convert() : computeInt32();
  Value value = drawOneIn(4) ? generateSmallInteger() : pick();
  for (int steps = 1 + drawBelow(3); steps > 0; --steps) {
    const Opcode binary = chooseAmong({Add, Add, Add, Sub, Sub, Mul, Mul, And, And, Or, Xor, Shl,
                                       Shr, ShrU, Rotate, MulHigh, MulHighU});
    switch (drawKind(16)) {
      case 0: value = op(Neg, {value}); break;
      case 1: value = op(Extend, {value}, 1 + drawBelow(kWidths - 1)); break;
      case 2: value = op(Select, {condition(), value, pick()}); break;
      case 3: value = op(binary, {drawOneIn(2) ? generateFlag() : condition(), value}); break;
      case 4:
        value = op(chooseAmong({LowestBit, HighestBit, PopCount}),
                   {op(Or, value, 1LL << drawBelow(64))});
        break;
      case 5:
      case 6: value = op(binary, {pick(), value}); break;
      case 7:
      case 8:
      case 9: value = op(binary, {value, pick()}); break;
      default: value = op(binary, value, drawInteger());
    }
  }
  assign(value);
}

void Scope::computeInt32() {
  const auto pickInt32 = [&] { return pick(Type::Int32); };
  const auto createConstant = [&](std::int64_t bits) {
    return builder.constant(bits, Type::Int32);
  };
  Value value = pickInt32();
  for (int steps = 1 + drawBelow(3); steps > 0; --steps) {
    const Opcode binary =
        chooseAmong({Add, Add, Sub, Mul, And, Or, Xor, Shl, Shr, ShrU, Rotate, MulHigh, MulHighU});
    switch (drawKind(12)) {
      case 0: value = op(Neg, {value}); break;
      case 1: value = op(Extend, {value}, drawBelow(kNarrowWidths)); break;
      case 2:
        value = op(Select, {drawOneIn(2) ? condition() : pickInt32(), value, pickInt32()});
        break;
      case 3:
        value = op(chooseAmong({LowestBit, HighestBit, PopCount}),
                   {op(Or, {value, createConstant(1LL << drawBelow(32))})});
        break;
      case 4: {
        const Value divisor = pickInt32();
        const Value isSafe =
            compare(Above, op(Add, {divisor, createConstant(1)}), createConstant(1));
        value = op(chooseAmong({Div, Rem, DivU, RemU, DivFloor, RemFloor}),
                   {value, op(Select, {isSafe, divisor, createConstant(7)})});
        break;
      }
      case 5: {
        const Value small = op(Shr, {pickInt32(), createConstant(chooseAmong({31, 24, 12}))});
        value = emitChecked(chooseAmong({AddChecked, SubChecked, MulChecked}),
                            op(Shr, {value, createConstant(chooseAmong({12, 12, 0}))}), small);
        break;
      }
      case 6: value = op(binary, {pickInt32(), value}); break;
      case 7:
      case 8: value = op(binary, {value, pickInt32()}); break;
      default: value = op(binary, {value, createConstant(drawInteger())});
    }
  }
  assign(value);
}

void Scope::convert() {
  const Type integer = chooseIntegerType();
  const Type real = chooseFloatType();
  const Type bits = real == Type::Float ? Type::Int : integer;
  switch (drawKind(has32BitTypes_ ? 8 : 4)) {
    case 0: return assign(op(chooseAmong({IntToFloat, UIntToFloat}), {pick(integer)}, 0, real));
    case 1: return assign(op(chooseAmong({FloatToInt, FloatToUInt}), {pick(real)}, 0, integer));
    case 2: return assign(op(FloatBits, {pickObservable(real)}, 0, bits));
    case 3: return assign(op(BitsToFloat, {pick(bits)}, 0, real));
    case 4: return assign(op(Truncate, {pick()}, 0, Type::Int32));
    case 5: return assign(op(chooseAmong({Widen, WidenU}), {pick(Type::Int32)}));
    case 6: return assign(op(FPromote, {pick(Type::Float32)}, 0, Type::Float));
    default: return assign(op(FDemote, {pick(Type::Float)}, 0, Type::Float32));
  }
}

void Scope::computeFloat() {
  const Type type = chooseFloatType();
  const Value a = pick(type);
  const Value b = pick(type);
  switch (drawKind(14)) {
    case 0: return assign(op(chooseAmong({FSqrt, FNeg, FAbs}), {a}));
    case 1: return assign(options_.rounds ? op(FRound, {a}, drawBelow(kRoundings)) : b);
    case 2:
    case 3: return convert();
    case 4: return assign(op(Select, {condition(), a, b}));
    case 5: return assign(op(chooseAmong({VAnd, VOr, VXor}), {replaceNan(a), replaceNan(b)}));
    case 6:
      return assign(op(type == Type::Float && drawOneIn(2) ? VBlend : VBitSelect,
                       {op(FMask, {a, b}, drawBelow(kFloatConditions)), pick(type), b}));
    case 7: return assign(options_.rounds ? op(FMulAdd, {a, b, pick(type)}) : b);
    case 8: return assign(op(chooseAmong({FMin, FMax}), {a, b}));
    default: return assign(op(chooseAmong({FAdd, FSub, FMul, FDiv}), {a, b}));
  }
}

// A vector's bits are always defined, so arithmetic has its NaNs removed at once.
void Scope::computeVector() {
  if (vector_ == Type::Void) return computeInteger();
  const auto chooseLane = [&] { return drawOneIn(2) ? FloatLane::F32 : FloatLane::F64; };
  const Value a = pick(vector_);
  const Value b = pick(vector_);
  const FloatLane lane = chooseLane();
  const auto assignFloats = [&](Opcode opcode, std::initializer_list<Value> inputs,
                                int detail = 0) {
    assign(replaceNan(opOnLanes(opcode, lane, inputs, detail), lane));
  };
  switch (drawKind(15)) {
    case 0: return assign(op(VSplat, {pick(chooseIntegerType())}, drawBelow(kWidths), vector_));
    case 1: return assign(op(VByteSigns, {op(VEqual, {a, b}, drawBelow(kWidths))}));
    case 2: return assign(op(chooseAmong({VAnd, VOr, VXor}), {a, b}));
    case 3: return assign(op(Select, {condition(), a, b}));
    case 4: {
      const Value mask = opOnLanes(FMask, lane, {a, b}, drawBelow(kFloatConditions));
      return assign(op(lane == FloatLane::F64 ? VBlend : VBitSelect, {mask, pick(vector_), b}));
    }
    case 5:
      if (!options_.rounds) return assign(op(VBitSelect, {a, b, pick(vector_)}));
      return drawOneIn(2) ? assignFloats(FRound, {a}, drawBelow(kRoundings))
                          : assignFloats(FMulAdd, {a, b, pick(vector_)});
    case 6: return assignFloats(chooseAmong({FSqrt, FNeg, FAbs, VIntToFloat}), {a});
    case 7: return assignFloats(chooseAmong({FAdd, FSub}), {a, opOnLanes(FNeg, chooseLane(), {b})});
    case 8:
    case 9: return assignFloats(chooseAmong({FAdd, FSub, FMul, FDiv, FMin, FMax}), {a, b});
    case 10: return assign(opOnLanes(VFloatToInt, lane, {a}));
    case 11: return convertLanes();
    default: return computeIntegerLanes();
  }
}

void Scope::computeIntegerLanes() {
  const Opcode opcode = chooseAmong(
      {VAdd, VSub, VMul, VShl, VShr, VShrU, VMin, VMinU, VMax, VMaxU, VEqual, VGreater, VGreaterU});
  const int width = drawBelow(kWidths);
  const Value a = pick(vector_);
  const Value b =
      drawOneIn(3) ? builder.constant(repeatLane(static_cast<Width>(width), drawInteger()), vector_)
                   : pick(vector_);
  assign(op(opcode, {a, b}, width));
}

void Scope::convertLanes() {
  const Value a = pick(vector_);
  const int narrowWidth = 1 + drawBelow(kWidths - 1);
  switch (drawKind(6)) {
    case 0: return assign(op(VUpperHalf, {a}));
    case 1: return assign(op(VWiden, {a}, narrowWidth));
    case 2: return assign(op(VNarrow, {a, pick(vector_)}, narrowWidth));
    case 3: return assign(replaceNan(op(VPromote, {a})));
    case 4: return assign(replaceNan(op(VDemote, {a, pick(vector_)}), FloatLane::F32));
    default: {
      const Value lane = op(VExtract, {a}, narrowWidth);
      function[lane].immediate = drawBelow(sizeOf(vector_) / sizeOf(function[lane].width()));
      return assign(lane);
    }
  }
}

void Scope::divide() {
  const Opcode opcode = chooseAmong({Div, Rem, DivU, RemU, DivFloor, RemFloor, DivWideU});
  const Value dividend = drawOneIn(2) ? generateSmallInteger() : pick();
  Value divisor = drawOneIn(2) ? builder.constant(drawInteger()) : pick();
  const Value isSafe = compare(Above, op(Add, divisor, 1), builder.constant(1));  // Not 0 or -1.
  if (drawOneIn(20)) {
    guard(isSafe);
  } else {
    divisor = op(Select, {isSafe, divisor, builder.constant(7)});
  }
  assign(opcode == DivWideU ? op(opcode, {dividend, op(RemU, {pick(), divisor}), divisor})
                            : op(opcode, {dividend, divisor}));
}

// Most checks pass, or few runs would reach the end.
void Scope::check() {
  const Opcode opcode = chooseAmong({AddChecked, SubChecked, MulChecked});
  switch (drawKind(12)) {
    case 0: return guard(condition());
    case 1: return assign(emitChecked(opcode, pick(), pick()));
    case 2: return builder.poll(state());
    case 3:
    case 4: return guard(op(Or, {condition(), op(Or, {condition(), condition()})}));
    case 5: return guard(compare(NotEqual, pick(), builder.constant(drawInteger())));
    case 6:
      return guard(compare(Below, op(And, pick(), 255), builder.constant(250 + drawBelow(10))));
    case 7:
      return assign(
          emitChecked(chooseAmong({AddChecked, SubChecked}), pick(), generateSmallInteger()));
    default: return assign(emitChecked(opcode, generateSmallInteger(), generateSmallInteger()));
  }
}

void Scope::loadOrStore(Inst access, Value base) {
  const Type type = chooseType();
  if (type == Type::Int)
    access.detail = chooseAmong({0, 0, 0, 1, 1, drawBelow(kWidths), drawBelow(kWidths)});
  if (type == Type::Int32 && drawOneIn(2)) access.detail = drawBelow(kNarrowWidths);
  access.flags = chooseAmong({MemoryFlags::Always, MemoryFlags::Here, MemoryFlags::MayFault});
  Value stored = kInvalid<Value>;
  if (access.alias == Alias::Immutable || drawKind(3) != 2) {
    access.op = Load;
    access.type = type;
    const Value loaded = builder.append(access, {base});
    if (access.alias == Alias::Immutable || !isInteger(type) || drawOneIn(2)) return assign(loaded);
    stored = drawOneIn(8) ? loaded : op(chooseAmong({Add, Sub, Xor}), {loaded, pick(type)});
  }
  access.op = Store;
  access.type = Type::Void;
  builder.append(access, {base, stored == kInvalid<Value> ? pickObservable(type) : stored});
}

// `address` is in the first half of the buffer's first region.
void Scope::accessAt(Value address, int region) {
  const int offset = region * kRegionBytes + chooseAmong({0, 0, 8, 8, 16, drawBelow(32)});
  if (drawOneIn(2)) return loadOrStore({.alias = kRegions[region]}, op(Add, address, offset));
  loadOrStore({.alias = kRegions[region], .immediate = offset}, address);
}

void Scope::access() {
  if (drawOneIn(20)) {
    const Value slot = builder.createStackSlot(8);
    builder.store({Alias{2}, MemoryFlags::Always}, pick(), slot);
    return assign(
        builder.load(Type::Int, {Alias{2}, MemoryFlags::Always, Width::S16}, slot, drawBelow(7)));
  }
  Value base = drawKind(2) == 0 ? pointer() : builder.address(buffer_.data());
  const int form = drawKind(6);
  if (form >= 4) {
    const Value index = op(Add, op(And, pick(), 7), drawBelow(3));
    base = op(Add, {base, op(Shl, index, drawBelow(4))});
  } else if (form == 3) {
    const Access offsets{Alias::Immutable, MemoryFlags::Here, Width::U8};
    const Value offset = builder.load(Type::Int, offsets, pointer(), kSmallBytes + drawBelow(8));
    base = drawOneIn(2) ? op(Add, {pointer(), offset}) : op(Add, {offset, pointer()});
  }
  accessAt(base, chooseAmong({0, 0, 0, 0, 0, 1, 1, 2, 3}));
  if (drawOneIn(6))
    assign(drawOneIn(2) ? op(Sub, {base, pointer()}) : compare(Above, base, pointer()));
}

void Scope::callWithStackArguments(Value state) {
  std::vector<Value> arguments;
  for (std::size_t i = 0; i < kArgumentGroupCount; ++i) {
    for (const Type type : {Type::Int, Type::Int32, Type::Float, Type::Float32}) {
      arguments.push_back(pickObservable(type));
    }
  }
  const Callee callee{.name = "mixArgumentGroups", .results = {Type::Int32}, .writes = 0};
  const Value result =
      builder.call(callee, builder.address(mixArgumentGroups), arguments, state)[0];
  assign(op(Widen, {result}));
}

void Scope::callC() {
  const auto pickFloat = [&] { return pick(Type::Float); };
  const Value waiting = drawKind(2) == 1 ? state() : kInvalid<Value>;
  if (has32BitTypes_ && drawOneIn(3)) return callWithStackArguments(waiting);
  std::vector<Value> results;
  const int kind = drawKind(4);
  if (kind == 0) {
    results = {builder.callPure("mixDoubles", Type::Float, builder.address(mixDoubles),
                                {pickFloat(), pick(), pickFloat()})};
  } else if (kind <= 2) {
    const AliasSet touched = drawOneIn(2) ? kAllMemory : setOf(Alias{0});
    Callee callee{.name = "mixIntoBuffer", .reads = touched, .writes = touched};
    if (!drawOneIn(4)) callee.results = {Type::Int};
    results =
        builder.call(callee, builder.address(mixIntoBuffer), {pointer(), pick(), pick()}, waiting);
  } else {
    const Callee callee{
        .name = "split", .results = {Type::Int, Type::Int}, .reads = 0, .writes = 0};
    results = builder.call(
        callee, builder.address(split),
        {pick(), pickFloat(), pick(), pick(), pickFloat(), pick(), pick(), pick()}, waiting);
  }
  for (const Value result : results) assign(result);
}

}  // namespace hotglass::ir
