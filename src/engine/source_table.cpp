#include "engine/source_table.h"

#include <algorithm>
#include <ranges>
#include <stdexcept>
#include <utility>

#include "support/format.h"

namespace hotglass::engine {

std::uint32_t SourceTable::addSource(std::shared_ptr<const Source> source) {
  // One more byte gives the end of each text an offset of its own.
  const std::uint64_t end = std::uint64_t{nextOffset_} + source->text.size() + 1;
  if (end > UINT32_MAX) {
    throw std::length_error(
        formatted("the sources have {} bytes; the limit is {}", end, UINT32_MAX));
  }
  sources_.emplace(nextOffset_, std::move(source));
  return std::exchange(nextOffset_, end);
}

void SourceTable::addDefinition(ir::SourceRange range, std::string name) {
  if (range.length != 0)
    definitions_.emplace(range.offset, Definition{range.length, std::move(name)});
}

void SourceTable::addAddress(const void* address, std::string name) {
  addresses_[reinterpret_cast<std::uintptr_t>(address)] = std::move(name);
}

Span SourceTable::findSpan(std::uint64_t position) const {
  const auto range = ir::SourceRange::fromPosition(position);
  if (range.offset >= nextOffset_) return {};
  const auto& [start, source] = *std::prev(sources_.upper_bound(range.offset));
  const std::uint32_t offset = range.offset - start;
  return {source, offset, std::min<std::uint32_t>(range.length, source->text.size() - offset)};
}

ir::InvalidIrError SourceTable::locateError(const ir::InvalidIrError& error) const {
  const std::optional<std::uint64_t> position = error.getPosition();
  const Span span = position ? findSpan(*position) : Span{};
  if (!span.source) return error;
  const Location location = locate(*span.source, span.offset);
  return {
      formatted("{}:{}:{}: {}", span.source->name, location.line, location.column, error.what()),
      position};
}

runtime::Description SourceTable::describe(std::uint64_t position) const {
  const std::uint32_t offset = ir::SourceRange::fromPosition(position).offset;
  const std::ranges::subrange earlier(definitions_.begin(), definitions_.upper_bound(offset));
  for (const auto& [start, definition] : std::views::reverse(earlier)) {
    if (offset - start < definition.length) return {findSpan(position), definition.name};
  }
  return {findSpan(position)};
}

std::string SourceTable::nameAddress(std::uintptr_t address) const {
  const auto found = addresses_.find(address);
  return found != addresses_.end() ? found->second : std::string();
}

}  // namespace hotglass::engine
