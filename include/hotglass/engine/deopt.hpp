// What the IR records for a deoptimization: its reason, and the layout of its frame state.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace hotglass::ir {

// The kind decides what the runtime does when a deoptimization repeats; see docs/tiering.md.
// clang-format off
#define HOTGLASS_DEOPT_KINDS(X)                                                                    \
  X(Expected,         "expected")          /* A rare event that only the interpreter handles. */   \
  X(Poll,             "poll")              /* A safepoint request, or a low stack. */              \
  X(TierUp,           "tier-up")           /* Baseline code has become hot. */                     \
  X(StaleConstant,    "stale-constant")    /* The code was specialized for another object. */      \
  X(Unreached,        "unreached")         /* A path that had never run was left out. */           \
  X(CallTarget,       "call-target")       /* The target is not in the call site's profile. */     \
  X(Exception,        "exception")         /* A throw that the profile showed to be rare. */       \
  X(Speculation,      "speculation")       /* A type or value is not the profiled one. */          \
  X(OperandCheck,     "operand-check")     /* An operand is outside what the fast path handles. */ \
  X(SignCheck,        "sign-check")        /* A value that was assumed non-negative is not. */     \
  X(StackCheck,       "stack-check")       /* Stack items that were loaded early do not exist. */  \
  X(UncompiledCallee, "uncompiled-callee") /* The callee has no native code. */
// clang-format on

enum class DeoptKind : std::uint8_t {
#define X(kind, name) kind,
  HOTGLASS_DEOPT_KINDS(X)
#undef X
};

inline constexpr std::string_view kDeoptKindNames[] = {
#define X(kind, name) name,
    HOTGLASS_DEOPT_KINDS(X)
#undef X
};

struct DeoptReason {
  std::string_view text;  // The condition that the code expects. It must outlive the code.
  DeoptKind kind = DeoptKind::Expected;

  bool operator==(const DeoptReason&) const = default;
};

// A language divides an interpreter frame into sections, such as its locals and its stack items.
// A section holds any number of records, and each field of a record is one 64-bit SSA value. The
// values are in section order. frame_state.hpp writes and reads them by type.
struct FrameSection {
  std::string_view name;

  // One letter for each field of a record: i for Int, f for Float, x for either.
  std::string_view signature;
};

inline constexpr std::size_t kMaxFrameSections = 12;

// The schema of a function that declares none.
inline constexpr FrameSection kUntypedSection{"values", "x"};

struct FrameStateDescriptor {
  // Where the interpreter continues. Only the language knows what it means.
  std::int64_t resumePoint = 0;

  // The index after each section's last value. Unused sections are empty.
  std::array<std::uint16_t, kMaxFrameSections> sectionEnds{};

  std::size_t getSectionStart(std::size_t section) const {
    return section == 0 ? 0 : sectionEnds[section - 1];
  }
  std::size_t getSectionSize(std::size_t section) const {
    return sectionEnds[section] - getSectionStart(section);
  }
  std::size_t getValueCount() const { return sectionEnds.back(); }

  // Adds `count` values to the end of `section`.
  void growSection(std::size_t section, std::size_t count) {
    for (; section < kMaxFrameSections; ++section) sectionEnds[section] += count;
  }
};

}  // namespace hotglass::ir
