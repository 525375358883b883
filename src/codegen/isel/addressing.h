// Finds base + index * scale + displacement in the arithmetic that computes an address.
//
// The displacement has 32 bits. A processor with less makes up the rest in its scratch register.
#pragma once

#include "codegen/machine_function.h"
#include "support/function_ref.h"

namespace hotglass::codegen {

struct Address {
  MemoryOperand memory;
  ir::Value base = kInvalid<ir::Value>;
  ir::Value index = kInvalid<ir::Value>;
  int absorbed = 0;  // How many instructions it stands for.
};

// `mayAbsorb` says whether an instruction should be done again as part of the address.
Address matchAddress(const ir::Function& function, ir::Value pointer, std::int64_t offset,
                     FunctionRef<bool(ir::Value)> mayAbsorb);

}  // namespace hotglass::codegen
