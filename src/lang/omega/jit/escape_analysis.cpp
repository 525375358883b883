#include "lang/omega/jit/escape_analysis.h"

namespace hotglass::omega {
namespace {

// Bounds the records that one list, with the lists nested in it, adds to each frame state.
constexpr std::size_t kMaxFrameStateSize = 32;

const KnownList* findVirtualObject(const IrBuilder& b, ir::Value payload) {
  if (b.function()[payload].op != ir::Opcode::Param) return nullptr;
  const KnownList* list = findFact(b.facts.lists, payload);
  return list != nullptr && list->virtualSite ? list : nullptr;
}

}  // namespace

std::optional<TaggedValue> createVirtualObject(IrBuilder& b, std::uint64_t site, KnownList list) {
  list.virtualSite = site;
  list.frameStateSize = 1 + list.fields.size();
  for (const TaggedValue field : list.fields) {
    const KnownList* nested = findVirtualObject(b, field.payload);
    if (nested != nullptr) list.frameStateSize += nested->frameStateSize;
  }
  if (!b.compilation.isOptimizing() || b.compilation.analysis.escapingSites.contains(site) ||
      list.frameStateSize > kMaxFrameStateSize) {
    return std::nullopt;
  }
  const ir::Value placeholder = b.addPlaceholder();
  b.facts.lists[placeholder] = std::move(list);
  return b.makeValue(Tag::Quote, placeholder);
}

void describeVirtualObjects(IrBuilder& b, frontend::FrameStateWriter& writer) {
  if (b.facts.lists.empty()) return;
  std::unordered_map<const KnownList*, std::int64_t> objectIndices;
  // kVirtualFields is last, and grows during the scan, so nested lists are described too.
  for (const auto& section : kValueSections) {
    for (std::size_t i = 0; i < writer.getFields(section).size(); i += section.kFieldCount) {
      const std::span<ir::Value> record = writer.getFields(section).subspan(i);
      const KnownList* list = findVirtualObject(b, record[1]);
      if (list == nullptr) continue;
      const auto [entry, isNew] = objectIndices.try_emplace(list, objectIndices.size());
      record[0] = b.constant(kVirtualTag);
      record[1] = b.constant(entry->second);
      if (!isNew) continue;

      writer.append(kVirtualObjects,
                    b.constant(writer.getFields(kVirtualFields).size() / section.kFieldCount),
                    b.constant(list->isRange ? VirtualObject::kRange : std::ssize(list->fields)));
      for (const auto [tag, payload] : list->fields) writer.append(kVirtualFields, tag, payload);
    }
  }
}

void markEscapingObjects(IrBuilder& b) {
  if (b.facts.lists.empty()) return;
  for (std::uint32_t index = 0; index < b.function().valueCount(); ++index) {
    for (const ir::Value input : b.function().inputs(ir::Value{index})) {
      if (const KnownList* list = findVirtualObject(b, input)) {
        b.compilation.analysis.escapingSites.insert(*list->virtualSite);
        b.compilation.revise();
      }
    }
  }
}

}  // namespace hotglass::omega
