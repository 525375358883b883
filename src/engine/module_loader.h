// Compiles a module to run in this process.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/options.h"
#include "engine/source_table.h"
#include "ir/module.h"
#include "runtime/memory/code_heap.h"
#include "support/mapping.h"

namespace hotglass::engine {

// The largest stack frame of a module's function. Linux keeps a gap of this size below a stack.
inline constexpr std::size_t kMaxModuleFrameBytes = std::size_t{1} << 20;

struct LoadedModule::State {
  struct Symbol {
    const void* address;
    std::optional<ir::Signature> signature;  // Of a function.
  };

  // Throws as Module::load() does.
  State(const ir::Module& module, const SourceTable& sources, OptLevel optLevel,
        ResolvedOptions options);

  std::shared_ptr<Inspector::State> inspector;
  std::map<std::string, Symbol, std::less<>> symbols;
  SourceTable sources;
  Mapping data;
  std::vector<runtime::CodeBlock> code;

  // By symbol index. Code loads the address of a function that is compiled after it from here.
  std::vector<const void*> addresses;

 private:
  void allocateData(const ir::Module& module);
  void compileFunction(const ir::Module& module, std::size_t index, OptLevel optLevel,
                       const runtime::Options& options);
};

}  // namespace hotglass::engine
