// Where one tab, or one root unit, keeps its objects.
//
// Objects never move, because compiled code holds their addresses. Small ones share pages by size,
// and a page's mark bits double as its free list, so there is nothing to sweep. Allocating never
// collects: the tab does that between words, when every value is somewhere that it can find.
#pragma once

#include <array>
#include <bit>
#include <memory>
#include <new>
#include <vector>

#include "lang/omega/heap/memory_limit.h"
#include "lang/omega/heap/value.h"
#include "support/mapping.h"

namespace hotglass::omega {

struct Listing;

class Heap {
 public:
  // Cell k, counting from `cells`, is free if bit k is set.
  struct FreeCells {
    std::uint64_t free = 0;
    std::byte* cells = nullptr;
  };

  // Copying this much costs no more than sharing it.
  static constexpr std::size_t kCheapCopyBytes = 64;

  // A slice may keep this many times its own size alive.
  static constexpr std::size_t kMaxSliceWaste = 4;

  explicit Heap(Owner owner);
  ~Heap();

  Owner owner() const { return owner_; }

  // The caller fills in the elements, and the size of a big integer.
  String* newString(std::size_t length) { return newSequence<String>(length); }
  Quote* newQuote(std::size_t length) { return newSequence<Quote>(length); }
  Big* newBig(std::size_t limbs) { return allocate<Big>(limbs * sizeof(std::uint64_t)); }

  Binder* newBinder(std::span<const NameId> names);
  Big* newBig(std::span<const std::uint64_t> limbs, bool isNegative);
  Quote* newRange(std::int64_t first, std::int64_t end);
  String* newString(std::string_view text);
  Quote* newQuote(std::span<const Value> items);

  // These take amortized time in proportion to the shorter operand, unless the longer one has been
  // extended at the same end before, or is a slice that leaves out that end.
  String* concatenate(const String& head, const String& tail);
  Quote* concatenate(const Quote& head, const Quote& tail);
  Quote* append(const Quote& list, const Value& item);

  // These share the elements unless that would keep many dead ones alive.
  String* slice(String& whole, std::size_t start, std::size_t length);
  Quote* slice(Quote& whole, std::size_t start, std::size_t length);

  // Returns the greatest length that newQuote() does not reject outright.
  static std::size_t getMaxListLength() {
    return (getMemoryLimit() / kGranule * kGranule - sizeof(Quote)) / sizeof(Value);
  }

  // For compiled code, which makes short lists itself while there are free cells.
  static constexpr std::size_t cellBytesFor(std::size_t bytes) { return roundUp(bytes, kGranule); }
  const FreeCells& freeCellsOf(std::size_t cellBytes) const { return sizes_[cellBytes / kGranule]; }

  Routine& addRoutine(Quote& quote, Listing listing);
  std::span<const std::unique_ptr<Routine>> routines() const { return routines_; }

  // Counts memory elsewhere that only a collection can release.
  void charge(std::size_t bytes) { budget_ -= static_cast<std::ptrdiff_t>(bytes); }
  bool wantsCollection() const { return budget_ < 0; }

  // Since the last collection.
  std::size_t allocatedBytes() const { return fullBudget_ - budget_; }

  // A collection is one call of each of these, with mark() on every live object in between.
  // `rootBytes` stands for the rest of the work, which the next one should also be worth.
  void beginCollection();
  void endCollection(std::size_t rootBytes);

  // Returns false if the object was marked already.
  static bool mark(Object& object);

 private:
  static constexpr std::size_t kGranule = 16;
  static constexpr std::size_t kMaxCellBytes = 512;
  static constexpr std::size_t kPageBytes = 1 << 15;
  static constexpr std::size_t kCellsPerWord = 64;

  struct Page;

  // Hands out the unmarked cells of its pages, one word of marks at a time.
  struct SizeClass : FreeCells {
    std::size_t nextPage = 0;
    std::size_t nextWord = 0;
    std::vector<Page*> pages;
  };

  struct LargeObject {
    Object* object;
    std::size_t bytes;
  };

  template <class T>
  T* allocate(std::size_t extraBytes) {
    const std::size_t bytes = cellBytesFor(sizeof(T) + extraBytes);
    const bool isLarge = bytes > maxCellBytes_;
    T* object = new (isLarge ? allocateLarge(bytes) : allocateCell(bytes)) T;
    static_cast<Object&>(*object) = {.owner = owner_, .isLarge = isLarge};
    if constexpr (std::is_same_v<T, Quote>) object->routine = nullptr;
    return object;
  }

  template <class T>
  T* newSequence(std::size_t length) {
    T* sequence = allocate<T>(length * sizeof *sequence->data);
    sequence->length = length;
    sequence->data = reinterpret_cast<decltype(sequence->data)>(sequence + 1);
    sequence->holder = nullptr;
    return sequence;
  }

  void* allocateCell(std::size_t bytes) {
    SizeClass& size = sizes_[bytes / kGranule];
    if (size.free == 0) refill(size, bytes);
    const int cell = std::countr_zero(size.free);
    size.free &= size.free - 1;
    return size.cells + cell * bytes;
  }

  template <class T, class Element>
  T* newView(Object* holder, Element* data, std::size_t length);
  template <class T>
  T* allocateInBuffer(std::size_t frontCapacity, std::size_t length, std::size_t backCapacity);
  template <class T, class Element>
  T* appendElements(const T& head, std::span<const Element> tail);
  template <class T, class Element>
  T* prependElements(std::span<const Element> head, const T& tail);
  template <class T>
  T* concatenateAny(const T& head, const T& tail);
  template <class T>
  T* sliceAny(T& whole, std::size_t start, std::size_t length);

  void refill(SizeClass& size, std::size_t bytes);
  Page* newPage(std::size_t cellBytes);
  void* allocateLarge(std::size_t bytes);
  static bool isMarked(const Object& object);
  std::size_t recyclePages();
  std::size_t recycleLargeObjects();
  void releaseSpares();

  const Owner owner_;
  const std::size_t maxCellBytes_;
  std::ptrdiff_t fullBudget_;
  std::ptrdiff_t budget_ = fullBudget_;
  std::array<SizeClass, kMaxCellBytes / kGranule + 1> sizes_;
  std::vector<Mapping> chunks_;
  std::vector<std::byte*> emptyPages_;
  std::vector<LargeObject> largeObjects_;

  // Dead large objects, by size. malloc would return them to the system, only to fault them in
  // again a moment later.
  std::vector<std::vector<void*>> spares_;
  std::size_t spareBytes_ = 0;
  std::vector<std::unique_ptr<Routine>> routines_;
};

struct alignas(16) Heap::Page {
  static constexpr int kReciprocalBits = 32;

  static Page& of(const Object& object) {
    return *reinterpret_cast<Page*>(reinterpret_cast<std::uintptr_t>(&object) & ~(kPageBytes - 1));
  }

  std::byte* cells() { return reinterpret_cast<std::byte*>(this + 1); }
  std::size_t cellOf(const Object& object) {
    return (reinterpret_cast<const std::byte*>(&object) - cells()) * reciprocal >> kReciprocalBits;
  }

  std::size_t cellCount;
  std::size_t reciprocal;  // Of the size of a cell, rounded up.
  std::array<std::uint64_t, kPageBytes / kGranule / kCellsPerWord> marks{};
};

inline bool Heap::mark(Object& object) {
  if (object.isLarge) {
    if (object.isMarked) return false;
    object.isMarked = true;
    return true;
  }
  Page& page = Page::of(object);
  const std::size_t cell = page.cellOf(object);
  std::uint64_t& word = page.marks[cell / kCellsPerWord];
  const std::uint64_t bit = std::uint64_t{1} << cell % kCellsPerWord;
  return (std::exchange(word, word | bit) & bit) == 0;
}

}  // namespace hotglass::omega
