// Reads the frames of native code through its safepoint tables: for deoptimization, for a garbage
// collector, and to find retired code on the stack.
#include "runtime/context.h"

namespace hotglass::runtime {
namespace {

std::int64_t valueAt(codegen::Location location, const std::byte* frame, const Code& code,
                     const codegen::SavedRegisters* registers) {
  if (location.isConstant()) return code.tables().constants[location.index];
  if (location.isSlot()) return *reinterpret_cast<const std::int64_t*>(frame + location.index);
  return static_cast<std::int64_t>(registers->values[location.index]);
}

std::span<const codegen::FrameLayout> layoutsAt(const codegen::Safepoint& site, const Code& code) {
  return std::span(code.tables().frames).subspan(site.firstFrame, site.frameCount);
}

std::size_t valueCountAt(const codegen::Safepoint& site, const Code& code) {
  std::size_t count = 0;
  for (const codegen::FrameLayout& layout : layoutsAt(site, code))
    count += layout.descriptor.getValueCount();
  return count;
}

}  // namespace

// The frame's site is null if it is not in a call that has a state.
Context::NativeFrame Context::frameAt(const std::byte* base, Activation* activation) {
  const std::uint8_t* returnAddress = codegen::returnAddressInto(base);
  CachedSafepoint& known =
      safepointCache_[reinterpret_cast<std::uintptr_t>(returnAddress) % safepointCache_.size()];
  if (known.returnAddress != returnAddress) {
    // A call of the deoptimization stub can be the last thing in its code.
    const Code* code = jit_.codeAt(returnAddress - 1).get();
    known = {returnAddress, code, code != nullptr ? code->findSafepoint(returnAddress) : nullptr};
  }
  return {base, known.code, known.site, activation};
}

void Context::walkActivations(FunctionRef<void(const NativeFrame&)> visit) {
  const std::byte* base = callerFrame;
  const std::byte* end = entryFrame;
  for (Activation* activation = activation_; activation != nullptr;
       activation = activation->outer) {
    while (base != end) {
      const NativeFrame frame = frameAt(base, activation);
      assert(frame.site != nullptr);
      visit(frame);
      base = codegen::callerOf(base, frame.code->tables().frameBytes);
    }
    base = activation->outerCallerFrame;
    end = activation->outerEntryFrame;
  }
}

void Context::readFrames(const NativeFrame& native, const codegen::SavedRegisters* registers,
                         std::int64_t* values, TranslatedFrame* frames) {
  const std::span locations(native.code->tables().stateValues);
  for (const codegen::FrameLayout& layout : layoutsAt(*native.site, *native.code)) {
    *frames++ = {{layout.descriptor, values}, native.code};
    for (const codegen::Location location :
         locations.subspan(layout.firstValue, layout.descriptor.getValueCount())) {
      *values++ = valueAt(location, native.base, *native.code, registers);
    }
  }
}

// Reads the innermost activation's frames into deopt_, from `innermost` outward. There may be a
// million, so they are counted first.
void Context::readActivation(const std::byte* innermost, const codegen::SavedRegisters* registers) {
  const auto forEachFrame = [&](auto visit) {
    for (const std::byte* base = innermost; base != entryFrame;) {
      const NativeFrame native = frameAt(base, activation_);
      visit(native, valueCountAt(*native.site, *native.code));
      base = codegen::callerOf(base, native.code->tables().frameBytes);
    }
  };
  std::size_t frameCount = 0;
  std::size_t valueCount = 0;
  forEachFrame([&](const NativeFrame& native, std::size_t values) {
    frameCount += native.site->frameCount;
    valueCount += values;
  });
  deopt_.frames.resize(frameCount);
  deoptValues_.resize(valueCount);

  // Only the innermost frame has values in registers: calls preserve none.
  forEachFrame([&](const NativeFrame& native, std::size_t values) {
    frameCount -= native.site->frameCount;
    valueCount -= values;
    readFrames(native, registers, deoptValues_.data() + valueCount,
               deopt_.frames.data() + frameCount);
  });
}

void Context::handleDeopt(ContextHeader& header, const codegen::SavedRegisters& registers,
                          const std::byte* frame) {
  auto& context = static_cast<Context&>(header);
  context.callerFrame = frame;
  if (context.failure_) return;
  try {
    context.readActivation(frame, &registers);
    const NativeFrame innermost = context.frameAt(frame, context.activation_);
    context.deopt_.reason = innermost.site->reason;
    context.deopt_.count = innermost.code->countDeopt(*innermost.site);
    if (Observer* observer = context.jit_.options().observer) {
      observer->deoptimized(*innermost.code, *innermost.site);
    }
  } catch (...) {
    context.keepFailure();
  }
}

void Context::visitFrames(FunctionRef<void(const TranslatedFrame&)> visit) {
  std::vector<std::int64_t> values;
  std::vector<TranslatedFrame> frames;
  walkActivations([&](const NativeFrame& native) {
    values.resize(valueCountAt(*native.site, *native.code));
    frames.resize(native.site->frameCount);
    readFrames(native, nullptr, values.data(), frames.data());
    for (const TranslatedFrame& frame : frames) visit(frame);
  });
}

}  // namespace hotglass::runtime
