// Where each part of a compiled function came from. It is a copy, so it outlives the instance.
#pragma once

#include <vector>

#include "runtime/observer.h"

namespace hotglass::inspect {

enum class StepId : std::uint32_t {};

// One bytecode that was lowered, however many times it was inlined.
struct Step : runtime::Description {
  // Its span, and the steps just before it on its line that left no machine code of their own:
  // the `dup 2 <` of an `if`.
  Span piece;
};

struct Origin {
  StepId step;
  ir::OriginId inlinedAt;
};

class Provenance {
 public:
  Provenance(const IndexVector<ir::OriginId, ir::Origin>& origins,
             std::vector<codegen::CodeOrigin> ranges, const runtime::SourceMap& sourceMap);

  const IndexVector<StepId, Step>& steps() const { return steps_; }  // By position.
  const IndexVector<ir::OriginId, Origin>& origins() const { return origins_; }

  // The stretch of machine code that holds this offset.
  codegen::CodeOrigin rangeAt(std::uint32_t offset) const;

  // Code of no origin, such as the frame's, counts as the first step's. There may be none at all,
  // and then these give a step that has no text.
  const Step& stepOf(ir::OriginId origin) const;
  const Step& stepAt(std::uint32_t offset) const { return stepOf(rangeAt(offset).origin); }
  const Step& firstStep() const { return stepOf(kInvalid<ir::OriginId>); }

  // How many inlined calls it is inside.
  int depthOf(ir::OriginId origin) const;

 private:
  void findPieces();

  IndexVector<StepId, Step> steps_;
  IndexVector<ir::OriginId, Origin> origins_;
  std::vector<codegen::CodeOrigin> ranges_;
  Step nowhere_;
};

std::string_view textOf(const Span& span);

}  // namespace hotglass::inspect
