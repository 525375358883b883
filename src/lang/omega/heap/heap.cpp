#include "lang/omega/heap/heap.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "lang/omega/vm/routine.h"

namespace hotglass::omega {
namespace {

// Short-lived garbage should be reused while it is still in the cache.
constexpr std::size_t kMinimumBudget = 1 << 20;

// Up to this much, a heap may hold twice its live data in garbage; beyond it, only as much again.
constexpr std::size_t kMaxExtraBudget = 32 << 20;

constexpr std::size_t kFirstChunkBytes = 2 << 20;
constexpr std::size_t kLaterChunkBytes = 16 << 20;

constexpr std::size_t kMinBufferBytes = 48;

// A concatenation extends its tail if that is more than this many times as long as its head.
// Otherwise copying the tail costs a constant for each element of the head.
constexpr std::size_t kPrependLengthRatio = 4;

constexpr std::size_t kMaxIdleSpareBytes = 32 << 20;

// Large sizes are rounded up to one of four steps between two powers of two.
constexpr int kStepBits = 2;

int stepShift(std::size_t bytes) { return std::bit_width(bytes - 1) - 1 - kStepBits; }
std::size_t roundToStep(std::size_t bytes) {
  return roundUp(bytes, std::size_t{1} << stepShift(bytes));
}
std::size_t stepOf(std::size_t bytes) {
  return (stepShift(bytes) << kStepBits) + ((bytes - 1) >> stepShift(bytes));
}

// Most words of marks are full or empty, and counting bits may be a library call.
std::size_t countOnes(std::uint64_t word) {
  return word == 0 ? 0 : word == UINT64_MAX ? 64 : std::popcount(word);
}

// A few elements are not worth a call, and have often just been stored one at a time, which a wide
// load would have to wait for.
[[gnu::always_inline]] inline void copyElements(std::span<const Value> from, Value* to) {
  constexpr std::size_t kFewItems = 8;
  if (from.size() > kFewItems) return (void)std::memcpy(to, from.data(), from.size_bytes());
  for (const Value& item : from) to++->set(item);
}

[[gnu::always_inline]] inline void copyElements(std::span<const char> from, char* to) {
  if (from.size() > 3) return (void)std::memcpy(to, from.data(), from.size());
  if (from.empty()) return;
  for (const std::size_t i : {std::size_t{0}, from.size() / 2, from.size() - 1}) to[i] = from[i];
}

template <class Element>
Element* elementsOf(Buffer* buffer) {
  return reinterpret_cast<Element*>(buffer + 1);
}

template <class Element>
std::span<const Element> getElements(const Sequence<Element>& sequence) {
  return {sequence.data, sequence.length};
}

// Returns null if the elements of `sequence` are not in a buffer.
template <class Element>
Buffer* getBuffer(const Sequence<Element>& sequence) {
  Object* holder = sequence.holder;
  return holder != nullptr && holder->isBuffer ? static_cast<Buffer*>(holder) : nullptr;
}

// These return how many elements can be added to one end of `sequence` without copying it.
template <class Element>
std::size_t getFrontCapacity(const Sequence<Element>& sequence) {
  Buffer* buffer = getBuffer(sequence);
  const bool isAtBegin = buffer && sequence.data == elementsOf<Element>(buffer) + buffer->begin;
  return isAtBegin ? buffer->begin : 0;
}

template <class Element>
std::size_t getBackCapacity(const Sequence<Element>& sequence) {
  Buffer* buffer = getBuffer(sequence);
  const bool isAtEnd =
      buffer && sequence.data + sequence.length == elementsOf<Element>(buffer) + buffer->end;
  return isAtEnd ? buffer->capacity - buffer->end : 0;
}

// The first extension of a sequence is an exact copy, and only the second allocates spare capacity.
// The flag is read from the holder so that slices inherit it, also those that compiled code makes.
template <class Element>
bool shouldAllocateBuffer(const Sequence<Element>& sequence, std::span<const Element> addition) {
  const std::size_t length = sequence.length + addition.size();
  // A string that grows by single bytes is short only for a moment.
  const bool isLongEnough = length * sizeof(Element) > Heap::kCheapCopyBytes ||
                            (addition.size_bytes() == 1 && length > 4);
  return isLongEnough && (sequence.holder ? sequence.holder->wasExtended : sequence.wasExtended);
}

}  // namespace

// A unit is small and never collected, so pages would only waste memory.
Heap::Heap(Owner owner)
    : owner_(owner),
      maxCellBytes_(owner == Owner::Tab ? kMaxCellBytes : 0),
      fullBudget_(kMinimumBudget) {}

Heap::~Heap() {
  routines_.clear();
  for (const LargeObject& large : largeObjects_) std::free(large.object);
  releaseSpares();
}

Big* Heap::newBig(std::span<const std::uint64_t> limbs, bool isNegative) {
  Big* big = newBig(limbs.size());
  big->size = isNegative ? -std::ssize(limbs) : std::ssize(limbs);
  std::ranges::copy(limbs, big->limbs());
  return big;
}

Quote* Heap::newRange(std::int64_t first, std::int64_t end) {
  Quote* list = newQuote(end - first);
  for (Value& item : list->items()) item = Value::small(first++);
  return list;
}

Binder* Heap::newBinder(std::span<const NameId> names) {
  auto* binder = allocate<Binder>(names.size_bytes());
  binder->count = names.size();
  std::ranges::copy(names, binder->names().begin());
  return binder;
}

String* Heap::newString(std::string_view text) {
  String* string = newString(text.size());
  copyElements(text, string->data);
  return string;
}

Quote* Heap::newQuote(std::span<const Value> items) {
  Quote* quote = newQuote(items.size());
  copyElements(items, quote->data);
  return quote;
}

template <class T, class Element>
T* Heap::newView(Object* holder, Element* data, std::size_t length) {
  T* view = allocate<T>(0);
  view->length = length;
  view->data = data;
  view->holder = holder;
  return view;
}

// Returns a sequence of `length` uninitialized elements, with at least the given spare capacities.
template <class T>
T* Heap::allocateInBuffer(std::size_t frontCapacity, std::size_t length, std::size_t backCapacity) {
  using Element = std::remove_pointer_t<decltype(T::data)>;
  const std::size_t capacity =
      std::max(frontCapacity + length + backCapacity, kMinBufferBytes / sizeof(Element));
  auto* buffer = allocate<Buffer>(capacity * sizeof(Element));
  buffer->isBuffer = buffer->wasExtended = true;
  buffer->capacity = capacity;
  buffer->begin = frontCapacity;
  buffer->end = frontCapacity + length;
  return newView<T>(buffer, elementsOf<Element>(buffer) + frontCapacity, length);
}

// A new buffer keeps the spare capacity of the opposite end, here and in prependElements(), so that
// growth at both ends in turn is amortized too.
template <class T, class Element>
T* Heap::appendElements(const T& head, std::span<const Element> tail) {
  const std::size_t length = head.length + tail.size();
  T* result = nullptr;
  if (Buffer* buffer = getBuffer(head); buffer && tail.size() <= getBackCapacity(head)) {
    result = newView<T>(buffer, head.data, length);
    buffer->end += tail.size();
  } else {
    result = shouldAllocateBuffer(head, tail)
                 ? allocateInBuffer<T>(std::min(getFrontCapacity(head), length), length, length)
                 : newSequence<T>(length);
    result->wasExtended = tail.size() <= head.length;
    copyElements(getElements(head), result->data);
  }
  copyElements(tail, result->data + head.length);
  return result;
}

template <class T, class Element>
T* Heap::prependElements(std::span<const Element> head, const T& tail) {
  const std::size_t length = head.size() + tail.length;
  T* result = nullptr;
  if (Buffer* buffer = getBuffer(tail); buffer && head.size() <= getFrontCapacity(tail)) {
    result = newView<T>(buffer, tail.data - head.size(), length);
    buffer->begin -= head.size();
  } else {
    result = shouldAllocateBuffer(tail, head)
                 ? allocateInBuffer<T>(length, length, std::min(getBackCapacity(tail), length))
                 : newSequence<T>(length);
    result->wasExtended = true;
    copyElements(getElements(tail), result->data + head.size());
  }
  copyElements(head, result->data);
  return result;
}

template <class T>
T* Heap::concatenateAny(const T& head, const T& tail) {
  const bool isPrepend = tail.length * sizeof *tail.data > kCheapCopyBytes &&
                         tail.length > kPrependLengthRatio * head.length;
  return isPrepend ? prependElements(getElements(head), tail)
                   : appendElements(head, getElements(tail));
}

String* Heap::concatenate(const String& head, const String& tail) {
  return concatenateAny(head, tail);
}

Quote* Heap::concatenate(const Quote& head, const Quote& tail) {
  return concatenateAny(head, tail);
}

Quote* Heap::append(const Quote& list, const Value& item) {
  return appendElements(list, std::span(&item, 1));
}

template <class T>
T* Heap::sliceAny(T& whole, std::size_t start, std::size_t length) {
  Object* holder = whole.holder ? whole.holder : &whole;
  const std::size_t held =
      holder->isBuffer ? static_cast<Buffer*>(holder)->end : static_cast<T*>(holder)->length;
  if (length * sizeof *whole.data > kCheapCopyBytes && length * kMaxSliceWaste >= held) {
    return newView<T>(holder, whole.data + start, length);
  }
  T* copy = newSequence<T>(length);
  copyElements({whole.data + start, length}, copy->data);
  return copy;
}

String* Heap::slice(String& whole, std::size_t start, std::size_t length) {
  return sliceAny(whole, start, length);
}

Quote* Heap::slice(Quote& whole, std::size_t start, std::size_t length) {
  return sliceAny(whole, start, length);
}

Routine& Heap::addRoutine(Quote& quote, Listing listing) {
  charge(sizeof(Routine) + quote.length + listing.tokens.size() * sizeof(Listing::Token));
  routines_.push_back(std::make_unique<Routine>(&quote, std::move(listing)));
  quote.routine = routines_.back().get();
  return *quote.routine;
}

void Heap::refill(SizeClass& size, std::size_t bytes) {
  while (size.free == 0) {
    if (size.nextPage == size.pages.size()) size.pages.push_back(newPage(bytes));
    Page& page = *size.pages[size.nextPage];
    const std::size_t first = size.nextWord * kCellsPerWord;
    const std::size_t left = page.cellCount - first;
    size.cells = page.cells() + first * bytes;
    size.free = ~page.marks[size.nextWord++];
    if (left < kCellsPerWord) size.free &= (std::uint64_t{1} << left) - 1;
    if (left <= kCellsPerWord) {
      ++size.nextPage;
      size.nextWord = 0;
    }
  }
  charge(countOnes(size.free) * bytes);
}

Heap::Page* Heap::newPage(std::size_t cellBytes) {
  if (emptyPages_.empty()) {
    checkAffordable(chunks_.size() * kLaterChunkBytes / 2);
    const bool isFirst = chunks_.empty();
    const Mapping& chunk = chunks_.emplace_back(isFirst ? kFirstChunkBytes : kLaterChunkBytes);
    // A heap that has outgrown one chunk would spend much of its time on page faults.
    if (!isFirst) madvise(chunk.data(), chunk.size(), MADV_HUGEPAGE);
    const auto start = reinterpret_cast<std::uintptr_t>(chunk.data());
    for (auto page = (start + chunk.size()) / kPageBytes - 1; page * kPageBytes >= start; --page) {
      emptyPages_.push_back(reinterpret_cast<std::byte*>(page * kPageBytes));
    }
  }
  std::byte* memory = emptyPages_.back();
  emptyPages_.pop_back();
  return new (memory) Page{.cellCount = (kPageBytes - sizeof(Page)) / cellBytes,
                           .reciprocal = (std::size_t{1} << Page::kReciprocalBits) / cellBytes + 1};
}

void* Heap::allocateLarge(std::size_t bytes) {
  checkAffordable(bytes);
  bytes = roundToStep(bytes);
  const std::size_t step = stepOf(bytes);
  if (step >= spares_.size()) spares_.resize(step + 1);

  // First, so that nothing leaks if there is no room in the list.
  if (largeObjects_.size() == largeObjects_.capacity()) {
    largeObjects_.reserve(2 * largeObjects_.size() + 1);
  }
  void* memory = nullptr;
  if (spares_[step].empty()) {
    memory = std::malloc(bytes);
    if (memory == nullptr) throw MemoryRefused();
  } else {
    memory = spares_[step].back();
    spares_[step].pop_back();
    spareBytes_ -= bytes;
  }
  largeObjects_.push_back({static_cast<Object*>(memory), bytes});
  charge(bytes);
  return memory;
}

void Heap::beginCollection() {
  for (SizeClass& size : sizes_) {
    for (Page* page : size.pages) page->marks = {};
    size.free = size.nextPage = size.nextWord = 0;
  }
}

bool Heap::isMarked(const Object& object) {
  if (object.isLarge) return object.isMarked;
  Page& page = Page::of(object);
  const std::size_t cell = page.cellOf(object);
  return (page.marks[cell / kCellsPerWord] >> cell % kCellsPerWord & 1) != 0;
}

void Heap::endCollection(std::size_t rootBytes) {
  std::erase_if(routines_, [](const auto& routine) { return !isMarked(*routine->quote); });
  const std::size_t liveBytes =
      recyclePages() + recycleLargeObjects() + routines_.size() * sizeof(Routine);
  budget_ = fullBudget_ =
      std::max(kMinimumBudget, liveBytes + std::min(liveBytes, kMaxExtraBudget) + rootBytes);
  checkAffordable(liveBytes);
}

// Returns the bytes that are live.
std::size_t Heap::recyclePages() {
  std::size_t liveBytes = 0;
  for (std::size_t granules = 0; granules < sizes_.size(); ++granules) {
    std::erase_if(sizes_[granules].pages, [&](Page* page) {
      std::size_t liveCells = 0;
      for (const std::uint64_t word : page->marks) liveCells += countOnes(word);
      liveBytes += liveCells * granules * kGranule;
      if (liveCells == 0) emptyPages_.push_back(reinterpret_cast<std::byte*>(page));
      return liveCells == 0;
    });
  }
  return liveBytes;
}

// Likewise.
std::size_t Heap::recycleLargeObjects() {
  if (spareBytes_ > kMaxIdleSpareBytes) releaseSpares();  // A whole cycle has not needed them.
  std::size_t liveBytes = 0;
  std::erase_if(largeObjects_, [&](const LargeObject& large) {
    if (!large.object->isMarked) {
      try {
        spares_[stepOf(large.bytes)].push_back(large.object);
        spareBytes_ += large.bytes;
      } catch (const std::bad_alloc&) {
        std::free(large.object);
      }
      return true;
    }
    large.object->isMarked = false;
    liveBytes += large.bytes;
    return false;
  });
  return liveBytes;
}

void Heap::releaseSpares() {
  for (std::vector<void*>& spares : spares_) {
    for (void* memory : spares) std::free(memory);
    spares.clear();
  }
  spareBytes_ = 0;
}

}  // namespace hotglass::omega
