// Explains compiled code to the tools.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "lang/brainfuck/bytecode/program.h"
#include "runtime/observer.h"
#include "support/line_index.h"

namespace hotglass::brainfuck {

class SourceMap : public runtime::SourceMap {
 public:
  explicit SourceMap(const Program& program) : program_(program) {}

  // "loop LINE:COLUMN", or "top LINE:COLUMN" for a chunk of the top level.
  const std::string& getLoopName(const Loop& loop) const;

  runtime::Description describe(std::uint64_t position) const override;

 private:
  const Program& program_;
  mutable std::optional<LineIndex> lines_;  // Made on first use.
  mutable std::map<const Loop*, std::string> names_;
};

}  // namespace hotglass::brainfuck
