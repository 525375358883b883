#include "opt/analysis/memory.h"

#include "opt/passes.h"

namespace hotglass::opt {
namespace {

using enum Opcode;

constexpr int kMaxAdditions = 4;

// The addresses that the place's bytes may have.
Range extentOf(const Editor& editor, const Place& place) {
  const Range base =
      place.base == kInvalid<Value> ? Range{0, 0} : estimateRange(editor, place.base);
  const Range start = rangeOf({Add}, base, {place.offset, place.offset});
  return rangeOf({Add}, start, {0, place.size - 1});
}

}  // namespace

Place placeOf(Editor& editor, Value access) {
  const Function& function = editor.function();
  const Inst& inst = function[access];
  const Type type = inst.op == Load ? inst.type : function[function.input(access, 1)].type;
  const int size = type == Type::Int ? sizeOf(inst.width()) : sizeOf(type);
  return normalized(editor, {function.input(access, 0), size, inst.alias, inst.immediate});
}

Place normalized(Editor& editor, Place place) {
  const Function& function = editor.function();
  for (int i = 0; i < kMaxAdditions && place.base != kInvalid<Value>; ++i) {
    Value addend = place.base = editor.resolve(place.base);
    if (function[place.base].op == Add) addend = editor.resolve(function.input(place.base, 1));
    if (!function.isConstant(addend)) break;
    place.offset = wrappingAdd(place.offset, function[addend].immediate);
    place.base = addend == place.base ? kInvalid<Value> : function.input(place.base, 0);
  }
  return place;
}

bool mayOverlap(const Editor& editor, const Place& a, const Place& b) {
  if (a.alias != b.alias) return false;
  if (a.base == b.base) return !a.isApartFrom(b);
  const Range first = extentOf(editor, a);
  return first == Range{} || !(first & extentOf(editor, b)).isEmpty();
}

Value buildAccess(Builder& builder, Inst model, const Place& place, Value stored) {
  const Value offset = builder.constant(place.offset);
  const Value address = place.base == kInvalid<Value> ? offset : builder.add(place.base, offset);
  model.immediate = 0;
  return stored == kInvalid<Value> ? builder.emit(model, {address})
                                   : builder.emit(model, {address, stored});
}

bool observesAllMemory(const Function& function, Value value) {
  const Inst& inst = function[value];
  switch (inst.op) {
    case Load:
    case Store: return inst.flags == MemoryFlags::MayFault;
    case Call:
      return function.getFrameState(value) != kInvalid<Value> ||
             function.calleeOf(value).convention == Convention::Native;
    default: return has(inst.op, MayDeopt);
  }
}

}  // namespace hotglass::opt
