// The C API for Brainfuck.
#include <atomic>
#include <thread>

#include "api/boundary.h"
#include "api/instance.h"
#include "lang/brainfuck/machine.h"
#include "support/format.h"
#include "support/scope_exit.h"

namespace hotglass::api {
namespace {

using brainfuck::EndOfInput;
using brainfuck::Machine;

static_assert(int{HG_EOF_ZERO} == int(EndOfInput::Zero) &&
              int{HG_EOF_MINUS_ONE} == int(EndOfInput::MinusOne));

brainfuck::Dialect readDialect(const hg_instance_options& options) {
  const int bits = options.cell_bits != 0 ? options.cell_bits : 8;
  if (bits != 8 && bits != 16 && bits != 32) {
    throw std::invalid_argument(formatted("cell_bits is {}; it must be 8, 16 or 32", bits));
  }
  if (static_cast<unsigned>(options.eof) > HG_EOF_MINUS_ONE) {
    throw std::invalid_argument("unknown hg_eof");
  }
  return {bits, static_cast<EndOfInput>(options.eof)};
}

class BrainfuckInstance final : public hg_instance {
 public:
  explicit BrainfuckInstance(const hg_instance_options& options)
      : hg_instance(options, Reading::FlushesOutput),
        dialect_(readDialect(options)),
        engineOptions_(optionsFor(options.jit)),
        hasReadCallback_(options.read != nullptr) {}

  // Each run has its own machine, which must outlive all concurrent calls of this function. A
  // signal handler cannot take a lock, so the calls are counted.
  void interrupt() override {
    ++activeInterruptCount_;
    isInterrupted_ = true;
    if (Machine* machine = running_) machine->interrupt();
    --activeInterruptCount_;
  }

 private:
  void execute(const SourcePointer& source) override {
    Machine machine(source, dialect_, streams(), engineOptions_);
    machine.setInputResumable(hasReadCallback_);
    running_ = &machine;
    const ScopeExit detachMachine([&] {
      running_ = nullptr;
      while (activeInterruptCount_ != 0) std::this_thread::yield();
    });
    if (isInterrupted_ || machine.run() == Machine::Ending::Interrupted) {
      throw std::runtime_error("interrupted");
    }
  }

  void forgetInterrupt() override { isInterrupted_ = false; }
  bool keepsState() const override { return false; }

  const brainfuck::Dialect dialect_;
  const runtime::Options& engineOptions_;
  const bool hasReadCallback_;  // It may be reading a terminal.
  std::atomic<Machine*> running_ = nullptr;
  std::atomic<int> activeInterruptCount_ = 0;
  std::atomic<bool> isInterrupted_ = false;
};

}  // namespace

std::unique_ptr<hg_instance> makeBrainfuck(const hg_instance_options& options) {
  return std::make_unique<BrainfuckInstance>(options);
}

}  // namespace hotglass::api
