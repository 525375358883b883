// Typed frame states. A language declares the sections of its interpreter frames once:
//
//   constexpr FrameSection<std::int64_t> kLocals{0, "locals"};
//   constexpr FrameSection<double> kFloats{1, "floats", "f"};
//   constexpr auto kSchema = makeFrameSchema(kLocals, kFloats);
//
// Its compiler fills them with SSA values through a FrameStateWriter. After a deoptimization, a
// FrameStateReader returns the same sections as C++ records. The IR verifier checks each frame
// state against the schema.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <ranges>
#include <span>
#include <stdexcept>
#include <vector>

#include "builder.hpp"

namespace hotglass::frontend {

// `Record` is trivially copyable, and consists of 64-bit fields.
template <class Record>
struct FrameSection {
  static constexpr std::size_t kFieldBytes = sizeof(std::int64_t);
  static constexpr std::size_t kFieldCount = sizeof(Record) / kFieldBytes;
  static_assert(sizeof(Record) % kFieldBytes == 0);

  std::size_t index;
  std::string_view name;
  std::string_view signature = std::string_view("iiiiiiii").substr(0, kFieldCount);
};

// Returns the value for ir::Function::frameSchema. The sections must be given in index order.
template <class... Records>
consteval auto makeFrameSchema(const FrameSection<Records>&... sections) {
  static_assert(sizeof...(sections) <= ir::kMaxFrameSections);
  std::size_t index = 0;
  if (!((sections.index == index++ && sections.signature.size() == sections.kFieldCount) && ...)) {
    throw std::logic_error("a section has the wrong index or the wrong number of fields");
  }
  return std::array{ir::FrameSection{sections.name, sections.signature}...};
}

// Builds one FrameState instruction. Sections may be appended to in any order; index order is the
// fastest.
class FrameStateWriter {
 public:
  // `caller` is the frame state of the frame that this one is inlined into, if any.
  explicit FrameStateWriter(ir::Value caller = kInvalid<ir::Value>) {
    constexpr std::size_t kTypicalInputCount = 32;
    inputs_.reserve(kTypicalInputCount);
    if (caller != kInvalid<ir::Value>) inputs_.push_back(caller);
  }

  // Appends one record, given a value for each field.
  template <class Record, std::same_as<ir::Value>... Fields>
  void append(const FrameSection<Record>& section, Fields... fields) {
    static_assert(sizeof...(fields) == FrameSection<Record>::kFieldCount);
    appendAll(section, {fields...});
  }

  // Appends whole records, given all of their fields.
  template <class Record>
  void appendAll(const FrameSection<Record>& section, ir::Values fields) {
    const std::size_t laterCount =
        descriptor_.getValueCount() - descriptor_.sectionEnds[section.index];
    if (laterCount == 0) {
      for (const ir::Value field : fields) inputs_.push_back(field);
    } else {
      inputs_.insert(inputs_.end() - laterCount, fields.begin(), fields.end());
    }
    descriptor_.growSection(section.index, fields.size());
  }

  // Returns the fields that `section` has so far. They may be replaced, until the next append.
  template <class Record>
  std::span<ir::Value> getFields(const FrameSection<Record>& section) {
    return std::span(inputs_)
        .last(descriptor_.getValueCount())
        .subspan(descriptor_.getSectionStart(section.index),
                 descriptor_.getSectionSize(section.index));
  }

  // `resumePoint` is any trivially copyable type of 64 bits.
  template <class ResumePoint>
  ir::Value emit(ir::Builder& b, const ResumePoint& resumePoint) {
    descriptor_.resumePoint = std::bit_cast<std::int64_t>(resumePoint);
    return b.frameState(descriptor_, inputs_);
  }

 private:
  ir::FrameStateDescriptor descriptor_;
  std::vector<ir::Value> inputs_;
};

// The run-time values of one frame state. It is a view, so it owns neither argument.
class FrameStateReader {
 public:
  FrameStateReader() = default;
  FrameStateReader(const ir::FrameStateDescriptor& descriptor, const std::int64_t* values)
      : descriptor_(&descriptor), values_(values) {}

  template <class ResumePoint = std::int64_t>
  ResumePoint getResumePoint() const {
    return std::bit_cast<ResumePoint>(descriptor_->resumePoint);
  }

  const ir::FrameStateDescriptor& getDescriptor() const { return *descriptor_; }

  // Returns a random-access range of the section's records, by value.
  template <class Record>
  auto readAll(const FrameSection<Record>& section) const {
    constexpr std::size_t kFieldCount = FrameSection<Record>::kFieldCount;
    const std::int64_t* first = values_ + descriptor_->getSectionStart(section.index);
    const auto readRecord = [first](std::uint32_t index) {
      std::array<std::int64_t, kFieldCount> fields;
      std::copy_n(first + index * kFieldCount, kFieldCount, fields.begin());
      return std::bit_cast<Record>(fields);
    };
    const std::uint32_t count = descriptor_->getSectionSize(section.index) / kFieldCount;
    return std::views::iota(0U, count) | std::views::transform(readRecord);
  }

  // For a section that has exactly one record.
  template <class Record>
  Record read(const FrameSection<Record>& section) const {
    assert(readAll(section).size() == 1);
    return readAll(section).front();
  }

  // Returns the values of all sections. Floats are given as their bits.
  std::span<const std::int64_t> getValues() const {
    return {values_, descriptor_->getValueCount()};
  }

 private:
  const ir::FrameStateDescriptor* descriptor_ = nullptr;
  const std::int64_t* values_ = nullptr;
};

}  // namespace hotglass::frontend
