#include "support/mapping.h"

#include <sys/mman.h>
#include <unistd.h>

namespace hotglass {

std::size_t pageSize() { return sysconf(_SC_PAGESIZE); }

Mapping::Mapping(std::size_t size) : size_(size) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw MemoryRefused();
  data_ = static_cast<std::byte*>(pages);
}

Mapping::~Mapping() {
  if (data_ != nullptr) munmap(data_, size_);
}

void Mapping::forbid(std::size_t offset, std::size_t size) {
  if (mprotect(data_ + offset, size, PROT_NONE) != 0) throw MemoryRefused();
}

void Mapping::makeReadOnly(std::size_t offset, std::size_t size) {
  if (mprotect(data_ + offset, size, PROT_READ) != 0) throw MemoryRefused();
}

}  // namespace hotglass
