#include "lang/omega/tabs/tab.h"

#include "lang/omega/heap/collector.h"
#include "lang/omega/tabs/world.h"

namespace hotglass::omega {
namespace {

// Native recursion that outgrows this carries on in the interpreter, whose frames are elsewhere.
constexpr std::size_t kCallStackBytes = 16 << 20;

// What holding a unit is taken to cost, so that old ones go even if the tab allocates nothing.
constexpr std::size_t kUnitCharge = 16 << 10;

}  // namespace

Tab::Tab(World& world, int number)
    : Context(world.jit, kCallStackBytes),
      world(world),
      names(world.names),
      number(number),
      dictionary(names, world.jit),
      randomState_(runtime::Clock::now().time_since_epoch().count() + number) {
  catchUpWithRoot();
  world.root.subscribe(*this);  // Last, since a constructor that throws never unsubscribes.
  interrupt();                  // Root may have changed in between.
}

Tab::~Tab() { world.root.unsubscribe(*this); }

// Context::interrupt() only gets a tab's attention; the world says what for.
void Tab::attend() {
  takeInterrupt();
  handleSafepoint();
  catchUpWithRoot();
  if (number != kFirst && world.tabs.areStopping()) throw Failure{"stopped", {}, true};
  const runtime::Interrupt kind =
      number == kFirst ? world.takeInterrupt() : runtime::Interrupt::None;
  if (kind != runtime::Interrupt::None) {
    throw Failure{"interrupted", {}, kind == runtime::Interrupt::Final};
  }
}

void Tab::catchUpWithRoot() {
  if (world.root.isLatest(dictionary.root().get())) return;
  std::shared_ptr<Unit> root = world.root.latest();
  hold(root);
  dictionary.adopt(std::move(root));
}

void Tab::hold(const std::shared_ptr<Unit>& lastUnit) {
  for (const auto* unit = &lastUnit; *unit != nullptr; unit = &(*unit)->previous) {
    const auto [held, isNew] = units.try_emplace((*unit)->heap.owner());
    if (!isNew) return;
    held->second.unit = *unit;
    heap.charge(kUnitCharge + (*unit)->heap.allocatedBytes());
  }
}

void Tab::waitUntil(FunctionRef<bool()> isOver) {
  for (bool over = false; !over;) {
    attend();
    whileBlocked([&] { over = isOver(); });
  }
  catchUpWithRoot();
}

void Tab::packStack(Value* first) {
  collectIfDue();
  const Quote* list = heap.newQuote({first, stack.top});
  stack.top = first;
  stack.push(Value::of(list));
}

// SplitMix64, scaled to the bound. The bias is below bound / 2^64.
std::int64_t Tab::randomBelow(std::int64_t bound) {
  std::uint64_t bits = randomState_ += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return static_cast<std::int64_t>(static_cast<__uint128_t>(bits ^ bits >> 31) * bound >> 64);
}

void Tab::collectGarbage() { collect(*this); }

}  // namespace hotglass::omega
