// The Forth machine: all the state of one instance.
//
// A Vm lies at the start of a mapping that also holds its four stacks and its data space, with
// forbidden pages between them. Each is at a fixed distance below 2 GiB, so compiled code reaches
// them all from the context register.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lang/forth/io/files.h"
#include "lang/forth/io/inputs.h"
#include "lang/forth/io/standard_input.h"
#include "lang/forth/jit/tiering_manager.h"
#include "lang/forth/vm/dictionary.h"
#include "lang/forth/vm/registers.h"
#include "lang/forth/vm/threaded_code.h"
#include "runtime/context.h"
#include "runtime/memory/program_heap.h"
#include "support/streams.h"

namespace hotglass::forth {

// Offsets from the Vm. A stack grows down from its base to its limit, and its pointer is the
// address of its top item.
namespace layout {

inline constexpr std::size_t kGap = 1 << 16;  // A whole number of pages on every system.
inline constexpr std::size_t kStackCells = 1 << 20;

struct Stack {
  std::size_t limit;
  std::size_t base = limit + kStackCells * sizeof(Cell);
};

inline constexpr std::size_t kVmBytes = kGap;
inline constexpr Stack kDataStack{kVmBytes + kGap};
inline constexpr Stack kFloatStack{kDataStack.base + kGap};
inline constexpr Stack kReturnStack{kFloatStack.base + kGap};
inline constexpr Stack kLocalsStack{kReturnStack.base + kGap};

// For locals whose address is taken. The locals stack will not do: compiled code keeps its frames
// in registers, and an exit moves newer frames to put them back.
inline constexpr Stack kPinnedStack{kLocalsStack.base + kGap};

inline constexpr std::size_t kDataOrigin = kPinnedStack.base + kGap;
inline constexpr std::size_t kDataLimit = kDataOrigin + (std::size_t{3} << 29);
inline constexpr std::size_t kTotalBytes = kDataLimit + kGap;

}  // namespace layout

// The part of the return stack that one run of the interpreter may use.
struct Level {
  const Cell* returnFloor;
  bool isAboveNativeCode = false;  // If so it suspends at the floor, where others throw.
};

struct CatchFrame {
  Cell* sp;
  double* fp;
  Cell* rp;
  Cell* lp;
  Cell* pinned;
  Position resume;
  std::uint32_t inputDepth;
};

// A word that the host defines. It returns a code to throw, or 0.
using HostFunction = std::function<Cell()>;

// Lets KEY work on a terminal, where the host must stop waiting for whole lines.
struct Keyboard {
  std::function<bool()> hasKey;
  std::function<int()> readKey;  // As Input::get().
  std::function<void()> expectLines = [] {};
};

class Vm : public runtime::Context {
 public:
  // `memory` is the mapping of layout::kTotalBytes that this is constructed at the start of.
  Vm(runtime::Jit& jit, Streams streams, Mapping& memory);

  template <class T = Cell>
  T* at(std::size_t offset) {
    return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(this) + offset);
  }
  Cell dataAddress(Cell offset) const { return cellOf(this) + layout::kDataOrigin + offset; }

  std::span<Cell> dataStack() { return {sp, at(layout::kDataStack.base)}; }  // Top first.
  std::span<double> floatStack() { return {fp, at<double>(layout::kFloatStack.base)}; }

  // Runs threaded code until it comes to a Stop, or throws past every
  // CATCH that it began. It must be called inside run(). Any `first` is performed as if it were the
  // cell before `start`.
  Outcome interpret(Position start, Level level, const Instruction* first = nullptr);

  // Interprets one word, from anywhere.
  Outcome execute(Cell xt);

  void beginCatch(Position resume) {
    catches.push_back({sp, fp, rp, lp, pinned, resume, static_cast<std::uint32_t>(inputs.depth())});
  }

  // Ends the innermost CATCH with `thrown`, and returns where to go on.
  Position unwind();

  // Sets the stack pointers after a throw. Items that this brings back are zeros, because what was
  // left in their cells depends on the tier.
  void restoreStackPointers(Cell* restoredSp, double* restoredFp);

  Outcome fail(Cell code) {
    thrown = code;
    return Outcome::Threw;
  }

  // Says what the next report of this code is about: a name, a path, or ABORT"'s message.
  void explain(Cell code, std::string_view subject) { explanation = {code, std::string(subject)}; }

  // Makes a word at the current place, in the current word list. Returns kInvalid if there is no
  // room.
  WordId addWord(std::string_view name, Kind kind, Cell operand);

  // The Cell results below are THROW codes.
  Cell compile(Cell xt);
  Cell callHostWord(const Word& word);

  // The only way that a word's behaviour changes once it can be executed.
  Cell setDoes(Cell xt, Cell action);

  // The only way that words and their code go away, after which their numbers are used again.
  Cell forgetFrom(Cell xt);

  // Gives up the definitions being compiled.
  void abandonDefinitions();

  bool isSystemWord(WordId word) const { return indexOf(word) < systemWords; }

  // Of the words in the search order, oldest first.
  std::vector<std::string_view> visibleNames() const;

  void print(std::string_view text) {
    streams.output.write(text);
    if (!text.empty()) isAtLineStart = text.back() == '\n';
  }
  void startLine() { print(isAtLineStart ? "" : "\n"); }

  Cell* sp = at(layout::kDataStack.base);
  double* fp = at<double>(layout::kFloatStack.base);
  Cell* rp = at(layout::kReturnStack.base);
  Cell* lp = at(layout::kLocalsStack.base);  // Local i is lp[i].
  Cell* pinned = at(layout::kPinnedStack.base);
  Position position = kStop;               // Of the cell that threw, or that may fault.
  std::vector<std::uint64_t> nativeTrail;  // For a backtrace: native frames that a fault ended.
  const Instruction* suspendedAt = nullptr;
  Cell thrown = 0;
  bool areStackPointersExact = true;  // False from a fault until it is caught.
  Cell exitStatus = 0;
  std::vector<CatchFrame> catches;

  Registers registers;
  Dictionary words;
  ThreadedCode code;
  std::uint32_t systemWords = 0;  // How many came from the image.
  std::vector<std::unique_ptr<HostFunction>> hostFunctions;
  TieringManager tiering{*this};

  Sources sources;
  Files files{*this};
  Inputs inputs{*this};
  runtime::ProgramHeap heap;
  Streams streams;
  StandardInput standardInput{streams.input, *this};
  Keyboard keyboard;
  bool isAtLineStart = true;

  struct Explanation {
    Cell code = 0;
    std::string subject;
  } explanation;
  std::vector<std::string> exceptionMessages;  // From EXCEPTION.

 private:
  Outcome dispatch(Position start, Level level, const Instruction* first);
  bool isExecutingCodeFrom(Position first);
  Outcome failAfterFault();
};

}  // namespace hotglass::forth
