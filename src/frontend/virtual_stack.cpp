#include "frontend/virtual_stack.h"

#include <algorithm>

namespace hotglass::frontend {
namespace {

using ir::Condition;
using ir::Value;

}  // namespace

Item VirtualStack::pop() {
  const Item item = peek();
  entries_.pop_back();
  return item;
}

std::int64_t VirtualStack::offsetOf(int height, int field) const {
  return (layout_->growsDown ? height + 1 : height) * layout_->step() + 8 * field;
}

Value VirtualStack::pointerAt(ir::Builder& b, int height) const {
  return height == 0 ? basePointer_ : b.add(basePointer_, height * layout_->step());
}

// The offset goes on the bottom's side, where it folds if that is a constant.
Value VirtualStack::holds(ir::Builder& b, int count, Value bottom) const {
  return b.compare(layout_->growsDown ? Condition::BelowEqual : Condition::AboveEqual, basePointer_,
                   b.add(bottom, (count - height()) * layout_->step()));
}

Value VirtualStack::hasRoom(ir::Builder& b, Value limit) {
  roomyHeight_ = height();
  return b.compare(layout_->growsDown ? Condition::AboveEqual : Condition::BelowEqual, basePointer_,
                   b.add(limit, -height() * layout_->step()));
}

void VirtualStack::load(ir::Builder& b, int count) {
  const int missing = count - cached();
  if (missing <= 0) return;
  firstCached_ -= missing;
  checkedHeight_ = std::min(checkedHeight_, firstCached_);
  entries_.insert(entries_.begin(), missing, {kUnknownItem});
  for (int i = 0; i < missing; ++i) {
    Entry& entry = entries_[i];
    for (int field = 0; field < layout_->fieldCount(); ++field) {
      entry.item[field] = b.load(layout_->fields[field], {layout_->alias}, basePointer_,
                                 offsetOf(firstCached_ + i, field));
    }
    entry.inMemory = entry.item;
  }
}

void VirtualStack::storeDeepest(ir::Builder& b, int count) {
  for (int i = 0; i < count; ++i) {
    Entry& entry = entries_[i];
    for (int field = 0; field < layout_->fieldCount(); ++field) {
      if (entry.item[field] == entry.inMemory[field]) continue;
      b.store({layout_->alias}, entry.item[field], basePointer_, offsetOf(firstCached_ + i, field));
    }
    entry.inMemory = entry.item;
  }
}

void VirtualStack::spill(ir::Builder& b, int keep) {
  const int count = cached() - keep;
  if (count <= 0) return;
  storeDeepest(b, count);
  entries_.erase(entries_.begin(), entries_.begin() + count);
  firstCached_ += count;
}

// Re-expresses the same stack relative to the pointer at `height`.
void VirtualStack::moveBasePointer(ir::Builder& b, int height) {
  basePointer_ = pointerAt(b, height);
  firstCached_ -= height;
  checkedHeight_ -= height;
  roomyHeight_ -= height;
}

void VirtualStack::align(ir::Builder& b, std::span<VirtualStack*> stacks,
                         std::span<const ir::BlockId> blocks) {
  VirtualStack& first = *stacks[0];
  bool isSameHeight = true;
  int fewest = first.cached();
  int most = first.cached();
  int known =
      first.height() - first.checkedHeight_;  // How many items every stack is known to have.
  for (const VirtualStack* stack : stacks) {
    isSameHeight = isSameHeight && stack->basePointer_ == first.basePointer_ &&
                   stack->height() == first.height();
    fewest = std::min(fewest, stack->cached());
    most = std::max(most, stack->cached());
    known = std::min(known, stack->height() - stack->checkedHeight_);
  }

  // Where paths agree on the height, loading what one has cached beats storing it.
  const int keep = isSameHeight ? std::clamp(known, fewest, most) : fewest;
  for (std::size_t i = 0; i < stacks.size(); ++i) {
    VirtualStack& stack = *stacks[i];
    b.switchToBlock(blocks[i]);
    stack.load(b, keep);
    stack.spill(b, keep);
    if (!isSameHeight) stack.moveBasePointer(b, stack.firstCached_);
  }

  // The first stack goes on as the merged one, so it may know only what all of them know.
  for (int i = 0; i < keep; ++i) {
    Entry& entry = first.entries_[i];
    const auto agrees = [&](const VirtualStack* stack) {
      return stack->entries_[i].inMemory == entry.inMemory;
    };
    if (!std::ranges::all_of(stacks, agrees)) entry.inMemory = kUnknownItem;
  }
  for (const VirtualStack* stack : stacks) {
    first.checkedHeight_ = std::max(first.checkedHeight_, stack->checkedHeight_);
    first.roomyHeight_ = std::min(first.roomyHeight_, stack->roomyHeight_);
  }
}

void VirtualStack::becomeLoopHeader() {
  for (Entry& entry : entries_) entry.inMemory = kUnknownItem;
  checkedHeight_ = firstCached_;
  roomyHeight_ = height();
}

void VirtualStack::matchLoopHeader(ir::Builder& b, const VirtualStack& header) {
  spill(b, header.cached());
  if (hasBasePointer()) moveBasePointer(b, firstCached_ - header.firstCached_);
}

void VirtualStack::collect(std::vector<Value*>& values) {
  if (hasBasePointer()) values.push_back(&basePointer_);
  collectItems(values);
}

void VirtualStack::collectItems(std::vector<Value*>& values) {
  for (Entry& entry : entries_) {
    for (int field = 0; field < layout_->fieldCount(); ++field)
      values.push_back(&entry.item[field]);
  }
}

}  // namespace hotglass::frontend
