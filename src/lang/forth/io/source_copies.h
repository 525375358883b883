// The copies of source texts and their names that SOURCE and SOURCEFILENAME point into.
//
// A program can keep such an address after its text has ended, or write through it. With the texts
// in malloc's memory it would then reach the compiler's or the host's data. They are not in the
// heap of ALLOCATE either, where an overrun of a block could change the program.
#pragma once

#include <new>
#include <string_view>

#include "runtime/memory/program_heap.h"

namespace hotglass::forth {

class SourceCopies {
 public:
  // These two throw std::bad_alloc.
  std::string_view add(std::string_view text) { return fill(heap_.allocate(text.size()), 0, text); }
  std::string_view append(std::string_view copy, std::string_view text) {
    return fill(heap_.resize(const_cast<char*>(copy.data()), copy.size() + text.size()),
                copy.size(), text);
  }

  void remove(std::string_view copy) { heap_.release(const_cast<char*>(copy.data())); }

 private:
  static std::string_view fill(void* block, std::size_t offset, std::string_view text) {
    if (block == nullptr) throw std::bad_alloc();
    char* const start = static_cast<char*>(block);
    return {start, offset + text.copy(start + offset, text.size())};
  }

  runtime::ProgramHeap heap_;
};

}  // namespace hotglass::forth
