// The files that a program has open. A file id is a small number, so a bad one is only an error.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lang/forth/io/file.h"
#include "lang/forth/vm/cell.h"

namespace hotglass::forth {

// These three are the instance's Streams.
inline constexpr Cell kStandardInput = 1;
inline constexpr Cell kStandardOutput = 2;
inline constexpr Cell kStandardError = 3;

class Files {
 public:
  // The id is 0 unless the ior is.
  struct OpenResult {
    Cell id;
    Cell ior;
  };

  explicit Files(runtime::Context& context) : context_(context) {}

  // Takes open(2)'s flags.
  OpenResult open(const std::string& path, int flags);
  OpenResult openPipe(const std::string& command, bool isForWriting);

  // Frees `id`. Returns null if it names no file.
  std::unique_ptr<File> remove(Cell id);

  Cell close(Cell id);  // Returns an ior.
  void flushAll();

  // The first open file that has lost output.
  struct Loss {
    Cell ior;
    std::string path;
  };
  std::optional<Loss> takeLoss();

  File* find(Cell id) {
    const UCell index = static_cast<UCell>(id) - kFirstId;
    return index < files_.size() ? files_[index].get() : nullptr;
  }

 private:
  static constexpr Cell kFirstId = kStandardError + 1;

  Cell add(std::unique_ptr<File> file);

  runtime::Context& context_;
  std::vector<std::unique_ptr<File>> files_;
};

}  // namespace hotglass::forth
