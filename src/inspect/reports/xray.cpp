#include "inspect/reports/xray.h"

#include <strings.h>

#include <algorithm>

#include "inspect/recording/recording.h"
#include "inspect/reports/columns.h"
#include "runtime/code.h"
#include "support/format.h"
#include "support/line_index.h"

namespace hotglass::inspect {
namespace {

using Role = AssemblyLine::Role;

constexpr std::size_t kMaxPieceWidth = 30;
constexpr std::size_t kMaxBytecodeWidth = 28;
constexpr std::size_t kMaxNameWidth = 14;
constexpr std::size_t kMaxSourceWidth = 110;
constexpr std::size_t kMaxSourceLines = 24;
constexpr double kHotShare = 0.05;

Style styleOf(Role role) {
  switch (role) {
    case Role::Plain: return Style::Plain;
    case Role::Jump:
    case Role::Call: return Style::Flow;
    case Role::Guard: return Style::Guard;
    default: return Style::Faint;
  }
}

std::string squeezed(std::string_view text, std::size_t width) {
  constexpr std::size_t kMaxBytesLookedAt = 1000;
  std::string shown = printable(text.substr(0, kMaxBytesLookedAt));
  const auto bothBlank = [](char a, char b) { return a == ' ' && b == ' '; };
  shown.erase(std::unique(shown.begin(), shown.end(), bothBlank), shown.end());
  return clipped(shown, width);
}

// Without its ending.
std::string_view lineAround(std::string_view text, std::size_t offset) {
  text.remove_prefix(text.substr(0, offset).rfind('\n') + 1);
  text = text.substr(0, text.find('\n'));
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

std::string asComment(std::string_view text) { return text.empty() ? "" : "; " + printable(text); }

class Xray {
 public:
  Xray(const Unit& unit, Duration wholeRun, const XrayOptions& options)
      : unit_(unit), provenance_(unit.provenance), wholeRun_(wholeRun), options_(options) {}

  std::string run() {
    addHeading();
    addSource();
    if (options_.allBytecode) addBytecode();
    if (options_.pass) addPasses(*options_.pass);
    if (options_.registers) addStage(unit_.stages.all().back(), "Registers");
    addAssembly();
    return std::move(text_);
  }

 private:
  std::string painted(const std::string& text, Style style) const {
    return inspect::painted(text, style, options_.colour);
  }

  void addSection(const std::string& title, const Columns& columns) {
    text_ += '\n';
    const bool hasSeveral = options_.allBytecode || options_.pass || options_.registers;
    if (hasSeveral) text_ += painted(title, Style::Strong) + '\n';
    text_ += columns.text(options_.colour);
  }

  const LineIndex& linesOf(const Source& source) {
    return lineIndexes_.try_emplace(&source, source).first->second;
  }

  Cell lineNumberOf(const Span& span) {
    const bool isInOwnFile = span.source && span.source == provenance_.firstStep().span.source;
    return {isInOwnFile ? formatted("{}", linesOf(*span.source).find(span.offset).line) : "",
            Style::Faint, Align::Right};
  }

  // "square›› dup *" is inside two inlined calls, and the inner one is of `square`.
  Cell pieceOf(ir::OriginId origin, Span Step::* part) const {
    const Step& step = provenance_.stepOf(origin);
    const std::string_view source = textOf(step.*part);
    const std::string piece = squeezed(source.empty() ? step.bytecode : source, kMaxPieceWidth);
    const int depth = provenance_.depthOf(origin);
    if (depth == 0) return {piece, Style::Source};
    std::string marked = squeezed(step.definition, kMaxNameWidth);
    for (int i = 0; i < depth; ++i) marked += "›";
    return {marked + ' ' + piece, Style::Inlined};
  }

  void addHeading() {
    text_ += painted(printable(unit_.name), Style::Strong);
    const std::string where = whereIs(provenance_.firstStep().span);
    if (!where.empty()) text_ += "  " + printable(where);
    if (unit_.time > Duration::zero()) {
      text_ += "  " + painted(describeShare(unit_.time, wholeRun_) + " of the time", Style::Hot);
    }
    std::string facts = formatted("{} at {:#x}", counted(unit_.bytes, "byte"), unit_.address);
    if (unit_.number > 0) facts += ", compiled in " + describeTime(unit_.compileTime);
    if (unit_.count > 1) facts += formatted(" at a count of {}", unit_.count);
    if (!unit_.whyRetired.empty()) facts += "; retired: " + printable(unit_.whyRetired);
    text_ += '\n' + painted(facts, Style::Faint) + '\n';
  }

  void addSource() {
    const Source* source = provenance_.firstStep().span.source.get();
    if (source == nullptr) return;
    const LineIndex& lines = linesOf(*source);
    std::map<std::size_t, std::size_t> offsetsByLine;
    for (const Origin& origin : provenance_.origins()) {
      const Span& span = provenance_.steps()[origin.step].span;
      if (span.source.get() == source && span.length > 0) {
        offsetsByLine[lines.find(span.offset).line] = span.offset;
      }
    }
    if (offsetsByLine.size() > kMaxSourceLines) return;

    Columns columns;
    for (const auto& [number, offset] : offsetsByLine) {
      const std::string line =
          printable(lineAround(source->text, offset).substr(0, 4 * kMaxSourceWidth));
      columns.add({{formatted("{}", number), Style::Faint, Align::Right},
                   {clipped(line, kMaxSourceWidth), Style::Source}});
    }
    addSection("Source", columns);
  }

  void addBytecode() {
    Columns columns;
    const std::string* definition = nullptr;
    for (const Step& step : provenance_.steps()) {
      const bool isNew = definition == nullptr || *definition != step.definition;
      definition = &step.definition;
      columns.add({{isNew ? squeezed(step.definition, kMaxPieceWidth) : "", Style::Strong},
                   lineNumberOf(step.span),
                   {squeezed(textOf(step.span), kMaxPieceWidth), Style::Source},
                   {"│", Style::Faint},
                   {squeezed(step.bytecode, kMaxSourceWidth)}});
    }
    addSection("Bytecode", columns);
  }

  // A pass may run several times.
  void addPasses(const std::string& wanted) {
    const std::span passes = std::span(unit_.stages.all()).first(unit_.stages.all().size() - 1);
    const std::size_t sizeBefore = text_.size();
    for (const Stage& pass : passes) {
      if (wanted == pass.name || wanted == kEveryPass ||
          (wanted == kLastPass && &pass == &passes.back())) {
        addStage(pass, "IR after " + pass.name);
      }
    }
    if (text_.size() == sizeBefore) text_ += formatted("\nThe pass {} changed nothing.\n", wanted);
  }

  // Whether a row is the first for its piece of source. `latest` is the piece of the rows above.
  bool startsPiece(ir::OriginId origin, std::pair<const Step*, int>& latest) const {
    const std::pair piece(&provenance_.stepOf(origin), provenance_.depthOf(origin));
    return origin != kInvalid<ir::OriginId> && std::exchange(latest, piece) != piece;
  }

  void addStage(const Stage& stage, const std::string& title) {
    Columns columns;
    std::pair<const Step*, int> latest;
    for (const IrLineId id : stage.lines) {
      const IrLine& line = unit_.stages.lines()[id];
      const bool isLabel = line.block != kInvalid<ir::BlockId>;
      const bool isNew = startsPiece(line.origin, latest);
      columns.add(
          {isNew ? lineNumberOf(latest.first->span) : Cell{},
           isNew ? pieceOf(line.origin, &Step::span) : Cell{},
           {"│", Style::Faint},
           {(isLabel ? "" : "  ") + printable(line.text), isLabel ? Style::Flow : Style::Plain},
           {asComment(line.note), Style::Comment}});
    }
    addSection(title, columns);
  }

  void addAssembly() {
    Columns columns;
    std::pair<const Step*, int> latest;
    for (std::size_t i = 0; i < unit_.assembly.size(); ++i) {
      const AssemblyLine& line = unit_.assembly[i];
      const bool isNew = line.role != Role::Padding && startsPiece(line.origin, latest);
      const bool showsBytecode = isNew && options_.bytecodeColumn;
      const Duration time = unit_.timeOfLine(i);
      columns.add({isNew ? lineNumberOf(latest.first->span) : Cell{},
                   isNew ? pieceOf(line.origin, &Step::piece) : Cell{},
                   {options_.bytecodeColumn ? "│" : "", Style::Faint},
                   {showsBytecode ? squeezed(latest.first->bytecode, kMaxBytecodeWidth) : ""},
                   {"│", Style::Faint},
                   {describeShare(time, wholeRun_),
                    time >= kHotShare * wholeRun_ ? Style::Hot : Style::Faint, Align::Right},
                   {formatted("{:04x}", line.offset), Style::Faint},
                   {line.label.empty() ? "" : line.label + ':', Style::Flow},
                   {line.mnemonic, styleOf(line.role)},
                   {printable(line.operands), styleOf(line.role)},
                   {asComment(unit_.commentOn(line)),
                    line.role == Role::Guard ? Style::Guard : Style::Comment}});
    }
    addSection("Machine code", columns);
  }

  const Unit& unit_;
  const Provenance& provenance_;
  const Duration wholeRun_;
  const XrayOptions& options_;
  std::map<const Source*, LineIndex> lineIndexes_;
  std::string text_;
};

bool equalIgnoringCase(std::string_view a, std::string_view b) {
  return a.size() == b.size() && strncasecmp(a.data(), b.data(), a.size()) == 0;
}

bool answersTo(std::string_view name, std::string_view word) {
  return equalIgnoringCase(name, word) || equalIgnoringCase(name.substr(0, name.find(' ')), word) ||
         (word.find(':') != word.npos && name.substr(name.rfind(' ') + 1) == word);
}

}  // namespace

std::string xrayOf(const Unit& unit, const Recording& recording, const XrayOptions& options) {
  return Xray(unit, recording.sampledTime, options).run();
}

std::string xrayOf(const runtime::Code& code, const runtime::SourceMap& sourceMap,
                   const void* onlyContext, const XrayOptions& options) {
  Unit unit{.name = code.name(),
            .address = reinterpret_cast<std::uintptr_t>(code.bytes().data()),
            .bytes = code.bytes().size(),
            .provenance = {code.origins(), code.tables().origins, sourceMap}};
  unit.assembly = listAssembly(
      {code.name(), code.bytes(), code.tables(), sourceMap, onlyContext, nullptr}, unit.provenance);
  return Xray(unit, {},
              {.colour = options.colour,
               .bytecodeColumn = options.bytecodeColumn,
               .allBytecode = options.allBytecode})
      .run();
}

bool isCalled(const Unit& unit, std::string_view word) { return answersTo(unit.name, word); }

bool contains(const Unit& unit, std::string_view word) {
  return std::ranges::any_of(unit.provenance.steps(),
                             [&](const Step& step) { return answersTo(step.definition, word); });
}

}  // namespace hotglass::inspect
