// An image is a compiled Forth system, as bytes: its words, threaded code, data and source text.
// It holds no address, so loading it is only copying, and equal systems give equal bytes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace hotglass::forth {

class Vm;

// The bytes must be aligned to 8, and outlive whatever loads them.
using Image = std::string_view;

using SourceList = std::vector<std::shared_ptr<const Source>>;

// The one that was made when this program was built.
Image builtInImage();

// The files that it was compiled from, in order.
SourceList sourcesOf(Image image);

// The Vm must be new.
void loadImage(Vm& vm, Image image);

// How full a Vm's tables are.
struct Mark {
  std::uint32_t words;
  std::uint32_t cells;
  std::int64_t dataBytes;
  std::uint32_t sources;
};

Mark markOf(const Vm& vm);

// Saves what has been added since the mark, renumbered as if nothing had come before it. Throws
// std::runtime_error if that refers to anything older, or holds an address.
std::string saveImage(const Vm& vm, const Mark& from);

}  // namespace hotglass::forth
