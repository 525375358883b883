// Runs a tab's quotes item by item, entering compiled code where there is some, and carrying on
// from wherever that code exits.
#pragma once

#include <optional>
#include <span>

#include "lang/omega/vm/builtins.h"
#include "lang/omega/vm/data_stack.h"
#include "lang/omega/vm/dictionary.h"
#include "lang/omega/vm/frame.h"
#include "lang/omega/vm/routine.h"
#include "runtime/context.h"

namespace hotglass::omega {

class Interpreter {
 public:
  static constexpr std::size_t kMaxFrames = 1 << 19;

  explicit Interpreter(Tab& tab);

  // Runs the value if it is a quote, and otherwise pushes it. Throws Failure.
  void call(Value value);

  // These are for compiled code. They return false after a failure, which stays pending until that
  // code has exited and its frames can be unwound.
  bool callForNativeCode(Value value) noexcept;
  bool runItemForNativeCode(Quote& quote, std::int64_t index) noexcept;

  std::span<const Frame> frames() const { return {bottom_, top_}; }

  // The machine code of the words that have no function of their own.
  static const void* dispatchAddress();

 private:
  template <class Start>
  bool runToCompletion(Start start) noexcept;
  bool noteFailure() noexcept;
  static void dispatch(Interpreter& self, const Frame* floor);
  void catchFailure(const Frame* floor);

  Frame& pushFrame(FrameKind kind, Value body);
  void beginRun(Value quote, std::int64_t first, std::int64_t limit);
  void beginCall(Value value);
  void runItems(Frame& frame);
  void runItemSlowly(Value item, FeedbackSlot* feedback);
  void runWord(NameId name, FeedbackSlot* feedback);
  void runBuiltin(Builtin word, FeedbackSlot* feedback);
  void runControlWord(Builtin word, Operands operands);
  void bindLocals(Binder& binder);

  void beginLoop(FrameKind kind, Value body, Value subject, std::int64_t first, std::int64_t limit);
  void continueLoop(Frame& loop);
  bool takeAwaitedValue(Frame& loop);
  void beginRound(Frame& loop);

  void enter(const void* entry, const Frame* loop = nullptr);
  void deoptimize(const runtime::DeoptInfo& deopt);

  Tab& tab_;
  DataStack& stack_;
  Dictionary& dictionary_;
  Mapping memory_{kMaxFrames * sizeof(Frame)};
  Frame* const bottom_ = reinterpret_cast<Frame*>(memory_.data());
  Frame* top_ = bottom_;  // Past the innermost.
  std::optional<Failure> failure_;

  // A loop whose code exited at its header. Entering that again at once might get nowhere.
  const Frame* stalledLoop_ = nullptr;
};

}  // namespace hotglass::omega
