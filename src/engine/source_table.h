// The program texts of a Module or a Jit, in one space of offsets.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "runtime/observer.h"

namespace hotglass::engine {

// Positions are ir::SourceRange values.
class SourceTable : public runtime::SourceMap {
 public:
  // Returns the offset of the source's first byte.
  std::uint32_t addSource(std::shared_ptr<const Source> source);

  // Names a function's text. Definitions may nest.
  void addDefinition(ir::SourceRange range, std::string name);

  void addAddress(const void* address, std::string name);

  // The span has no source if `position` is outside every text.
  Span findSpan(std::uint64_t position) const;

  // Returns `error` with the file, line and column in front, if its position is known.
  ir::InvalidIrError locateError(const ir::InvalidIrError& error) const;

  runtime::Description describe(std::uint64_t position) const override;
  std::string nameAddress(std::uintptr_t address) const override;

 private:
  struct Definition {
    std::uint32_t length;
    std::string name;
  };

  // Both are by offset.
  std::map<std::uint32_t, std::shared_ptr<const Source>> sources_;
  std::multimap<std::uint32_t, Definition> definitions_;

  std::map<std::uintptr_t, std::string> addresses_;
  std::uint32_t nextOffset_ = 0;
};

}  // namespace hotglass::engine
