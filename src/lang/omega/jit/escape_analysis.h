// Escape analysis for the results of `list` and `range`.
//
// Such a list starts as a virtual object: its payload is a placeholder, built-ins read its fields
// directly, and frame states describe how to materialize it. If an instruction uses the
// placeholder, the list escapes, and the next pass allocates it.
#pragma once

#include "lang/omega/jit/ir_builder.h"

namespace hotglass::omega {

// Returns nothing if `list` must be allocated.
std::optional<TaggedValue> createVirtualObject(IrBuilder& b, std::uint64_t site, KnownList list);

// Replaces each placeholder in `writer` with a reference to a VirtualObject record.
void describeVirtualObjects(IrBuilder& b, frontend::FrameStateWriter& writer);

// Scans the finished function for uses of placeholders.
void markEscapingObjects(IrBuilder& b);

}  // namespace hotglass::omega
