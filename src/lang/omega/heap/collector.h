// Finds the objects and the units that a tab can still reach, and lets go of the rest.
//
// Only the tab's own thread takes part. Compiled code counts no references: the states that let
// its frames be handed to the interpreter also say which of their values are objects.
#pragma once

namespace hotglass::omega {

class Tab;

void collect(Tab& tab);

}  // namespace hotglass::omega
