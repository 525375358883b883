// What only AArch64 has: immediates with gaps, branches of limited reach, and its disassembler.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>

#include "codegen/arm64/assembler.h"
#include "codegen/arm64/immediates.h"
#include "codegen/codegen.h"
#include "inspect/disasm/disassembler.h"
#include "opt/optimizer.h"
#include "runtime/memory/code_heap.h"
#include "tests/support/ir/random_function.h"
#include "tests/support/process.h"

namespace hotglass::codegen::arm64 {
namespace {

using ir::Type;

// Assembles a C function, and calls it.
template <class Body>
std::uint64_t run(Body body, std::uint64_t first = 0, std::uint64_t second = 0) {
  Assembler a(0);
  body(a);
  a.op(Mnemonic::Ret);
  const runtime::CodeBlock block(a.finish());
  return block.as<std::uint64_t(std::uint64_t, std::uint64_t)>()(first, second);
}

void fill(Assembler& a, int bytes) {
  for (int i = 0; i < bytes; i += kInstructionBytes) a.op(Mnemonic::Nop);
}

TEST(Immediates, EveryRunOfOnesIsALogicalImmediate) {
  std::vector<std::uint64_t> patterns;
  for (int period = 2; period <= 64; period *= 2) {
    for (int ones = 1; ones < period; ++ones) {
      std::uint64_t bits = 0;
      for (int at = 0; at < 64; at += period) bits |= ((std::uint64_t{1} << ones) - 1) << at;
      for (int turn = 0; turn < period; ++turn) patterns.push_back(std::rotl(bits, turn));
    }
  }
  std::vector<std::uint64_t> stored(patterns.size());
  const auto storeEach = [&](Assembler& a) {
    for (std::size_t i = 0; i < patterns.size(); ++i) {
      a.opImmediate(Mnemonic::Orr, x(1), kZero, static_cast<std::int64_t>(patterns[i]));
      a.store(x(1), {x(0), static_cast<std::int64_t>(i * sizeof stored[0])}, Type::Int);
    }
  };
  run(storeEach, reinterpret_cast<std::uintptr_t>(stored.data()));
  EXPECT_TRUE(stored == patterns);
  for (const std::uint64_t other : {0UL, ~0UL, 5UL, 0x1234UL, 0xFF00FF00FFUL}) {
    EXPECT_FALSE(logicalImmediate(other));
  }
}

TEST(Immediates, OffsetsOfEverySizeReachTheirAddress) {
  const std::uint64_t cell = 0x1122334455667788;
  const auto address = reinterpret_cast<std::uintptr_t>(&cell);
  constexpr std::int64_t kIndex = 3;
  for (const std::int64_t size : {0L, 255L, 256L, 257L, 4095L, 4096L, 32760L, 32768L, 0xFFF008L,
                                  0xFFFFFFL, 0x1000000L, 0x7FFFFFFFL}) {
    for (const std::int64_t offset : {size, -size}) {
      for (const int scale : {0, 1, 2, 8}) {
        const Memory memory{x(0), offset, scale == 0 ? kNoRegister : x(1), std::max(scale, 1)};
        const auto load = [&](Assembler& a) { a.load(x(0), memory, Type::Int); };
        EXPECT_EQ(run(load, address - offset - kIndex * scale, kIndex), cell) << offset;
      }
      EXPECT_EQ(run([&](Assembler& a) { a.addConstant(x(0), x(0), offset); }, 5), 5 + offset);
    }
  }
}

TEST(BranchRelaxation, ExpandsOutOfRangeBranches) {
  using Jump = void (*)(Assembler&, Label);
  const std::pair<Jump, int> kJumpsIfOne[] = {
      {[](Assembler& a, Label to) { a.jumpIfBit(true, x(0), 0, to); }, 1 << 15},
      {[](Assembler& a, Label to) { a.jumpIfZero(false, x(0), to); }, 1 << 20},
      {[](Assembler& a, Label to) {
         a.opImmediate(Mnemonic::Subs, kZero, x(0), 1);
         a.jumpIf(Flag::Equal, to);
       },
       1 << 20}};
  for (const auto& each : kJumpsIfOne) {
    for (const int distance : {each.second - kInstructionBytes, each.second}) {
      const auto body = [&](Assembler& a) {
        const Label far = a.newLabel();
        each.first(a, far);
        a.op(Mnemonic::Ret);
        fill(a, distance - 2 * kInstructionBytes);
        a.bind(far);
        a.loadConstant(x(0), 7);
      };
      EXPECT_EQ(run(body, 0), 0);
      EXPECT_EQ(run(body, 1), 7);
    }
  }
}

TEST(ConstantPool, IsAddressedAtALargeDistance) {
  constexpr std::int64_t kBits = 0x0123456789ABCDEF;
  const auto addEachWayOfLoading = [](Assembler& a) {
    a.loadConstant(x(0), kBits);
    for (const Type type : {Type::Float, Type::Vec128}) {
      a.loadConstant(v(0), kBits, type);
      a.op(Mnemonic::FmovToInteger, x(1), v(0));
      a.op(Mnemonic::Add, x(0), x(0), x(1));
    }
    a.addressInPool(x(1), a.poolConstant(kBits, sizeof kBits));
    a.load(x(1), {x(1)}, Type::Int);
    a.op(Mnemonic::Add, x(0), x(0), x(1));
    a.op(Mnemonic::Ret);
    fill(a, 1'234'567);
  };
  EXPECT_EQ(run(addEachWayOfLoading), 4 * kBits);
}

MachineCode randomCode(std::uint64_t seed) {
  ir::RandomBuffer buffer;
  ir::Function function = ir::generateFunction(seed, buffer, {Type::Vec128, true, true, 60});
  opt::optimize(function, opt::OptLevel::Baseline, {});
  return generate(function, {.fewRegisters = seed % 2 == 0});
}

// The words and numbers of an instruction, without the differences that are a matter of style.
std::string essenceOf(const std::string& text) {
  const std::pair<std::string, std::string> kSynonyms[] = {
      {"cs", "hs"}, {"cc", "lo"}, {"b.cs", "b.hs"}, {"b.cc", "b.lo"}};
  const std::string code = text.substr(0, text.find("//"));
  std::string essence;
  constexpr char kSeparators[] = " \t,#";
  for (std::size_t at = code.find_first_not_of(kSeparators); at != code.npos;) {
    std::string word = code.substr(at, code.find_first_of(kSeparators, at) - at);
    at = code.find_first_not_of(kSeparators, at + word.size());
    if (std::isdigit(word[word[0] == '-' ? 1 : 0]) != 0) {
      std::size_t length = 0;
      const std::string number = word.find('.') != word.npos
                                     ? std::to_string(std::stod(word, &length))
                                     : std::to_string(std::stoull(word, &length, 0));
      word.replace(0, length, number);
    }
    for (const auto& [theirs, ours] : kSynonyms) word = word == theirs ? ours : word;
    essence += word + ' ';
  }
  return essence;
}

TEST(Disassembler, AgreesWithObjdump) {
  std::vector<std::uint8_t> bytes;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const MachineCode code = randomCode(seed);
    bytes.insert(bytes.end(), code.bytes.begin(), code.bytes.begin() + code.instructionBytes);
  }
  const harness::TemporaryDirectory directory;
  directory.write("code", std::string(bytes.begin(), bytes.end()));
  const harness::ProcessResult theirs = harness::runShell(
      R"($objdump -D -b binary -m aarch64 code | grep -P '^ *\w+:\t' | cut -f 3-)",
      {.directory = directory.path()});

  std::size_t start = 0;
  for (const inspect::Instruction& ours : inspect::decode(bytes, 0)) {
    const std::size_t end = theirs.output.find('\n', start);
    ASSERT_NE(end, std::string::npos) << theirs.errors;
    EXPECT_EQ(essenceOf(ours.mnemonic + ' ' + ours.operands),
              essenceOf(theirs.output.substr(start, end - start)));
    start = end + 1;
  }
  EXPECT_EQ(start, theirs.output.size());
}

}  // namespace
}  // namespace hotglass::codegen::arm64
