// A formula as a directed acyclic graph, in which equal subexpressions are one node.
//
// A lazy operand is represented by predication. Each node has a guard, which is a node that is true
// whenever the node's value is needed and may be computed. So a transformation can use a value from
// inside a conditional, and need not keep the shape of the tree. A node's inputs and guard precede
// it. No function here recurses.
#pragma once

#include <deque>
#include <set>
#include <span>
#include <stdexcept>
#include <vector>

#include "lang/formula/vm/bytecode.h"
#include "support/function_ref.h"

namespace hotglass::formula {

enum class NodeId : std::uint32_t {};

// The guard of a node that is not in a lazy operand.
inline constexpr NodeId kUnconditional{UINT32_MAX};

struct Node {
  Op op;
  std::vector<NodeId> inputs;
  NodeId guard = kUnconditional;
  Word operand = 0;          // As in an Instruction, except that a constant has its bits here.
  std::uint32_t offset = 0;  // Of its token in the text.
  bool isConstant = false;   // Whether simplify() will fold it.
};

// The graph or its bytecode would exceed `limit`.
struct GraphLimitError : std::length_error {
  explicit GraphLimitError(std::size_t exceededLimit)
      : std::length_error("the graph is too large"), limit(exceededLimit) {}

  std::size_t limit;
};

class ExpressionGraph {
 public:
  static constexpr std::size_t kMaxNodes = 500'000;

  ExpressionGraph() = default;
  ExpressionGraph(const ExpressionGraph&) = delete;
  ExpressionGraph& operator=(const ExpressionGraph&) = delete;

  // The reference stays valid when nodes are added.
  const Node& operator[](NodeId id) const { return nodes_[static_cast<std::size_t>(id)]; }
  std::size_t size() const { return nodes_.size(); }

  // Returns an equal node if there is one. Throws GraphLimitError.
  NodeId addNode(Node node);
  NodeId addConstant(double value);

  // Adds a call of the host that is never merged with another or removed. Such calls keep their
  // order.
  NodeId addSideEffect(Node node);

  // Adds the code of `program` under `guard`, and returns its results. `addOperation` receives each
  // node that is not a constant, and returns the node that stands for it.
  std::vector<NodeId> importCode(const Program& program, NodeId guard,
                                 FunctionRef<NodeId(Node)> addOperation);

  // Replaces the code and constants of `program` with those that compute `results`. The code is as
  // the parser would emit it, with a named value for each node that has several uses.
  void exportCode(std::span<const NodeId> results, Program& program) const;

 private:
  struct NodeOrder {
    const ExpressionGraph* graph;
    bool operator()(NodeId left, NodeId right) const;
  };

  NodeId appendNode(Node node);
  NodeId addGuard(NodeId outerGuard, NodeId condition, bool requiredTruth);
  std::vector<bool> selectNamedNodes(std::span<const NodeId> results) const;

  std::deque<Node> nodes_;
  std::set<NodeId, NodeOrder> uniqueNodes_{NodeOrder{this}};
  std::vector<NodeId> sideEffects_;
};

}  // namespace hotglass::formula
