// The bits of each A64 instruction that is used, with all of its operand fields zero. Integers have
// 64 bits, floats are doubles unless toSinglePrecision() is applied, and vectors have 128 bits.
#pragma once

#include <cstdint>

namespace hotglass::codegen::arm64 {

enum class Mnemonic : std::uint32_t {
  // These take a shifted register, or an immediate. The first four also take an extended register.
  Add = 0x8B000000,
  Adds = 0xAB000000,
  Sub = 0xCB000000,
  Subs = 0xEB000000,
  And = 0x8A000000,
  Ands = 0xEA000000,
  Orr = 0xAA000000,
  Eor = 0xCA000000,

  // These invert their second operand, which must be a register.
  Bic = 0x8A200000,
  Orn = 0xAA200000,
  Eon = 0xCA200000,

  Madd = 0x9B000000,
  Msub = 0x9B008000,
  Mul = 0x9B007C00,
  Smulh = 0x9B407C00,
  Umulh = 0x9BC07C00,
  Sdiv = 0x9AC00C00,
  Udiv = 0x9AC00800,
  Lsl = 0x9AC02000,
  Lsr = 0x9AC02400,
  Ror = 0x9AC02C00,
  Asr = 0x9AC02800,
  Rbit = 0xDAC00000,
  Clz = 0xDAC01000,
  Sbfm = 0x93400000,
  Ubfm = 0xD3400000,
  Extr = 0x93C00000,
  Movn = 0x92800000,
  Movz = 0xD2800000,
  Movk = 0xF2800000,

  Csel = 0x9A800000,
  Csinc = 0x9A800400,
  Csinv = 0xDA800000,
  Fcsel = 0x1E600C00,
  CcmnImmediate = 0xBA400800,

  B = 0x14000000,
  Bl = 0x94000000,
  BCond = 0x54000000,
  Cbz = 0xB4000000,
  Tbz = 0x36000000,
  Br = 0xD61F0000,
  Blr = 0xD63F0000,
  Ret = 0xD65F03C0,
  Svc = 0xD4000001,
  Nop = 0xD503201F,
  BtiJc = 0xD50324DF,  // A no-op before Armv8.5.
  Adr = 0x10000000,
  Adrp = 0x90000000,

  LdrLiteral = 0x58000000,
  LdrLiteralFloat = 0x5C000000,
  LdrLiteralVector = 0x9C000000,
  StpBefore = 0xA9800000,  // These move their base register, before or after the access.
  StpBeforeFloat = 0x6D800000,
  LdpAfter = 0xA8C00000,
  LdpAfterFloat = 0x6CC00000,

  Fadd = 0x1E602800,
  Fsub = 0x1E603800,
  Fmul = 0x1E600800,
  Fdiv = 0x1E601800,
  Fmadd = 0x1F400000,
  Fsqrt = 0x1E61C000,
  Fneg = 0x1E614000,
  Fabs = 0x1E60C000,
  Frintn = 0x1E644000,
  Frintm = 0x1E654000,
  Frintp = 0x1E64C000,
  Frintz = 0x1E65C000,
  Fcmeq = 0x5E60E400,
  Fcmge = 0x7E60E400,
  Fcmgt = 0x7EE0E400,
  Fcmp = 0x1E602000,
  FcmpZero = 0x1E602008,
  Scvtf = 0x9E620000,
  Fcvtzs = 0x9E780000,
  FmovToInteger = 0x9E660000,
  FmovFromInteger = 0x9E670000,
  FmovImmediate = 0x1E601000,
  FmovSingleToInteger = 0x1E260000,
  FcvtToDouble = 0x1E22C000,
  FcvtToSingle = 0x1E624000,

  // On two doubles.
  VFadd = 0x4E60D400,
  VFsub = 0x4EE0D400,
  VFmul = 0x6E60DC00,
  VFdiv = 0x6E60FC00,
  VFsqrt = 0x6EE1F800,
  VFneg = 0x6EE0F800,
  VFabs = 0x4EE0F800,
  VFrintn = 0x4E618800,
  VFrintm = 0x4E619800,
  VFrintp = 0x4EE18800,
  VFrintz = 0x4EE19800,
  VFcmeq = 0x4E60E400,
  VFcmge = 0x6E60E400,
  VFcmgt = 0x6EE0E400,
  VFacgt = 0x6EE0EC00,
  VFmla = 0x4E60CC00,
  VScvtf = 0x4E61D800,
  VFcvtzs = 0x4EE1B800,
  VFcvtl = 0x0E617800,
  VFcvtn = 0x0E616800,
  VFcvtn2 = 0x4E616800,
  VDupUpper = 0x4E180400,
  VFmovImmediate = 0x6F00F400,

  // On sixteen bytes, unless a lane size is added.
  VAnd = 0x4E201C00,
  VOrr = 0x4EA01C00,
  VEor = 0x6E201C00,
  VNot = 0x6E205800,
  VBsl = 0x6E601C00,
  VBit = 0x6EA01C00,
  VBif = 0x6EE01C00,
  VAdd = 0x4E208400,
  VSub = 0x6E208400,
  VCmeq = 0x6E208C00,
  VCmgt = 0x4E203400,
  VCmhi = 0x6E203400,
  VMul = 0x4E209C00,
  VNeg = 0x6E20B800,
  VSmin = 0x4E206C00,
  VUmin = 0x6E206C00,
  VSmax = 0x4E206400,
  VUmax = 0x6E206400,
  VSshl = 0x4E204400,  // These two shift right by a negative count.
  VUshl = 0x6E204400,
  VUzp1 = 0x4E001800,
  VCmltZero = 0x4E20A800,
  VAddp = 0x4E20BC00,
  VDup = 0x4E000C00,
  VMoviBytes = 0x4F00E400,     // Repeats one byte.
  VMoviByteMask = 0x6F00E400,  // Each bit stands for a byte of each half.
  UmovHalfword = 0x0E023C00,   // The lowest.

  // These take one immediate for both the lane size and the count.
  VShlImmediate = 0x4F005400,
  VSshr = 0x4F000400,
  VUshr = 0x6F000400,
  VSshll = 0x0F00A400,
  VUshll = 0x2F00A400,

  // On the lower eight bytes.
  VCnt = 0x0E205800,
  VAddv = 0x0E31B800,
};

// For an arithmetic instruction, a comparison or an integer conversion of doubles.
constexpr Mnemonic toSinglePrecision(Mnemonic mnemonic) {
  constexpr std::uint32_t kIsDouble = 1 << 22;
  return static_cast<Mnemonic>(static_cast<std::uint32_t>(mnemonic) & ~kIsDouble);
}

// The processor's own numbers, so flipping the low bit negates one.
enum class Flag : std::uint8_t {
  Equal,
  NotEqual,
  HigherSame,
  Lower,
  Minus,
  Plus,
  Overflow,
  NoOverflow,
  Higher,
  LowerSame,
  GreaterEqual,
  Less,
  Greater,
  LessEqual,
};

constexpr Flag operator!(Flag flag) { return static_cast<Flag>(static_cast<int>(flag) ^ 1); }

enum class Shift : std::uint8_t { Left, RightUnsigned, RightSigned };

}  // namespace hotglass::codegen::arm64
