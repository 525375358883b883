#include "ir/module.h"

#include <algorithm>
#include <bit>

#include "ir/analysis/cfg.h"
#include "ir/analysis/instruction_rules.h"
#include "ir/analysis/verifier.h"
#include "ir/text/spelling.h"
#include "support/format.h"

namespace hotglass::ir {
namespace {

constexpr std::size_t kMaxDataAlignment = 4096;
constexpr std::size_t kMaxDataBytes = std::size_t{1} << 30;

[[noreturn]] void reportInvalidSymbol(const ModuleSymbol& symbol, std::string_view problem) {
  throw InvalidIrError(formatted("symbol '{}' {}", symbol.name, problem), symbol.position);
}

bool isDefined(const ModuleSymbol& symbol) { return symbol.function || symbol.data; }

void verifyData(const ModuleSymbol& symbol, const engine::DataDefinition& data) {
  if (!std::has_single_bit(data.alignment) || data.alignment > kMaxDataAlignment) {
    reportInvalidSymbol(symbol, formatted("has alignment {}; expected a power of two up to {}",
                                          data.alignment, kMaxDataAlignment));
  }
  if (data.getSize() > kMaxDataBytes) {
    reportInvalidSymbol(symbol,
                        formatted("has {} bytes; the limit is {}", data.getSize(), kMaxDataBytes));
  }
}

}  // namespace

void verifySignature(const Function& function, const Signature& signature) {
  std::vector<Type> parameters;
  parameters.reserve(signature.parameters.size());
  for (const AbiType parameter : signature.parameters) parameters.push_back(parameter.type);
  std::optional<std::string> mismatch =
      findTypeMismatch(function, "entry block's parameter", function[kEntry].params, parameters);
  const Type result = signature.result.type;
  if (function.results != std::vector(result == Type::Void ? 0 : 1, result)) {
    mismatch = formatted("the result type must be {}", getTypeName(result));
  }
  if (mismatch) reportInvalidIr(function, kInvalid<OriginId>, *mismatch);
}

bool isCIdentifier(std::string_view name) {
  const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
  const auto isAllowed = [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || isDigit(c);
  };
  return !name.empty() && !isDigit(name.front()) && std::ranges::all_of(name, isAllowed);
}

const std::string* findReferencedSymbol(const Function& function, Value value) {
  const Inst& inst = function[value];
  if (inst.op == Opcode::SymbolAddress) return &function.symbols[inst.immediate];
  if (inst.op != Opcode::Call && inst.op != Opcode::CallPure) return nullptr;
  const Callee& callee = function.calleeOf(value);
  return callee.target == Callee::Target::Symbol ? &callee.name : nullptr;
}

void Module::add(ModuleSymbol symbol) {
  if (symbol.name.empty() || symbol.name.contains('\0')) {
    reportInvalidSymbol(symbol, "must have a name that is not empty and has no NUL");
  }
  if (symbol.function) {
    verify(*symbol.function);
    verifySignature(*symbol.function, symbol.signature);
  }
  if (symbol.data) verifyData(symbol, *symbol.data);

  const auto [entry, isNew] = indices_.try_emplace(symbol.name, symbols_.size());
  if (isNew) return symbols_.push_back(std::move(symbol));
  ModuleSymbol& earlier = symbols_[entry->second];
  if (isDefined(earlier) && isDefined(symbol)) reportInvalidSymbol(symbol, "is defined twice");
  if (earlier.kind != symbol.kind || earlier.signature != symbol.signature) {
    reportInvalidSymbol(symbol, "was declared earlier with a different type");
  }
  if (earlier.isImported != symbol.isImported) {
    reportInvalidSymbol(symbol, "is both imported and part of the module");
  }
  if (earlier.hostAddress != symbol.hostAddress) {
    reportInvalidSymbol(symbol, "was imported earlier with a different address");
  }
  if (isDefined(symbol)) earlier = std::move(symbol);
}

std::optional<std::size_t> Module::findSymbol(std::string_view name) const {
  const auto found = indices_.find(name);
  return found != indices_.end() ? std::optional(found->second) : std::nullopt;
}

void Module::verifyReferences() const {
  for (const ModuleSymbol& symbol : symbols_) {
    if (!symbol.isImported && !isDefined(symbol)) {
      reportInvalidSymbol(symbol, "is declared, but never defined");
    }
    if (!symbol.function) continue;
    const Function& function = *symbol.function;
    const Cfg cfg(function);
    for (const BlockId block : cfg.order()) {
      for (const Value value : function[block].insts) verifyReference(function, value);
    }
  }
}

void Module::verifyReference(const Function& function, Value value) const {
  const std::string* name = findReferencedSymbol(function, value);
  if (name == nullptr) return;
  const std::optional<std::size_t> index = findSymbol(*name);
  if (!index) {
    reportInvalidIr(function, value, formatted("'{}' is neither defined nor imported", *name));
  }
  if (function[value].op == Opcode::SymbolAddress) return;

  const ModuleSymbol& callee = symbols_[*index];
  if (callee.kind != ModuleSymbol::Kind::Function) {
    reportInvalidIr(function, value, formatted("'{}' is data, so it cannot be called", *name));
  }
  if (const std::optional<std::string> mismatch = findArgumentMismatch(
          callee.signature, getTypes(function, getArguments(function, value)))) {
    reportInvalidIr(function, value, *mismatch);
  }
  const Type result = callee.signature.result.type;
  if (function.calleeOf(value).results.size() > 1 ||
      (function[value].type != Type::Void && function[value].type != result)) {
    reportInvalidIr(function, value, formatted("'{}' returns {}", *name, getTypeName(result)));
  }
}

}  // namespace hotglass::ir
