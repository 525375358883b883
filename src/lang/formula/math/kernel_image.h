// The scalar kernels as position-independent machine code, for an object file to include.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace hotglass::formula {

// The image is the C function `double (long function, double x, double y)`, where `function` is a
// MathFunction. It returns a NaN for arguments that the caller must pass to the C library.
inline constexpr std::string_view kKernelImageSymbol = "hotglass.maths";

// Instructions, then constants, then the size of the instructions as a 32-bit integer. It is
// defined only if there is a back end.
std::span<const std::uint8_t> getKernelImage();

}  // namespace hotglass::formula
