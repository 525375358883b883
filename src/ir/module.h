// Functions, data and imports that refer to each other by name.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "hotglass/engine/module.hpp"

namespace hotglass::ir {

struct ModuleSymbol {
  enum class Kind : std::uint8_t { Function, Data };

  std::string name;
  Kind kind;
  Signature signature;  // Of a function.
  engine::Linkage linkage = engine::Linkage::Exported;
  std::optional<std::uint64_t> position;

  // At most one of these is set. A symbol with none is declared, but not yet defined.
  bool isImported = false;
  std::optional<Function> function;
  std::optional<engine::DataDefinition> data;

  const void* hostAddress = nullptr;  // Of an import. If it is null, the dynamic linker is asked.
};

// Members throw InvalidIrError.
class Module {
 public:
  // Adds `symbol`, which may be the definition of a function that has been declared with the same
  // signature. A declaration or an import may be repeated.
  void add(ModuleSymbol symbol);

  // In the order of their first declarations.
  const std::deque<ModuleSymbol>& getSymbols() const { return symbols_; }

  // Returns the index of the symbol in getSymbols(), if there is one.
  std::optional<std::size_t> findSymbol(std::string_view name) const;

  // Checks that each symbol is defined, and that each use matches its declaration. add() has
  // verified the functions themselves.
  void verifyReferences() const;

  // Holds the strings that parsed functions refer to.
  std::set<std::string>& getTexts() { return texts_; }

 private:
  void verifyReference(const Function& function, Value value) const;

  std::deque<ModuleSymbol> symbols_;
  std::map<std::string, std::size_t, std::less<>> indices_;
  std::set<std::string> texts_;
};

// Throws InvalidIrError unless `function` has the parameters and the result of `signature`.
void verifySignature(const Function& function, const Signature& signature);

bool isCIdentifier(std::string_view name);

// Returns the name of the symbol that the instruction calls or takes the address of, or null.
const std::string* findReferencedSymbol(const Function& function, Value value);

}  // namespace hotglass::ir
