#include "lang/forth/io/files.h"

#include <algorithm>
#include <cerrno>
#include <utility>

namespace hotglass::forth {

Files::OpenResult Files::open(const std::string& path, int flags) {
  auto file = std::make_unique<File>(context_, path);
  const Cell ior = file->open(flags);
  return {ior == 0 ? add(std::move(file)) : 0, ior};
}

Files::OpenResult Files::openPipe(const std::string& command, bool isForWriting) {
  auto file = std::make_unique<File>(context_, command);
  const Cell ior = file->openPipe(isForWriting);
  return {ior == 0 ? add(std::move(file)) : 0, ior};
}

Cell Files::add(std::unique_ptr<File> file) {
  auto slot = std::find(files_.begin(), files_.end(), nullptr);
  if (slot == files_.end()) slot = files_.emplace(slot);
  *slot = std::move(file);
  return kFirstId + (slot - files_.begin());
}

std::unique_ptr<File> Files::remove(Cell id) {
  return find(id) != nullptr ? std::move(files_[id - kFirstId]) : nullptr;
}

Cell Files::close(Cell id) {
  const std::unique_ptr<File> file = remove(id);
  return file ? file->close() : iorOf(EBADF);
}

void Files::flushAll() {
  for (const std::unique_ptr<File>& file : files_) {
    if (file) file->flushDeferringError();
  }
}

std::optional<Files::Loss> Files::takeLoss() {
  for (const std::unique_ptr<File>& file : files_) {
    if (const Cell ior = file ? file->takeDeferredError() : 0) return Loss{ior, file->getPath()};
  }
  return std::nullopt;
}

}  // namespace hotglass::forth
