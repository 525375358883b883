// The text form of functions and modules, which docs/ir.md describes.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "hotglass/engine/function.hpp"
#include "support/source.h"

namespace hotglass::ir {

enum class Numbering : std::uint8_t {
  AsListed,    // So that equal functions print alike.
  ByIndex,     // So that a block or a value keeps its name from pass to pass.
  Unverified,  // ByIndex, with every block in index order, since the graph may be malformed.
};

class Printer {
 public:
  explicit Printer(const Function& function, Numbering numbering = Numbering::AsListed);

  std::string text() const;

  // One line each, without indentation or newline.
  std::string label(BlockId block) const;
  std::string instruction(Value value) const;

  std::string nameOf(BlockId block) const;
  std::string nameOf(Value value) const;

 private:
  std::string definition(Value value) const;
  std::string attributes(Value value) const;

  const Function& function_;
  std::vector<BlockId> order_;
  IndexVector<BlockId, std::uint32_t> blockNumbers_;
  IndexVector<Value, std::uint32_t> valueNumbers_;
  IndexVector<Value, BlockId> blockEndedBy_;
};

inline std::string toText(const Function& function) { return Printer(function).text(); }

// Holds the texts of parsed reasons and frame sections, which must outlive the function and its
// code.
using ReasonTexts = std::set<std::string>;

// Nothing is folded or verified. An instruction's position is its SourceRange in the text. Throws
// ProgramError.
Function parse(std::string_view text, ReasonTexts& reasonTexts);

class Module;

// Adds the symbols of `source` to `module`. Throws ProgramError for bad syntax, and InvalidIrError
// for a function that does not verify.
void parseModule(const std::shared_ptr<const Source>& source, Module& module);

}  // namespace hotglass::ir
