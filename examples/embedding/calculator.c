/* Tabulates a formula of x, given on the command line, from 0 to 4. */
#include <hotglass/hotglass.h>
#include <stdio.h>

enum { kRows = 5 };

int main(int count, char** words) {
  const char* text = count > 1 ? words[1] : "x^2 + 1";
  const char* names[] = {"x"};
  hg_error error;
  hg_formula* formula = hg_formula_compile(text, names, 1, &error);
  if (!formula) {
    fprintf(stderr, "%s\n%*s^ %s\n", text, (int)error.offset, "", error.message);
    return 1;
  }

  const double xs[kRows] = {0, 1, 2, 3, 4};
  const double* columns[] = {xs};
  double ys[kRows];
  hg_formula_map(formula, columns, kRows, ys);
  for (int i = 0; i < kRows; ++i) printf("%g%c", ys[i], i + 1 < kRows ? ' ' : '\n');
  hg_formula_free(formula);
  return 0;
}
