// The table of words, and finding them by name without regard to ASCII case.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "lang/forth/io/sources.h"
#include "lang/forth/vm/arena.h"
#include "lang/forth/vm/ops.h"

namespace hotglass::forth {

// What executing a word does. The system's source knows each kind by its second column.
// clang-format off
#define HOTGLASS_FORTH_KINDS(X)                                                                   \
  X(Unfinished, "unfinished-word")  /* Throws: it is still being compiled, or is forgotten. */    \
  X(Primitive,  "primitive-word")   /* Performs its instruction. */                               \
  X(Colon,      "colon-word")       /* Calls its code. The operand is the enclosing xt, or 0. */  \
  X(Created,    "created-word")     /* Pushes its body's address. */                              \
  X(Variable,   "variable-word")    /* Likewise, and its body is meant to be one cell. */         \
  X(Does,       "does-word")        /* Pushes its body's address and executes the operand. */     \
  X(Constant,   "constant-word")    /* Pushes the operand. */                                     \
  X(Value,      "value-word")       /* Pushes what its body holds. */                             \
  X(Defer,      "defer-word")       /* Executes what its body holds. */                           \
  X(Alias,      "alias-word")       /* Executes the operand, an older word that is no alias. */   \
  X(Host,       "host-word")        /* Calls the host's function that the operand indexes. */
// clang-format on

enum class Kind : std::uint8_t {
#define X(name, text) name,
  HOTGLASS_FORTH_KINDS(X)
#undef X
};

// The system's source gives meanings to the other bits.
enum WordFlag : std::uint8_t {
  Hidden = 1 << 0,
  Immediate = 1 << 1,
  ShownAsPrimitive = 1 << 2,
};

// A word list is just a number. These exist from the start.
inline constexpr Cell kForthWordlist = 1;
inline constexpr Cell kSystemWordlist = 2;  // What the system's source uses and programs do not.

struct Word {
  Instruction instruction;  // The op matters only in a primitive.
  std::int32_t body = 0;    // Where data space ended when the word was made, from its origin.
  Position start = 0;       // A colon definition's code is contiguous, and ends with an exit.
  std::uint32_t length = 0;
  std::uint32_t compiler = 0;  // The xt that compiles it, if that is out of the ordinary.
  Place place;
  std::uint32_t wordlist = 0;
  std::uint32_t hash = 0;
  WordId next = kInvalid<WordId>;  // The next older word in its bucket.
  std::uint32_t name = 0;
  std::uint16_t nameLength = 0;
  Kind kind = Kind::Unfinished;
  std::uint8_t flags = 0;

  Cell operand() const { return instruction.operand; }
  bool has(WordFlag flag) const { return (flags & flag) != 0; }
};
static_assert(sizeof(Word) == 64);

bool sameName(std::string_view a, std::string_view b);

class Dictionary {
 public:
  static constexpr std::size_t kMaxWords = 1 << 22;
  static constexpr std::size_t kMaxNameLength = UINT16_MAX;

  void load(std::span<const Word> words, std::string_view names);

  Word& operator[](WordId id) const { return words_[indexOf(id)]; }
  WordId idOf(const Word& word) const { return static_cast<WordId>(&word - words_.data()); }
  std::uint32_t size() const { return words_.size(); }

  bool isXt(Cell xt) const { return static_cast<UCell>(xt) - kXtTag < size(); }

  // Null unless it is an execution token.
  Word* wordAt(Cell xt) const { return isXt(xt) ? &(*this)[wordOf(xt)] : nullptr; }

  WordId withoutAlias(WordId id) const {
    return (*this)[id].kind == Kind::Alias ? wordOf((*this)[id].operand()) : id;
  }

  // Returns the colon definition that executing `xt` enters, through an alias or DOES>, if any.
  std::optional<WordId> findDefinition(Cell xt) const;

  std::string_view nameOf(const Word& word) const { return {&names_[word.name], word.nameLength}; }

  // For people. A quotation and the code after DOES> go by the definition that they are in.
  std::string_view titleOf(WordId id) const;

  // Returns kInvalid if there is no room.
  WordId add(std::string_view name, Word word);
  void removeFrom(WordId first);

  // The newest visible word of that name in the first of the lists that has one, or kInvalid.
  WordId find(std::string_view name, std::span<const Cell> wordlists) const;
  WordId find(std::string_view name, Cell wordlist) const { return find(name, {&wordlist, 1}); }

 private:
  static constexpr std::size_t kMaxNameBytes = 1 << 27;
  static constexpr std::size_t kFewestBuckets = 1 << 12;

  // Many word lists may have the same name, as classes have their methods.
  std::size_t bucketOf(std::uint32_t hash, UCell wordlist) const {
    return (hash + wordlist) & (buckets_.size() - 1);
  }
  void link(WordId id);
  void rehash();

  Arena<Word> words_{kMaxWords};
  Arena<char> names_{kMaxNameBytes};
  std::vector<WordId> buckets_ = std::vector(kFewestBuckets, kInvalid<WordId>);
};

}  // namespace hotglass::forth
