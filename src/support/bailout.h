// Why a function could not be compiled. The program then goes on in the interpreter.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace hotglass {

struct BailoutReason {
  // Gives "SUBJECT has VALUE UNIT; the limit is LIMIT".
  static BailoutReason exceedLimit(std::string_view subject, std::uint64_t value,
                                   std::string_view unit, std::uint64_t limit);

  std::string text;
};

// Carries a reason out of the IR builder or a back end.
class BailoutError : public std::length_error {
 public:
  explicit BailoutError(const BailoutReason& reason) : length_error(reason.text) {}

  BailoutReason getReason() const { return {what()}; }
};

}  // namespace hotglass
