#include "tests/support/brainfuck/random_program.h"

#include <cstdlib>
#include <string_view>

namespace hotglass::brainfuck {
namespace {

// N stands for a number, and R for a run of nonzero cells that the pointer ends just past.
constexpr std::string_view kIdioms[] = {
    // Clearing and multiplying
    "N[-]",
    "N[->+++>--<<]",
    "N[--->+<]",
    "N[-->+<]",
    "N[---->+>[-]<<]",
    "N>N<[->[->+>+<<]>>[-<<+>>]<<<]",
    "N>N>N<<[->[->[->+>+<<]>>[-<<+>>]<<<>>>>+<<<<]>>>>[-<<<<+>>>>]<<<<<]",
    "N[[->+>+<<]>>[-<<+>>]<<-]",
    "N>N<[->>[-]<[->+>+<<]>>[-<<+>>]<<+<]",
    "N>+<[->[->++<]>[-<+>]<<]",
    // Running once, and choosing
    "N[>+<[-]]",
    "N>+<[>-<.[-]]>[->+.<]",
    "N>+<[>-]>[->+>]<<",
    "N[->+<[->+<[->+<[->+<[->---->+<<[->+<]]]]]]",
    "N[->+<[->->+<<[->+<[->->+<<[->+<[->->+<<[->+<[.[-]]]]]]]]]",
    "N[+[+[+[+[[-]>+<]]]]]",
    // Comparing
    "N>N<[->[->]>[>]<<<]",
    "N>N<[->>+<[->-]>[->+>]<<<]",
    "N>N<[>>+<[>[-]>+<<-]>>[<<+>>-]<[>>+<<-]<-<-]",
    "N>N>+[-<<->->>[-]<<<[->>>+<<<]>>>[[-<<<+>>>]<<[->>>+<<<]>>>[[-<<<+>>>]<<+>>]<]<]",
    "N>N<[->>+<[-->-]>[->+>]<<<]",
    "N>N<[-->>+<[--->-]>[->+>]<<<]",
    "N>N<[->>+<[-->-]>[-<<[-]>>>]<<<]",
    // Dividing
    "N>N<[->-[>+>>]>[+[-<+>]>+>>]<<<<<]",
    "N>N<[->-[>+>>]>[[-<+>]+>+>>]<<<<<]",
    "N>>N<<[->+>-[>+>>]>[+[-<+>]>+>>]<<<<<<]",
    "N>N<[->>+<-[>>>]>[[<+>-]>+>>]<<<<<]",
    "N>N<[>>>>+<<[->+>[-]<<]>[-<+>]>[-<<<[->+>+<<]>>[-<<+>>]>>+<]<<-<<-]",
    // Scans and vectorizable loops
    "R<[<]",
    "R<[<]>[>]",
    "R<[-<]",
    "R<[[-]<]",
    "R<[[-]++<]>[+>]",
    "->R<+[-<+]",
    "-->R++[--<++]",
    "R<[>+<<]",
    "R<[<+<]",
    "R<[>+<[-]<]",
    "R<[>+<[-]++<]",
    "R<[<+<[-]>>[-]<<]",
    "R<[>+<<<]",
    "R<[[->+<]<]",
    "R<[>[->+<]<<]",
    "R<[<[->>+<<]<]",
    "R<[>[->>+<<]<+<<]",
    "R<[-<[->>+<<]<]",
    "N[-[->+<]+>]<[<]",
    // Transfers along a scan
    "N>>R<[<]<[->>[>]>+<<[<]<]",
    "N>R<[<]>[[>]>+<<[<]>-]",
    "N>>R<[<]<[->>[>]<+[<]<]",
    "N>>R<[<]<[->>[>]+[<]<]",
    "N[[>]+[<]>-]",
    "N>>R<[<]<[->>[>]<[<]<->>[>]>+<<[<]<]",
    "N>>R<[<]<[->>[>]<[<]<<+>>>[>]<+[<]<]",
    "N[[>>]+>[-]<[<<]>>-]",
    "N>>>>+>>+<<<<<<[->+>>>[>>]+>+<<<[<<]<<]",
    "N>>>>+>>+>>+<<<<<<<<[->>>>[>>]<++<[<<]<<]",
};

std::string formatMove(int distance) {
  return std::string(std::abs(distance), distance < 0 ? '<' : '>');
}

class Generator {
 public:
  explicit Generator(harness::RandomSource& random) : random_(random) {}

  std::string program(int cellsEachSide) {
    std::string text;
    // On a short tape, it may work near the end.
    if (random_.drawOneIn(2) && cellsEachSide < 100)
      text = formatMove(cellsEachSide - random_.drawBelow(24));
    random_.generateRepeated(1 + random_.drawBelow(3), [&] {
      text += formatMove(random_.drawBelow(3) == 0 ? random_.drawBelow(4) : 12);
      text += generateFragment();
    });
    // The counter is far from the rest, which usually finds its way back to the marker beside it.
    if (random_.drawOneIn(3))
      text = number() + "[->-" + formatMove(50) + text + formatMove(50) + "+[-<+]<]";
    return random_.drawOneIn(2) ? mirrorProgram(text) : text;
  }

 private:
  static constexpr int kCells = 6;  // The cells that a structured fragment uses.

  char command() { return "++--<<>>.,"[random_.drawBelow(10)]; }

  std::string generateFragment() {
    switch (random_.drawBelow(8)) {
      case 5: return generateNoise(2);
      case 6:
      case 7: return expandPattern("N>N>N>N<<<") + generateStructured(3, 0) + ".>.>.>.>.>.";
      default: return generateIdiom();
    }
  }

  // A value read from the input is unknown at compile time.
  std::string number() {
    const int size = random_.drawBelow(random_.drawOneIn(3) ? 250 : 12);
    return (random_.drawBelow(3) == 0 ? "" : ",") + std::string(size, '+');
  }

  std::string generateNonzeroRun() {
    std::string text;
    for (int cells = random_.drawBelow(random_.drawOneIn(2) ? 90 : 8); cells > 0; --cells) {
      text += std::string(1 + random_.drawBelow(3), '+') + '>';
    }
    return text;
  }

  std::string generateNoise(int depth) {
    std::string text;
    random_.generateRepeated(random_.drawBelow(10), [&] {
      text += depth > 0 && random_.drawOneIn(4) ? "[-" + generateNoise(depth - 1) + "]"
                                                : std::string{command()};
    });
    return text;
  }

  // What a compiler for Brainfuck might write: assignments, branches and counted loops, each of
  // which puts the pointer back. It seldom changes the cells that are set in `counters`.
  std::string generateStructured(int depth, unsigned counters) {
    const auto at = [](int cell, const std::string& code) {
      return formatMove(cell) + code + formatMove(-cell);
    };
    const auto freeCell = [&](unsigned taken) {
      int cell = random_.drawBelow(kCells);
      const bool mayBeTaken = random_.drawOneIn(20);
      for (int tries = kCells; tries > 0 && !mayBeTaken && (taken >> cell & 1) != 0; --tries) {
        cell = (cell + 1) % kCells;
      }
      return cell;
    };
    std::string text;
    random_.generateRepeated(1 + random_.drawBelow(3), [&] {
      const int cell = freeCell(counters);
      const unsigned inner = counters | 1U << cell;
      const std::string change = random_.chooseAmong({"+", "+", "-", "++", "+++++", "---"});
      switch (random_.drawKind(depth > 0 ? 10 : 6)) {
        case 0:
        case 1: text += at(cell, change); break;
        case 2: text += at(cell, random_.chooseAmong({"[-]", "[-]+", "[-]+++", ".", ","})); break;
        case 3: text += at(cell, "[-" + at(freeCell(inner) - cell, change) + "]"); break;
        case 4:
        case 5: {
          const int source = random_.drawBelow(kCells);
          const int spare = kCells - source;
          text += at(source, "[-" + at(cell - source, cell == source ? "" : change) +
                                 at(spare, "+") + "]" + at(spare, "[-" + at(-spare, "+") + "]"));
          break;
        }
        case 6:
          text += at(cell, "[" + at(-cell, generateStructured(depth - 1, inner)) + "[-]]");
          break;
        case 7:
          text += at(cell, "[" + at(-cell, generateStructured(depth - 1, inner)) + "-]");
          break;
        default: text += at(cell, "[-" + at(-cell, generateStructured(depth - 1, inner)) + "]");
      }
    });
    return text;
  }

  void mutateText(std::string& text) {
    const std::size_t place = random_.drawBelow(text.size());
    const bool isBracket = text[place] == '[' || text[place] == ']';
    switch (random_.drawBelow(4)) {
      case 0: text.replace(place, isBracket ? 0 : 1, 1, command()); break;
      case 1: text.insert(place, 1, random_.chooseAmong({'+', '-'})); break;
      case 2: {
        const int distance = 1 + random_.drawBelow(5);
        text.insert(place, formatMove(distance) + random_.chooseAmong({"+", "+", "[-]"}) +
                               formatMove(-distance));
        break;
      }
      default: text.insert(place, random_.chooseAmong({"<+>", "[->+<]"}));
    }
  }

  std::string expandPattern(std::string_view pattern) {
    std::string filled;
    for (const char each : pattern) {
      if (each == 'N' || each == 'R') {
        random_.generateGroup([&] { filled += each == 'N' ? number() : generateNonzeroRun(); });
      } else {
        filled += each;
      }
    }
    return filled;
  }

  std::string generateIdiom() {
    std::string pattern(random_.chooseElement(kIdioms));
    const int stride = random_.drawOneIn(2) ? 1 + random_.drawBelow(9) : 1;
    random_.generateGroup([&] {
      random_.generateRepeated(random_.chooseAmong({0, 0, 0, 1, 1, 2, 3}),
                               [&] { mutateText(pattern); });
    });
    std::string stretched;
    for (const char each : expandPattern(pattern)) {
      stretched.append(each == '<' || each == '>' ? stride : 1, each);
    }
    return stretched;
  }

  harness::RandomSource& random_;
};

}  // namespace

std::string mirrorProgram(std::string text) {
  for (char& command : text) command = command == '>' ? '<' : command == '<' ? '>' : command;
  return text;
}

std::string generateProgram(harness::RandomSource& random, int cellsEachSide) {
  return Generator(random).program(cellsEachSide);
}

}  // namespace hotglass::brainfuck
