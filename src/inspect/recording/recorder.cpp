#include "inspect/recording/recorder.h"

#include <algorithm>

#include "runtime/code.h"

namespace hotglass::inspect {
namespace {

constexpr std::size_t kMaxColdUnits = 5000;
constexpr std::size_t kMaxEvents = 20'000;
constexpr std::uint64_t kMaxEventsPerGuard = 20;

std::uintptr_t addressOf(const runtime::Code& code) {
  return reinterpret_cast<std::uintptr_t>(code.bytes().data());
}

}  // namespace

Recorder::Turn::Turn(Recorder& recorder) : recorder_(recorder), lock_(recorder.mutex_) {
  if (!recorder.hasProgramEnded_) recorder.now_ = began_ - recorder.started_ - recorder.ownTime_;
  recorder.takeSamples();
}

Recorder::Recorder(Options options) : options_(std::move(options)) {
  if (options_.samples) sampler_.emplace();
}

void Recorder::prepare(runtime::Options& options) {
  if (!options_.stages) return;
  options.codegen.listPlacements = true;
  options.optimizer.afterPass = [this, earlier = options.optimizer.afterPass](
                                    std::string_view pass, const ir::Function& function) {
    if (earlier) earlier(pass, function);
    afterPass(pass, function);
  };
}

void Recorder::endProgram() {
  const Turn turn(*this);
  hasProgramEnded_ = true;
  recording_.elapsed = now_;
  sampler_.reset();
}

bool Recorder::hasCompiled(FunctionRef<bool(const Unit&)> matches) {
  const Turn turn(*this);
  return std::ranges::any_of(installed_, [&](const auto& each) { return matches(*each.second); }) ||
         std::ranges::any_of(recording_.units, [&](const auto& unit) { return matches(*unit); });
}

Recording Recorder::finish() {
  endProgram();
  hasFinished_ = true;
  for (std::size_t i = 0; i < charges_.size(); ++i) {
    const Tick& tick = recording_.ticks[i];
    recording_.sampledTime += tick.weight;
    if (tick.tier != Tier::Native && tick.tier != Tier::Runtime) continue;
    charges_[i].unit->timeByOffset[charges_[i].offset] += tick.weight;
  }
  for (auto& [address, unit] : installed_) recording_.units.push_back(std::move(unit));
  for (const std::shared_ptr<Unit>& unit : recording_.units) {
    unit->time = {};
    for (const auto& [offset, time] : unit->timeByOffset) unit->time += time;
  }
  std::ranges::sort(recording_.units, std::greater(),
                    [](const auto& unit) { return std::pair(unit->time, unit->number); });
  return std::move(recording_);
}

// Compilations

void Recorder::becameHot(std::string_view name, std::uint32_t count) {
  const Turn turn(*this);
  report({.kind = Event::Kind::Hot, .name = std::string(name), .count = count});
  underway_[std::this_thread::get_id()] = {.count = count, .recordingTime = turn.timeSoFar()};
}

void Recorder::afterPass(std::string_view pass, const ir::Function& function) {
  if (hasFinished_) return;
  const Turn turn(*this);
  Underway& underway = underway_[std::this_thread::get_id()];
  underway.stages.addPass(pass, function);
  underway.recordingTime += turn.timeSoFar();
}

std::shared_ptr<Unit> Recorder::makeUnit(const runtime::Compilation& compilation) {
  const auto& [function, code, address, sourceMap, time] = compilation;
  Underway underway = std::move(underway_[std::this_thread::get_id()]);
  underway_.erase(std::this_thread::get_id());
  auto unit = std::make_shared<Unit>(Unit{.name = function.name,
                                          .address = reinterpret_cast<std::uintptr_t>(address),
                                          .bytes = code.bytes.size(),
                                          .provenance = {function.origins, code.origins, sourceMap},
                                          .stages = std::move(underway.stages),
                                          .number = ++recording_.compilations,
                                          .count = underway.count,
                                          .compileTime = time - underway.recordingTime});
  if (options_.stages) unit->stages.addRegisters(function, code.placements);
  if (options_.assembly) {
    unit->assembly = listAssembly(
        {function.name, {address, unit->bytes}, code, sourceMap, function.onlyContext, &function},
        unit->provenance);
  }
  return unit;
}

void Recorder::compiled(const runtime::Compilation& compilation) {
  const runtime::Clock::time_point began = runtime::Clock::now() - compilation.time;
  const Turn turn(*this);
  const std::shared_ptr<Unit> unit = makeUnit(compilation);
  if (!charges_.empty() && charges_.back().sample.at >= began) {
    const auto& place = recording_.places.emplace_back(unit->provenance.firstStep());
    claimTicks(Tier::Compiler, &place, [&](const Sample& sample) { return sample.at < began; });
  }
  install(unit);
  recording_.compileTime += unit->compileTime;
  report({.kind = Event::Kind::Compiled,
          .name = unit->name,
          .unit = unit->number,
          .where = whereIs(unit->provenance.firstStep().span),
          .bytes = unit->bytes,
          .compileTime = unit->compileTime});
}

void Recorder::install(const std::shared_ptr<Unit>& unit) {
  const Unit* under = unitAt(unit->address);
  auto next = installed_.lower_bound(under != nullptr ? under->address : unit->address);
  while (next != installed_.end() && next->first < unit->address + unit->bytes) {
    keep(std::move(installed_.extract(next++).mapped()));
  }
  installed_.emplace(unit->address, unit);
}

// Ticks point into a unit that has any time.
void Recorder::keep(std::shared_ptr<Unit> unit) {
  const bool hasRoom = options_.assembly && recording_.units.size() < kMaxColdUnits;
  if (hasRoom || unit->time > Duration::zero()) recording_.units.push_back(std::move(unit));
}

Unit* Recorder::unitAt(std::uintptr_t address) const {
  const auto after = installed_.upper_bound(address);
  if (after == installed_.begin()) return nullptr;
  Unit& unit = *std::prev(after)->second;
  return address - unit.address < unit.bytes ? &unit : nullptr;
}

// Other events

void Recorder::bailedOut(std::string_view name, std::string_view why) {
  const Turn turn(*this);
  underway_.erase(std::this_thread::get_id());
  report({.kind = Event::Kind::Declined, .name = std::string(name), .why = std::string(why)});
}

void Recorder::deoptimized(const runtime::Code& code, const codegen::Safepoint& site) {
  const Turn turn(*this);
  Unit* unit = unitAt(addressOf(code));
  if (unit == nullptr) return;
  const codegen::CodeOrigin range = unit->provenance.rangeAt(site.offset - 1);
  Exits& exits = unit->exits[range.offset];
  ++recording_.exitCount;
  if (++exits.count == 1) exits.where = whereIs(unit->provenance.stepOf(range.origin).span);
  report({.kind = Event::Kind::Exited,
          .name = unit->name,
          .unit = unit->number,
          .where = exits.where,
          .why = std::string(site.reason.text),
          .count = exits.count});
}

void Recorder::retired(const runtime::Code& code, std::string_view why) {
  const Turn turn(*this);
  Unit* unit = unitAt(addressOf(code));
  if (unit == nullptr || hasProgramEnded_) return;
  unit->whyRetired = why;
  report({.kind = Event::Kind::Retired,
          .name = unit->name,
          .unit = unit->number,
          .why = unit->whyRetired});
}

void Recorder::report(Event event) {
  event.at = now_;
  if (options_.onEvent) options_.onEvent(event);
  ++recording_.eventCount;
  const bool isRepeat = event.kind == Event::Kind::Exited && event.count > kMaxEventsPerGuard;
  if (!isRepeat && recording_.events.size() < kMaxEvents) {
    recording_.events.push_back(std::move(event));
  }
}

// Samples

// This must come before any code is replaced, since a sample holds only addresses.
void Recorder::takeSamples() {
  while (const Sample* sample = sampler_ ? sampler_->take() : nullptr) {
    const bool isNative = unitAt(sample->instruction) != nullptr;
    const std::uintptr_t address = isNative ? sample->instruction : sample->runtimeCallSite;
    Unit* unit = unitAt(address);
    const std::uint32_t offset = unit != nullptr ? address - unit->address : 0;
    charges_.push_back({*sample, unit, offset});

    Tick& tick =
        recording_.ticks.emplace_back(Tick{sample->at - started_ - ownTime_, sample->weight});
    if (unit == nullptr) continue;
    unit->time += tick.weight;
    tick.tier = isNative ? Tier::Native : Tier::Runtime;
    tick.place = &unit->provenance.stepAt(offset);
  }
}

// Gives this thread's latest ticks to another owner, back to one whose owner is beyond doubt.
void Recorder::claimTicks(Tier tier, const Step* place, FunctionRef<bool(const Sample&)> isTooOld) {
  for (std::size_t i = charges_.size(); i-- > 0;) {
    if (charges_[i].sample.thread != std::this_thread::get_id()) continue;
    Tick& tick = recording_.ticks[i];
    const bool isInDoubt = tick.tier == Tier::Runtime || tick.tier == Tier::Other;
    if (!isInDoubt || isTooOld(charges_[i].sample)) return;
    tick.tier = tier;
    tick.place = place;
  }
}

void Recorder::interpreting(const runtime::SourceMap& sourceMap, std::uint64_t position) {
  const Turn turn(*this);
  Step& place = recording_.places.emplace_back(Step{sourceMap.describe(position)});
  place.piece = place.span;
  bool hasPassedRequest = false;
  claimTicks(Tier::Interpreter, &place, [&](const Sample& sample) {
    return std::exchange(hasPassedRequest, sample.opensRequest);
  });
}

}  // namespace hotglass::inspect
