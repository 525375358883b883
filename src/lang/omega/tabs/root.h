// The definitions that all tabs share, and how they are rebuilt while tabs run.
//
// A rebuild runs its units in a tab of its own, and freezes what each defines into a new Unit. The
// swap then gets every tab's attention and retires the shared code that it has made wrong. Each tab
// adopts the new root at its next call or back edge, and retires its own code as it does.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "lang/omega/tabs/unit.h"
#include "support/function_ref.h"

namespace hotglass::omega {

class Tab;
class World;

class Root {
 public:
  explicit Root(World& world);
  ~Root();

  // Builds the first unit, in a tab that has not been used yet and is left as new.
  void buildCore(Tab& fresh);

  // These throw Failure, and then change nothing.
  void addFile(Tab& caller, const std::string& path);
  void setUnit(Tab& caller, std::string_view name, std::string_view text);
  void rereadFiles(Tab& caller);

  std::shared_ptr<Unit> latest() const;
  bool isLatest(const Unit* root) const { return root == latestAddress_.load(); }

  void subscribe(Tab& tab);
  void unsubscribe(Tab& tab);
  void alertTabs();

  // Gets the attention of the tab that runs units. Safe in a signal handler.
  void alertBuilder() const;
  bool isBuilder(const Tab& tab) const { return &tab == builderAddress_; }

 private:
  using Texts = std::vector<UnitText>;

  // `edit` changes the texts, and returns the index of the first to run again.
  void rebuild(Tab& caller, FunctionRef<std::size_t(Texts&)> edit);
  std::shared_ptr<Unit> build(Tab& builder, std::shared_ptr<Unit> kept,
                              std::span<const UnitText> texts);
  std::shared_ptr<Unit> freeze(const Definitions& definitions, const UnitText& text,
                               std::shared_ptr<Unit> previous);
  void publish(const std::shared_ptr<Unit>& root);

  World& world_;

  mutable std::mutex mutex_;
  std::shared_ptr<Unit> latest_;
  std::atomic<const Unit*> latestAddress_ = nullptr;
  std::vector<Tab*> tabs_;

  std::mutex rebuilding_;
  std::uint32_t unitsBuilt_ = 0;
  std::unique_ptr<Tab> builder_;  // Made by the first rebuild.
  std::atomic<Tab*> builderAddress_ = nullptr;
};

}  // namespace hotglass::omega
