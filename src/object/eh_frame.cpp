#include "object/eh_frame.h"

#include <utility>

#include "object/platform.h"

namespace hotglass::object {
namespace {

using codegen::UnwindDirective;
using Kind = UnwindDirective::Kind;

enum CfaOpcode : std::uint8_t {
  kNop = 0x00,
  kAdvanceLoc4 = 0x04,
  kOffsetExtended = 0x05,
  kRestoreExtended = 0x06,
  kRememberState = 0x0A,
  kRestoreState = 0x0B,
  kDefineCfa = 0x0C,
};

// With these factors, code offsets count bytes upward and stack offsets count bytes downward.
constexpr int kCodeAlignmentFactor = 1;
constexpr int kDataAlignmentFactor = -1;

constexpr std::size_t kLengthBytes = sizeof(std::uint32_t);

void appendDirective(ByteBuffer& entry, const UnwindDirective& directive) {
  const auto appendWithRegister = [&](CfaOpcode opcode) -> ByteBuffer& {
    return entry.appendValue(opcode).appendLeb128(directive.dwarfRegister);
  };
  switch (directive.kind) {
    case Kind::DefineCfa: appendWithRegister(kDefineCfa).appendLeb128(directive.distance); break;
    case Kind::SaveRegister:
      appendWithRegister(kOffsetExtended).appendLeb128(directive.distance);
      break;
    case Kind::RestoreRegister: appendWithRegister(kRestoreExtended); break;
    case Kind::RememberState: entry.appendValue(kRememberState); break;
    case Kind::RestoreState: entry.appendValue(kRestoreState); break;
  }
}

}  // namespace

// The section starts with the one common information entry (CIE).
EhFrameBuilder::EhFrameBuilder(AddressEncoding encoding) : encoding_(encoding) {
  constexpr std::uint32_t kCieId = 0;
  constexpr std::uint8_t kVersion = 1;
  const Platform target = platform();
  ByteBuffer entry;
  entry.appendValue(kCieId).appendValue(kVersion).appendString("zR");
  entry.appendLeb128(kCodeAlignmentFactor).appendLeb128(kDataAlignmentFactor);
  entry.appendValue(target.dwarfReturnAddress).appendLeb128(sizeof encoding).appendValue(encoding);

  const std::uint32_t pushedBytes = target.bytesPushedByCall;
  appendDirective(entry, {0, Kind::DefineCfa, target.dwarfStackPointer, pushedBytes});
  if (pushedBytes != 0) {
    appendDirective(entry, {0, Kind::SaveRegister, target.dwarfReturnAddress, pushedBytes});
  }
  appendEntry(std::move(entry));
}

std::size_t EhFrameBuilder::addFunction(std::uint64_t address, std::uint64_t size,
                                        std::span<const UnwindDirective> directives) {
  constexpr std::uint8_t kAugmentationBytes = 0;
  const std::uint32_t distanceToCie = bytes_.size() + kLengthBytes;
  ByteBuffer entry;
  entry.appendValue(distanceToCie);
  if (encoding_ == AddressEncoding::Absolute64) {
    entry.appendValue(address).appendValue(size);
  } else {
    entry.appendValue<std::uint32_t>(address).appendValue<std::uint32_t>(size);
  }
  entry.appendValue(kAugmentationBytes);

  std::uint32_t offset = 0;
  for (const UnwindDirective& directive : directives) {
    if (const std::uint32_t advance = directive.offset - std::exchange(offset, directive.offset)) {
      entry.appendValue(kAdvanceLoc4).appendValue(advance);
    }
    appendDirective(entry, directive);
  }
  appendEntry(std::move(entry));
  return distanceToCie + sizeof distanceToCie;
}

void EhFrameBuilder::appendEntry(ByteBuffer entry) {
  entry.resize(roundUp(kLengthBytes + entry.size(), kAlignment) - kLengthBytes, kNop);
  bytes_.appendRecord(entry);
}

}  // namespace hotglass::object
