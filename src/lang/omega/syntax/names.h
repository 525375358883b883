// The names that programs have mentioned, numbered once for all tabs.
//
// A program can make names without end, so now and then a collection frees those that it has not
// found, and their numbers are used again. It can do that only while there is a single tab.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "lang/omega/heap/value.h"
#include "runtime/jit.h"
#include "support/function_ref.h"
#include "support/mapping.h"

namespace hotglass::omega {

struct Name {
  std::string text;
  String symbol;

  // Whether a quote in root has ever looked it up. A tab that defines it cannot share root's code.
  std::atomic<bool> isUsedByRoot = false;
  runtime::Assumption keepsRootMeaning;  // For that shared code.

  // Most names never appear in `{ }` or after `->`, so code need not look for such a local.
  bool mayBeLocal = false;
  bool isAssumedNotLocal = false;
  runtime::Assumption isNeverLocal;

  bool isPinned = false;  // A built-in's name, and one that root has had, is never freed.
  bool isMarked = false;
};

// Two permanent strings, or two permanent symbols, are equal only if they are the same object.
class Names {
 public:
  static constexpr std::size_t kCapacity = 1 << 21;

  explicit Names(runtime::Jit& jit);
  ~Names();

  Name& operator[](NameId id) const { return reinterpret_cast<Name*>(memory_.data())[indexOf(id)]; }

  NameId intern(std::string_view text);
  NameId internLocal(std::string_view text);
  std::optional<NameId> find(std::string_view text) const;
  std::optional<NameId> find(Value symbol) const;

  // Null if the name may be a local's.
  runtime::Assumption* assumeNeverLocal(NameId id);

  Value symbolOf(NameId id) const { return Value::of(Tag::Symbol, &(*this)[id].symbol); }

  // Permanent strings. Those for successive bytes, and for successive tags from Big on, are
  // adjacent.
  const String* stringOf(std::uint8_t byte) const { return &singleBytes_[byte]; }
  const String* typeNameOf(Tag tag) const {
    return &typeNames_[std::max(static_cast<int>(tag) - static_cast<int>(Tag::Big), 0)];
  }
  const String* findString(std::string_view text) const;  // Or null.

  // An item as it is once it has been taken out of its quote.
  Value takeOut(Value item) const { return isName(item.tag) ? symbolOf(item.name()) : item; }

  // Visits the names that an item or a value mentions itself, and not through the items of a list.
  void visitNamesOf(Value value, FunctionRef<void(Name&)> visit) const;

  bool wantsSweep() const { return bytes_ > sweepAtBytes_; }

  // Frees each name that is neither marked nor pinned, after `release` has seen it.
  void sweep(FunctionRef<void(NameId)> release);

 private:
  static constexpr std::size_t kLeastBytesBetweenSweeps = 4 << 20;
  static constexpr int kByteValues = 256;

  runtime::Jit& jit_;
  Mapping memory_;  // Names never move, so reading one needs no lock.
  mutable std::mutex mutex_;
  std::unordered_map<std::string_view, NameId> ids_;
  std::vector<NameId> unused_;
  std::atomic<std::size_t> bytes_ = 0;
  std::atomic<std::size_t> sweepAtBytes_ = kLeastBytesBetweenSweeps;
  std::array<char, kByteValues> characters_;
  std::array<String, kByteValues> singleBytes_;
  std::array<String, 5> typeNames_;
};

}  // namespace hotglass::omega
