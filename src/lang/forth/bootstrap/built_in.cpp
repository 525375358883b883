// Embeds the image that generate.cpp made.
#include "lang/forth/bootstrap/image.h"

namespace hotglass::forth {
namespace {

alignas(16) constexpr unsigned char kImage[] = {
#embed HOTGLASS_FORTH_IMAGE
};

}  // namespace

Image builtInImage() { return {reinterpret_cast<const char*>(kImage), sizeof kImage}; }

}  // namespace hotglass::forth
