#include "lang/omega/heap/copier.h"

#include <algorithm>
#include <cstdlib>

#include "lang/omega/vm/routine.h"

namespace hotglass::omega {

Value Copier::copy(Value value) {
  const Value result = copyShallow(value);
  while (!unfinished_.empty()) {
    const Quote* quote = unfinished_.back();
    unfinished_.pop_back();
    for (Value& item : quote->items()) item = copyShallow(item);
  }
  return result;
}

Value Copier::copyShallow(Value value) {
  if (!isObject(value.tag)) return value;
  const Owner owner = value.object()->owner;
  if (owner == Owner::Permanent || std::ranges::count(kept_, owner) != 0) return value;

  Object*& copy = copies_[value.object()];
  if (copy == nullptr) copy = clone(value);
  return Value::of(value.tag, copy);
}

Object* Copier::clone(Value value) {
  if (value.tag == Tag::Bind) return target_.newBinder(value.binder()->names());
  if (value.tag == Tag::Big) {
    Big& big = *value.big();
    return target_.newBig(std::span(big.limbs(), std::abs(big.size)), big.size < 0);
  }
  if (value.tag != Tag::Quote) return target_.newString(value.text());

  const Routine* routine = value.quote()->routine;
  Quote* quote = unfinished_.emplace_back(target_.newQuote(value.quote()->items()));
  if (routine != nullptr) {
    target_.addRoutine(*quote, routine->listing).name.set(routine->name);
  } else if (target_.owner() != Owner::Tab) {
    target_.addRoutine(*quote, {});  // Once tabs share it, it is too late to add one.
  }
  return quote;
}

}  // namespace hotglass::omega
