#include "lang/omega/jit/callbacks.h"

#include "lang/omega/heap/integers.h"
#include "lang/omega/tabs/tab.h"

namespace hotglass::omega::callbacks {
namespace {

template <class Action>
auto callWithExceptionBarrier(Tab& tab, Action action) noexcept -> decltype(action()) {
  try {
    tab.collectIfDue();
    return action();
  } catch (const MemoryRefused&) {
    return {};
  } catch (const std::bad_alloc&) {
    tab.keepFailure();
    return {};
  } catch (...) {
    return {};
  }
}

// A tab that has come to disagree with root may be inside shared code that is right for the others.
template <class Action>
bool runInterpreter(Tab& tab, Action action) noexcept {
  const bool agreedWithRoot = tab.dictionary.agreesWithRoot();
  return action() && tab.callerMayResume() && (!agreedWithRoot || tab.dictionary.agreesWithRoot());
}

}  // namespace

Value runWord(Tab* tab, WordFunction function, Operands operands) noexcept {
  return callWithExceptionBarrier(*tab, [&] { return function(*tab, operands); });
}

Quote* newList(Tab* tab, std::int64_t length) noexcept {
  return callWithExceptionBarrier(*tab, [&] { return tab->heap.newQuote(length); });
}

Quote* packList(Tab* tab, const Value* first, const Value* end) noexcept {
  return end < first
             ? nullptr
             : callWithExceptionBarrier(*tab, [&] { return tab->heap.newQuote({first, end}); });
}

std::int64_t interpretItem(Tab* tab, Quote* quote, std::int64_t index) noexcept {
  return runInterpreter(*tab, [&] { return tab->interpreter.runItemForNativeCode(*quote, index); });
}

std::int64_t interpretCall(Tab* tab, Value callee) noexcept {
  return runInterpreter(*tab, [&] { return tab->interpreter.callForNativeCode(callee); });
}

const void* getEntryPoint(Tab* tab, Value callee) noexcept {
  return callee.tag == Tag::Quote ? tab->tiering.getEntryPoint(*callee.quote()) : nullptr;
}

std::int64_t areEqual(Value a, Value b) noexcept { return omega::areEqual(a, b); }

}  // namespace hotglass::omega::callbacks
