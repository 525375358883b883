// The C API for Forth.
#include "lang/forth/forth.h"

#include <typeinfo>

#include "api/boundary.h"
#include "api/instance.h"
#include "lang/forth/vm/vm.h"
#include "support/format.h"

namespace hotglass::api {
namespace {

class ForthInstance final : public hg_instance {
 public:
  explicit ForthInstance(const hg_instance_options& options)
      : hg_instance(options, Reading::FlushesOutput), forth(optionsFor(options.jit), streams()) {}

  void interrupt() override { forth.interrupt(runtime::Interrupt::Final); }

  void define(std::string_view name, hg_forth_word word, void* data) {
    const ScopedFloatEnvironment defaultEnvironment;
    forth.define(name, [this, word, data] {
      const ScopedFloatEnvironment floatEnvironment = enterHostFloatEnvironment();
      ++runningWords_;
      const std::int64_t thrown = word(this, data);
      --runningWords_;
      if (isSpent()) throw std::bad_alloc();
      return static_cast<forth::Cell>(thrown);
    });
  }

  forth::Forth forth;

 private:
  // BYE and QUIT end the run, and never the host.
  void execute(const SourcePointer& source) override {
    const forth::Ending ending = depth() > 1 ? forth.evaluate(source) : evaluateAndFlush(source);
    if (ending == forth::Ending::Bye && forth.exitStatus() != 0) {
      throw std::runtime_error(formatted("the program ended with status {}", forth.exitStatus()));
    }
  }

  // If both fail, the loss of output is what the host hears of.
  forth::Ending evaluateAndFlush(const SourcePointer& source) {
    forth::Ending ending{};
    try {
      ending = forth.evaluate(source);
      forth.requireFinished();
    } catch (const forth::Error&) {
      forth.flushFiles();
      throw;
    }
    forth.flushFiles();
    return ending;
  }

  void forgetInterrupt() override { forth.vm().forgetInterrupt(); }

  // From a word, but not from a callback for input or output.
  bool mayNest() const override { return runningWords_ == depth(); }

  std::string report(const ProgramError& failure) const override {
    const auto* thrown = dynamic_cast<const forth::Error*>(&failure);
    return failure.report() + (thrown != nullptr ? thrown->backtrace() : "");
  }

  int runningWords_ = 0;
};

// Null for another language.
forth::Forth* forthOf(const hg_instance* instance) {
  if (typeid(*instance) != typeid(ForthInstance)) return nullptr;
  return &static_cast<ForthInstance*>(const_cast<hg_instance*>(instance))->forth;
}

template <class Popped, class Number>
bool deliver(std::optional<Popped> popped, Number* result) {
  if (popped && result != nullptr) *result = static_cast<Number>(*popped);
  return popped.has_value();
}

}  // namespace

std::unique_ptr<hg_instance> makeForth(const hg_instance_options& options) {
  return std::make_unique<ForthInstance>(options);
}

}  // namespace hotglass::api

using namespace hotglass::api;

bool hg_forth_push(hg_instance* forth, int64_t cell) {
  auto* system = forthOf(forth);
  return system != nullptr && system->push(cell);
}

bool hg_forth_pop(hg_instance* forth, int64_t* cell) {
  auto* system = forthOf(forth);
  return system != nullptr && deliver(system->pop(), cell);
}

bool hg_forth_push_float(hg_instance* forth, double value) {
  auto* system = forthOf(forth);
  return system != nullptr && system->pushFloat(value);
}

bool hg_forth_pop_float(hg_instance* forth, double* value) {
  auto* system = forthOf(forth);
  return system != nullptr && deliver(system->popFloat(), value);
}

size_t hg_forth_depth(const hg_instance* forth) {
  const auto* system = forthOf(forth);
  return system != nullptr ? system->depth() : 0;
}

size_t hg_forth_float_depth(const hg_instance* forth) {
  const auto* system = forthOf(forth);
  return system != nullptr ? system->floatDepth() : 0;
}

bool hg_forth_define(hg_instance* forth, const char* name, hg_forth_word word, void* data,
                     hg_error* error) {
  return guarded(error, false, [&] {
    auto* instance = dynamic_cast<ForthInstance*>(forth);
    if (instance == nullptr) throw std::invalid_argument("the instance is not Forth");
    const std::string_view spelling = required(name, "the name");
    if (spelling.empty() || spelling.find_first_of(" \t\r\n") != spelling.npos) {
      throw std::invalid_argument("a word's name must be one token");
    }
    instance->define(spelling, required(word, "the word"), data);
    return true;
  });
}
