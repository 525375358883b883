#include "lang/formula/analysis/derivatives.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <unordered_map>
#include <utility>

#include "lang/formula/analysis/derivative_rules.h"
#include "lang/formula/analysis/expression_graph.h"
#include "lang/formula/analysis/simplify.h"
#include "lang/formula/syntax/parser.h"
#include "support/format.h"

namespace hotglass::formula {
namespace {

// Bounds the time and memory of passes that visit many nodes but add few.
constexpr std::size_t kMaxVisits = 4'000'000;

// The index of `r` among the variables of parseDefinition().
constexpr Word kResultVariable = 3;

// A selection's result is one of its last two inputs.
constexpr bool isSelection(Op op) { return op == Op::Choose || op == Op::Min || op == Op::Max; }

// False if the partial derivative of `node` for input `inputIndex` is zero wherever it exists.
bool dependsOnInput(const Node& node, std::size_t inputIndex) {
  if (isSelection(node.op)) return inputIndex + 2 >= node.inputs.size();
  if (node.op == Op::WholePower) return node.operand != 0;
  return node.op == Op::Host || !getDerivativeRule(node.op, node.operand)[inputIndex].empty();
}

class Differentiator {
 public:
  Differentiator(Program& program, const DerivativeRequest& request)
      : program_(program), request_(request) {}

  void run() {
    std::vector<NodeId> results = graph_.importCode(program_, kUnconditional, [&](Node node) {
      if (node.op == Op::Diff)
        return computeTangent(node.inputs[0], graph_[node.inputs[1]].operand);
      return node.op == Op::Host ? graph_.addSideEffect(std::move(node))
                                 : graph_.addNode(std::move(node));
    });
    if (!request_.jacobianVariables.empty()) appendJacobian(results);
    graph_.exportCode(results, program_);
  }

 private:
  void appendJacobian(std::vector<NodeId>& results) {
    const std::size_t resultCount = results.size();
    std::vector<NodeId> variables;
    variables.reserve(request_.jacobianVariables.size());
    for (const int index : request_.jacobianVariables) {
      variables.push_back(graph_.addNode({.op = Op::Variable, .operand = index}));
    }
    const bool usesReverseMode = resultCount < variables.size();
    const std::vector<bool> isActive = findActiveNodes(variables);
    std::vector<NodeId> adjoints;
    for (std::size_t index = 0; index < resultCount; ++index) {
      if (usesReverseMode) adjoints = computeAdjoints(results[index], isActive);
      for (const NodeId variable : variables) {
        countVisit();
        results.push_back(usesReverseMode
                              ? adjoints[std::to_underlying(variable)]
                              : computeTangent(results[index], graph_[variable].operand));
      }
    }
  }

  void countVisit() {
    if (++visitCount_ > kMaxVisits) throw GraphLimitError(kMaxVisits);
  }

  // Forward mode: returns the derivative of `root` with respect to a variable.
  NodeId computeTangent(NodeId root, Word variableIndex) {
    std::unordered_map<NodeId, NodeId>& tangents = tangentsByVariable_[variableIndex];
    for (std::vector<NodeId> worklist{root}; !worklist.empty();) {
      const NodeId id = worklist.back();
      if (tangents.contains(id)) {
        worklist.pop_back();
        continue;
      }
      const Node& node = graph_[id];
      const std::size_t pendingCount = worklist.size();
      std::vector<NodeId> inputTangents(node.inputs.size(), zero_);
      for (std::size_t index = 0; index < node.inputs.size(); ++index) {
        if (!dependsOnInput(node, index)) continue;
        const auto found = tangents.find(node.inputs[index]);
        if (found == tangents.end()) {
          worklist.push_back(node.inputs[index]);
        } else {
          inputTangents[index] = found->second;
        }
      }
      if (worklist.size() > pendingCount) continue;
      countVisit();
      const bool isVariable = node.op == Op::Variable && node.operand == variableIndex;
      tangents.emplace(id, isVariable ? one_ : combineTangents(id, inputTangents));
    }
    return tangents.at(root);
  }

  NodeId combineTangents(NodeId id, std::span<const NodeId> inputTangents) {
    const Node& node = graph_[id];
    if (isSelection(node.op))
      return addSelection(node, inputTangents.end()[-2], inputTangents.back());
    NodeId sum = zero_;
    for (std::size_t index = 0; index < inputTangents.size(); ++index) {
      NodeId tangent = inputTangents[index];
      if (tangent == zero_) continue;
      NodeId partial = addPartial(id, index);
      // The first input of these cancels the second, so it must also cancel the second's tangent.
      if (index == 1 && (node.op == Op::MultiplyUnlessZero || node.op == Op::DivideUnlessZero)) {
        std::swap(tangent, partial);
      }
      sum = addSum(node, sum, addProduct(node, tangent, partial));
    }
    return sum;
  }

  // Returns whether each node's derivative with respect to one of `variables` may be nonzero.
  std::vector<bool> findActiveNodes(std::span<const NodeId> variables) const {
    std::vector<bool> isActive(graph_.size());
    for (const NodeId variable : variables) isActive[std::to_underlying(variable)] = true;
    for (std::size_t nodeIndex = 0; nodeIndex < isActive.size(); ++nodeIndex) {
      const Node& node = graph_[static_cast<NodeId>(nodeIndex)];
      for (std::size_t index = 0; index < node.inputs.size(); ++index) {
        if (isActive[std::to_underlying(node.inputs[index])] && dependsOnInput(node, index)) {
          isActive[nodeIndex] = true;
        }
      }
    }
    return isActive;
  }

  // Reverse mode: returns the derivative of `root` with respect to each active node.
  std::vector<NodeId> computeAdjoints(NodeId root, const std::vector<bool>& isActive) {
    std::vector<NodeId> adjoints(isActive.size(), zero_);
    adjoints[std::to_underlying(root)] = one_;
    for (std::size_t nodeIndex = adjoints.size(); nodeIndex-- > 0;) {
      countVisit();
      const NodeId adjoint = adjoints[nodeIndex];
      if (adjoint == zero_) continue;
      const auto id = static_cast<NodeId>(nodeIndex);
      const Node& node = graph_[id];
      for (std::size_t index = 0; index < node.inputs.size(); ++index) {
        const std::size_t inputNodeIndex = std::to_underlying(node.inputs[index]);
        if (!isActive[inputNodeIndex] || !dependsOnInput(node, index)) continue;
        const Node& input = graph_[node.inputs[index]];
        NodeId term = addAdjointTerm(id, index, adjoint);
        if (term != zero_ && node.guard != kUnconditional && node.guard != input.guard) {
          term = addBeside(input, Op::Choose, {node.guard, term, zero_});
        }
        adjoints[inputNodeIndex] = addSum(input, adjoints[inputNodeIndex], term);
      }
    }
    return adjoints;
  }

  NodeId addAdjointTerm(NodeId id, std::size_t inputIndex, NodeId adjoint) {
    const Node& node = graph_[id];
    if (!isSelection(node.op)) return addProduct(node, adjoint, addPartial(id, inputIndex));
    const bool isLast = inputIndex + 1 == node.inputs.size();
    return isLast ? addSelection(node, zero_, adjoint) : addSelection(node, adjoint, zero_);
  }

  // Adds a node with the guard and the offset of `origin`.
  NodeId addBeside(const Node& origin, Op op, std::vector<NodeId> inputs, Word operand = 0) {
    return graph_.addNode({op, std::move(inputs), origin.guard, operand, origin.offset});
  }

  // Selects between `first` and `second` as `selection` does between its last two inputs.
  NodeId addSelection(const Node& selection, NodeId first, NodeId second) {
    if (first == zero_ && second == zero_) return zero_;
    const NodeId condition =
        selection.op == Op::Choose
            ? selection.inputs[0]
            : addBeside(selection, selection.op == Op::Min ? Op::LessEqual : Op::GreaterEqual,
                        selection.inputs);
    return addBeside(selection, Op::Choose, {condition, first, second});
  }

  NodeId addSum(const Node& origin, NodeId a, NodeId b) {
    if (a == zero_) return b;
    return b == zero_ ? a : addBeside(origin, Op::Add, {a, b});
  }

  // Multiplies `derivative` by `partial`. A derivative that is zero at run time, as that of an
  // operand which was not selected, cancels an infinite or NaN partial.
  NodeId addProduct(const Node& origin, NodeId derivative, NodeId partial) {
    if (derivative == zero_ || partial == zero_) return zero_;
    if (partial == one_) return derivative;
    if (derivative == one_) return partial;
    const Node& factor = graph_[partial];
    const bool isReciprocal = factor.op == Op::Divide && factor.inputs[0] == one_;
    if (isReciprocal) partial = factor.inputs[1];
    if (isNormalConstant(derivative) || isNormalConstant(partial)) {
      return addBeside(origin, isReciprocal ? Op::Divide : Op::Multiply, {derivative, partial});
    }
    return addBeside(origin, isReciprocal ? Op::DivideUnlessZero : Op::MultiplyUnlessZero,
                     {derivative, partial});
  }

  bool isNormalConstant(NodeId id) const {
    return graph_[id].op == Op::Constant &&
           std::isnormal(std::bit_cast<double>(graph_[id].operand));
  }

  // Returns the partial derivative of a node, other than a selection, for input `inputIndex`.
  NodeId addPartial(NodeId id, std::size_t inputIndex) {
    const Node& node = graph_[id];
    if (node.op == Op::Host)
      return addBeside(node, Op::Host, node.inputs, findHostDerivative(node, inputIndex));
    if (node.op == Op::WholePower) {
      if (node.operand == 1) return one_;
      const NodeId power = node.operand == 2
                               ? node.inputs[0]
                               : addBeside(node, Op::WholePower, node.inputs, node.operand - 1);
      return addBeside(node, Op::Multiply,
                       {graph_.addConstant(static_cast<double>(node.operand)), power});
    }
    const Program& rule = compileRule(getDerivativeRule(node.op, node.operand)[inputIndex]);
    return graph_.importCode(rule, node.guard, [&](Node operation) {
      if (operation.op == Op::Variable) {
        return operation.operand == kResultVariable ? id : node.inputs[operation.operand];
      }
      operation.offset = node.offset;
      return graph_.addNode(std::move(operation));
    })[0];
  }

  const Program& compileRule(std::string_view text) {
    const auto [entry, isNew] = rules_.try_emplace(text);
    if (isNew) {
      entry->second = simplify(parseDefinition(text, Domain::Doubles), program_.mathLibrary);
      // An offset into a rule means nothing in the formula's text.
      for (Instruction& instruction : entry->second.code) instruction.offset = request_.offset;
    }
    return entry->second;
  }

  int findHostDerivative(const Node& call, std::size_t argumentIndex) const {
    for (const DerivativeRequest::HostPartial& partial : request_.hostPartials) {
      if (partial.callIndex == call.operand && partial.argumentIndex == argumentIndex) {
        return partial.derivativeCallIndex;
      }
    }
    throw ProgramError(formatted("the function '{}' has no derivative for argument index {}",
                                 program_.calls[call.operand].name, argumentIndex),
                       tokenSpan(request_.source, call.offset));
  }

  Program& program_;
  const DerivativeRequest& request_;
  ExpressionGraph graph_;
  const NodeId zero_ = graph_.addConstant(0);
  const NodeId one_ = graph_.addConstant(1);
  std::map<Word, std::unordered_map<NodeId, NodeId>> tangentsByVariable_;
  std::map<std::string_view, Program> rules_;
  std::size_t visitCount_ = 0;
};

}  // namespace

void expandDerivatives(Program& program, const DerivativeRequest& request) {
  try {
    Differentiator(program, request).run();
  } catch (const GraphLimitError& error) {
    throw ProgramError(formatted("the derivatives need more than {} operations", error.limit),
                       tokenSpan(request.source, request.offset));
  }
}

}  // namespace hotglass::formula
