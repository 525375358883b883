// Finds the line and column of many places in one source, where locate() would read it all for
// each.
#pragma once

#include <vector>

#include "support/source.h"

namespace hotglass {

class LineIndex {
 public:
  struct Place {
    std::uint32_t line = 1;
    std::uint32_t column = 1;
  };

  // The source must outlive this.
  explicit LineIndex(const Source& source) : text_(source.text) {
    for (std::size_t end = kStep; end <= text_.size(); end += kStep) {
      steps_.push_back(after(steps_.back(), text_.substr(end - kStep, kStep)));
    }
  }

  Place find(std::size_t offset) const {
    return after(steps_[offset / kStep], text_.substr(offset - offset % kStep, offset % kStep));
  }

 private:
  static constexpr std::size_t kStep = 128;

  static Place after(Place place, std::string_view text) {
    for (const char byte : text) {
      if (byte == '\n') {
        place = {place.line + 1};
      } else if (startsCharacter(byte)) {
        ++place.column;
      }
    }
    return place;
  }

  std::string_view text_;
  std::vector<Place> steps_{Place{}};  // At each multiple of kStep.
};

}  // namespace hotglass
