// An image compiles the source on top of itself. The new definitions shadow the old, while the old
// text interpreter stays in charge; saving then keeps only the new ones, and proves that they need
// nothing else.

#include "lang/forth/bootstrap/bootstrap.h"

#include <set>

#include "inspect/recording/observers.h"
#include "lang/forth/bootstrap/stage0.h"
#include "lang/forth/forth.h"
#include "support/format.h"

namespace hotglass::forth {
namespace {

// Notes each position that became machine code, inlined or not.
class NativeCodeCensus : public runtime::Observer {
 public:
  void compiled(const runtime::Compilation& compilation) override {
    for (const ir::Origin& origin : compilation.function.origins)
      positions_.insert(origin.position);
  }

  std::size_t countSystemWords(const Vm& vm) const {
    std::set<WordId> words;
    for (const std::uint64_t position : positions_) {
      const WordId word = vm.code.originOf(position).word;
      if (vm.isSystemWord(word)) words.insert(word);
    }
    return words.size();
  }

 private:
  std::set<std::uint64_t> positions_;
};

}  // namespace

SourceList readSystemSources(const std::string& folder) {
  SourceList sources;
  Input list(stringFeed(readFile(folder + "/files.txt")));
  for (std::string name; list.readLine(name);) {
    if (name.empty() || name.starts_with('#')) continue;
    sources.push_back(makeSource("system/" + name, readFile(formatted("{}/{}", folder, name))));
  }
  return sources;
}

Stage buildStage(Image compiler, const SourceList& sources, runtime::Options options,
                 Streams streams) {
  NativeCodeCensus census;
  inspect::Observers observers;
  observers.add(census);
  if (options.observer != nullptr) observers.add(*options.observer);
  options.observer = &observers;
  Forth forth(options, streams, compiler);
  Vm& vm = forth.vm();

  const Mark start = markOf(vm);
  defineKernelWords(vm);
  vm.registers.order = {kForthWordlist, kSystemWordlist};
  for (const auto& source : sources) {
    if (compiler.empty()) {
      compileWithStage0(vm, source);
    } else {
      forth.evaluate(source);
    }
    if (!vm.dataStack().empty() || vm.registers.state != 0) {
      throw std::runtime_error(source->name +
                               " ends in a definition, or leaves cells on the stack");
    }
  }
  return {.image = saveImage(vm, start),
          .words = vm.words.size() - start.words,
          .nativeWords = census.countSystemWords(vm)};
}

}  // namespace hotglass::forth
