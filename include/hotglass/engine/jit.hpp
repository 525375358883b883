// A tiered JIT for a language that has an interpreter. docs/engine.md builds one step by step.
//
// The language adds a unit for each function and loop, and its interpreter calls execute() at the
// start of each. The Jit counts, asks for IR when the unit is hot, and runs the native code. When a
// guard fails, it returns the frames from which the interpreter continues.
//
// Only interrupt() may be called from another thread. A C function that compiled code calls may
// call execute() again, but must not throw.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "builder.hpp"
#include "frame_state.hpp"
#include "options.hpp"

namespace hotglass::engine {

enum class UnitId : std::uint32_t {};

// Something that compiled code takes for granted, such as the value of a global.
enum class AssumptionId : std::uint32_t {};

// The builder for a unit's IR.
class JitBuilder : public ir::SsaBuilder {
 public:
  using SsaBuilder::SsaBuilder;

  // Calls a unit's native code or inlines it, and returns its result or kInvalid. `stateBefore`
  // makes the interpreter perform the call, which it does if the callee has no code or the stack is
  // low. `stateDuring` is this frame while it waits for the result.
  virtual ir::Value callUnit(UnitId callee, ir::Values arguments, ir::Value stateBefore,
                             ir::Value stateDuring) = 0;

  // False once guards that resume there have failed too often; see docs/tiering.md. Resume
  // points must be unique among all units.
  virtual bool maySpeculate(std::int64_t resumePoint) const = 0;

  // Makes Jit::invalidate() retire this code.
  virtual void assume(AssumptionId assumption) = 0;

  // Deoptimizes if this code has been retired. It must follow a call of C that may invalidate an
  // assumption.
  virtual void guardNotRetired(ir::Value state) = 0;
};

struct UnitDefinition {
  std::string name;

  // A loop is entered while it runs, by on-stack replacement, and has a threshold of its own.
  bool isLoop = false;

  // Scalars: at most ir::kMaxNativeValues integers, and as many floats.
  ir::Signature signature{};

  ir::SourceRange range{};  // Its text, by which a profile attributes time.

  // Emits the unit's instructions. It is called for each compilation of the unit, or of a caller
  // that may inline it.
  std::function<void(JitBuilder& builder, ir::Values parameters)> translate{};
};

struct Execution {
  enum class Status : std::uint8_t {
    NotCompiled,  // Nothing has run. The interpreter runs the unit itself.
    Returned,
    Deoptimized,
  };

  Status status = Status::NotCompiled;
  std::int64_t result = 0;  // A float is given as its bits, and an Int32 sign-extended.

  // After a deoptimization, outermost first: the unit's frame, then the frames of the calls that it
  // was in. They are valid until the next execute().
  std::span<const frontend::FrameStateReader> frames{};
};

struct JitStatistics {
  std::size_t compilationCount;
  std::size_t bailoutCount;
  std::size_t deoptimizationCount;
  std::size_t retirementCount;
  std::size_t codeBytes;
};

// Members throw std::invalid_argument for an argument that breaks their rules.
class Jit {
 public:
  explicit Jit(const Options& options = {});
  Jit(const Jit&) = delete;
  ~Jit();

  // As Module::addSource().
  std::uint32_t addSource(std::string name, std::string text);

  UnitId addUnit(UnitDefinition definition);

  // Counts a call or an iteration, compiles the unit if it is hot, and runs its code if it has any.
  // `arguments` has floats as their bits. Throws ir::InvalidIrError if the unit's IR is invalid.
  Execution execute(UnitId unit, std::span<const std::int64_t> arguments);

  // Runs `interpreter` on the Jit's large stack, and passes on what it throws. This is optional:
  // it saves each execute() a stack switch, and lets an Inspector sample the interpreter.
  void run(const std::function<void()>& interpreter);

  // Attributes an Inspector's samples of the interpreter. Call it at calls and back edges.
  void notePosition(ir::SourceRange range);

  // Discards the unit's code and its inlined copies, for instance because the function has been
  // redefined.
  void retire(UnitId unit, std::string_view reason);

  AssumptionId addAssumption();

  // Retires all code that made the assumption. Code that is compiled later may make it again.
  void invalidate(AssumptionId assumption, std::string_view reason);

  // Makes native code deoptimize at its next poll. It is async-signal-safe. The interpreter must
  // then call takeInterrupt(), which returns whether one was pending.
  void interrupt();
  bool takeInterrupt();

  // Visits the frames that are waiting for a C function, for a garbage collector. The innermost is
  // included only if its call has a frame state.
  void visitFrames(const std::function<void(const frontend::FrameStateReader&)>& visit);

  JitStatistics getStatistics() const;

 private:
  class Implementation;

  std::unique_ptr<Implementation> implementation_;
};

}  // namespace hotglass::engine
