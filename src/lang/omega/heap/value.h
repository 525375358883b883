// omega's values. A small integer uses all 64 bits, so a value is a tag and a payload.
//
// A quote is both a list and its own bytecode: the interpreter walks its items.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace hotglass::omega {

struct Routine;

enum class NameId : std::uint32_t {};

// Compiled code tests ranges of these, so their order matters.
enum class Tag : std::int64_t {
  Unbound,  // No value. Zeroed memory is full of these.
  Small,
  Big,
  Symbol,
  String,
  Bind,  // { a b }
  Quote,
  Builtin,  // Only as the meaning of a name.

  // Only inside a quote. The payload is a NameId.
  Word,
  Define,  // :name
  Assign,  // ->name
};

constexpr bool isInteger(Tag tag) { return tag == Tag::Small || tag == Tag::Big; }
constexpr bool isObject(Tag tag) { return tag >= Tag::Big && tag <= Tag::Quote; }
constexpr bool isName(Tag tag) { return tag >= Tag::Word; }

// Whether running an item does nothing but push it.
constexpr bool isLiteral(Tag tag) { return !isName(tag) && tag != Tag::Bind; }

// Whose object it is: the running tab's, the name table's, or else a root unit's.
enum class Owner : std::uint32_t { Tab, Permanent, FirstUnit };

struct Object {
  Owner owner;
  bool isLarge;
  bool isMarked;  // Large objects only; the others have a bit in their page.
  bool isBuffer;
  bool wasExtended : 1;        // Holds the result of extending a sequence, which may well recur.
  bool isFlat : 1;             // A list in which a collection has found no objects.
  std::uint8_t earlyRuns : 6;  // Of a list that has no routine yet.
};

// Storage for lists or strings that grow at either end. Elements in [begin, end) never change, and
// each sequence sees only its own part of them. So appending to a sequence that stops at `end`, or
// prepending to one that starts at `begin`, needs no copy. All fields count elements.
struct Buffer : Object {
  std::size_t capacity;
  std::size_t end;
  std::size_t begin;
  std::size_t tracedBegin;  // The range that the current collection has traced.
  std::size_t tracedEnd;
};

template <class Element>
struct Sequence : Object {
  std::size_t length;
  Element* data;
  Object* holder;  // Where the elements are, or null if they follow this object.
};

struct String : Sequence<char> {
  std::string_view text() const { return {data, length}; }
};

// Most texts that differ do so at one end, and most are short, so few comparisons need a call.
inline bool isSameText(std::string_view a, std::string_view b) {
  constexpr std::size_t kEnd = 4;
  const std::size_t size = b.size();
  if (a.size() != size) return false;
  if (size < kEnd) {
    return size == 0 || (a.back() == b.back() && a[0] == b[0] && a[size / 2] == b[size / 2]);
  }
  const auto agreeAt = [&](std::size_t start) {
    return std::memcmp(&a[start], &b[start], kEnd) == 0;
  };
  return agreeAt(size - kEnd) && agreeAt(0) && (size <= 2 * kEnd || a == b);
}

struct Big : Object {
  std::int64_t size;  // In limbs, and negative for a negative number.

  std::uint64_t* limbs() { return reinterpret_cast<std::uint64_t*>(this + 1); }
};

struct Binder : Object {
  std::size_t count;

  std::span<NameId> names() { return {reinterpret_cast<NameId*>(this + 1), count}; }
};

struct Quote;

struct Value {
  Tag tag;
  std::int64_t bits;

  static constexpr Value small(std::int64_t number) { return {Tag::Small, number}; }
  static constexpr Value truth(bool holds) { return small(holds ? 1 : 0); }
  static Value of(Tag tag, const Object* object) {
    return {tag, reinterpret_cast<std::intptr_t>(object)};
  }
  static Value of(const Quote* quote);
  static Value of(const String* string) { return of(Tag::String, string); }

  Object* object() const { return reinterpret_cast<Object*>(bits); }
  String* string() const { return reinterpret_cast<String*>(bits); }  // Or a symbol's name.
  Quote* quote() const { return reinterpret_cast<Quote*>(bits); }
  Big* big() const { return reinterpret_cast<Big*>(bits); }
  Binder* binder() const { return reinterpret_cast<Binder*>(bits); }
  NameId name() const { return static_cast<NameId>(bits); }
  std::string_view text() const { return string()->text(); }

  // Assignment would be one wide load, which stalls if the fields have just been stored singly.
  void set(const Value& other) {
    tag = other.tag;
    bits = other.bits;
  }

  bool operator==(const Value&) const = default;  // Identity.
};

struct Quote : Sequence<Value> {
  Routine* routine;  // Null for a list that has hardly been run.

  std::span<Value> items() const { return {data, length}; }
};

inline Value Value::of(const Quote* quote) { return of(Tag::Quote, quote); }

// The number of items in a list, or of bytes in a string.
inline std::int64_t lengthOf(Value sequence) {
  return sequence.tag == Tag::String ? sequence.string()->length : sequence.quote()->length;
}

}  // namespace hotglass::omega
