// Tells gdb of compiled code, through its JIT interface: names, source lines and how to unwind.
//
// gdb cannot set a breakpoint in a shared mapping, so code must be given Packing::OwnPages.
// Backtraces need codegen::Options::recordUnwindInfo.
#pragma once

#include <map>
#include <memory>

#include "runtime/observer.h"

namespace hotglass::inspect {

class Debugger : public runtime::Observer {
 public:
  Debugger();
  ~Debugger() override;

  void compiled(const runtime::Compilation& compilation) override;

 private:
  class Registration;

  // By the address of the code's last byte. Retired code may still be running, so it stays until
  // other code takes its place.
  std::map<const std::uint8_t*, std::unique_ptr<Registration>> registrations_;
};

}  // namespace hotglass::inspect
