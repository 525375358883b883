// Step 1: runs a Mini program in the interpreter.
#include "interpreter.hpp"

int main(int /*argc*/, char** argv) {
  Program program(argv[1]);
  return static_cast<int>(Interpreter(program).runMain());
}
