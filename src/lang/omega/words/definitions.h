// What the words that take a 'name share.
#pragma once

#include "lang/omega/tabs/tab.h"

namespace hotglass::omega {

// What the symbol names if locals are ignored: a value, a built-in, or Unbound.
Value meaningOfSymbol(const Tab& tab, Value symbol);

}  // namespace hotglass::omega
