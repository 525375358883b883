#include "tests/support/filetests/checks.h"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "support/format.h"
#include "tests/support/filetests/case_file.h"
#include "tests/support/filetests/pattern.h"

namespace hotglass::filetests {
namespace {

using Lines = std::vector<std::string>;

constexpr std::string_view kFailsWith = "fails-with: ";

struct Block {
  Lines lines;
  Lines successors;
};
using Blocks = std::map<std::string, Block>;  // By label.

Blocks parseBlocks(const Lines& irLines) {
  Blocks blocks;
  Block* current = nullptr;
  for (const std::string& line : irLines) {
    if (line.starts_with('b')) current = &blocks[line.substr(0, line.find_first_of("(:"))];
    if (current == nullptr) continue;
    current->lines.push_back(line);
    const std::size_t arrow = line.rfind(" -> ");
    if (arrow == line.npos) continue;
    for (const std::string& word : splitText(line.substr(arrow + 4), ' ')) {
      current->successors.push_back(word.substr(0, word.find(',')));
    }
  }
  return blocks;
}

bool isInCycle(const Blocks& blocks, const std::string& label) {
  std::set<std::string> visited;
  Lines worklist = blocks.at(label).successors;
  while (!worklist.empty()) {
    const std::string next = worklist.back();
    worklist.pop_back();
    if (visited.insert(next).second) worklist.append_range(blocks.at(next).successors);
  }
  return visited.contains(label);
}

Lines selectLoopLines(const Lines& irLines) {
  const Blocks blocks = parseBlocks(irLines);
  Lines selected;
  for (const auto& [label, block] : blocks) {
    if (isInCycle(blocks, label)) selected.append_range(block.lines);
  }
  return selected;
}

}  // namespace

bool hasDirectives(std::string_view expected) {
  return Pattern("^(check|scope: )").matches(std::string(expected));
}

std::string findViolations(std::string_view directives, std::string_view output) {
  constexpr std::string_view kCountPrefix = "check-count-";
  const Lines allLines = splitText(output, '\n');
  Lines scope = allLines;
  std::string violations;
  for (const std::string& directive : splitText(directives, '\n')) {
    const auto require = [&](bool holds, std::size_t lineCount) {
      if (!holds) violations += formatted("'{}' matches {} lines\n", directive, lineCount);
    };
    const std::size_t colon = directive.find(": ");
    const std::string name = directive.substr(0, colon);
    if (directive.starts_with(kFailsWith)) continue;
    if (directive == "scope: function") {
      scope = allLines;
    } else if (directive == "scope: loops") {
      scope = selectLoopLines(allLines);
      require(!scope.empty(), 0);
    } else if (directive == "check-no-loops") {
      const std::size_t lineCount = selectLoopLines(allLines).size();
      require(lineCount == 0, lineCount);
    } else if (colon != directive.npos &&
               (name == "check" || name == "check-not" || name.starts_with(kCountPrefix))) {
      const Pattern pattern(directive.substr(colon + 2));
      const std::size_t count = std::ranges::count_if(
          scope, [&](const std::string& line) { return pattern.matches(line); });
      require(name == "check"       ? count > 0
              : name == "check-not" ? count == 0
                                    : count == std::stoul(name.substr(kCountPrefix.size())),
              count);
    } else {
      throw std::invalid_argument(formatted("unknown directive '{}'", directive));
    }
  }
  return violations;
}

std::vector<std::string> getDisablingOptions(std::string_view directives) {
  std::vector<std::string> options;
  for (const std::string& directive : splitText(directives, '\n')) {
    if (directive.starts_with(kFailsWith)) options.push_back(directive.substr(kFailsWith.size()));
  }
  return options;
}

}  // namespace hotglass::filetests
