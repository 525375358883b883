// One thread of an omega program, with everything that it owns.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "lang/omega/heap/heap.h"
#include "lang/omega/history.h"
#include "lang/omega/jit/tiering.h"
#include "lang/omega/vm/builtins.h"
#include "lang/omega/vm/data_stack.h"
#include "lang/omega/vm/dictionary.h"
#include "lang/omega/vm/interpreter.h"
#include "lang/omega/vm/routine.h"
#include "runtime/context.h"

namespace hotglass::omega {

class World;

// A tab keeps a unit, whether root still has it or not, until a collection finds no use of it.
struct HeldUnit {
  std::shared_ptr<Unit> unit;
  std::unordered_map<const Quote*, Versions> ownVersions;  // Code that the tab cannot share.
  bool isMarked = false;
};

class Tab : public runtime::Context {
 public:
  static constexpr int kFirst = 1;

  Tab(World& world, int number);
  ~Tab();

  // Does what other threads have asked for. Throws Failure.
  void attend();

  void catchUpWithRoot();
  void hold(const std::shared_ptr<Unit>& lastUnit);

  // Blocks until `isOver` holds. It is asked again and again, and should wait a moment each time.
  // Throws Failure if the tab is interrupted.
  void waitUntil(FunctionRef<bool()> isOver);

  // Every live value must be on the stack, in a name, in a frame, or pinned.
  void collectIfDue() {
    if (heap.wantsCollection()) collectGarbage();
  }

  // Pops the values from `first` up into a list, and pushes that.
  void packStack(Value* first);

  std::int64_t randomBelow(std::int64_t bound);

  World& world;
  Names& names;
  int number;
  DataStack stack;
  Dictionary dictionary;
  std::map<Owner, HeldUnit> units;
  Heap heap{Owner::Tab};
  std::vector<Value> pinned;

  // For a word to build its result in, without allocating each time.
  std::string scratchText;
  std::vector<Value> scratchValues;

  Tiering tiering{*this};
  Interpreter interpreter{*this};
  History history{*this};

 private:
  void collectGarbage();

  std::uint64_t randomState_;
};

}  // namespace hotglass::omega
