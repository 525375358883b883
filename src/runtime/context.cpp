#include "runtime/context.h"

#include <algorithm>

#include "support/scope_exit.h"

namespace hotglass::runtime {

Context::Context(Jit& jit, std::size_t stackBytes) : jit_(jit), stack_(stackBytes) {
  stackLimit = stack_.limit();
  deoptStub = codegen::deoptimizeNativeCode;
  onDeopt = handleDeopt;

  const Jit::Lock lock(jit_.mutex_);
  jit_.contexts_.push_back(this);
}

Context::~Context() {
  const Jit::Lock lock(jit_.mutex_);
  std::erase(jit_.contexts_, this);
}

void Context::run(FunctionRef<void()> body) {
  if (isWatching_) return body();
  publishPins(true);
  Observer* observer = jit_.options().observer;
  if (observer != nullptr) observer->switchedTo(this);
  const ScopeExit stopWatching([&] {
    if (observer != nullptr) observer->switchedTo(nullptr);
    publishPins(false);
  });
  stack_.run(body);
}

void Context::reportPosition(std::uint64_t position) {
  jit_.options().observer->interpreting(jit_.sourceMap(), position);
  positionIsWanted_.store(false, std::memory_order_relaxed);
}

codegen::Entered Context::enter(const void* entry, std::int64_t first, std::int64_t second) {
  Activation activation{activation_, callerFrame, entryFrame};
  activation_ = &activation;
  callerFrame = nullptr;
  isInNativeCode_.store(true, std::memory_order_relaxed);
  const codegen::Entered entered = codegen::enterNativeCode(this, entry, first, second);
  leave(activation);
  if (!entered.returned) throwKeptFailure();
  return entered;
}

void Context::leave(Activation& activation) {
  activation_ = activation.outer;
  callerFrame = activation.outerCallerFrame;
  entryFrame = activation.outerEntryFrame;
  isInNativeCode_.store(activation_ != nullptr, std::memory_order_relaxed);
  positionIsWanted_.store(false, std::memory_order_relaxed);
  // The next acknowledgement unpins that code.
  if (activation.hasRetiredCode) requestStop();
}

// Letting go of retired code

void Context::handleSafepoint() {
  // This comes first, so that a request made from here on is not lost.
  stackLimit = stack_.limit();
  if (interrupted_) requestStop();
  if (acknowledged_ != jit_.version_ || !pinned_.empty()) publishPins(true);
}

// Tells the Jit which code this context's stack holds. One that is not watching cannot answer
// again when more code is retired, so it pins all of its code.
void Context::publishPins(bool isWatching) noexcept {
  const Jit::Lock lock(jit_.mutex_);
  const bool mayHaveMissedFrees = !isWatching_;
  if (mayHaveMissedFrees && acknowledged_ != jit_.version_) safepointCache_ = {};

  pinned_.clear();
  bool hasPinnedAll = true;
  walkActivations([&](const NativeFrame& frame) {
    if (frame.code->isRetired()) frame.activation->hasRetiredCode = true;
    if (isWatching && !frame.code->isRetired()) return;
    try {
      if (pinned_.empty() || pinned_.back() != frame.code) pinned_.push_back(frame.code);
    } catch (const std::bad_alloc&) {
      hasPinnedAll = false;
    }
  });
  std::ranges::sort(pinned_);
  pinned_.erase(std::unique(pinned_.begin(), pinned_.end()), pinned_.end());

  // A context that has acknowledged nothing holds up all code.
  isWatching_ = isWatching || !hasPinnedAll;
  acknowledged_ = hasPinnedAll ? jit_.version_.load() : 0;
  if (jit_.dead_.empty()) return;
  safepointCache_ = {};
  jit_.freeUnusedCode();
}

void Context::whileBlocked(FunctionRef<void()> wait) {
  publishPins(false);
  const ScopeExit resume([&] { publishPins(true); });
  wait();
}

void Context::interrupt(Interrupt kind) {
  if (kind == Interrupt::Final) mustEnd_ = true;
  interrupted_ = true;
  requestStop();
}

}  // namespace hotglass::runtime
