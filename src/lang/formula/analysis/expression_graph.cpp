#include "lang/formula/analysis/expression_graph.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <tuple>
#include <utility>

namespace hotglass::formula {
namespace {

// Returns the marker that precedes input `inputIndex` of `op`, if that input is lazy.
std::optional<Op> getMarkerBefore(Op op, std::size_t inputIndex) {
  if (inputIndex == 1 && (op == Op::And || op == Op::Choose)) return Op::Then;
  if (inputIndex == 1 && op == Op::Or) return Op::Otherwise;
  if (inputIndex == 2 && op == Op::Choose) return Op::Else;
  return std::nullopt;
}

class CodeWriter {
 public:
  CodeWriter(const ExpressionGraph& graph, Program& program)
      : graph_(graph), program_(program), stackIndices_(graph.size(), kUnnamed) {
    program.code.clear();
    program.constants.clear();
  }

  // Emits `guard ? node : 0`, and leaves it on the stack for later uses of the node.
  void emitNamedValue(NodeId id) {
    const Node& node = graph_[id];
    if (node.guard != kUnconditional) {
      emitTree(node.guard);
      emit(Op::Then, 0, node.offset);
    }
    emitTree(id);
    if (node.guard != kUnconditional) {
      emit(Op::Else, 0, node.offset);
      emit(Op::Constant, 0, node.offset);
      emit(Op::Choose, 0, node.offset);
    }
    stackIndices_[std::to_underlying(id)] = namedCount_++;
  }

  void emitTree(NodeId root) {
    for (path_.push_back({root, 0}); !path_.empty();) {
      const auto [id, inputIndex] = path_.back();
      const Node& node = graph_[id];
      if (const int stackIndex = stackIndices_[std::to_underlying(id)]; stackIndex != kUnnamed) {
        emit(Op::Named, stackIndex, node.offset);
        path_.pop_back();
      } else if (inputIndex == node.inputs.size()) {
        emit(node.op, node.operand, node.offset);
        path_.pop_back();
      } else {
        if (const auto marker = getMarkerBefore(node.op, inputIndex)) emit(*marker, 0, node.offset);
        ++path_.back().nextInputIndex;
        path_.push_back({node.inputs[inputIndex], 0});
      }
    }
  }

 private:
  static constexpr int kUnnamed = -1;

  struct Visit {
    NodeId id;
    std::size_t nextInputIndex;
  };

  void emit(Op op, Word operand, std::uint32_t offset) {
    if (program_.code.size() == kMaxInstructions) throw GraphLimitError(kMaxInstructions);
    if (op == Op::Constant) {
      program_.constants.push_back(operand);
      operand = std::ssize(program_.constants) - 1;
    }
    program_.code.push_back({op, static_cast<int>(operand), offset});
  }

  const ExpressionGraph& graph_;
  Program& program_;
  std::vector<int> stackIndices_;
  int namedCount_ = 0;
  std::vector<Visit> path_;
};

}  // namespace

bool ExpressionGraph::NodeOrder::operator()(NodeId left, NodeId right) const {
  const auto getKey = [](const Node& node) {
    return std::tie(node.op, node.operand, node.guard, node.inputs);
  };
  return getKey((*graph)[left]) < getKey((*graph)[right]);
}

NodeId ExpressionGraph::appendNode(Node node) {
  if (nodes_.size() == kMaxNodes) throw GraphLimitError(kMaxNodes);
  nodes_.push_back(std::move(node));
  return static_cast<NodeId>(nodes_.size() - 1);
}

NodeId ExpressionGraph::addNode(Node node) {
  node.isConstant =
      node.op != Op::Variable && node.op != Op::Host &&
      std::ranges::all_of(node.inputs, [&](NodeId input) { return (*this)[input].isConstant; });
  if (node.isConstant || node.op == Op::Variable) node.guard = kUnconditional;
  const auto [existing, isNew] = uniqueNodes_.insert(appendNode(std::move(node)));
  if (!isNew) nodes_.pop_back();
  return *existing;
}

NodeId ExpressionGraph::addConstant(double value) {
  return addNode({.op = Op::Constant, .operand = std::bit_cast<Word>(value)});
}

NodeId ExpressionGraph::addSideEffect(Node node) {
  return sideEffects_.emplace_back(appendNode(std::move(node)));
}

// A guard is itself unconditional, because `&&` evaluates `condition` only under `outerGuard`.
NodeId ExpressionGraph::addGuard(NodeId outerGuard, NodeId condition, bool requiredTruth) {
  const std::uint32_t offset = (*this)[condition].offset;
  if (!requiredTruth) condition = addNode({Op::Not, {condition}, outerGuard, 0, offset});
  if (outerGuard == kUnconditional) return condition;
  return addNode({Op::And, {outerGuard, condition}, kUnconditional, 0, offset});
}

std::vector<NodeId> ExpressionGraph::importCode(const Program& program, NodeId guard,
                                                FunctionRef<NodeId(Node)> addOperation) {
  std::vector<NodeId> stack;
  std::vector<NodeId> guards{guard};
  for (const Instruction instruction : program.code) {
    const Op op = instruction.op;
    if (endsLazyOperand(op)) guards.pop_back();
    if (isMarker(op)) {
      guards.push_back(
          addGuard(guards.back(), stack.end()[op == Op::Else ? -2 : -1], op == Op::Then));
      continue;
    }
    const auto firstInput =
        stack.end() - static_cast<std::ptrdiff_t>(program.inputCount(instruction));
    NodeId result{};
    if (op == Op::Named) {
      result = stack[instruction.operand];
    } else if (op == Op::KeepLast) {
      result = stack.back();
    } else if (op == Op::Constant) {
      result = addNode(
          {op, {}, kUnconditional, program.constants[instruction.operand], instruction.offset});
    } else {
      result = addOperation({op, std::vector(firstInput, stack.end()), guards.back(),
                             instruction.operand, instruction.offset});
    }
    stack.erase(firstInput, stack.end());
    stack.push_back(result);
  }
  return {stack.end() - program.resultCount, stack.end()};
}

// Any other node is computed at its only use, where its guard is known to be true.
std::vector<bool> ExpressionGraph::selectNamedNodes(std::span<const NodeId> results) const {
  std::vector<std::uint32_t> useCounts(size());
  const auto countUse = [&](NodeId id) { ++useCounts[std::to_underlying(id)]; };
  std::ranges::for_each(results, countUse);
  std::ranges::for_each(sideEffects_, countUse);

  std::vector<bool> isNamed(size());
  for (std::size_t index = size(); index-- > 0;) {
    if (useCounts[index] == 0) continue;
    const Node& node = nodes_[index];
    std::ranges::for_each(node.inputs, countUse);
    isNamed[index] = node.op == Op::Host || (useCounts[index] > 1 && !node.inputs.empty());
    if (isNamed[index] && node.guard != kUnconditional) countUse(node.guard);
  }
  return isNamed;
}

void ExpressionGraph::exportCode(std::span<const NodeId> results, Program& program) const {
  const std::vector<bool> isNamed = selectNamedNodes(results);
  CodeWriter writer(*this, program);
  for (std::size_t index = 0; index < size(); ++index) {
    if (isNamed[index]) writer.emitNamedValue(static_cast<NodeId>(index));
  }
  for (const NodeId result : results) writer.emitTree(result);
  program.resultCount = results.size();
}

}  // namespace hotglass::formula
