// How tools watch the JIT at work, and how a language explains its code to them.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "codegen/codegen.h"
#include "support/source.h"

namespace hotglass::runtime {

class Code;
class Context;

// What is behind one position of a language's bytecode.
struct Description {
  Span span;
  std::string definition;  // The word, quote or loop that holds it.
  std::string bytecode;
};

// Implemented by each language. It is asked only about a function that is being compiled or is
// installed, and about the position that an interpreter has just given to Context::notePosition().
class SourceMap {
 public:
  virtual ~SourceMap() = default;

  virtual Description describe(std::uint64_t position) const = 0;

  // The name of the variable or code at this address, or nothing.
  virtual std::string nameAddress(std::uintptr_t /*address*/) const { return {}; }

  // The name of the machine's member at this offset from the IR's Context value, or nothing.
  virtual std::string nameField(std::int64_t /*offset*/) const { return {}; }
};

struct Compilation {
  const ir::Function& function;  // As optimized.
  const codegen::MachineCode& machineCode;
  const std::uint8_t* address;
  const SourceMap& sourceMap;
  std::chrono::nanoseconds time;  // From the start of lowering.
};

// Called on the thread where the event happens, so on several at once if the language has them.
class Observer {
 public:
  virtual ~Observer() = default;

  // Lowering has ended, and the passes come next. `count` is of calls or loop rounds.
  virtual void becameHot(std::string_view /*name*/, std::uint32_t /*count*/) {}
  virtual void compiled(const Compilation& /*compilation*/) {}
  virtual void bailedOut(std::string_view /*name*/, std::string_view /*why*/) {}
  virtual void deoptimized(const Code& /*code*/, const codegen::Safepoint& /*site*/) {}
  virtual void retired(const Code& /*code*/, std::string_view /*why*/) {}

  // The thread starts to run a context, or with null it stops.
  virtual void switchedTo(Context* /*context*/) {}

  // The answer to Context::askForPosition().
  virtual void interpreting(const SourceMap& /*sourceMap*/, std::uint64_t /*position*/) {}
};

}  // namespace hotglass::runtime
