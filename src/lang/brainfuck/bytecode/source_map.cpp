#include "lang/brainfuck/bytecode/source_map.h"

#include "support/format.h"

namespace hotglass::brainfuck {

const std::string& SourceMap::getLoopName(const Loop& loop) const {
  std::string& name = names_[&loop];
  if (name.empty()) {
    if (!lines_) lines_.emplace(*program_.source());
    const LineIndex::Place start = lines_->find(loop.begin);
    name = formatted("{} {}:{}", loop.after == nullptr ? "top" : "loop", start.line, start.column);
  }
  return name;
}

runtime::Description SourceMap::describe(std::uint64_t position) const {
  const Op& op = getOpAt(position);
  const Op* last = &op;
  while (last->kind <= Op::Kind::Enter) ++last;
  return {{program_.source(), op.position, op.length}, getLoopName(*last->loop), formatOp(op)};
}

}  // namespace hotglass::brainfuck
