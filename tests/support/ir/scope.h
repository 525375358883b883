// The live values of a random function, and generators of straight-line code that uses them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "hotglass/engine/builder.hpp"
#include "tests/support/ir/random_function.h"

namespace hotglass::ir {

class Scope : public harness::RandomSource {
 public:
  Scope(const RandomSource& random, Function& function, RandomBuffer& buffer,
        const RandomOptions& options);

  // Appends without folding.
  Value op(Opcode opcode, std::initializer_list<Value> inputs, int detail = 0,
           Type type = Type::Void);
  Value op(Opcode opcode, Value a, std::int64_t b) { return op(opcode, {a, builder.constant(b)}); }
  Value compare(Condition condition, Value a, Value b);
  Value emitChecked(Opcode opcode, Value a, Value b);
  void guard(Value condition);

  Value pick(Type type = Type::Int);  // A variable or a constant.
  Value pickObservable(Type type);    // Like pick(), but never a NaN, whose bits are unspecified.
  Value condition();
  Value state();
  void assign(Value value);
  Value computeChecksum();

  // Each adds a few instructions.
  void computeInteger();
  void computeFloat();
  void computeVector();
  void computeInt32();
  void convert();
  void divide();
  void check();
  void access();
  void accessAt(Value address, int region);
  void callC();

  Value pointer() const { return function[kEntry].params[0]; }

  Function& function;
  Builder builder;
  std::vector<Value> variables;

 private:
  Value* findVariable(Type type);
  Value replaceNan(Value value, FloatLane lane = FloatLane::F64);
  Value opOnLanes(Opcode opcode, FloatLane lane, std::initializer_list<Value> inputs,
                  int detail = 0);
  void computeIntegerLanes();
  void convertLanes();
  void callWithStackArguments(Value state);
  Type chooseIntegerType();
  Type chooseFloatType();
  Value generateSmallInteger();
  Value generateFlag();
  Type chooseType();
  Value emitWithDeopt(Opcode opcode, Type type, Values inputs);
  void loadOrStore(Inst access, Value base);

  RandomBuffer& buffer_;
  RandomOptions options_;
  Type vector_;
  bool has32BitTypes_;
  bool accumulatesChecksum_;  // If set, the first variable sums every assigned integer.
  int flagDepth_ = 0;
  Value lastCondition_ = kInvalid<Value>;
  BlockId lastConditionBlock_ = kInvalid<BlockId>;
};

// The buffer has a region of this size for each of the alias classes 0, 1, Immutable and Volatile.
inline constexpr int kRegionBytes = sizeof(RandomBuffer) / 4;

// The eight immutable bytes here are small enough to be offsets in a region.
inline constexpr int kSmallBytes = 3 * kRegionBytes - 8;

}  // namespace hotglass::ir
