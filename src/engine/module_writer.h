// Compiles a module to an object file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/module.h"
#include "runtime/options.h"

namespace hotglass::engine {

// Throws as Module::writeObjectFile() does.
std::vector<std::uint8_t> writeObjectFile(const ir::Module& module, std::string sourceName,
                                          OptLevel optLevel, const runtime::Options& options);

}  // namespace hotglass::engine
