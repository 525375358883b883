// The code of all colon definitions, in one array apart from data space.
//
// A definition grows as a draft, in which branches count from its start. Finishing checks it and
// moves it into the array, where nothing changes it again. Drafts nest, so a quotation is a
// definition like any other and never lies inside the code of another.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lang/forth/vm/dictionary.h"

namespace hotglass::forth {

struct Origin {
  Place place;
  WordId word = kInvalid<WordId>;
};

// The array starts with four cells of no word.
inline constexpr Position kExecuteAndStop = 0;
inline constexpr Position kStop = 1;
inline constexpr Position kEndCatch = 2;  // Where the word that CATCH runs returns to.
inline constexpr Position kExit = 3;      // Where a word goes on whose native code has returned.
inline constexpr Position kFirstDefinition = 4;

class ThreadedCode {
 public:
  static constexpr std::size_t kMaxCells = 1 << 24;

  ThreadedCode();

  // The origins must outlive this. Positions in the cells count from kFirstDefinition.
  void load(std::span<const Instruction> cells, std::span<const Origin> origins);

  Instruction* data() const { return cells_.data(); }
  Instruction& operator[](Position position) const { return cells_[position]; }
  Position size() const { return cells_.size(); }
  Origin originOf(Position position) const;

  // Forgotten code stays valid until it is overwritten, because a marker returns into it.
  bool isReturnAddress(Cell cell) const {
    return static_cast<UCell>(cell) - kReturnTag < greatestSize_;
  }

  // Returns where the code of this word and all later ones starts.
  Position findFirstCellOf(WordId first) const;

  // Removes the code and the drafts of this word and all later ones. If that code `isExecuting`,
  // its cells are not reused: they run as before until the next definition is finished, and then
  // all but their exits and jumps become Op::Forgotten.
  void removeFrom(WordId first, bool isExecuting);

  // The rest is about the innermost draft. A Cell result is a THROW code.
  void begin(WordId word);
  WordId draftWord() const { return drafts_.empty() ? kInvalid<WordId> : drafts_.back().word; }
  std::size_t draftSize() const {
    return drafts_.empty() ? 0 : pending_.size() - drafts_.back().first;
  }

  Cell append(Op op, Cell operand, Place place) {
    if (drafts_.empty()) return kCompileOnly;
    if (pending_.size() == kMaxCells) return kDictionaryOverflow;
    pending_.push_back({operand, place, op});
    return 0;
  }

  // Returns the branch's previous operand, or nothing if that cell is no branch.
  std::optional<Cell> retarget(UCell index, Cell target);

  // The place of the last branch that has no target yet.
  std::optional<Place> latestOpenBranch() const;

  // Appends the last exit, gives the code a frame if it has locals, and makes `word` call it.
  Cell finish(Word& word, Place end);
  void abandon();

 private:
  struct Pending {
    Cell operand;
    Place place;
    Op op;
  };

  struct Draft {
    WordId word;
    std::size_t first;
  };

  void install(std::span<const Pending> draft, Cell frameSize, Cell pinnedSize, Place start);
  void add(Op op, Cell operand, Place place);
  void disableForgottenCells();

  Arena<Instruction> cells_{kMaxCells};
  Position greatestSize_ = 0;
  Position forgottenCellCount_ = 0;  // The last cells, which disableForgottenCells() is to change.

  std::span<const Origin> loadedOrigins_;
  Arena<Origin> laterOrigins_{kMaxCells};

  std::vector<Draft> drafts_;
  std::vector<Pending> pending_;
};

}  // namespace hotglass::forth
