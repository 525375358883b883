// The texts that words and threaded code came from.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace hotglass::forth {

// A Span that is plain data, so that an image can hold it. Source 0 is no source.
struct Place {
  std::uint32_t source = 0;
  std::uint32_t offset = 0;
  std::uint32_t length = 0;

  bool operator==(const Place&) const = default;
};

struct SourceView {
  std::string_view name;
  std::string_view text;
};

class Sources {
 public:
  std::uint32_t add(std::shared_ptr<const Source> source) {
    entries_.push_back({.source = std::move(source)});
    return size();
  }

  // The text must outlive this. It is copied only if someone asks for a span of it.
  void addBorrowed(SourceView view) { entries_.push_back({.borrowed = view}); }

  void removeLast() { entries_.pop_back(); }
  std::uint32_t size() const { return entries_.size(); }

  const std::shared_ptr<const Source>& operator[](std::uint32_t id) const {
    const Entry& entry = entries_[id - 1];
    if (!entry.source) {
      entry.source = makeSource(std::string(entry.borrowed.name), std::string(entry.borrowed.text));
    }
    return entry.source;
  }

  Span spanOf(Place place) const {
    if (place.source == 0 || place.source > size()) return {};
    return {(*this)[place.source], place.offset, place.length};
  }

  // Counts from where it was last asked, since a file may ask on each of its lines.
  std::size_t lineOf(Place place) const {
    const std::string_view text = (*this)[place.source]->text;
    const Entry& entry = entries_[place.source - 1];
    if (place.offset < entry.counted) entry.counted = entry.lineEnds = 0;
    entry.lineEnds +=
        std::ranges::count(text.substr(entry.counted, place.offset - entry.counted), '\n');
    entry.counted = place.offset;
    return entry.lineEnds + 1;
  }

 private:
  struct Entry {
    SourceView borrowed;
    mutable std::shared_ptr<const Source> source;
    mutable std::uint32_t counted = 0;
    mutable std::uint32_t lineEnds = 0;  // In that many bytes.
  };

  std::vector<Entry> entries_;
};

}  // namespace hotglass::forth
