#include "lang/omega/vm/interpreter.h"

#include <stdexcept>

#include "lang/omega/jit/deopt_data.h"
#include "lang/omega/syntax/parser.h"
#include "lang/omega/tabs/tab.h"
#include "lang/omega/tabs/world.h"
#include "lang/omega/vm/quick_words.h"

namespace hotglass::omega {
namespace {

constexpr const char* kTooDeep = "this nests too deep";

[[noreturn]] void failOperand(std::string_view word, char letter, Value operand) {
  switch (letter) {
    case 'n': fail(word, "needs numbers");
    case 's': fail(word, "needs a string");
    case 'l': fail(word, "needs a quote");
    case 'y': fail(word, "needs a 'name");
    default:
      fail(word,
           operand.tag == Tag::Big ? "needs a number that fits in 64 bits" : "needs a number");
  }
}

Value checked(Value operand, char letter, std::string_view word) {
  if (!fitsLetter(operand.tag, letter)) failOperand(word, letter, operand);
  return operand;
}

void popOperands(DataStack& stack, Builtin word, Value* operands) {
  const BuiltinInfo& info = infoOf(word);
  const auto count = std::ssize(info.operands);
  if (!info.checksInTurn || word == Builtin::For) stack.require(count, info.name);
  if (info.checksInTurn) {
    for (auto i = count; i-- > 0;) {
      operands[i] = checked(stack.pop(info.name), info.operands[i], info.name);
    }
  } else {
    stack.top -= count;
    for (int i = 0; i < count; ++i)
      operands[i] = checked(stack.top[i], info.operands[i], info.name);
  }
}

void markUnexpectedBinding(TypeFeedback& site) { site.hasUnexpectedBinding = true; }

// Turns what is being thrown into a failure, unless it may have left the tab in disorder.
Failure currentFailure() {
  try {
    throw;
  } catch (Failure& failure) {
    return std::move(failure);
  } catch (const MemoryRefused&) {
    return {kOutOfMemory};
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::length_error&) {
    return {kOutOfMemory};
  } catch (const std::exception& bug) {
    return {bug.what(), {}, true};
  }
}

}  // namespace

Interpreter::Interpreter(Tab& tab) : tab_(tab), stack_(tab.stack), dictionary_(tab.dictionary) {}

// Entry points

// Returns false if no `try` may see the exception, which the tab then keeps.
bool Interpreter::noteFailure() noexcept {
  try {
    failure_ = currentFailure();
    return true;
  } catch (...) {
    tab_.keepFailure();
    return false;
  }
}

template <class Start>
bool Interpreter::runToCompletion(Start start) noexcept {
  const Frame* floor = top_;
  for (bool hasStarted = false;;) {
    try {
      if (!std::exchange(hasStarted, true)) start();
      if (failure_) catchFailure(floor);
      if (top_ == floor) return !failure_;
      dispatch(*this, floor);
    } catch (...) {
      if (!noteFailure()) return false;
    }
  }
}

void Interpreter::call(Value value) {
  if (tab_.stackIsLow()) fail(kTooDeep);
  if (callForNativeCode(value)) return;
  tab_.throwKeptFailure();
  throw *std::exchange(failure_, std::nullopt);
}

bool Interpreter::callForNativeCode(Value value) noexcept {
  return runToCompletion([&] { beginCall(value); });
}

bool Interpreter::runItemForNativeCode(Quote& quote, std::int64_t index) noexcept {
  return runToCompletion([&] { beginRun(Value::of(&quote), index, index + 1); });
}

const void* Interpreter::dispatchAddress() { return reinterpret_cast<const void*>(&dispatch); }

// Unwinds to the nearest `try`, which ends the failure, or else to the floor.
void Interpreter::catchFailure(const Frame* floor) {
  stalledLoop_ = nullptr;
  while (top_ != floor) {
    const Frame& frame = *--top_;
    if (frame.kind == FrameKind::Run) {
      dictionary_.unbindTo(frame.outerLocals);
      const Routine* routine = frame.body.quote()->routine;
      if (failure_->span.source == nullptr && routine != nullptr && routine->listing.isUsers) {
        failure_->span = routine->listing.spanOf(frame.index - 1);
      }
    } else if (frame.kind == FrameKind::Try && !failure_->isFatal) {
      tab_.world.write("! " + std::exchange(failure_, std::nullopt)->message + "\n");
      *stack_.top++ = Value::truth(false);  // The failure may be that the stack is full.
      return;
    }
  }
}

// Calls

[[gnu::always_inline]] inline Frame& Interpreter::pushFrame(FrameKind kind, Value body) {
  if (top_ == bottom_ + kMaxFrames) fail(kTooDeep);
  top_->kind = kind;
  top_->body.set(body);
  return *top_++;
}

[[gnu::always_inline]] inline void Interpreter::beginRun(Value quote, std::int64_t first,
                                                         std::int64_t limit) {
  Frame& frame = pushFrame(FrameKind::Run, quote);
  frame.outerLocals = dictionary_.localCount();
  frame.index = first;
  frame.limit = limit;
}

[[gnu::always_inline]] inline void Interpreter::beginCall(Value value) {
  if (value.tag != Tag::Quote) return stack_.push(value);
  if (tab_.isSafepointRequested()) tab_.attend();
  if (tab_.jit().mode() != runtime::JitMode::Off) {
    if (const void* entry = tab_.tiering.countCall(*value.quote())) return enter(entry);
  }
  beginRun(value, 0, lengthOf(value));
}

// Items

[[gnu::always_inline]] inline void Interpreter::bindLocals(Binder& binder) {
  const std::span<const NameId> names = binder.names();
  stack_.require(std::ssize(names), "{ }");
  const Value* value = stack_.top -= names.size();
  for (const NameId name : names) dictionary_.bind(name, *value++);
}

// Runs items until one of them begins another frame, or the quote ends.
[[gnu::always_inline]] inline void Interpreter::runItems(Frame& frame) {
  const Quote& quote = *frame.body.quote();
  const Value* next = quote.data + frame.index;
  const Value* const end = quote.data + frame.limit;
  const Value* const bottom = stack_.bottom;
  const Value* const limit = stack_.limit;
  Slot* const slots = dictionary_.slots;
  Value* top = stack_.top;
  const auto publish = [&] {
    stack_.top = top;
    frame.index = next - quote.data;
    tab_.notePosition(positionOf(quote, frame.index - 1));
  };
  const auto getFeedback = [&] {
    return quote.routine != nullptr ? &quote.routine->feedback[next - 1 - quote.data] : nullptr;
  };

  while (next != end) {
    const Value item = *next++;
    if (item.tag == Tag::Word) {
      const Slot& slot = slots[item.bits];
      if (slot.local.tag != Tag::Unbound) {
        if (slot.meaning.tag == Tag::Unbound && top < limit) {
          top++->set(slot.local);
          continue;
        }
      } else if (slot.meaning.tag == Tag::Builtin) {
        const auto word = static_cast<Builtin>(slot.meaning.bits);
        if (runQuickly(word, top, bottom, limit)) continue;
        switch (word) {
          case Builtin::If:
            if (top - 3 < bottom || top[-3].tag != Tag::Small) break;
            top -= 3;
            publish();
            return beginCall(top[top->bits != 0 ? 1 : 2]);
          case Builtin::When:
          case Builtin::Unless:
            if (top - 2 < bottom || top[-2].tag != Tag::Small) break;
            top -= 2;
            if ((top->bits != 0) != (word == Builtin::When)) continue;
            publish();
            return beginCall(top[1]);
          case Builtin::Length:
            if (readQuickly<Builtin::Length>(top, bottom, getFeedback())) continue;
            break;
          case Builtin::First:
            if (readQuickly<Builtin::First>(top, bottom, getFeedback())) continue;
            break;
          case Builtin::Last:
            if (readQuickly<Builtin::Last>(top, bottom, getFeedback())) continue;
            break;
          case Builtin::At:
            if (readQuickly<Builtin::At>(top, bottom, getFeedback())) continue;
            break;
          default: break;
        }
        publish();
        return runBuiltin(word, getFeedback());
      } else if (slot.meaning.tag != Tag::Unbound) {
        publish();
        return beginCall(slot.meaning);
      }
    } else if (isLiteral(item.tag)) {
      if (top < limit) {
        *top++ = item;
        continue;
      }
    } else if (item.tag == Tag::Bind) {
      publish();
      bindLocals(*item.binder());
      top = stack_.top;
      continue;
    } else if (item.tag == Tag::Assign && top != bottom) {
      if (Value& local = slots[item.bits].local; local.tag != Tag::Unbound) {
        local.set(*--top);
        continue;
      }
    }
    publish();
    return runItemSlowly(item, getFeedback());
  }
  stack_.top = top;
  tab_.notePosition(positionOf(quote, frame.limit));
  dictionary_.unbindTo(frame.outerLocals);
  --top_;
}

// Compiled code speculates against these slow paths, so they record feedback.
void Interpreter::runItemSlowly(Value item, FeedbackSlot* feedback) {
  switch (item.tag) {
    case Tag::Word: return runWord(item.name(), feedback);
    case Tag::Define: return dictionary_.define(item.name(), stack_.pop(":"));
    case Tag::Assign:
      recordFeedback(feedback, markUnexpectedBinding);
      return dictionary_.bind(item.name(), stack_.pop("->"));
    default: return stack_.push(item);
  }
}

void Interpreter::runWord(NameId name, FeedbackSlot* feedback) {
  if (const Value local = dictionary_[name].local; local.tag != Tag::Unbound) {
    recordFeedback(feedback, markUnexpectedBinding);
    return stack_.push(local);
  }
  const Value meaning = dictionary_.meaningOf(name);
  if (meaning.tag == Tag::Unbound) failUndefined(tab_.names[name].text);
  if (meaning.tag != Tag::Builtin) return beginCall(meaning);
  const auto word = static_cast<Builtin>(meaning.bits);
  if (!runQuickly(word, stack_.top, stack_.bottom, stack_.limit)) runBuiltin(word, feedback);
}

void Interpreter::runBuiltin(Builtin word, FeedbackSlot* feedback) {
  const BuiltinInfo& info = infoOf(word);
  if (isShuffle(word)) {
    stack_.require(std::ssize(info.operands), info.name);
    stack_.reserve(std::ssize(info.results));  // One of the two fails.
  }
  tab_.collectIfDue();
  Value operands[kMaxOperands]{};
  popOperands(stack_, word, operands);
  recordFeedback(feedback, [&](TypeFeedback& site) {
    site.slowOperands.record(operands[0].tag);
    if (word != Builtin::Spread) return;
    const std::size_t length = lengthOf(operands[0]);
    site.spreadLength.record(length <= TypeFeedback::kMaxSpreadLength ? length : SIZE_MAX);
  });

  if (info.function == nullptr) return runControlWord(word, operands);
  const Value result = info.function(tab_, operands);
  if (!info.isContained() || info.results.empty()) return;
  recordFeedback(feedback, [&](TypeFeedback& site) { site.resultTags.record(result.tag); });
  stack_.push(result);
}

void Interpreter::runControlWord(Builtin word, Operands operands) {
  const Value first = operands[0];
  const Value second = operands[1];
  switch (word) {
    case Builtin::Do: return beginCall(first);
    case Builtin::If: return beginCall(operands[first.bits != 0 ? 1 : 2]);
    case Builtin::When:
    case Builtin::Unless:
      if ((first.bits != 0) == (word == Builtin::When)) beginCall(second);
      return;
    case Builtin::Times:
      if (first.tag != Tag::Small) fail("times needs a number");
      return beginLoop(FrameKind::Times, second, {}, 0, first.bits);
    case Builtin::For: return beginLoop(FrameKind::For, operands[2], {}, first.bits, second.bits);
    case Builtin::While: return beginLoop(FrameKind::While, second, first, 0, 0);
    case Builtin::Each:
      if (first.tag != Tag::Quote && first.tag != Tag::String)
        fail("each needs a list or a string");
      return beginLoop(first.tag == Tag::Quote ? FrameKind::EachItem : FrameKind::EachByte, second,
                       first, 0, lengthOf(first));
    case Builtin::Map: return beginLoop(FrameKind::Map, second, first, 0, lengthOf(first));
    case Builtin::Filter: return beginLoop(FrameKind::Filter, second, first, 0, lengthOf(first));
    case Builtin::Try: pushFrame(FrameKind::Try, first); return beginCall(first);
    case Builtin::Fail: failure_ = {std::string(first.text())}; return;
    case Builtin::Eval: {
      const auto source = std::make_shared<Source>(Source{"<eval>", std::string(first.text())});
      const Value quote = Value::of(parse(tab_.heap, tab_.names, source, Provenance::Program));
      return beginRun(quote, 0, lengthOf(quote));
    }
    default: throw std::logic_error("the quick path missed a word that has no other");
  }
}

// Loops

void Interpreter::beginLoop(FrameKind kind, Value body, Value subject, std::int64_t first,
                            std::int64_t limit) {
  pushFrame(kind, body) = {.kind = kind,
                           .index = first,
                           .limit = limit,
                           .body = body,
                           .subject = subject,
                           .resultBase = stack_.top};
}

// Returns whether the loop is at its header again.
[[gnu::always_inline]] inline bool Interpreter::takeAwaitedValue(Frame& loop) {
  loop.awaitsValue = false;
  if (loop.kind == FrameKind::Map) {
    if (stack_.top != loop.resultBase + loop.index)
      fail("map's quote has to leave exactly one value");
    return true;
  }
  if (loop.kind == FrameKind::Filter) {
    if (checked(stack_.pop("filter"), 'i', "filter").bits != 0) {
      stack_.push(tab_.names.takeOut(loop.subject.quote()->data[loop.index - 1]));
    }
    return true;
  }
  if (checked(stack_.pop("while"), 'a', "while").bits != 0) {
    beginCall(loop.body);
  } else {
    --top_;
  }
  return false;
}

[[gnu::always_inline]] inline void Interpreter::beginRound(Frame& loop) {
  const bool packs = collectsResults(loop.kind);
  loop.awaitsValue = packs || loop.kind == FrameKind::While;
  if (loop.kind == FrameKind::While) return beginCall(loop.subject);

  if (loop.index >= loop.limit) {
    --top_;
    if (packs && stack_.top < loop.resultBase) failUnderflow("filter");
    if (packs) tab_.packStack(loop.resultBase);
    return;
  }
  const std::int64_t index = loop.index++;
  if (loop.kind == FrameKind::For) {
    stack_.push(Value::small(index));
  } else if (loop.kind == FrameKind::EachByte) {
    stack_.push(Value::small(static_cast<std::uint8_t>(loop.subject.text()[index])));
  } else if (loop.kind != FrameKind::Times) {
    const Value item = tab_.names.takeOut(loop.subject.quote()->data[index]);
    if (loop.body.tag == Tag::Quote && loop.body.quote()->routine != nullptr) {
      loop.body.quote()->routine->getLoopFeedback().update(
          [&](TypeFeedback& site) { site.resultTags.record(item.tag); });
    }
    stack_.push(item);
  }
  beginCall(loop.body);
}

[[gnu::always_inline]] inline void Interpreter::continueLoop(Frame& loop) {
  if (loop.awaitsValue && !takeAwaitedValue(loop)) return;
  if (tab_.isSafepointRequested()) {
    tab_.attend();
    tab_.collectIfDue();  // A loop that allocates nothing must still let go of old roots.
  }
  if (tab_.jit().mode() != runtime::JitMode::Off && std::exchange(stalledLoop_, nullptr) != &loop) {
    if (const void* entry = tab_.tiering.countBackEdge(loop)) return enter(entry, --top_);
  }
  beginRound(loop);
}

// Returns at the floor, or with a failure pending.
void Interpreter::dispatch(Interpreter& self, const Frame* floor) {
  while (self.top_ != floor && !self.failure_) {
    Frame& frame = self.top_[-1];
    if (frame.kind == FrameKind::Run) {
      self.runItems(frame);
    } else if (frame.kind != FrameKind::Try) {
      self.continueLoop(frame);
    } else {
      --self.top_;
      self.stack_.push(Value::truth(true));
    }
  }
}

// Compiled code

// The code of a loop reads its frame first of all, and then takes the place of it.
void Interpreter::enter(const void* entry, const Frame* loop) {
  if (tab_.enter(entry, reinterpret_cast<std::intptr_t>(loop)).returned) return;
  deoptimize(tab_.getLastDeopt());
  if (top_[-1].kind != FrameKind::Run) stalledLoop_ = &top_[-1];
  if (failure_ || !tab_.isSafepointRequested()) return;
  tab_.attend();
  tab_.collectIfDue();
}

// Makes the stack, the locals and the frames what they would be if nothing had been compiled.
void Interpreter::deoptimize(const runtime::DeoptInfo& deopt) {
  tab_.tiering.handleDeopt(deopt);

  // Spilled locals leave their slots, newest first, so that all can be bound in the usual way.
  std::vector<Value> locals;
  for (const runtime::TranslatedFrame& reader : deopt.frames | std::views::reverse) {
    const TranslatedFrame native(reader);
    for (std::size_t i = native.getDescriptor().locals.size(); i-- > 0;) {
      locals.push_back(native.extractLocal(i, dictionary_));
    }
    stack_.top = native.getStackTop(stack_.top);
  }

  for (const runtime::TranslatedFrame& reader : deopt.frames) {
    TranslatedFrame native(reader);
    const auto& descriptions = native.getDescriptor().locals;
    std::size_t boundCount = 0;
    const auto bindUpTo = [&](std::size_t count) {
      for (; boundCount < count; ++boundCount, locals.pop_back()) {
        if (locals.back().tag == Tag::Unbound) continue;
        dictionary_.bind(descriptions[boundCount].name,
                         native.materialize(locals.back(), tab_.heap));
      }
    };
    native.visitFrames([&](Frame frame) {
      bindUpTo(frame.outerLocals);
      frame.outerLocals = dictionary_.localCount();
      frame.subject = native.materialize(frame.subject, tab_.heap);
      pushFrame(frame.kind, frame.body) = frame;
    });
    bindUpTo(descriptions.size());
    for (const Value item : native.readAll(kStack.items))
      stack_.push(native.materialize(item, tab_.heap));
  }
}

}  // namespace hotglass::omega
