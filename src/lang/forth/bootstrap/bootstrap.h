// Compiling the Forth system from its source, with stage 0 or with an image of itself.
#pragma once

#include <string>

#include "lang/forth/bootstrap/image.h"
#include "runtime/options.h"
#include "support/streams.h"

namespace hotglass::forth {

struct Stage {
  std::string image;
  std::size_t words = 0;
  std::size_t nativeWords = 0;  // Of the compiler that built it, those that ran as machine code.
};

// Reads the files that `folder`/files.txt lists. Throws std::system_error.
SourceList readSystemSources(const std::string& folder);

// An empty `compiler` stands for stage 0. Throws Error or std::runtime_error.
Stage buildStage(Image compiler, const SourceList& sources, runtime::Options options,
                 Streams streams);

}  // namespace hotglass::forth
