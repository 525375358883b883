// What a host tells the parser: the kind of number, and what the names in a formula stand for.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace hotglass::formula {

enum class Domain : std::uint8_t { Doubles, Integers };

// An integer, or the bits of a double.
using Word = std::int64_t;

template <class Number>
using HostSignature = Number(void* data, const Number* arguments);

struct HostFunction {
  void (*address)();  // Really a HostSignature of the domain's numbers.
  void* data;
  std::size_t arity;
};

template <class Meaning>
struct Binding {
  std::string_view name;
  Meaning meaning;
};

// The host's function `derivative` is the partial derivative of `function` for one argument.
struct HostDerivative {
  std::string_view function;
  std::size_t argumentIndex;
  std::string_view derivative;
};

// A variable hides a constant of the same name, and the host's names hide the built-in ones.
struct Scope {
  Domain domain = Domain::Doubles;
  std::span<const std::string_view> variables;
  std::span<const Binding<Word>> constants;
  std::span<const Binding<HostFunction>> functions;

  // Makes each unknown name a further variable instead of an error.
  bool findsVariables = false;

  // Each of these becomes a further variable if the formula mentions it. If `findsVariables` is
  // set and this is not, `pi` and `e` are the only built-in constants.
  std::optional<std::span<const std::string_view>> availableNames = std::nullopt;

  // Accepts `[a, b]` as the result.
  bool allowsResultList = false;

  // If there are any, the formula has a list of its own results, followed by the derivatives of
  // each result with respect to these variables.
  std::span<const std::string_view> jacobianVariables;
  std::span<const HostDerivative> derivatives;
};

}  // namespace hotglass::formula
