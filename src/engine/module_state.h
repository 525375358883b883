// What a Module holds.
#pragma once

#include "engine/source_table.h"
#include "ir/module.h"

namespace hotglass::engine {

struct Module::State {
  // Adds the symbols of a text in the form of docs/ir.md, which must be the first source. Throws as
  // ir::parseModule() does.
  void parse(const std::shared_ptr<const Source>& source);

  std::string name;
  ir::Module module;
  SourceTable sources;
};

}  // namespace hotglass::engine
