// The instruction set. Each opcode is declared once, in the table below.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace hotglass::ir {

enum class Type : std::uint8_t {
  Void,
  Int,      // 64 bits, signed or unsigned as the operation says. Addresses too.
  Float,    // An IEEE double.
  Int32,    // 32 bits, signed or unsigned as the operation says.
  Float32,  // An IEEE single.
  Vec128,   // Bits that each operation divides into lanes.
  Vec256,
  Vec512,
  FrameState,  // What the interpreter needs in order to take over. It exists only at compile time.
};

constexpr bool isData(Type type) { return type > Type::Void && type < Type::FrameState; }
constexpr bool isVector(Type type) { return type >= Type::Vec128 && type <= Type::Vec512; }
constexpr bool isInteger(Type type) { return type == Type::Int || type == Type::Int32; }
constexpr bool isFloat(Type type) { return type == Type::Float || type == Type::Float32; }

constexpr int sizeOf(Type type) {
  if (type == Type::Int32 || type == Type::Float32) return 4;
  return isVector(type) ? 16 << (static_cast<int>(type) - static_cast<int>(Type::Vec128)) : 8;
}

// How many bytes an access moves, and how it fills the rest of an integer. Stores and vector
// lanes use only the size. Whole is the size of the value's type, and 64 bits for a lane.
enum class Width : std::uint8_t { Whole, U8, S8, U16, S16, U32, S32 };

constexpr int sizeOf(Width width) {
  return width == Width::Whole ? 8 : 1 << (static_cast<int>(width) - 1) / 2;
}
constexpr bool isSigned(Width width) { return static_cast<int>(width) % 2 == 0; }

// The lanes of a floating-point operation on vectors. A scalar's type gives its own format.
enum class FloatLane : std::uint8_t { F64, F32 };

// Below and Above are unsigned. For floats there are only the first six, and a NaN makes all of
// them false except NotEqual.
enum class Condition : std::uint8_t {
  Equal,
  NotEqual,
  Less,
  GreaterEqual,
  Greater,
  LessEqual,
  Below,
  AboveEqual,
  Above,
  BelowEqual,
};

// The condition that holds for two integers exactly when this one does not.
constexpr Condition negated(Condition condition) {
  return static_cast<Condition>(static_cast<int>(condition) ^ 1);
}

// The condition that gives the same answer with its operands exchanged.
constexpr Condition mirrored(Condition condition) {
  using enum Condition;
  constexpr std::array kMirrors{Equal,        NotEqual, Greater,    LessEqual, Less,
                                GreaterEqual, Above,    BelowEqual, Below,     AboveEqual};
  return kMirrors[static_cast<int>(condition)];
}

enum class Rounding : std::uint8_t { NearestEven, Down, Up, TowardZero };

enum Trait : std::uint16_t {
  Pure = 1 << 0,         // The result depends only on the inputs, and nothing else happens.
  Commutative = 1 << 1,  // The first two inputs may be exchanged.
  Partial = 1 << 2,      // Undefined for some inputs, so it stays below whatever excludes them.
  Floating = 1 << 3,     // Belongs to no block, and is available everywhere.
  MayDeopt = 1 << 4,     // May deoptimize, to the frame state that is its last input.
  Terminator = 1 << 5,   // Ends its block.
  Expanded = 1 << 6,     // The optimizer replaces it; back ends never see it.
  HasWidth = 1 << 7,
  HasCondition = 1 << 8,
  HasRounding = 1 << 9,
  HasLane = 1 << 10,  // On vectors, Inst::lane gives the floating-point format.
};

// A signature lists the inputs, then the result after a colon:
//   q Int     w Int32     i either   k either, independently of every i
//   d Float   g Float32   f either
//   v a vector   n a float or a vector   x any data type   s FrameState   * any number of values
// Within one signature, every i stands for the same type, and so does every f, v, n and x.
// clang-format off
#define HOTGLASS_OPCODES(X)                                                                        \
  X(Const,        ":x",    Pure | Floating)      /* The bits are `immediate`, in each 64 bits. */  \
  X(Context,      ":q",    Pure | Floating)      /* The address of the running context. */         \
  X(StackSlot,    ":q",    Pure | Floating)      /* The address of the first stack slot. */        \
  X(SymbolAddress, ":q",    Pure)                /* Of Function::symbols[immediate]. */            \
  X(Param,        ":x",    0)                    /* A parameter of its block. */                   \
                                                                                                   \
  /* Integers wrap, and a shift count is taken modulo the number of bits. */                       \
  X(Add,          "ii:i",  Pure | Commutative)                                                     \
  X(Sub,          "ii:i",  Pure)                                                                   \
  X(Mul,          "ii:i",  Pure | Commutative)                                                     \
  X(MulHigh,      "ii:i",  Pure | Commutative)   /* The upper half of the signed product. */       \
  X(MulHighU,     "ii:i",  Pure | Commutative)                                                     \
  X(And,          "ii:i",  Pure | Commutative)                                                     \
  X(Or,           "ii:i",  Pure | Commutative)                                                     \
  X(Xor,          "ii:i",  Pure | Commutative)                                                     \
  X(Shl,          "ii:i",  Pure)                                                                   \
  X(Shr,          "ii:i",  Pure)                                                                   \
  X(ShrU,         "ii:i",  Pure)                                                                   \
  X(Rotate,       "ii:i",  Pure)                 /* To the right. */                               \
  X(Neg,          "i:i",   Pure)                                                                   \
  X(Extend,       "i:i",   Pure | HasWidth)      /* Keeps the low bytes, as a load would. */       \
  X(LowestBit,    "i:i",   Pure)                 /* Its position; any value if none is set. */     \
  X(HighestBit,   "i:i",   Pure)                 /* Its position; any value if none is set. */     \
  X(PopCount,     "i:i",   Pure)                 /* The number of set bits. */                     \
  X(Compare,      "ii:q",  Pure | HasCondition)  /* 1 or 0. */                                     \
  X(Select,       "kxx:x", Pure)                 /* The second input unless the first is 0. */     \
                                                                                                   \
  /* The divisor must not be zero, and the quotient must fit. */                                   \
  X(Div,          "ii:i",  Pure | Partial)       /* Rounds toward zero. */                         \
  X(Rem,          "ii:i",  Pure | Partial)                                                         \
  X(DivU,         "ii:i",  Pure | Partial)                                                         \
  X(RemU,         "ii:i",  Pure | Partial)                                                         \
  X(DivFloor,     "ii:i",  Pure | Partial | Expanded)                                              \
  X(RemFloor,     "ii:i",  Pure | Partial | Expanded)                                              \
  X(DivWideU,     "qqq:q", Pure | Partial)       /* Low half, high half, divisor. */               \
                                                                                                   \
  /* These deoptimize on signed overflow. */                                                       \
  X(AddChecked,   "iis:i", MayDeopt | Commutative)                                                 \
  X(SubChecked,   "iis:i", MayDeopt)                                                               \
  X(MulChecked,   "iis:i", MayDeopt | Commutative)                                                 \
                                                                                                   \
  /* Strict IEEE arithmetic. The sign and payload of a computed NaN are unspecified. */            \
  X(FAdd,         "nn:n",  Pure | HasLane | Commutative)                                           \
  X(FSub,         "nn:n",  Pure | HasLane)                                                         \
  X(FMul,         "nn:n",  Pure | HasLane | Commutative)                                           \
  X(FDiv,         "nn:n",  Pure | HasLane)                                                         \
  X(FMulAdd,      "nnn:n", Pure | HasLane)       /* a * b + c, rounded once. Not on every CPU. */  \
  X(FMin,         "nn:n",  Pure | HasLane)       /* a < b ? a : b */                               \
  X(FMax,         "nn:n",  Pure | HasLane)       /* a > b ? a : b */                               \
  X(FSqrt,        "n:n",   Pure | HasLane)                                                         \
  X(FNeg,         "n:n",   Pure | HasLane)                                                         \
  X(FAbs,         "n:n",   Pure | HasLane)                                                         \
  X(FRound,       "n:n",   Pure | HasLane | HasRounding) /* Not on every CPU. */                   \
  X(FCompare,     "ff:q",  Pure | HasCondition)  /* 1 or 0. */                                     \
  X(FMask,        "nn:n",  Pure | HasLane | HasCondition) /* All ones in a lane if it holds. */    \
                                                                                                   \
  /* Conversions of scalars. Builder::convert() and bitCast() choose among them. */                \
  X(Truncate,     "q:w",   Pure | Expanded)                                                        \
  X(Widen,        "w:q",   Pure | Expanded)                                                        \
  X(WidenU,       "w:q",   Pure | Expanded)                                                        \
  X(FPromote,     "g:d",   Pure)                                                                   \
  X(FDemote,      "d:g",   Pure)                                                                   \
  X(IntToFloat,   "i:f",   Pure)                                                                   \
  X(UIntToFloat,  "i:f",   Pure | Expanded)                                                        \
  X(FloatToInt,   "f:i",   Pure)                 /* Truncates; the minimum if it does not fit. */  \
  X(FloatToUInt,  "f:i",   Pure | Expanded)      /* Truncates; all ones if it does not fit. */     \
  X(FloatBits,    "f:i",   Pure)                 /* An Int gets a Float32 zero-extended. */        \
  X(BitsToFloat,  "i:f",   Pure)                 /* A Float32 gets the low half of an Int. */      \
                                                                                                   \
  /* Bitwise operations on floats and vectors. */                                                  \
  X(VAnd,         "nn:n",  Pure | Commutative)                                                     \
  X(VOr,          "nn:n",  Pure | Commutative)                                                     \
  X(VXor,         "nn:n",  Pure | Commutative)                                                     \
  X(VBitSelect,   "nnn:n", Pure)                 /* (a & b) | (~a & c) */                          \
  X(VBlend,       "nnn:n", Pure)                 /* The same, if each 64 bits of a are 0 or -1. */ \
                                                                                                   \
  /* Vectors of integers. The width gives the size of a lane, and a comparison gives a mask. */    \
  X(VSplat,       "k:v",   Pure | HasWidth)                                                        \
  X(VAdd,         "vv:v",  Pure | HasWidth | Commutative)                                          \
  X(VSub,         "vv:v",  Pure | HasWidth)                                                        \
  X(VMul,         "vv:v",  Pure | HasWidth | Commutative)                                          \
  X(VShl,         "vv:v",  Pure | HasWidth)      /* Each lane has its own count. */                \
  X(VShr,         "vv:v",  Pure | HasWidth)                                                        \
  X(VShrU,        "vv:v",  Pure | HasWidth)                                                        \
  X(VMin,         "vv:v",  Pure | HasWidth | Commutative)                                          \
  X(VMinU,        "vv:v",  Pure | HasWidth | Commutative)                                          \
  X(VMax,         "vv:v",  Pure | HasWidth | Commutative)                                          \
  X(VMaxU,        "vv:v",  Pure | HasWidth | Commutative)                                          \
  X(VEqual,       "vv:v",  Pure | HasWidth | Commutative)                                          \
  X(VGreater,     "vv:v",  Pure | HasWidth)                                                        \
  X(VGreaterU,    "vv:v",  Pure | HasWidth)                                                        \
  X(VByteSigns,   "v:q",   Pure)                 /* Bit k is the top bit of byte k. */             \
  X(VExtract,     "v:q",   Pure | HasWidth)      /* Lane `immediate`, extended like a load. */     \
                                                                                                   \
  /* Conversions of lanes. The width is that of the narrower ones. */                              \
  X(VUpperHalf,   "v:v",   Pure)                 /* The input's upper half, in both halves. */     \
  X(VWiden,       "v:v",   Pure | HasWidth)      /* Extends the lanes of the lower half. */        \
  X(VNarrow,      "vv:v",  Pure | HasWidth)      /* Truncates the lanes of a, then those of b. */  \
  X(VPromote,     "v:v",   Pure)                 /* FPromote of the lanes of the lower half. */    \
  X(VDemote,      "vv:v",  Pure)                 /* FDemote of the lanes of a, then those of b. */ \
  X(VIntToFloat,  "v:v",   Pure | HasLane)       /* From signed integers of the same size. */      \
  X(VFloatToInt,  "v:v",   Pure | HasLane)       /* FloatToInt, to integers of the same size. */   \
                                                                                                   \
  /* The address is the first input plus `immediate`, and need not be aligned. */                  \
  X(Load,         "q:x",   HasWidth)                                                               \
  X(Store,        "qx:",   HasWidth)                                                               \
                                                                                                   \
  /* Inputs: the target, the arguments, and a state if the callee may look at this frame. */       \
  /* `immediate` indexes Function::callees, and the value is the callee's first result. */         \
  X(Call,         "q*:x",  0)                                                                      \
  X(CallPure,     "q*:x",  Pure)                 /* A call of a pure, total C function. */         \
  X(Result,       "*:x",   0)                    /* Result `immediate` of the call just above. */  \
                                                                                                   \
  /* Inputs: the frame state of the caller that this frame is inlined into, if any, then the */    \
  /* live values. `immediate` indexes Function::frameStateDescriptors. */                          \
  X(FrameState,   "*:s",   Pure)                                                                   \
  X(Guard,        "ks:",   MayDeopt)             /* Deoptimizes if its input is zero. */           \
  X(Poll,         "s:",    MayDeopt)             /* Does so on request, or on a low stack. */      \
                                                                                                   \
  X(Jump,         "*:",    Terminator)           /* The inputs are the target's parameters. */     \
  X(Branch,       "k:",    Terminator)           /* To the first successor unless zero. */         \
  X(Switch,       "k:",    Terminator)           /* To that successor, or else to the last. */     \
  X(Return,       "*:",    Terminator)                                                             \
  X(Deopt,        "s:",    Terminator | MayDeopt)
// clang-format on

enum class Opcode : std::uint8_t {
#define X(name, signature, traits) name,
  HOTGLASS_OPCODES(X)
#undef X
};

struct OpcodeInfo {
  std::string_view name;
  std::string_view signature;
  std::uint16_t traits;
};

inline constexpr OpcodeInfo kOpcodes[] = {
#define X(name, signature, traits) {#name, signature, traits},
    HOTGLASS_OPCODES(X)
#undef X
};

constexpr const OpcodeInfo& infoOf(Opcode op) { return kOpcodes[static_cast<int>(op)]; }
constexpr bool has(Opcode op, Trait trait) { return (infoOf(op).traits & trait) != 0; }

}  // namespace hotglass::ir
