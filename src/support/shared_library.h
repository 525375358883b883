// A library that is loaded on first use, so that programs which never need it start sooner.
#pragma once

namespace hotglass {

class SharedLibrary {
 public:
  // Throws std::runtime_error. The library stays loaded until the process ends.
  explicit SharedLibrary(const char* name);

  // Throws std::runtime_error.
  void* symbol(const char* name) const;

 private:
  void* handle_;
};

}  // namespace hotglass
