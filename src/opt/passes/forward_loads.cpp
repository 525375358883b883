// Loads: replaces each by the value that was last stored or loaded there, and removes stores of
// what is there already.
//
// Searches backward from the load. Where paths merge, the value arrives in a new parameter, and a
// base that is a parameter becomes each edge's argument. So a variable stays in a register around a
// loop, even a cell whose base moves. An edge that lacks the value gets a load of its own, if that
// is safe and the edge is much rarer. Each search is bounded, so the pass is linear.
#include "opt/analysis/memory.h"
#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

// A search may use the steps that earlier ones left over, which allows a few long ones.
constexpr int kStepsPerLoad = 24;
constexpr int kMaxSavedSteps = 3000;
constexpr int kStepsPerStore = 12;
constexpr std::size_t kMaxMergesPerSearch = 24;
constexpr int kMaxNewParams = 8;  // For one block. More would only be spilled.

// How often new loads may run, and a merge be passed, for each run of the load that they replace.
constexpr float kMaxReloads = 0.45F;
constexpr float kMaxPassings = 5;

enum class EventId : std::uint32_t {};
enum class MergeId : std::uint32_t {};

// An access or a call, or a parameter that holds a place's contents at the start of its block.
struct Event {
  Place place;
  Value inst;
  Value contents = kInvalid<Value>;  // Of the place afterward, in its low bytes.
  EventId previous = kInvalid<EventId>;
  AliasSet writes = 0;
  Width extension = Width::Whole;  // Whole if the other bytes of `contents` may be anything.
  bool isFirstEffect = false;      // Whether entering the block is sure to lead here.
};

// Where the wanted value comes from: an event, a merge or neither.
struct Source {
  EventId event = kInvalid<EventId>;
  MergeId merge = kInvalid<MergeId>;

  bool operator==(const Source&) const = default;
};

struct Edge {
  BlockId from;
  Place place;
  Source source;
};

struct Merge {
  BlockId block;
  Place place;
  std::uint32_t firstEdge = 0;
  std::uint32_t edgeCount = 0;
  bool isSupplied = false;  // Whether the value arrives on some path.
  Value param = kInvalid<Value>;
};

class Loads {
 public:
  explicit Loads(Editor& editor)
      : editor_(editor),
        function_(editor.function()),
        cfg_(editor.cfg()),
        blocks_(function_.blockCount()) {}

  void run() {
    events_.reserve(function_.valueCount() / 4);
    for (const BlockId block : cfg_.order()) gatherEvents(block);
    if (events_.size() == 0) return;
    homes_ = editor_.findHomes();
    for (const BlockId block : cfg_.order()) {
      for (std::uint32_t i = blocks_[block].begin; i < blocks_[block].end; ++i) {
        const Event& event = events_[EventId{i}];
        if (event.contents == kInvalid<Value>) continue;
        function_[event.inst].op == Load ? visitLoad(block, EventId{i})
                                         : visitStore(block, EventId{i});
      }
    }
  }

 private:
  struct BlockFacts {
    std::uint32_t begin = 0;  // Of its instructions' events.
    std::uint32_t end = 0;
    EventId last = kInvalid<EventId>;
    EventId lastParam = kInvalid<EventId>;
    int newParams = 0;
    MergeId merge = kInvalid<MergeId>;  // Left over from any search.
  };

  void gatherEvents(BlockId block) {
    BlockFacts& facts = blocks_[block];
    facts.begin = events_.size();
    bool isFirstEffect = true;
    for (const Value value : function_[block].insts) {
      const Inst& inst = function_[value];
      if (has(inst.op, Pure) || inst.op == Poll) continue;
      Event event{.inst = value, .previous = facts.last, .isFirstEffect = isFirstEffect};
      isFirstEffect = isFirstEffect && inst.op == Load && inst.flags != MemoryFlags::MayFault;
      if (inst.op == Call) {
        event.writes = function_.calleeOf(value).writes & ~setOf(Alias::Immutable);
      } else if ((inst.op == Load || inst.op == Store) && inst.alias != Alias::Volatile) {
        event.place = placeOf(editor_, value);
        event.contents = inst.op == Load ? value : function_.input(value, 1);
        event.writes = inst.op == Store ? setOf(inst.alias) : 0;
        if (inst.op == Load) event.extension = inst.width();
      } else {
        continue;
      }
      facts.last = events_.add(event);
    }
    facts.end = events_.size();
  }

  // Searching

  const Place& refreshedPlace(Event& event) {
    if (editor_.isReplaced(event.place.base)) event.place = normalized(editor_, event.place);
    return event.place;
  }

  Source startSearch(BlockId block, EventId id) {
    type_ = function_[events_[id].contents].type;
    merges_.resize(0);
    edges_.clear();
    return trace(block, events_[id].previous, refreshedPlace(events_[id]));
  }

  bool supplies(const Event& event, const Place& place) const {
    if (event.place.offset != place.offset || !event.place.covers(place)) return false;
    const Type type = function_[event.contents].type;
    return type == type_ || (place.size == 8 && !isVector(type) && !isVector(type_));
  }

  // Returns nothing if the events leave the place alone.
  std::optional<Source> scan(EventId id, const Place& place) {
    for (; id != kInvalid<EventId>; id = events_[id].previous) {
      if (--stepsLeft_ < 0) return Source{};
      Event& event = events_[id];
      if (event.place.base != place.base) {
        refreshedPlace(event);
      } else if (event.contents != kInvalid<Value> && event.place.isApartFrom(place)) {
        continue;
      }
      if (supplies(event, place)) return Source{id};
      if ((event.writes & setOf(place.alias)) != 0 &&
          (event.contents == kInvalid<Value> || mayOverlap(editor_, event.place, place))) {
        return Source{};
      }
    }
    return std::nullopt;
  }

  bool definesBase(BlockId block, const Place& place) const {
    if (place.base == kInvalid<Value> || has(function_[place.base].op, Floating)) return false;
    return indexOf(place.base) >= homes_.size() || homes_[place.base] == block;
  }

  // Goes back from the event, up to the first merge.
  Source trace(BlockId block, EventId id, const Place& place) {
    for (; --stepsLeft_ >= 0; id = blocks_[block].last) {
      if (const auto source = scan(id, place)) return *source;
      if (const auto source = scan(blocks_[block].lastParam, place)) return *source;
      if (block == kEntry) break;
      if (definesBase(block, place) && paramIndex(block, place.base) < 0) break;
      if (cfg_.predecessors(block).size() > 1 || definesBase(block, place)) {
        return {.merge = mergeAt(block, place)};
      }
      block = cfg_.predecessors(block)[0];
    }
    return {};
  }

  std::ptrdiff_t paramIndex(BlockId block, Value value) const {
    const std::vector<Value>& params = function_[block].params;
    const auto found = std::ranges::find(params, value);
    return found == params.end() ? -1 : found - params.begin();
  }

  MergeId mergeAt(BlockId block, const Place& place) {
    MergeId& id = blocks_[block].merge;
    if (indexOf(id) < merges_.size() && merges_[id].block == block) {
      return merges_[id].place == place ? id : kInvalid<MergeId>;
    }
    stepsLeft_ -= static_cast<int>(cfg_.predecessors(block).size());
    if (merges_.size() == kMaxMergesPerSearch || stepsLeft_ < 0 ||
        blocks_[block].newParams == kMaxNewParams) {
      return kInvalid<MergeId>;
    }
    return id = merges_.add({block, place});
  }

  // Gives up at the first edge that lacks the value, unless it could have a load of its own.
  bool traceMerges(bool mayReload) {
    for (std::uint32_t i = 0; i < merges_.size(); ++i) {
      const Merge merge = merges_[MergeId{i}];
      merges_[MergeId{i}].firstEdge = edges_.size();
      merges_[MergeId{i}].edgeCount = cfg_.predecessors(merge.block).size();
      const std::ptrdiff_t index =
          definesBase(merge.block, merge.place) ? paramIndex(merge.block, merge.place.base) : -1;
      for (const BlockId from : cfg_.predecessors(merge.block)) {
        Place place = merge.place;
        if (index >= 0) {
          place.base = editor_.arguments(from)[index];
          place = normalized(editor_, place);
        }
        edges_.push_back({from, place, trace(from, blocks_[from].last, place)});
        if (!mayReload && edges_.back().source == Source{}) return false;
      }
    }
    return true;
  }

  // Deciding

  std::span<const Edge> edgesOf(const Merge& merge) const {
    return std::span(edges_).subspan(merge.firstEdge, merge.edgeCount);
  }

  bool isSupplied(Source source) const {
    return source.event != kInvalid<EventId> ||
           (source.merge != kInvalid<MergeId> && merges_[source.merge].isSupplied);
  }

  void findSuppliedMerges() {
    for (bool hasGrown = true; std::exchange(hasGrown, false);) {
      for (std::uint32_t i = merges_.size(); i-- > 0;) {
        Merge& merge = merges_[MergeId{i}];
        if (merge.isSupplied) continue;
        merge.isSupplied = std::ranges::any_of(
            edgesOf(merge), [&](const Edge& edge) { return isSupplied(edge.source); });
        hasGrown = hasGrown || merge.isSupplied;
      }
    }
  }

  bool isWorthwhile(BlockId block, const Event& load) {
    const bool isAlwaysValid = function_[load.inst].flags == MemoryFlags::Always;
    float reloads = 0;
    for (Merge& merge : merges_) {
      if (!merge.isSupplied) continue;
      if (cfg_.frequency(merge.block) > kMaxPassings * cfg_.frequency(block)) return false;
      const bool isSafe = isAlwaysValid || (merge.block == block && load.isFirstEffect);
      for (const Edge& edge : edgesOf(merge)) {
        if (isSupplied(edge.source)) continue;
        if (!isSafe) return false;
        reloads += cfg_.frequency(edge.from);
      }
    }
    return reloads <= kMaxReloads * cfg_.frequency(block);
  }

  // Rewriting

  // What `load` would give, if it is not the event's contents as they are.
  std::optional<Inst> conversion(const Event& event, const Inst& load) const {
    if (function_[event.contents].type != load.type) {
      return Inst{load.type == Type::Int ? FloatBits : BitsToFloat, load.type};
    }
    if (load.width() == Width::Whole || load.width() == event.extension) return std::nullopt;
    return Inst{Extend, Type::Int, load.detail};
  }

  Value argumentFor(const Edge& edge, const Inst& load) {
    if (!isSupplied(edge.source)) {
      return editor_.buildAtEnd(edge.from, load.origin,
                                [&](Builder& b) { return buildAccess(b, load, edge.place); });
    }
    if (edge.source.merge != kInvalid<MergeId>) return merges_[edge.source.merge].param;
    const Event& event = events_[edge.source.event];
    const std::optional<Inst> converted = conversion(event, load);
    if (!converted) return event.contents;
    return editor_.buildAtEnd(edge.from, load.origin,
                              [&](Builder& b) { return b.append(*converted, {event.contents}); });
  }

  void addParams(const Inst& load) {
    for (Merge& merge : merges_) {
      if (!merge.isSupplied) continue;
      merge.param = function_.addParam(merge.block, load.type);
      homes_.resize(function_.valueCount(), kEntry);
      homes_[merge.param] = merge.block;
      BlockFacts& facts = blocks_[merge.block];
      ++facts.newParams;
      facts.lastParam = events_.add({.place = merge.place,
                                     .contents = merge.param,
                                     .previous = facts.lastParam,
                                     .extension = load.width()});
    }
    for (const Merge& merge : merges_) {
      if (!merge.isSupplied) continue;
      for (const Edge& edge : edgesOf(merge)) {
        const std::uint32_t before = function_.valueCount();
        editor_.addArguments(edge.from, {argumentFor(edge, load)});
        if (function_.valueCount() > before) homes_.resize(function_.valueCount(), edge.from);
      }
    }
  }

  void visitLoad(BlockId block, EventId id) {
    const Value value = events_[id].inst;
    const Inst load = function_[value];
    stepsLeft_ = std::min(std::max(stepsLeft_, 0) + kStepsPerLoad, kMaxSavedSteps);
    const Source source = startSearch(block, id);
    if (source.event != kInvalid<EventId>) {
      const Value contents = editor_.resolve(events_[source.event].contents);
      std::optional<Inst> converted = conversion(events_[source.event], load);
      if (!converted) return editor_.replace(value, contents);
      converted->origin = load.origin;
      function_[value] = *converted;
      function_.setInputs(value, {&contents, 1});
      return editor_.note(ValuesChanged);
    }
    if (source.merge == kInvalid<MergeId> || cfg_.isCold(block)) return;
    const bool startsMerge = events_[id].isFirstEffect && merges_[source.merge].block == block;
    if (!traceMerges(load.flags == MemoryFlags::Always || startsMerge)) return;
    findSuppliedMerges();
    if (!isSupplied(source) || !isWorthwhile(block, events_[id])) return;
    addParams(load);
    editor_.replace(value, merges_[source.merge].param);
  }

  void visitStore(BlockId block, EventId id) {
    const Value store = events_[id].inst;
    const Value stored = editor_.resolve(events_[id].contents);
    const Opcode op = function_[stored].op;
    if (op != Load && op != Const && op != Param) return;
    if (function_[store].flags == MemoryFlags::MayFault) return;
    const int saved = std::exchange(stepsLeft_, kStepsPerStore);
    const Source source = startSearch(block, id);
    stepsLeft_ = saved;
    if (source.event != kInvalid<EventId> &&
        editor_.resolve(events_[source.event].contents) == stored) {
      events_[id].writes = 0;
      editor_.remove(store);
    }
  }

  Editor& editor_;
  Function& function_;
  const Cfg& cfg_;
  IndexVector<Value, BlockId> homes_;
  IndexVector<BlockId, BlockFacts> blocks_;
  IndexVector<EventId, Event> events_;

  // The current search.
  Type type_ = Type::Int;
  int stepsLeft_ = kMaxSavedSteps;
  IndexVector<MergeId, Merge> merges_;
  std::vector<Edge> edges_;
};

}  // namespace

void forwardLoads(Editor& editor) { Loads(editor).run(); }

}  // namespace hotglass::opt
