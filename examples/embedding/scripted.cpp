// A host that is scripted in Forth, and lends the script a word that computes a formula.
#include <cstdio>
#include <hotglass/hotglass.hpp>

int main() try {
  const hotglass::IntFormula triangle("n * (n + 1) / 2", {"n"});
  hotglass::Forth forth;
  forth.define("triangle", [&] { forth.push(triangle({forth.pop()})); });
  std::puts(forth.run(": table  6 1 do i triangle . loop ;  table").c_str());
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
