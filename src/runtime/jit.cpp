#include "runtime/jit.h"

#include <algorithm>

#include "runtime/context.h"
#include "runtime/pipeline.h"

namespace hotglass::runtime {

Jit::Jit(Options options, ParameterSettings languageDefaults, const SourceMap& sourceMap)
    : options_(std::move(options)),
      sourceMap_(sourceMap),
      tieringPolicy_(options_, languageDefaults) {
  setMode(options_.mode);
}

Jit::~Jit() = default;

void Jit::setMode(JitMode mode) {
  const Lock lock(mutex_);
  if (!codegen::hasBackend()) mode = JitMode::Off;
  tieringPolicy_.setMode(mode);
  if (mode != JitMode::Off) return;
  for (const auto& [address, code] : codeByAddress_) retireLocked(*code, "the JIT was turned off");
}

const void* Jit::install(TieringState& state, ir::Function& function, CompilationJob job) {
  constexpr std::size_t kMaxFrameBytes = CallStack::kReserveBytes / 4;
  if (options_.observer != nullptr)
    options_.observer->becameHot(function.name, state.getHotCount());
  if (const std::uint32_t limit = getParameters()[Parameter::MaxInstructions];
      function.valueCount() > limit) {
    bailOut(
        state, function.name,
        BailoutReason::exceedLimit("function", function.valueCount(), "IR instructions", limit));
    return nullptr;
  }
  auto compiled =
      runPipeline(function, job.optLevel, options_, sourceMap_, job.started, kMaxFrameBytes);
  if (!compiled) {
    bailOut(state, function.name, compiled.error());
    return nullptr;
  }
  const auto code =
      std::make_shared<Code>(std::move(compiled->block), std::move(compiled->machineCode), function,
                             std::move(job.payload));

  const Lock lock(mutex_);
  state.resetCounts();
  if (state.compilationCount_ < UINT8_MAX) ++state.compilationCount_;
  const auto isBroken = [&](const Assumption* assumed) { return assumed->brokenAt_ > job.version; };
  if (mode() == JitMode::Off || std::ranges::any_of(job.assumptions, isBroken)) return nullptr;

  // Destructors retire code, so that must need no memory.
  if (dead_.capacity() <= codeByAddress_.size()) dead_.reserve(2 * codeByAddress_.size() + 1);
  for (Assumption* assumption : job.assumptions) {
    auto& dependents = assumption->dependents_;
    if (!dependents.empty() && dependents.back().lock() == code) continue;
    if (dependents.size() == dependents.capacity()) {
      std::erase_if(dependents, [](const auto& dependent) { return dependent.expired(); });
      dependents.reserve(2 * dependents.size());
    }
    dependents.push_back(code);
  }
  if (state.code_ != nullptr) retireLocked(*state.code_, "it was compiled again");

  const std::uint8_t* entry = code->bytes().data();
  codeByAddress_.emplace(entry, code);
  code->tieringState_ = &state;
  state.code_ = code.get();
  state.target_.store(entry, std::memory_order_release);
  ++stats_.compilations;
  stats_.liveBytes += code->bytes().size();
  return entry;
}

void Jit::bailOut(TieringState& state, std::string_view name, const BailoutReason& reason) {
  const Lock lock(mutex_);
  retire(state, reason.text);
  state.hasBailedOut_ = true;
  ++stats_.bailouts;
  if (options_.observer != nullptr) options_.observer->bailedOut(name, reason.text);
}

void Jit::retire(TieringState& state, std::string_view why) {
  const Lock lock(mutex_);
  if (state.code_ != nullptr) retireLocked(*state.code_, why);
}

void Jit::retire(const Code& code, std::string_view why) {
  const Lock lock(mutex_);
  if (code.tieringState_ != nullptr) retire(*code.tieringState_, why);
}

void Jit::invalidate(Assumption& assumption, std::string_view why) {
  const Lock lock(mutex_);
  assumption.brokenAt_ = ++version_;
  for (const std::weak_ptr<Code>& dependent : std::exchange(assumption.dependents_, {})) {
    if (const std::shared_ptr<Code> code = dependent.lock()) retireLocked(*code, why);
  }
}

void Jit::retireLocked(Code& code, std::string_view why) {
  if (code.isRetired()) return;
  TieringState& state = *std::exchange(code.tieringState_, nullptr);
  state.target_ = state.fallback_;
  state.code_ = nullptr;
  state.resetCounts();

  code.retiredAt_ = ++version_;
  dead_.push_back(&code);
  ++stats_.retirements;
  stats_.liveBytes -= code.bytes().size();
  stats_.deadBytes += code.bytes().size();
  for (Context* context : contexts_) context->requestStop();
  if (options_.observer != nullptr) options_.observer->retired(code, why);
}

void Jit::freeUnusedCode() {
  const auto mayBeRunning = [&](const Code* code) {
    return std::ranges::any_of(contexts_, [&](const Context* context) {
      return (context->isWatching_ && context->acknowledged_ < code->retiredAt_) ||
             std::ranges::binary_search(context->pinned_, code);
    });
  };
  // The payloads' destructors run last, when the tables are consistent again.
  decltype(codeByAddress_) unused;
  std::erase_if(dead_, [&](const Code* code) {
    if (mayBeRunning(code)) return false;
    stats_.deadBytes -= code->bytes().size();
    unused.insert(codeByAddress_.extract(code->bytes().data()));
    return true;
  });
}

std::shared_ptr<const Code> Jit::codeAt(const void* address) const {
  const Lock lock(mutex_);
  const auto* byte = static_cast<const std::uint8_t*>(address);
  const auto after = codeByAddress_.upper_bound(byte);
  if (after == codeByAddress_.begin()) return nullptr;
  const auto& [start, code] = *std::prev(after);
  return byte < start + code->bytes().size() ? code : nullptr;
}

Stats Jit::stats() const {
  const Lock lock(mutex_);
  Stats stats = stats_;
  stats.version = version_;
  stats.deadFunctions = dead_.size();
  stats.liveFunctions = codeByAddress_.size() - dead_.size();
  stats.contextsInNativeCode = std::ranges::count_if(contexts_, [](const Context* context) {
    return context->isInNativeCode_.load(std::memory_order_relaxed);
  });
  return stats;
}

}  // namespace hotglass::runtime
