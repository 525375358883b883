#include "lang/formula/math/library.h"

#include <cmath>

#include "codegen/codegen.h"
#include "codegen/processor.h"
#include "lang/formula/math/kernels.h"

namespace hotglass::formula {
namespace {

using TwoLanes = double __attribute__((vector_size(16)));

template <double (*kFunction)(double)>
TwoLanes eachLane(TwoLanes a) {
  return TwoLanes{kFunction(a[0]), kFunction(a[1])};
}

template <double (*kFunction)(double, double)>
TwoLanes eachLane(TwoLanes a, TwoLanes b) {
  return TwoLanes{kFunction(a[0], b[0]), kFunction(a[1], b[1])};
}

template <class Number, int kArity>
using Signature = std::conditional_t<kArity == 1, Number(Number), Number(Number, Number)>;

template <int kArity, Signature<double, kArity>* kFunction>
void* fromC(int lanes) {
  Signature<TwoLanes, kArity>* twoLanes = eachLane<kFunction>;
  return lanes == 1 ? reinterpret_cast<void*>(kFunction) : reinterpret_cast<void*>(twoLanes);
}

void* fromC(MathFunction function, int lanes) {
  if (lanes > 2) return nullptr;
  switch (function) {
#define X(id, name, arity) \
  case MathFunction::id: return fromC<arity, ::name>(lanes);
    HOTGLASS_MATH_FUNCTIONS(X)
#undef X
  }
  return nullptr;
}

}  // namespace

std::optional<MathFunction> mathFunctionOf(Instruction instruction) {
  switch (instruction.op) {
    case Op::Maths: return static_cast<MathFunction>(instruction.operand);
    case Op::Power: return MathFunction::Pow;
    case Op::Remainder: return MathFunction::Fmod;
    default: return std::nullopt;
  }
}

MathLibrary getHostMathLibrary() {
  return codegen::fusesMultiplyAdd(codegen::hostCpu()) ? MathLibrary::Kernels : MathLibrary::C;
}

void* getMathAddress([[maybe_unused]] MathLibrary library, MathFunction function, int lanes) {
#ifdef HOTGLASS_FUSED_KERNELS
  if (library == MathLibrary::Kernels && hasKernel(function)) return fusedKernel(function, lanes);
#endif
  return fromC(function, lanes);
}

double callMaths(MathLibrary library, MathFunction function, double first, double second) {
  void* address = getMathAddress(library, function);
  return infoOf(function).arity == 1
             ? reinterpret_cast<Signature<double, 1>*>(address)(first)
             : reinterpret_cast<Signature<double, 2>*>(address)(first, second);
}

}  // namespace hotglass::formula
