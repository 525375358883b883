#include "lang/brainfuck/bytecode/bytecode.h"

#include "support/format.h"

namespace hotglass::brainfuck {
namespace {

void visitWrites(const Loop& loop, std::int32_t pointer, FunctionRef<void(std::int32_t)> visit) {
  for (const Op& op : loop.body) {
    if (op.kind == Op::Kind::Enter) {
      pointer += op.offset;
      visitWrites(*op.loop, pointer, visit);
    } else if (!op.isControl() && op.kind != Op::Kind::Write) {
      visit(pointer + op.offset);
      if (op.resetsSource()) visit(pointer + op.product.source);
    }
  }
}

std::string formatRepeat(const Op& op) {
  std::string text = formatted("repeat {:+}", op.offset);
  for (const LoopSummary& summary : op.loop->summaries) text += "; " + formatSummary(summary);
  return text;
}

std::string formatProduct(std::string_view name, const Op& op) {
  std::string text = formatted("{} [{}], [{}] * {}", name, op.offset, op.product.source,
                               static_cast<std::int32_t>(op.product.factor));
  if (op.value != 0) text += formatted(" {:+}", static_cast<std::int32_t>(op.value));
  if (op.sourceValue != 0)
    text += formatted(", leaving {}", static_cast<std::int32_t>(op.sourceValue));
  return text;
}

}  // namespace

void Loop::linkInnerLoops() {
  for (const Op& op : body) {
    if (op.kind == Op::Kind::Enter) op.loop->after = &op + 1;
  }
}

std::uint32_t getCounterStep(std::span<const Op> ops) {
  std::uint32_t step = 0;
  for (const Op& op : ops) {
    if (op.kind != Op::Kind::Add) return 0;
    if (op.offset == 0) step += op.value;
  }
  return step % 2 == 1 ? step : 0;
}

void executeSymbolically(const Op& op, Substitution& cells, std::int32_t pointer,
                         std::uint32_t cellMask) {
  Polynomial result = op.overwrites() ? Polynomial::constant(op.value, cellMask)
                                      : cells.getValue(pointer + op.offset, cellMask) + op.value;
  if (op.hasSource()) {
    const std::int32_t source = pointer + op.product.source;
    result.addMultiple(cells.getValue(source, cellMask), op.product.factor);
    if (op.resetsSource()) cells.set(source, Polynomial::constant(op.sourceValue, cellMask));
  }
  cells.set(pointer + op.offset, result);
}

void forEachWrite(const Loop& loop, FunctionRef<void(std::int32_t)> visit) {
  visitWrites(loop, 0, visit);
}

std::string formatOp(const Op& op) {
  const auto value = static_cast<std::int32_t>(op.value);
  switch (op.kind) {
    case Op::Kind::Add: return formatted("add [{}], {}", op.offset, value);
    case Op::Kind::Set: return formatted("set [{}], {}", op.offset, value);
    case Op::Kind::AddProduct: return formatProduct("add", op);
    case Op::Kind::Drain: return formatProduct("drain", op);
    case Op::Kind::Copy: return formatProduct("set", op);
    case Op::Kind::Move: return formatProduct("move", op);
    case Op::Kind::Write: return formatted("write [{}]", op.offset);
    case Op::Kind::Read: return formatted("read [{}]", op.offset);
    case Op::Kind::Enter: return formatted("enter {:+}", op.offset);
    case Op::Kind::Repeat: return formatRepeat(op);
    case Op::Kind::Scan: return formatted("scan {:+}", op.offset);
    case Op::Kind::Leave: return formatted("leave {:+}", op.offset);
  }
  return {};
}

}  // namespace hotglass::brainfuck
