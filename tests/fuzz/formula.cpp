// Any text is rejected, or is compiled to what the interpreter gives.
#include "tests/fuzz/target.h"
#include "tests/support/formula/random_formula.h"

namespace hotglass::fuzz {

void checkInput(std::string_view text) {
  using namespace formula;
  const Domain domain = text.size() % 3 == 0 ? Domain::Integers : Domain::Doubles;
  const runtime::Options options;
  compareTiers(makeSpan(std::string(text)), makeTestScope(domain), generateRows(0, domain, 9),
               {&options, 1});
}

}  // namespace hotglass::fuzz
