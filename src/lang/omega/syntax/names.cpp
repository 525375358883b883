#include "lang/omega/syntax/names.h"

#include "lang/omega/heap/heap.h"
#include "lang/omega/vm/builtins.h"
#include "lang/omega/vm/failure.h"

namespace hotglass::omega {
namespace {

String permanentString(std::string_view text) {
  return {{{.owner = Owner::Permanent}, text.size(), const_cast<char*>(text.data()), nullptr}};
}

std::size_t bytesOf(std::string_view text) { return sizeof(Name) + text.size(); }

}  // namespace

Names::Names(runtime::Jit& jit)
    : jit_(jit),
      memory_(kCapacity * sizeof(Name)),
      typeNames_{permanentString("number"), permanentString("symbol"), permanentString("string"),
                 permanentString("word"), permanentString("list")} {
  ids_.reserve(2 * std::size(kBuiltins));
  for (const BuiltinInfo& builtin : kBuiltins) (*this)[intern(builtin.name)].isPinned = true;
  for (int byte = 0; byte < kByteValues; ++byte) {
    characters_[byte] = static_cast<char>(byte);
    singleBytes_[byte] = permanentString({&characters_[byte], 1});
  }
}

Names::~Names() {
  for (const auto& [text, id] : ids_) std::destroy_at(&(*this)[id]);
}

NameId Names::intern(std::string_view text) {
  const std::lock_guard lock(mutex_);
  if (const auto found = ids_.find(text); found != ids_.end()) return found->second;
  if (ids_.size() == kCapacity) fail("there are too many different names");
  checkAffordable(bytes_);

  const NameId id = unused_.empty() ? static_cast<NameId>(ids_.size()) : unused_.back();
  Name& name = *new (&(*this)[id]) Name{std::string(text)};
  name.symbol = permanentString(name.text);
  try {
    ids_.emplace(name.text, id);
  } catch (const std::bad_alloc&) {
    std::destroy_at(&name);
    throw;
  }
  if (!unused_.empty()) unused_.pop_back();
  bytes_ += bytesOf(text);
  return id;
}

void Names::visitNamesOf(Value value, FunctionRef<void(Name&)> visit) const {
  if (isName(value.tag)) {
    visit((*this)[value.name()]);
  } else if (value.tag == Tag::Bind) {
    for (const NameId id : value.binder()->names()) visit((*this)[id]);
  } else if (value.tag == Tag::Symbol || value.tag == Tag::String) {
    // A string may be a name's symbol, or a slice of one.
    const auto text =
        Value::of(value.tag, value.string()->holder ? value.string()->holder : value.object());
    const std::size_t index =
        static_cast<std::size_t>(text.bits - symbolOf(NameId{}).bits) / sizeof(Name);
    if (index < kCapacity) visit((*this)[static_cast<NameId>(index)]);
  }
}

void Names::sweep(FunctionRef<void(NameId)> release) {
  const std::lock_guard lock(mutex_);
  unused_.reserve(unused_.size() + ids_.size());
  for (auto next = ids_.begin(); next != ids_.end();) {
    const auto entry = next++;
    const NameId id = entry->second;
    Name& name = (*this)[id];
    if (std::exchange(name.isMarked, false) || name.isPinned) continue;
    release(id);
    if (name.isAssumedNotLocal) jit_.invalidate(name.isNeverLocal, "a name was freed");
    bytes_ -= bytesOf(name.text);
    ids_.erase(entry);
    std::destroy_at(&name);
    unused_.push_back(id);
  }
  // The next must come well before the table is full.
  const std::size_t room = (kCapacity - ids_.size()) * sizeof(Name);
  sweepAtBytes_ =
      bytes_ + std::max(kLeastBytesBetweenSweeps, std::min<std::size_t>(bytes_, room / 2));
}

NameId Names::internLocal(std::string_view text) {
  const NameId id = intern(text);
  Name& name = (*this)[id];
  const std::lock_guard lock(mutex_);
  name.mayBeLocal = true;
  if (std::exchange(name.isAssumedNotLocal, false)) {
    jit_.invalidate(name.isNeverLocal, name.text + " may now be a local");
  }
  return id;
}

std::optional<NameId> Names::find(std::string_view text) const {
  const std::lock_guard lock(mutex_);
  const auto found = ids_.find(text);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<NameId> Names::find(Value symbol) const {
  if (symbol.object()->owner != Owner::Permanent) return find(symbol.text());
  return static_cast<NameId>((symbol.bits - symbolOf(NameId{}).bits) / sizeof(Name));
}

const String* Names::findString(std::string_view text) const {
  if (text.size() == 1) return stringOf(text[0]);
  const auto* found = std::ranges::find(typeNames_, text, &String::text);
  return found == typeNames_.end() ? nullptr : found;
}

runtime::Assumption* Names::assumeNeverLocal(NameId id) {
  Name& name = (*this)[id];
  const std::lock_guard lock(mutex_);
  if (name.mayBeLocal) return nullptr;
  name.isAssumedNotLocal = true;
  return &name.isNeverLocal;
}

}  // namespace hotglass::omega
