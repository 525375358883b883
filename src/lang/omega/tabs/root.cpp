#include "lang/omega/tabs/root.h"

#include <algorithm>
#include <system_error>
#include <thread>

#include "lang/omega/heap/copier.h"
#include "lang/omega/tabs/tab.h"
#include "lang/omega/tabs/world.h"
#include "support/format.h"

namespace hotglass::omega {
namespace {

constexpr const char* kCore = R"([ 1 + ] :inc
[ 1 - ] :dec
[ dup * ] :sq
[ 0 swap [ + ] each ] :sum
[ { l acc q } l [ acc swap q do ->acc ] each acc ] :fold
[ swap str swap pad ] :fmt
[ hex "0x" swap cat ] :>hex
)";

constexpr std::chrono::microseconds kRetryInterval{200};

Failure unchanged(std::string_view unit, Failure cause) {
  cause.message = formatted("root unchanged, {}: {}", unit, cause.message);
  return cause;
}

std::string stemOf(std::string_view path) {
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return std::string(file.substr(0, file.rfind('.')));
}

UnitText readUnit(const std::string& path) {
  try {
    return {stemOf(path), readSource(path), Provenance::User, path};
  } catch (const std::system_error& error) {
    throw unchanged(stemOf(path), {error.what()});
  }
}

std::vector<std::shared_ptr<Unit>> unitsOf(std::shared_ptr<Unit> root) {
  std::vector<std::shared_ptr<Unit>> units;
  for (; root != nullptr; root = root->previous) units.push_back(root);
  std::ranges::reverse(units);
  return units;
}

}  // namespace

Root::Root(World& world) : world_(world) {}

Root::~Root() { builder_.reset(); }

void Root::buildCore(Tab& fresh) {
  const UnitText core{"core", makeSource("<core>", kCore), Provenance::Program};
  publish(build(fresh, nullptr, {&core, 1}));
  fresh.catchUpWithRoot();
}

void Root::addFile(Tab& caller, const std::string& path) {
  rebuild(caller, [&](Texts& texts) {
    texts.push_back(readUnit(path));
    return texts.size() - 1;
  });
}

void Root::setUnit(Tab& caller, std::string_view name, std::string_view text) {
  rebuild(caller, [&](Texts& texts) {
    const std::size_t index = std::ranges::find(texts, name, &UnitText::name) - texts.begin();
    if (index == texts.size()) texts.push_back({std::string(name)});
    texts[index].source = makeSource(formatted("<{}>", name), std::string(text));
    texts[index].provenance = Provenance::Program;
    return index;
  });
}

// If no file has changed, everything runs again.
void Root::rereadFiles(Tab& caller) {
  rebuild(caller, [&](Texts& texts) {
    std::optional<std::size_t> firstChanged;
    for (std::size_t i = 0; i < texts.size(); ++i) {
      if (texts[i].path.empty()) continue;
      const UnitText old = std::exchange(texts[i], readUnit(texts[i].path));
      if (!firstChanged && old.source->text != texts[i].source->text) firstChanged = i;
    }
    return firstChanged.value_or(0);
  });
}

void Root::rebuild(Tab& caller, FunctionRef<std::size_t(Texts&)> edit) {
  if (isBuilder(caller)) fail("root is already being rebuilt");
  std::unique_lock turn(rebuilding_, std::defer_lock);
  caller.waitUntil([&] {
    if (!turn.try_lock()) std::this_thread::sleep_for(kRetryInterval);
    return turn.owns_lock();
  });

  const std::vector<std::shared_ptr<Unit>> units = unitsOf(latest());
  Texts texts;
  for (const auto& unit : units) texts.push_back(unit->text);
  const std::size_t first = edit(texts);

  if (builder_ == nullptr) builder_ = std::make_unique<Tab>(world_, caller.number);
  builderAddress_ = builder_.get();
  builder_->number = caller.number;
  caller.whileBlocked([&] {
    publish(
        build(*builder_, first == 0 ? nullptr : units[first - 1], std::span(texts).subspan(first)));
  });
  caller.catchUpWithRoot();
}

std::shared_ptr<Unit> Root::build(Tab& builder, std::shared_ptr<Unit> kept,
                                  std::span<const UnitText> texts) {
  const auto reset = [&](const Definitions& definitions) {
    builder.stack.assign({});
    builder.dictionary.restore(definitions);
  };
  builder.run([&] {
    for (const UnitText& text : texts) {
      try {
        builder.attend();
        builder.collectIfDue();
        builder.hold(kept);
        reset(kept ? kept->definitions : Definitions{});
        builder.interpreter.call(
            Value::of(parse(builder.heap, world_.names, text.source, text.provenance)));
      } catch (const Failure& failure) {
        reset({});
        throw unchanged(text.name, failure);
      }
      kept = freeze(builder.dictionary.definitions(), text, kept);
    }
    reset({});
  });
  return kept;
}

// Whatever the definitions use of the old root is copied too, so that no root keeps an older one.
std::shared_ptr<Unit> Root::freeze(const Definitions& definitions, const UnitText& text,
                                   std::shared_ptr<Unit> previous) {
  std::vector<Owner> kept;
  for (const auto& earlier : unitsOf(previous)) kept.push_back(earlier->heap.owner());
  const auto owner = static_cast<Owner>(indexOf(Owner::FirstUnit) + unitsBuilt_++);
  auto unit = std::make_shared<Unit>(text, std::move(previous), owner);

  const auto pin = [](Name& name) { name.isPinned = true; };
  Copier copier(unit->heap, std::move(kept));
  for (const Definition& definition : definitions) {
    const Value value = copier.copy(definition.value);
    unit->definitions.push_back({definition.name, value});
    unit->meanings.emplace(definition.name, value);
    pin(world_.names[definition.name]);
    world_.names.visitNamesOf(value, pin);
  }
  for (const auto& routine : unit->heap.routines()) {
    if (const String* name = routine->name) world_.names.visitNamesOf(Value::of(name), pin);
    for (const Value item : routine->quote->items()) {
      world_.names.visitNamesOf(item, pin);
      if (item.tag == Tag::Word) world_.names[item.name()].isUsedByRoot = true;
    }
  }
  return unit;
}

// No tab can adopt the new root, and so compile against it, until every tab has been alerted and
// the old code has been retired.
void Root::publish(const std::shared_ptr<Unit>& root) {
  const std::lock_guard lock(mutex_);
  const std::shared_ptr<Unit> old = std::exchange(latest_, root);
  latestAddress_ = root.get();
  if (old == nullptr) return;

  for (Tab* tab : tabs_) tab->interrupt();
  forEachChangedName(old.get(), root.get(), [&](NameId id) {
    Name& name = world_.names[id];
    if (name.isUsedByRoot) world_.jit.invalidate(name.keepsRootMeaning, name.text + " was rebuilt");
  });
  const auto remaining = unitsOf(root);
  for (const auto& unit : unitsOf(old)) {
    if (std::ranges::count(remaining, unit) != 0) continue;
    world_.jit.invalidate(unit->isNotReplaced, formatted("unit {} was rebuilt", unit->text.name));
  }
}

std::shared_ptr<Unit> Root::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

void Root::subscribe(Tab& tab) {
  const std::lock_guard lock(mutex_);
  tabs_.push_back(&tab);
}

void Root::unsubscribe(Tab& tab) {
  const std::lock_guard lock(mutex_);
  std::erase(tabs_, &tab);
}

void Root::alertTabs() {
  const std::lock_guard lock(mutex_);
  for (Tab* tab : tabs_) tab->interrupt();
}

void Root::alertBuilder() const {
  if (Tab* builder = builderAddress_) builder->interrupt();
}

}  // namespace hotglass::omega
