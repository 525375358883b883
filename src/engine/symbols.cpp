#include "engine/symbols.h"

#include <dlfcn.h>

#include <utility>

#include "ir/analysis/cfg.h"
#include "ir/module.h"
#include "support/format.h"

namespace hotglass::engine {

void bindSymbols(ir::Function& function, SymbolResolver resolve) {
  ir::Builder b(function);
  const ir::Cfg cfg(function);
  for (const ir::BlockId block : cfg.order()) {
    b.switchToBlock(block);
    for (const ir::Value value : std::exchange(function[b.block()].insts, {})) {
      if (const std::string* name = ir::findReferencedSymbol(function, value)) {
        b.setOrigin(function[value].origin);
        const ir::Value address = resolve(b, *name);
        if (function[value].op == ir::Opcode::SymbolAddress) {
          function[value].op = ir::Opcode::Add;
          function[value].immediate = 0;
          function.setInputs(value, ir::Values{address, b.constant(0)});
        } else {
          function.inputs(value).front() = address;
        }
      }
      function[b.block()].insts.push_back(value);
    }
  }
  for (ir::Callee& callee : function.callees) {
    if (callee.target == ir::Callee::Target::Symbol) callee.target = ir::Callee::Target::Address;
  }
}

const void* findHostSymbol(const std::string& name, std::optional<std::uint64_t> position) {
  if (const void* address = dlsym(RTLD_DEFAULT, name.c_str())) return address;
  throw ir::InvalidIrError(formatted("the dynamic linker has no symbol '{}'", name), position);
}

}  // namespace hotglass::engine
