#include "lang/omega/heap/collector.h"

#include <algorithm>

#include "lang/omega/jit/deopt_data.h"
#include "lang/omega/tabs/tab.h"
#include "lang/omega/tabs/world.h"

namespace hotglass::omega {
namespace {

template <bool marksNames>
class Marker {
 public:
  explicit Marker(Tab& tab) : tab_(tab) {}

  void markRoots() {
    const auto markRoot = [this](Value value) {
      mark(value);
      ++rootCount_;
    };
    for (const Value value : std::span(tab_.stack.bottom, markCompiledFrames())) markRoot(value);
    for (const Value value : tab_.pinned) markRoot(value);
    for (const Frame& frame : tab_.interpreter.frames()) markFrame(frame);
    tab_.dictionary.visitValues(markRoot);
    tab_.history.visitValues(markRoot);
    if constexpr (marksNames) {
      const auto markName = [this](NameId name) { tab_.names[name].isMarked = true; };
      tab_.dictionary.visitNames(markName);
      tab_.history.visitNames(markName);
    }
    if (const auto& root = tab_.dictionary.root()) markUnit(root->heap.owner());
  }

  void markReachable() {
    while (!unscanned_.empty()) {
      const std::span<const Value> values = unscanned_.back();
      unscanned_.pop_back();
      for (const Value value : values) mark(value);
    }
  }

  std::size_t rootBytes() const { return rootCount_ * sizeof(Value); }

 private:
  // Returns the top of the stack, which running code does not keep the tab told of.
  Value* markCompiledFrames() {
    Value* top = tab_.stack.top;
    const runtime::Code* previous = nullptr;
    tab_.visitFrames([&](const runtime::TranslatedFrame& reader) {
      const TranslatedFrame native(reader);
      top = native.getStackTop(top);
      for (const Frame& frame : native.getDescriptor().frames) markFrame(frame);
      for (const auto& local : native.getDescriptor().locals)
        mark(tab_.dictionary[local.name].local);
      for (const auto& section : kValueSections) {
        for (const Value value : native.readAll(section)) mark(value);
      }
      if (std::exchange(previous, reader.code) != reader.code) {
        unscanned_.emplace_back(DeoptData::get(*reader.code).constants);
      }
    });
    return top;
  }

  void markFrame(const Frame& frame) {
    mark(frame.body);
    if (isLoop(frame.kind)) mark(frame.subject);
    rootCount_ += sizeof(Frame) / sizeof(Value);
  }

  void mark(Value value) {
    if constexpr (marksNames)
      tab_.names.visitNamesOf(value, [](Name& name) { name.isMarked = true; });
    if (isObject(value.tag) && markObject(*value.object())) markParts(value);
  }

  void markParts(Value value) {
    if (value.tag == Tag::Quote) {
      markItems(*value.quote());
    } else if (value.tag == Tag::String || value.tag == Tag::Symbol) {
      if (Object* holder = value.string()->holder) markObject(*holder);
    }
  }

  // Returns whether what the object refers to needs marking.
  bool markObject(Object& object) {
    if (object.owner == Owner::Tab) return Heap::mark(object);
    if (object.owner != Owner::Permanent) markUnit(object.owner);
    return false;
  }

  void markItems(Quote& quote) {
    if (quote.routine != nullptr) markVersions(quote.routine->versions);
    if (marksNames && quote.routine != nullptr) {
      if (const String* name = quote.routine->name) mark(Value::of(name));
    }
    if (quote.holder == nullptr) {
      if (!quote.isFlat) quote.isFlat = std::ranges::none_of(quote.items(), isObject, &Value::tag);
      if (marksNames || !quote.isFlat) unscanned_.emplace_back(quote.items());
    } else if (quote.holder->isBuffer) {
      markBuffer(*static_cast<Buffer*>(quote.holder), quote.items());
    } else {
      mark(Value::of(Tag::Quote, quote.holder));
    }
  }

  // Traces the smallest range that covers every live list in `buffer`, of which `items` is one.
  // Elements outside that range are garbage, and no list can come to include them again.
  void markBuffer(Buffer& buffer, std::span<const Value> items) {
    const auto* elements = reinterpret_cast<const Value*>(&buffer + 1);
    const std::size_t begin = items.data() - elements;
    const std::size_t end = begin + items.size();
    if (markObject(buffer)) buffer.tracedBegin = buffer.tracedEnd = begin;
    if (begin < buffer.tracedBegin) {
      unscanned_.emplace_back(elements + begin, elements + buffer.tracedBegin);
      buffer.tracedBegin = begin;
    }
    if (end > buffer.tracedEnd) {
      unscanned_.emplace_back(elements + buffer.tracedEnd, elements + end);
      buffer.tracedEnd = end;
    }
  }

  void markUnit(Owner owner) {
    HeldUnit* held = &tab_.units.at(owner);
    while (!std::exchange(held->isMarked, true)) {
      for (const auto& [quote, versions] : held->ownVersions) markVersions(versions);
      if (const auto& previous = held->unit->previous)
        held = &tab_.units.at(previous->heap.owner());
    }
  }

  void markVersions(const Versions& versions) {
    markVersion(versions.call);
    if (versions.loops == nullptr) return;
    for (const Version& version : *versions.loops) markVersion(version);
  }

  void markVersion(const Version& version) {
    if (version.tieringState.getEntryPoint() == nullptr) return;
    if (auto deoptData = version.deoptData.lock()) {
      unscanned_.emplace_back(deoptData->constants);
      retained_.push_back(std::move(deoptData));
    }
  }

  Tab& tab_;
  std::vector<std::span<const Value>> unscanned_;
  std::vector<std::shared_ptr<DeoptData>> retained_;  // Another tab may retire their code.
  std::size_t rootCount_ = 0;
};

template <bool sweepsNames>
void collect(Tab& tab) {
  Marker<sweepsNames> marker(tab);
  tab.heap.beginCollection();
  marker.markRoots();
  marker.markReachable();
  for (auto held = tab.units.begin(); held != tab.units.end();) {
    held = std::exchange(held->second.isMarked, false) ? std::next(held) : tab.units.erase(held);
  }
  if (sweepsNames) tab.names.sweep([&](NameId name) { tab.dictionary.release(name); });
  tab.heap.endCollection(marker.rootBytes());
}

}  // namespace

void collect(Tab& tab) {
  World& world = tab.world;
  const bool sweepsNames =
      world.names.wantsSweep() && !world.root.isBuilder(tab) && world.tabs.areNone();
  sweepsNames ? collect<true>(tab) : collect<false>(tab);
}

}  // namespace hotglass::omega
