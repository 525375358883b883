// Threaded code and its source as text: for SEE, for LOCATE, and for the tools that watch the JIT.
#pragma once

#include <string>

#include "lang/forth/vm/vm.h"
#include "runtime/observer.h"

namespace hotglass::forth {

// Such as "lit 5", "call square" or "?branch 7". Targets count from the start of the definition.
std::string describeCell(const Vm& vm, Position position);

// One line: "NAME: [0] CELL [1] CELL ...".
std::string listCode(const Vm& vm, WordId id);

// The file and line of a word, then the lines that define it.
std::string listSource(const Vm& vm, WordId id);

class Listing : public runtime::SourceMap {
 public:
  runtime::Description describe(std::uint64_t position) const override;
  std::string nameAddress(std::uintptr_t address) const override;
  std::string nameField(std::int64_t offset) const override;

  const Vm* vm = nullptr;  // The Jit needs its source map before there is a Vm.
};

}  // namespace hotglass::forth
