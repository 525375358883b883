#include "lang/omega/tabs/world.h"

#include "lang/omega/syntax/printer.h"
#include "lang/omega/vm/builtins.h"
#include "lang/omega/vm/failure.h"
#include "lang/omega/vm/routine.h"
#include "support/format.h"

namespace hotglass::omega {
namespace {

// The interpreter is slow, so a quote gets baseline code on its second call, out of a budget.
constexpr runtime::ParameterSetting kParameterDefaults[] = {
    {runtime::Parameter::CallThreshold, 2},
    {runtime::Parameter::LoopThreshold, 200},
    {runtime::Parameter::WorkPerCount, 10},
    {runtime::Parameter::BaselineBudget, 400'000},
    {runtime::Parameter::OptimizedBudget, 1'000'000},
    {runtime::Parameter::InlineTinySize, 12},
    {runtime::Parameter::InlineSize, 300},
    {runtime::Parameter::InlineLoopSize, 300},
    {runtime::Parameter::InlineSoftTotal, 1200},
    {runtime::Parameter::InlineHardTotal, 8000},
    {runtime::Parameter::InlineDepth, 100},
    {runtime::Parameter::InlineRecursiveSize, 400},
    {runtime::Parameter::InlineRecursiveDepth, 3}};

constexpr std::size_t kLabelBytes = 32;

std::string abbreviated(const Names& names, Value value) {
  std::string text = sourceOf(names, value, kLabelBytes + 1);
  return text.size() > kLabelBytes ? text.replace(kLabelBytes, 1, "...") : text;
}

}  // namespace

std::string labelOf(const Quote& quote) {
  if (quote.routine == nullptr) return "list";
  if (const String* name = quote.routine->name) return std::string(name->text());
  const Listing& listing = quote.routine->listing;
  if (!listing.isUsers) return listing.source ? "quote" : "list";
  return formatted("quote@{}", listing.line);
}

World::World(runtime::Options options, Streams streams)
    : jit(std::move(options), kParameterDefaults, *this),
      input(streams.input),
      output_(streams.output) {}

void World::write(std::string_view bytes) {
  const std::lock_guard lock(outputMutex_);
  if (bytes.size() == 1) {
    output_.put(bytes[0]);
  } else {
    output_.write(bytes);
  }
  if (output_.error() != 0) throw Failure{"the output cannot be written", {}, true};
}

void World::flush() {
  const std::lock_guard lock(outputMutex_);
  output_.flush();
}

bool World::outputHasFailed() {
  const std::lock_guard lock(outputMutex_);
  return output_.error() != 0;
}

runtime::Description World::describe(std::uint64_t position) const {
  const Quote& quote = *reinterpret_cast<const Quote*>(position >> kIndexBits);
  const std::size_t index = position % (1 << kIndexBits);
  return {quote.routine ? quote.routine->listing.spanOf(index) : Span{}, labelOf(quote),
          index < quote.length ? abbreviated(names, quote.data[index]) : "]"};
}

std::string World::nameAddress(std::uintptr_t address) const {
  for (const BuiltinInfo& builtin : kBuiltins) {
    if (builtin.function != nullptr &&
        reinterpret_cast<std::uintptr_t>(builtin.function) == address) {
      return std::string(builtin.name);
    }
  }
  return {};
}

}  // namespace hotglass::omega
