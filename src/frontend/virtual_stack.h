// The compile-time model of an interpreter's stack, which turns its items into SSA values.
//
// The top items are cached as values. The rest are in memory, at known distances from a base
// pointer: a value of the stack pointer at some earlier time. Pushing and popping emit nothing.
// Code is needed only to reach below the cache, and to spill it before something that needs the
// real stack. A function whose effect on the stack is known can take all of its items as
// parameters, and then has no base pointer at all.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "hotglass/engine/builder.hpp"
#include "hotglass/engine/frame_state.hpp"

namespace hotglass::frontend {

// An item is one or two 64-bit fields, such as a cell, or a type and a payload.
using Item = std::array<ir::Value, 2>;

struct StackLayout {
  std::array<ir::Type, 2> fields;  // The second is Void if there is only one.
  bool growsDown;                  // If so the pointer is at the top item, and otherwise past it.
  ir::Alias alias;

  constexpr int fieldCount() const { return fields[1] == ir::Type::Void ? 1 : 2; }
  constexpr std::int64_t step() const { return (growsDown ? -8 : 8) * fieldCount(); }
};

// A stack pointer in a frame state. The offset is a constant, so the sum costs the code nothing.
struct StackPointer {
  std::int64_t base;
  std::int64_t offset;

  std::int64_t getAddress() const { return base + offset; }
};

// The frame-state sections of one stack: the items that are not in memory, deepest first, and the
// pointer at which they belong. A stack without a base pointer has no pointer record.
template <class ItemRecord>
struct StackSections {
  FrameSection<StackPointer> pointer;
  FrameSection<ItemRecord> items;
};

class VirtualStack {
 public:
  // `layout` must outlive the stack.
  explicit VirtualStack(const StackLayout& layout, ir::Value basePointer = kInvalid<ir::Value>)
      : layout_(&layout), basePointer_(basePointer) {}

  // These touch only cached items. Depth 0 is the top.
  int cached() const { return static_cast<int>(entries_.size()); }
  const Item& peek(int depth = 0) const { return entries_[cached() - 1 - depth].item; }
  void replace(int depth, const Item& item) { entries_[cached() - 1 - depth].item = item; }
  void push(const Item& item) { entries_.push_back({item, kUnknownItem}); }
  Item pop();

  bool hasBasePointer() const { return basePointer_ != kInvalid<ir::Value>; }

  // Caches at least `count` items. Unless that many are known to exist, it first passes `guard`
  // the condition that they do, given the pointer of an empty stack.
  template <class Guard>
  void fetch(ir::Builder& b, int count, ir::Value bottom, Guard guard) {
    if (count <= cached()) return;
    if (height() - count < checkedHeight_) guard(holds(b, count, bottom));
    load(b, count);
  }

  // Stores all but the top `keep` items. It does not check for room: see mayHaveGrown().
  void spill(ir::Builder& b, int keep = 0);

  // Stores every item that differs from memory, and keeps all of them cached.
  void writeBack(ir::Builder& b) { storeDeepest(b, cached()); }

  // The stack pointer as it would be with nothing cached. It is real only after a full spill.
  ir::Value pointer(ir::Builder& b) const { return pointerAt(b, height()); }

  // Forgets everything: the stack is now all in memory, at `basePointer`.
  void reset(ir::Value basePointer) { *this = VirtualStack(*layout_, basePointer); }

  // Whether the stack may be higher than at any time since hasRoom() or reset(). If so the lowering
  // guards on hasRoom() before it loops, calls or returns. `limit` must leave a margin for the most
  // that one function pushes in between.
  bool mayHaveGrown() const { return hasBasePointer() && height() > roomyHeight_; }
  ir::Value hasRoom(ir::Builder& b, ir::Value limit);

  template <class ItemRecord>
  void capture(ir::Builder& b, FrameStateWriter& writer,
               const StackSections<ItemRecord>& sections) const {
    const auto firstDirty = std::ranges::find_if_not(entries_, &Entry::isClean);
    if (hasBasePointer()) {
      const std::int64_t height = firstCached_ + (firstDirty - entries_.begin());
      writer.append(sections.pointer, basePointer_, b.constant(height * layout_->step()));
    }
    for (const Entry& entry : std::ranges::subrange(firstDirty, entries_.end())) {
      writer.appendAll(sections.items, std::span(entry.item).first(layout_->fieldCount()));
    }
  }

  // Merging paths: see merge.h.

  // Gives all of the stacks one shape, with code at the end of their blocks.
  static void align(ir::Builder& b, std::span<VirtualStack*> stacks,
                    std::span<const ir::BlockId> blocks);

  // Forgets what a loop's later rounds may make untrue.
  void becomeLoopHeader();

  // Takes the shape of a loop's header, having fetched as many items as that caches.
  void matchLoopHeader(ir::Builder& b, const VirtualStack& header);

  // Appends pointers to the values that a merge may replace.
  void collect(std::vector<ir::Value*>& values);
  void collectItems(std::vector<ir::Value*>& values);  // For a loop that keeps the same height.

 private:
  static constexpr Item kUnknownItem{kInvalid<ir::Value>, kInvalid<ir::Value>};

  struct Entry {
    Item item;
    Item inMemory;  // What its place in memory is known to hold.

    bool isClean() const { return item == inMemory; }
  };

  // Heights count items from the base pointer.
  int height() const { return firstCached_ + cached(); }
  std::int64_t offsetOf(int height, int field) const;
  ir::Value pointerAt(ir::Builder& b, int height) const;
  ir::Value holds(ir::Builder& b, int count, ir::Value bottom) const;
  void load(ir::Builder& b, int count);
  void storeDeepest(ir::Builder& b, int count);
  void moveBasePointer(ir::Builder& b, int height);

  const StackLayout* layout_;
  ir::Value basePointer_;
  std::vector<Entry> entries_;
  int firstCached_ = 0;
  int checkedHeight_ = 0;  // The stack is known to reach down to here,
  int roomyHeight_ = 0;    // and to have room up to here.
};

}  // namespace hotglass::frontend
