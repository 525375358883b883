#include "lang/formula/math/kernel_image.h"

namespace hotglass::formula {

std::span<const std::uint8_t> getKernelImage() {
  static constexpr std::uint8_t kBytes[] = {
#embed HOTGLASS_KERNEL_IMAGE
  };
  return kBytes;
}

}  // namespace hotglass::formula
