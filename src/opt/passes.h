// The passes. Each is described at the top of its own file.
#pragma once

#include "opt/editor.h"

namespace hotglass::opt {

void convertToSelects(Editor& editor);
void lowerDivisions(Editor& editor);
void formSwitches(Editor& editor);
void forwardLoads(Editor& editor);
void hoistInvariants(Editor& editor);
void legalizeScalars(Editor& editor);
void simplifyCfg(Editor& editor);
void narrowToDemandedBits(Editor& editor);
void numberValues(Editor& editor);
void peelLoops(Editor& editor);
void propagateConstants(Editor& editor);
void propagateRanges(Editor& editor);
void reduceStrength(Editor& editor);
void removeDeadCode(Editor& editor);
void removeDeadStores(Editor& editor);
void removeNeedlessPolls(Editor& editor);
void removeRedundantPhis(Editor& editor);
void sinkInstructions(Editor& editor);
void sinkStores(Editor& editor);
void splitConditions(Editor& editor);
void threadJumps(Editor& editor);
void unrollLoops(Editor& editor);

// Whether legalizeScalars() has anything to do.
bool needsLegalization(const Function& function);

// A value's range, judging by the last few instructions that computed it and by what
// propagateRanges() found out about parameters. It holds wherever the value is moved.
Range estimateRange(const Editor& editor, Value value, int depth = 5);

}  // namespace hotglass::opt
