// Named functions and data that are compiled together, to run in this process or to be written as
// an object file. The functions have the C calling convention, and never deoptimize.
//
// A mistake in the IR throws ir::InvalidIrError, and the symbol that has it is not added.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "builder.hpp"
#include "options.hpp"

namespace hotglass::engine {

// Whether other object files can link to a symbol.
enum class Linkage : std::uint8_t { Local, Exported };

struct DataDefinition {
  std::string bytes{};        // The initial contents.
  std::size_t zeroCount = 0;  // The number of zero bytes that follow them.
  std::size_t alignment = 16;
  bool isWritable = true;

  std::size_t getSize() const { return bytes.size() + std::min(zeroCount, SIZE_MAX / 2); }
};

// A module's code and data in this process. Copies share them, and the last one frees them.
class LoadedModule {
 public:
  // Throws std::invalid_argument if there is no such function, or if it has another signature.
  template <class FunctionType>
  FunctionType* getFunction(std::string_view name) const {
    return reinterpret_cast<FunctionType*>(getAddress(name, ir::getSignature<FunctionType>()));
  }

  // For a function or data. Throws std::invalid_argument if there is no such symbol.
  void* getAddress(std::string_view name) const;

  struct State;
  explicit LoadedModule(std::shared_ptr<const State> state) : state_(std::move(state)) {}

 private:
  void* getAddress(std::string_view name, const ir::Signature& signature) const;

  std::shared_ptr<const State> state_;
};

class Module {
 public:
  // Emits a function's instructions, starting in its entry block.
  using Body = std::function<void(ir::SsaBuilder& builder, ir::Values parameters)>;

  // `name` is the source file's name in an object file.
  explicit Module(std::string name = "module");
  Module(Module&& other) noexcept;
  Module& operator=(Module&& other) noexcept;
  ~Module();

  // Reads the text form of docs/ir.md. An error's message has the line and the column.
  static Module parse(std::string name, std::string text);

  // Registers program text for an Inspector and for error messages. Returns the number to add to
  // an offset in `text` to make an ir::SourceRange, which is 0 for the first source.
  std::uint32_t addSource(std::string name, std::string text);

  // Lets a function be called before it is defined.
  ir::FunctionDeclaration declareFunction(std::string name, ir::Signature signature);

  // Runs `body` once, before it returns. `body` may declare, import and define other symbols.
  ir::FunctionDeclaration defineFunction(std::string name, ir::Signature signature,
                                         const Body& body, Linkage linkage = Linkage::Exported);

  // ir::Builder::symbolAddress() gives the address.
  void defineData(std::string name, DataDefinition data, Linkage linkage = Linkage::Exported);

  // Imports a symbol of the host program. If `address` is null, load() asks the dynamic linker for
  // `name`. An object file always refers to it by name.
  ir::FunctionDeclaration importFunction(std::string name, ir::Signature signature,
                                         const void* address = nullptr);
  void importData(std::string name, const void* address = nullptr);

  // Takes the signature from the type of `function`.
  template <class FunctionType>
  ir::FunctionDeclaration importFunction(std::string name, FunctionType* function) {
    return importFunction(std::move(name), ir::getSignature(function),
                          reinterpret_cast<const void*>(function));
  }

  // These compile every function, and may be called repeatedly. They throw std::runtime_error if a
  // function exceeds a limit of the compiler, or if the system refuses executable memory. In an
  // object file an exported name must be a C identifier, or std::invalid_argument is thrown.
  LoadedModule load(const Options& options = {}) const;
  std::vector<std::uint8_t> writeObjectFile(const Options& options = {}) const;

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace hotglass::engine
