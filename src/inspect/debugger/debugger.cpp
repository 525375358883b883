#include "inspect/debugger/debugger.h"

#include <mutex>

#include "inspect/debugger/symbol_file.h"

// gdb looks for these two names, and its manual gives the layouts, under "JIT Compilation
// Interface". The list belongs to the process.
extern "C" {

struct JitCodeEntry {
  JitCodeEntry* next;
  JitCodeEntry* previous;
  const std::uint8_t* symbolFile;
  std::uint64_t symbolFileBytes;
};

struct JitDescriptor {
  enum Action : std::uint32_t { None, Register, Unregister };

  std::uint32_t version;
  Action action;
  JitCodeEntry* relevant;
  JitCodeEntry* first;
};

[[gnu::used, gnu::visibility("default")]] JitDescriptor __jit_debug_descriptor{.version = 1};

// gdb sets a breakpoint here.
[[gnu::noinline, gnu::visibility("default")]] void __jit_debug_register_code() {
  asm volatile("" ::: "memory");
}
}

namespace hotglass::inspect {
namespace {

std::mutex listMutex;

void announce(JitDescriptor::Action action, JitCodeEntry& entry) {
  __jit_debug_descriptor.action = action;
  __jit_debug_descriptor.relevant = &entry;
  __jit_debug_register_code();
}

}  // namespace

// It is made and destroyed with the list locked.
class Debugger::Registration {
 public:
  explicit Registration(const runtime::Compilation& compilation)
      : address(compilation.address),
        file_(symbolFileOf(compilation)),
        entry_{__jit_debug_descriptor.first, nullptr, file_.data(), file_.size()} {
    if (entry_.next != nullptr) entry_.next->previous = &entry_;
    __jit_debug_descriptor.first = &entry_;
    announce(JitDescriptor::Register, entry_);
  }
  Registration(const Registration&) = delete;

  ~Registration() {
    if (entry_.next != nullptr) entry_.next->previous = entry_.previous;
    (entry_.previous != nullptr ? entry_.previous->next : __jit_debug_descriptor.first) =
        entry_.next;
    announce(JitDescriptor::Unregister, entry_);
  }

  const std::uint8_t* const address;

 private:
  const std::vector<std::uint8_t> file_;
  JitCodeEntry entry_;
};

Debugger::Debugger() = default;

Debugger::~Debugger() {
  const std::lock_guard lock(listMutex);
  registrations_.clear();
}

void Debugger::compiled(const runtime::Compilation& compilation) {
  const std::lock_guard lock(listMutex);
  const std::uint8_t* last = compilation.address + compilation.machineCode.bytes.size() - 1;
  auto next = registrations_.lower_bound(compilation.address);
  while (next != registrations_.end() && next->second->address <= last) {
    next = registrations_.erase(next);
  }
  registrations_.emplace(last, std::make_unique<Registration>(compilation));
}

}  // namespace hotglass::inspect
