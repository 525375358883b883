#include "lang/forth/vm/dictionary.h"

#include <algorithm>
#include <bit>

namespace hotglass::forth {
namespace {

constexpr char kCaseBit = 'a' - 'A';

char lowerCase(char c) { return c >= 'A' && c <= 'Z' ? c | kCaseBit : c; }

// FNV-1a. Setting the case bit also merges a few other characters, which a hash can afford.
std::uint32_t hashOf(std::string_view name) {
  constexpr std::uint32_t kBasis = 2166136261;
  constexpr std::uint32_t kPrime = 16777619;
  std::uint32_t hash = kBasis;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c | kCaseBit)) * kPrime;
  return hash ^ hash >> 16;
}

}  // namespace

bool sameName(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return x == y || lowerCase(x) == lowerCase(y); });
}

void Dictionary::load(std::span<const Word> words, std::string_view names) {
  words_.append(words);
  names_.append(names);
  rehash();
}

std::string_view Dictionary::titleOf(WordId id) const {
  const Word* word = &(*this)[id];
  while (word->nameLength == 0 && word->kind == Kind::Colon && isXt(word->operand())) {
    word = wordAt(word->operand());
  }
  return word->nameLength == 0 ? ":noname" : nameOf(*word);
}

WordId Dictionary::add(std::string_view name, Word word) {
  if (!words_.hasRoomFor(1) || !names_.hasRoomFor(name.size())) return kInvalid<WordId>;
  word.hash = hashOf(name);
  word.name = names_.size();
  word.nameLength = name.size();
  names_.append(name);

  const WordId id{size()};
  words_.add(word);
  if (size() > buckets_.size()) {
    rehash();
  } else {
    link(id);
  }
  return id;
}

void Dictionary::removeFrom(WordId first) {
  names_.truncate((*this)[first].name);
  for (std::uint32_t index = size(); index-- > indexOf(first);) {
    Word& word = words_[index];
    if (word.nameLength != 0) buckets_[bucketOf(word.hash, word.wordlist)] = word.next;
    word = {};  // Forgotten code that is still running may call it.
  }
  words_.truncate(indexOf(first));
}

WordId Dictionary::find(std::string_view name, std::span<const Cell> wordlists) const {
  const std::uint32_t hash = hashOf(name);
  for (const Cell wordlist : wordlists) {
    for (WordId id = buckets_[bucketOf(hash, wordlist)]; id != kInvalid<WordId>;
         id = (*this)[id].next) {
      const Word& word = (*this)[id];
      if (word.hash == hash && word.wordlist == wordlist && !word.has(Hidden) &&
          sameName(nameOf(word), name)) {
        return id;
      }
    }
  }
  return kInvalid<WordId>;
}

void Dictionary::link(WordId id) {
  Word& word = (*this)[id];
  if (word.nameLength != 0)
    word.next = std::exchange(buckets_[bucketOf(word.hash, word.wordlist)], id);
}

void Dictionary::rehash() {
  buckets_.assign(std::max<std::size_t>(kFewestBuckets, std::bit_ceil(size())), kInvalid<WordId>);
  for (std::uint32_t index = 0; index < size(); ++index) link(WordId{index});
}

std::optional<WordId> Dictionary::findDefinition(Cell xt) const {
  if (!isXt(xt)) return std::nullopt;
  WordId id = withoutAlias(wordOf(xt));
  if ((*this)[id].kind == Kind::Does) id = wordOf((*this)[id].operand());
  return (*this)[id].kind == Kind::Colon ? std::optional(id) : std::nullopt;
}

}  // namespace hotglass::forth
