// The C API for omega.
#include "api/boundary.h"
#include "api/instance.h"
#include "lang/omega/instance.h"
#include "support/scope_exit.h"

namespace hotglass::api {
namespace {

class OmegaInstance final : public hg_instance {
 public:
  explicit OmegaInstance(const hg_instance_options& options)
      : hg_instance(options, Reading::LeavesOutput), omega_(optionsFor(options.jit), streams()) {}

  void interrupt() override { omega_.interrupt(runtime::Interrupt::Final); }

 private:
  // Other tabs end with the run, so that between runs nothing uses the host's callbacks.
  void execute(const SourcePointer& source) override {
    const ScopeExit stopTabs([&] { omega_.stopTabs(); });
    omega_.run(source);
  }

  void forgetInterrupt() override { omega_.forgetInterrupt(); }

  omega::Instance omega_;
};

}  // namespace

std::unique_ptr<hg_instance> makeOmega(const hg_instance_options& options) {
  return std::make_unique<OmegaInstance>(options);
}

}  // namespace hotglass::api
