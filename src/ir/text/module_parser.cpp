// Reads a module's text form: imports, data and functions, in any order.
#include "ir/module.h"
#include "ir/text/function_parser.h"

namespace hotglass::ir {
namespace {

// import function "NAME" (TYPE, ...) -> TYPE
// import data "NAME"
void parseImport(Scanner& scanner, ModuleSymbol& symbol) {
  symbol.isImported = true;
  symbol.kind = scanner.accept("data") ? ModuleSymbol::Kind::Data : ModuleSymbol::Kind::Function;
  if (symbol.kind == ModuleSymbol::Kind::Function) scanner.expect("function");
  symbol.name = scanner.takeString();
  if (symbol.kind == ModuleSymbol::Kind::Data) return;

  Signature& signature = symbol.signature;
  scanner.expect("(");
  while (!signature.isVariadic && scanner.peek() != ")") {
    if (!signature.parameters.empty()) scanner.expect(",");
    signature.isVariadic = scanner.accept("...");
    if (!signature.isVariadic) signature.parameters.emplace_back(scanner.takeType());
  }
  scanner.expect(")");
  if (scanner.accept("->")) signature.result = scanner.takeType();
}

// data "NAME" ["BYTES"] [zeros=N] [align=N] [readonly]
void parseData(Scanner& scanner, ModuleSymbol& symbol) {
  symbol.kind = ModuleSymbol::Kind::Data;
  symbol.name = scanner.takeString();
  engine::DataDefinition& data = symbol.data.emplace();
  if (scanner.peek().starts_with('"')) data.bytes = scanner.takeString();
  while (!scanner.isAtEndOfLine()) {
    const std::string_view key = scanner.take();
    if (key == "readonly") {
      data.isWritable = false;
    } else if (key == "zeros" || key == "align") {
      scanner.expect("=");
      (key == "zeros" ? data.zeroCount : data.alignment) = scanner.takeInteger(0);
    } else {
      scanner.fail(key, "expected zeros=N, align=N or readonly");
    }
  }
}

void parseDefinition(Scanner& scanner, ModuleSymbol& symbol, ReasonTexts& reasonTexts) {
  const std::string_view keyword = scanner.peek();
  Function& function = symbol.function.emplace(parseFunction(scanner, reasonTexts));
  if (function.results.size() > 1)
    scanner.fail(keyword, "a module's function has at most one result");
  function.convention = Convention::C;
  symbol.kind = ModuleSymbol::Kind::Function;
  symbol.name = function.name;
  for (const Value param : function[kEntry].params) {
    symbol.signature.parameters.emplace_back(function[param].type);
  }
  if (!function.results.empty()) symbol.signature.result = function.results.front();
}

}  // namespace

void parseModule(const std::shared_ptr<const Source>& source, Module& module) {
  Scanner scanner(source);
  while (!scanner.peek().empty()) {
    if (scanner.accept("\n")) continue;
    const std::string_view first = scanner.peek();
    ModuleSymbol symbol{};
    const bool isLocal = scanner.accept("local");
    if (isLocal) symbol.linkage = engine::Linkage::Local;
    if (scanner.peek() == "function") {
      parseDefinition(scanner, symbol, module.getTexts());
    } else if (scanner.accept("data")) {
      parseData(scanner, symbol);
    } else if (!isLocal && scanner.accept("import")) {
      parseImport(scanner, symbol);
      scanner.expectEndOfLine();
    } else {
      scanner.fail(scanner.peek(), isLocal ? "expected 'function' or 'data'"
                                           : "expected 'function', 'data' or 'import'");
    }
    symbol.position = scanner.getPositionFrom(first);
    module.add(std::move(symbol));
  }
}

}  // namespace hotglass::ir
