#include "inspect/recording/recording.h"

namespace hotglass::inspect {

Duration Unit::timeOfLine(std::size_t index) const {
  const std::size_t end = index + 1 < assembly.size() ? assembly[index + 1].offset : bytes;
  Duration sum{};
  for (auto each = timeByOffset.lower_bound(assembly[index].offset);
       each != timeByOffset.end() && each->first < end; ++each) {
    sum += each->second;
  }
  return sum;
}

std::string Unit::commentOn(const AssemblyLine& line) const {
  if (line.role != AssemblyLine::Role::Exit || line.comment.empty()) return line.comment;
  const auto taken = exits.find(provenance.rangeAt(line.offset).offset);
  if (taken == exits.end()) return line.comment;
  return line.comment + ", taken " + counted(taken->second.count, "time");
}

}  // namespace hotglass::inspect
