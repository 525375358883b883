// The operations of threaded code. Each is declared once, in the tables below.
//
// An effect lists what an operation takes, then after a dash what it leaves: x for a cell on the
// data stack, f for a float, r for a cell on the return stack. The interpreter checks it first, so
// an operation that fails leaves the stacks as they were.
#pragma once

#include <cstdint>
#include <string_view>

#include "lang/forth/vm/cell.h"
#include "lang/forth/vm/feedback.h"

namespace hotglass::forth {

enum class Operand : std::uint8_t {
  None,
  Number,
  FloatBits,
  DataOffset,      // Bytes from the origin of data space.
  RegisterOffset,  // Bytes from the start of the Vm's registers.
  Xt,
  Target,  // A position in the same definition.
  Local,   // A cell of the definition's frame of locals.
  FrameSize,
  Service,
};

// What the interpreter handles itself. These effects are only the part that never varies.
// clang-format off
#define HOTGLASS_FORTH_CONTROL_OPS(X)                                                             \
  X(Stop,            "(stop)",       "-",      None)       /* Returns from Vm::interpret(). */    \
  X(Literal,         "lit",          "-x",     Number)                                            \
  X(FloatLiteral,    "flit",         "-f",     FloatBits)                                         \
  X(Address,         "address",      "-x",     DataOffset)                                        \
  X(Register,        "register",     "-x",     RegisterOffset)                                    \
  X(StackRegister,   "stack-register", "-x",   RegisterOffset)  /* It holds a stack's address. */ \
  X(Service,         "service",      "-",      Service)                                           \
                                                                                                  \
  X(Call,            "call",         "-",      Xt)         /* Never of a primitive or alias. */   \
  X(Execute,         "execute",      "x-",     None)       /* A primitive runs in place. */       \
  X(Exit,            "exit",         "r-",     None)                                              \
  X(Branch,          "branch",       "-",      Target)                                            \
  X(BranchIfZero,    "?branch",      "x-",     Target)                                            \
                                                                                                  \
  /* DO is 2>R. A loop that ends, or is skipped, leaves nothing on the return stack. */           \
  X(QuestionDo,      "?do",          "xx-rr",  Target)                                            \
  X(Loop,            "loop",         "rr-rr",  Target)                                            \
  X(PlusLoop,        "+loop",        "xrr-rr", Target)                                            \
                                                                                                  \
  X(Catch,           "catch",        "x-",     None)                                              \
  X(EndCatch,        "(end-catch)",  "-x",     None)                                              \
  X(Throw,           "throw",        "x-",     None)                                              \
  X(Bye,             "(bye)",        "x-",     None)                                              \
  X(Quit,            "quit",         "-",      None)                                              \
                                                                                                  \
  X(EnterLocals,     "enter-locals", "-",      FrameSize)  /* Only as a definition's first. */    \
  X(LeaveLocals,     "leave-locals", "-",      FrameSize)  /* Before each of its exits. */        \
  X(PinLocals,       "pin-locals",   "-",      FrameSize)  /* Likewise on the pinned stack, */    \
  X(UnpinLocals,     "unpin-locals", "-",      FrameSize)  /* if it has a LocalAddress. */        \
  X(LocalFetch,      "local@",       "-x",     Local)                                             \
  X(LocalStore,      "local!",       "x-",     Local)                                             \
  X(FloatLocalFetch, "flocal@",      "-f",     Local)                                             \
  X(FloatLocalStore, "flocal!",      "f-",     Local)                                             \
  X(LocalAddress,    "local-address", "-x",    Local)                                             \
                                                                                                  \
  X(QuestionDup,     "?dup",         "x-xx",   None)                                              \
  X(Pick,            "pick",         "x-x",    None)                                              \
  X(Roll,            "roll",         "x-",     None)                                              \
  X(FloatPick,       "fpick",        "x-f",    None)                                              \
  X(Depth,           "depth",        "-x",     None)                                              \
  X(FloatDepth,      "fdepth",       "-x",     None)                                              \
  X(SpFetch,         "sp@",          "-x",     None)                                              \
  X(SpStore,         "sp!",          "x-",     None)                                              \
  X(FpFetch,         "fp@",          "-x",     None)                                              \
  X(FpStore,         "fp!",          "x-",     None)                                              \
  X(RpFetch,         "rp@",          "-x",     None)                                              \
  X(RpStore,         "rp!",          "x-",     None)                                              \
                                                                                                  \
  X(SetDoes,         "set-does>",    "x-",     None)       /* Gives the latest word this xt. */   \
  X(Forget,          "(forget)",     "x-",     None)       /* This word and all later ones. */    \
  X(Forgotten,       "(forgotten)",  "-",      None)       /* Throws. Overwrites forgotten code. */

// Straight-line operations. The last column is the meaning, from primitives.h, for a machine `m`.
#define HOTGLASS_FORTH_INLINE_OPS(X)                                                              \
  X(Dup,           "dup",     "x-xx",        (shuffle<1, 0, 0>(m)))                               \
  X(Drop,          "drop",    "x-",          (shuffle<1>(m)))                                     \
  X(Swap,          "swap",    "xx-xx",       (shuffle<2, 1, 0>(m)))                               \
  X(Over,          "over",    "xx-xxx",      (shuffle<2, 0, 1, 0>(m)))                            \
  X(Rot,           "rot",     "xxx-xxx",     (shuffle<3, 1, 2, 0>(m)))                            \
  X(MinusRot,      "-rot",    "xxx-xxx",     (shuffle<3, 2, 0, 1>(m)))                            \
  X(Nip,           "nip",     "xx-x",        (shuffle<2, 1>(m)))                                  \
  X(Tuck,          "tuck",    "xx-xxx",      (shuffle<2, 1, 0, 1>(m)))                            \
  X(TwoDup,        "2dup",    "xx-xxxx",     (shuffle<2, 0, 1, 0, 1>(m)))                         \
  X(TwoDrop,       "2drop",   "xx-",         (shuffle<2>(m)))                                     \
  X(TwoSwap,       "2swap",   "xxxx-xxxx",   (shuffle<4, 2, 3, 0, 1>(m)))                         \
  X(TwoOver,       "2over",   "xxxx-xxxxxx", (shuffle<4, 0, 1, 2, 3, 0, 1>(m)))                   \
                                                                                                  \
  X(ToR,           ">r",      "x-r",         m.pushReturn(m.pop()))                               \
  X(RFrom,         "r>",      "r-x",         m.push(m.popReturn()))                               \
  X(RFetch,        "r@",      "r-rx",        m.push(m.returnItem(0)))                             \
  X(RDrop,         "rdrop",   "r-",          m.popReturn())                                       \
  X(TwoToR,        "2>r",     "xx-rr",       pairToReturnStack(m))                                \
  X(TwoRFrom,      "2r>",     "rr-xx",       (copyReturnPair(m), dropReturnPair(m)))              \
  X(TwoRFetch,     "2r@",     "rr-rrxx",     copyReturnPair(m))                                   \
  X(I,             "i",       "r-rx",        m.push(m.returnItem(0)))                             \
  X(Limit,         "i'",      "rr-rrx",      m.push(m.returnItem(1)))                             \
  X(J,             "j",       "rrr-rrrx",    m.push(m.returnItem(2)))                             \
  X(K,             "k",       "rrrrr-rrrrrx", m.push(m.returnItem(4)))                            \
  X(Unloop,        "unloop",  "rr-",         dropReturnPair(m))                                   \
                                                                                                  \
  X(Add,           "+",       "xx-x",        HOTGLASS_BINARY(a + b))                              \
  X(Subtract,      "-",       "xx-x",        HOTGLASS_BINARY(a - b))                              \
  X(Multiply,      "*",       "xx-x",        HOTGLASS_BINARY(a * b))                              \
  X(And,           "and",     "xx-x",        HOTGLASS_BINARY(a & b))                              \
  X(Or,            "or",      "xx-x",        HOTGLASS_BINARY(a | b))                              \
  X(Xor,           "xor",     "xx-x",        HOTGLASS_BINARY(a ^ b))                              \
  X(LShift,        "lshift",  "xx-x",        HOTGLASS_BINARY(m.shiftLeft(a, b)))                  \
  X(RShift,        "rshift",  "xx-x",        HOTGLASS_BINARY(m.shiftRightUnsigned(a, b)))         \
  X(ARShift,       "arshift", "xx-x",        HOTGLASS_BINARY(m.shiftRight(a, b)))                 \
  X(Ror,           "ror",     "xx-x",        HOTGLASS_BINARY(rotateRight(m, a, b)))               \
  X(Min,           "min",     "xx-x",        HOTGLASS_BINARY(choose(m, Less, a, b)))              \
  X(Max,           "max",     "xx-x",        HOTGLASS_BINARY(choose(m, Greater, a, b)))           \
  X(Negate,        "negate",  "x-x",         m.push(-m.pop()))                                    \
  X(Invert,        "invert",  "x-x",         m.push(m.pop() ^ m.constant(-1)))                    \
  X(OnePlus,       "1+",      "x-x",         m.push(m.pop() + m.constant(1)))                     \
  X(OneMinus,      "1-",      "x-x",         m.push(m.pop() - m.constant(1)))                     \
  X(CellPlus,      "cell+",   "x-x",         m.push(m.pop() + m.constant(sizeof(Cell))))          \
  X(Cells,         "cells",   "x-x",         m.push(m.shiftLeft(m.pop(), m.constant(3))))         \
  X(TwoStar,       "2*",      "x-x",         m.push(m.shiftLeft(m.pop(), m.constant(1))))         \
  X(TwoSlash,      "2/",      "x-x",         m.push(m.shiftRight(m.pop(), m.constant(1))))        \
                                                                                                  \
  X(Divide,        "/",       "xx-x",        divide(m, Division::Floored, Wanted::Quotient))      \
  X(Mod,           "mod",     "xx-x",        divide(m, Division::Floored, Wanted::Remainder))     \
  X(DivideMod,     "/mod",    "xx-xx",       divide(m, Division::Floored, Wanted::Both))          \
  X(DivideToZero,  "/s",      "xx-x",        divide(m, Division::Truncated, Wanted::Quotient))    \
  X(ModToZero,     "mods",    "xx-x",        divide(m, Division::Truncated, Wanted::Remainder))   \
  X(UDivideMod,    "u/mod",   "xx-xx",       divide(m, Division::Unsigned, Wanted::Both))         \
  X(UmDivideMod,   "um/mod",  "xxx-xx",      divideWide(m))                                       \
  X(MStar,         "m*",      "xx-xx",       multiplyWide(m, true))                               \
  X(UmStar,        "um*",     "xx-xx",       multiplyWide(m, false))                              \
                                                                                                  \
  X(Equals,        "=",       "xx-x",        HOTGLASS_BINARY(m.compare(Equal, a, b)))             \
  X(Differs,       "<>",      "xx-x",        HOTGLASS_BINARY(m.compare(NotEqual, a, b)))          \
  X(LessThan,      "<",       "xx-x",        HOTGLASS_BINARY(m.compare(Less, a, b)))              \
  X(GreaterThan,   ">",       "xx-x",        HOTGLASS_BINARY(m.compare(Greater, a, b)))           \
  X(AtMost,        "<=",      "xx-x",        HOTGLASS_BINARY(m.compare(LessEqual, a, b)))         \
  X(AtLeast,       ">=",      "xx-x",        HOTGLASS_BINARY(m.compare(GreaterEqual, a, b)))      \
  X(ULessThan,     "u<",      "xx-x",        HOTGLASS_BINARY(m.compare(Below, a, b)))             \
  X(UGreaterThan,  "u>",      "xx-x",        HOTGLASS_BINARY(m.compare(Above, a, b)))             \
  X(IsZero,        "0=",      "x-x",         m.push(compareWith(m, Equal, m.pop(), 0)))           \
  X(IsNotZero,     "0<>",     "x-x",         m.push(compareWith(m, NotEqual, m.pop(), 0)))        \
  X(IsNegative,    "0<",      "x-x",         m.push(compareWith(m, Less, m.pop(), 0)))            \
                                                                                                  \
  X(Fetch,         "@",       "x-x",         m.push(m.load(Whole, m.pop())))                      \
  X(CFetch,        "c@",      "x-x",         m.push(m.load(U8, m.pop())))                         \
  X(UwFetch,       "uw@",     "x-x",         m.push(m.load(U16, m.pop())))                        \
  X(SwFetch,       "sw@",     "x-x",         m.push(m.load(S16, m.pop())))                        \
  X(UlFetch,       "ul@",     "x-x",         m.push(m.load(U32, m.pop())))                        \
  X(SlFetch,       "sl@",     "x-x",         m.push(m.load(S32, m.pop())))                        \
  X(Store,         "!",       "xx-",         store(m, Whole))                                     \
  X(CStore,        "c!",      "xx-",         store(m, U8))                                        \
  X(WStore,        "w!",      "xx-",         store(m, U16))                                       \
  X(LStore,        "l!",      "xx-",         store(m, U32))                                       \
  X(PlusStore,     "+!",      "xx-",         addToMemory(m))                                      \
                                                                                                  \
  X(FDup,          "fdup",    "f-ff",        (shuffleFloats<1, 0, 0>(m)))                         \
  X(FDrop,         "fdrop",   "f-",          (shuffleFloats<1>(m)))                               \
  X(FSwap,         "fswap",   "ff-ff",       (shuffleFloats<2, 1, 0>(m)))                         \
  X(FOver,         "fover",   "ff-fff",      (shuffleFloats<2, 0, 1, 0>(m)))                      \
  X(FRot,          "frot",    "fff-fff",     (shuffleFloats<3, 1, 2, 0>(m)))                      \
  X(FFetch,        "f@",      "x-f",         m.pushFloat(m.loadFloat(m.pop())))                   \
  X(FStore,        "f!",      "xf-",         m.storeFloat(m.pop(), m.popFloat()))                 \
  X(SToF,          "s>f",     "x-f",         m.pushFloat(m.toFloat(m.pop())))                     \
  X(FToS,          "f>s",     "f-x",         m.push(m.toCell(m.popFloat())))                      \
  X(FEquals,       "f=",      "ff-x",        compareFloats(m, Equal))                             \
  X(FLessThan,     "f<",      "ff-x",        compareFloats(m, Less))                              \
  X(FAtMost,       "f<=",     "ff-x",        compareFloats(m, LessEqual))                         \
  X(FAdd,          "f+",      "ff-f",        HOTGLASS_FLOAT_BINARY(a + b))                        \
  X(FSubtract,     "f-",      "ff-f",        HOTGLASS_FLOAT_BINARY(a - b))                        \
  X(FMultiply,     "f*",      "ff-f",        HOTGLASS_FLOAT_BINARY(a * b))                        \
  X(FDivide,       "f/",      "ff-f",        HOTGLASS_FLOAT_BINARY(a / b))                        \
  X(FPower,        "f**",     "ff-f",        HOTGLASS_FLOAT_BINARY(m.apply(::pow, a, b)))         \
  X(FAtan2,        "fatan2",  "ff-f",        HOTGLASS_FLOAT_BINARY(m.apply(::atan2, a, b)))       \
  X(FMod,          "fmods",   "ff-f",        HOTGLASS_FLOAT_BINARY(m.apply(::fmod, a, b)))        \
  X(FNegate,       "fnegate", "f-f",         m.pushFloat(-m.popFloat()))                          \
  X(FAbs,          "fabs",    "f-f",         m.pushFloat(m.absolute(m.popFloat())))               \
  X(FSqrt,         "fsqrt",   "f-f",         m.pushFloat(m.squareRoot(m.popFloat())))             \
  X(Floor,         "floor",   "f-f",         roundFloat(m, ir::Rounding::Down))                   \
  X(FRound,        "fround",  "f-f",         roundFloat(m, ir::Rounding::NearestEven))            \
  X(FTrunc,        "ftrunc",  "f-f",         roundFloat(m, ir::Rounding::TowardZero))             \
  X(FExp,          "fexp",    "f-f",         applyToFloat(m, ::exp))                              \
  X(FExpM1,        "fexpm1",  "f-f",         applyToFloat(m, ::expm1))                            \
  X(FLn,           "fln",     "f-f",         applyToFloat(m, ::log))                              \
  X(FLnP1,         "flnp1",   "f-f",         applyToFloat(m, ::log1p))                            \
  X(FLog,          "flog",    "f-f",         applyToFloat(m, ::log10))                            \
  X(FSin,          "fsin",    "f-f",         applyToFloat(m, ::sin))                              \
  X(FCos,          "fcos",    "f-f",         applyToFloat(m, ::cos))                              \
  X(FTan,          "ftan",    "f-f",         applyToFloat(m, ::tan))                              \
  X(FAsin,         "fasin",   "f-f",         applyToFloat(m, ::asin))                             \
  X(FAcos,         "facos",   "f-f",         applyToFloat(m, ::acos))                             \
  X(FAtan,         "fatan",   "f-f",         applyToFloat(m, ::atan))                             \
  X(FSinh,         "fsinh",   "f-f",         applyToFloat(m, ::sinh))                             \
  X(FCosh,         "fcosh",   "f-f",         applyToFloat(m, ::cosh))                             \
  X(FTanh,         "ftanh",   "f-f",         applyToFloat(m, ::tanh))                             \
  X(FAsinh,        "fasinh",  "f-f",         applyToFloat(m, ::asinh))                            \
  X(FAcosh,        "facosh",  "f-f",         applyToFloat(m, ::acosh))                            \
  X(FAtanh,        "fatanh",  "f-f",         applyToFloat(m, ::atanh))
// clang-format on

enum class Op : std::uint16_t {
#define X(name, text, effect, extra) name,
  HOTGLASS_FORTH_CONTROL_OPS(X) HOTGLASS_FORTH_INLINE_OPS(X)
#undef X
};

struct StackEffect {
  int in = 0;
  int out = 0;

  constexpr int growth() const { return out - in; }
  bool operator==(const StackEffect&) const = default;
};

struct Effect {
  StackEffect data;
  StackEffect floats;
  StackEffect returns;
};

constexpr Effect parseEffect(std::string_view text) {
  Effect effect;
  bool isResult = false;
  for (const char letter : text) {
    if (letter == '-') {
      isResult = true;
      continue;
    }
    StackEffect& stack = letter == 'x'   ? effect.data
                         : letter == 'f' ? effect.floats
                                         : effect.returns;
    ++(isResult ? stack.out : stack.in);
  }
  return effect;
}

struct OpInfo {
  std::string_view name;
  Effect effect;
  Operand operand;
  bool isInline;
};

inline constexpr OpInfo kOps[] = {
#define CONTROL(name, text, effect, operand) {text, parseEffect(effect), Operand::operand, false},
#define INLINE(name, text, effect, meaning) {text, parseEffect(effect), Operand::None, true},
    HOTGLASS_FORTH_CONTROL_OPS(CONTROL) HOTGLASS_FORTH_INLINE_OPS(INLINE)
#undef CONTROL
#undef INLINE
};

constexpr const OpInfo& infoOf(Op op) { return kOps[static_cast<int>(op)]; }

// One cell of threaded code.
struct Instruction {
  Op op = Op::Stop;
  Feedback feedback{};
  Cell operand = 0;
};
static_assert(sizeof(Instruction) == 16);

}  // namespace hotglass::forth
