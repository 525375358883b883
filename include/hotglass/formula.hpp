// Formulas for C++: hotglass::Formula on doubles, and hotglass::IntFormula on 64-bit integers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common.hpp"
#include "formula.h"

namespace hotglass {
namespace detail {

// The two halves of the C API, under the same names.
template <class Number>
struct FormulaApi;

template <>
struct FormulaApi<double> {
  using Handle = hg_formula;
  using Constant = hg_constant;
  using Function = hg_function;
  using Options = hg_formula_options;

  static constexpr auto compile = hg_formula_compile_request;
  static constexpr auto free = hg_formula_free;
  static constexpr auto function = hg_formula_function;
  static constexpr auto variableCount = hg_formula_variable_count;
  static constexpr auto variableName = hg_formula_variable_name;
  static constexpr auto usesVariable = hg_formula_uses_variable;
  static constexpr auto hasResultList = hg_formula_has_result_list;
  static constexpr auto resultCount = hg_formula_result_count;
  static constexpr auto functionAll = hg_formula_function_all;

  static bool eval(const Handle* formula, const double* values, double* result, hg_error*) {
    *result = hg_formula_eval(formula, values);
    return true;
  }
  static std::size_t map(const Handle* formula, const double* const* columns, std::size_t rows,
                         double* out, hg_error*) {
    hg_formula_map(formula, columns, rows, out);
    return rows;
  }
  static bool evalAll(const Handle* formula, const double* values, double* results, hg_error*) {
    hg_formula_eval_all(formula, values, results);
    return true;
  }
  static std::size_t mapAll(const Handle* formula, const double* const* columns,
                            const std::ptrdiff_t* strides, std::size_t rows, double* const* outs,
                            const std::ptrdiff_t* outStrides, hg_error*) {
    hg_formula_map_all(formula, columns, strides, rows, outs, outStrides);
    return rows;
  }
};

template <>
struct FormulaApi<std::int64_t> {
  using Handle = hg_int_formula;
  using Constant = hg_int_constant;
  using Function = hg_int_function;
  using Options = hg_int_formula_options;

  static constexpr auto compile = hg_int_formula_compile_request;
  static constexpr auto free = hg_int_formula_free;
  static constexpr auto function = hg_int_formula_function;
  static constexpr auto variableCount = hg_int_formula_variable_count;
  static constexpr auto variableName = hg_int_formula_variable_name;
  static constexpr auto usesVariable = hg_int_formula_uses_variable;
  static constexpr auto eval = hg_int_formula_eval;
  static constexpr auto map = hg_int_formula_map;
  static constexpr auto hasResultList = hg_int_formula_has_result_list;
  static constexpr auto resultCount = hg_int_formula_result_count;
  static constexpr auto functionAll = hg_int_formula_function_all;
  static constexpr auto evalAll = hg_int_formula_eval_all;
  static constexpr auto mapAll = hg_int_formula_map_all;
};

}  // namespace detail

// Any number of threads may use one at once. A fault in the text or a division by zero throws
// Error, and arguments of the wrong size throw std::invalid_argument.
template <class Number>
class BasicFormula {
  using Api = detail::FormulaApi<Number>;

 public:
  using Values = std::span<const Number>;

  struct Constant {
    std::string name;
    Number value;
  };

  // What it throws reaches the caller of the formula. Through function() it must not throw.
  struct Function {
    std::string name;
    std::size_t arity;
    std::function<Number(Values arguments)> call;

    // For each argument, the name of the function that is the partial derivative, if there is one.
    std::vector<std::string> derivatives = {};
  };

  struct Options {
    std::vector<Constant> constants = {};
    std::vector<Function> functions = {};
    bool findVariables = false;  // Unknown names become further variables.
    hg_jit jit = HG_JIT_AUTO;

    // Each of these that the text mentions becomes a further variable, and hides a constant.
    std::optional<std::vector<std::string>> availableNames = std::nullopt;

    // Accepts a list such as `[a, b]` as the result. Only evaluateAll() and mapAll() compute one.
    bool allowResultList = false;

    // If there are any, the formula has a list of its own results, followed by the derivatives of
    // each result with respect to these variables.
    std::vector<std::string> jacobian = {};
  };

  // Numbers that lie `bytes` apart, such as a field of an array of structs. Zero repeats one.
  template <class Element>
  struct Strided {
    Element* first;
    std::ptrdiff_t bytes = sizeof(Number);
  };

  // Braces in an argument list give a list of this kind, so that {"x", "y"} is never one string.
  explicit BasicFormula(const std::string& text, std::initializer_list<std::string> variables = {},
                        Options options = {})
      : BasicFormula(text, std::span<const std::string>(variables), std::move(options)) {}

  BasicFormula(const std::string& text, std::span<const std::string> variables,
               Options options = {})
      : functions_(std::move(options.functions)) {
    hg_formula_request request{};
    request.text = detail::checkedText(text);
    const std::vector<const char*> names = getPointers(variables);
    request.names = names.data();
    request.name_count = names.size();
    request.allow_result_list = options.allowResultList;
    std::vector<const char*> availableNames;
    if (options.availableNames) {
      availableNames = getPointers(*options.availableNames);
      request.available_name_count = availableNames.size();
      availableNames.push_back(nullptr);  // An empty list must not be NULL.
      request.available_names = availableNames.data();
    }

    std::vector<typename Api::Constant> constants;
    constants.reserve(options.constants.size());
    for (const Constant& each : options.constants) {
      constants.push_back({each.name.c_str(), each.value});
    }
    std::vector<typename Api::Function> functions;
    functions.reserve(functions_.size());
    std::vector<hg_derivative> derivatives;
    for (Function& each : functions_) {
      functions.push_back({each.name.c_str(), each.arity, callHost, &each});
      for (std::size_t i = 0; i < each.derivatives.size(); ++i) {
        if (each.derivatives[i].empty()) continue;
        derivatives.push_back({each.name.c_str(), i, each.derivatives[i].c_str()});
      }
    }
    request.derivatives = derivatives.data();
    request.derivative_count = derivatives.size();
    const std::vector<const char*> jacobianNames = getPointers(options.jacobian);
    request.jacobian_names = jacobianNames.data();
    request.jacobian_name_count = jacobianNames.size();

    const typename Api::Options plain{constants.data(), constants.size(),      functions.data(),
                                      functions.size(), options.findVariables, options.jit};
    hg_error error;
    handle_.reset(Api::compile(&request, &plain, &error));
    if (!handle_) throw Error(error);
    variableCount_ = Api::variableCount(get());
    hasResultList_ = Api::hasResultList(get());
  }

  // In the order of their values.
  std::vector<std::string> variables() const {
    std::vector<std::string> names(variableCount_);
    for (std::size_t i = 0; i < names.size(); ++i) names[i] = Api::variableName(get(), i);
    return names;
  }
  bool uses(std::size_t variable) const { return Api::usesVariable(get(), variable); }

  Number operator()(std::initializer_list<Number> values = {}) const {
    return (*this)(Values(values));
  }
  Number operator()(Values values) const {
    require(values.size() == variableCount_, "give one value for each variable");
    requireSingleResult();
    Number result{};
    run([&](hg_error* error) { return Api::eval(get(), values.data(), &result, error); });
    return result;
  }

  // `out` may be one of the columns. The column of an unused variable may be empty.
  void map(std::initializer_list<Values> columns, std::span<Number> out) const {
    map(std::span<const Values>(columns), out);
  }
  void map(std::span<const Values> columns, std::span<Number> out) const {
    require(columns.size() == variableCount_, "give one column for each variable");
    requireSingleResult();
    std::array<const Number*, kFewColumns> few{};
    std::vector<const Number*> many(columns.size() > few.size() ? columns.size() : 0);
    const Number** starts = many.empty() ? few.data() : many.data();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      require(columns[i].size() == out.size() || !uses(i), "the columns differ in length");
      starts[i] = columns[i].data();
    }
    run([&](hg_error* error) {
      return Api::map(get(), starts, out.size(), out.data(), error) == out.size();
    });
  }

  void map(const std::vector<Strided<const Number>>& columns, std::size_t rows,
           Strided<Number> out) const {
    requireSingleResult();
    mapAll(columns, rows, {out});
  }

  // The length of the list of results, or 1 if there is no list.
  std::size_t resultCount() const { return Api::resultCount(get()); }

  std::vector<Number> evaluateAll(std::initializer_list<Number> values = {}) const {
    std::vector<Number> results(resultCount());
    evaluateAll(Values(values), results);
    return results;
  }
  void evaluateAll(Values values, std::span<Number> results) const {
    require(values.size() == variableCount_, "give one value for each variable");
    require(results.size() == resultCount(), "give one element for each result");
    run([&](hg_error* error) { return Api::evalAll(get(), values.data(), results.data(), error); });
  }

  // Each of `outs` may be one of the columns.
  void mapAll(const std::vector<Values>& columns,
              const std::vector<std::span<Number>>& outs) const {
    const std::size_t rows = outs.empty() ? 0 : outs[0].size();
    std::vector<Strided<const Number>> stridedColumns;
    std::vector<Strided<Number>> stridedOuts;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      require(columns[i].size() == rows || !uses(i), "the columns differ in length");
      stridedColumns.push_back({columns[i].data()});
    }
    for (const std::span<Number> out : outs) {
      require(out.size() == rows, "the columns differ in length");
      stridedOuts.push_back({out.data()});
    }
    mapAll(stridedColumns, rows, stridedOuts);
  }

  void mapAll(const std::vector<Strided<const Number>>& columns, std::size_t rows,
              const std::vector<Strided<Number>>& outs) const {
    require(columns.size() == variableCount_, "give one column for each variable");
    require(outs.size() == resultCount(), "give one column for each result");
    const StridedArrays<const Number> in(columns);
    const StridedArrays<Number> out(outs);
    run([&](hg_error* error) {
      return Api::mapAll(get(), in.starts.data(), in.strides.data(), rows, out.starts.data(),
                         out.strides.data(), error) == rows;
    });
  }

  // The native code itself, or null if there is none. functionAll() is for a list of results.
  auto function() const { return Api::function(get()); }
  auto functionAll() const { return Api::functionAll(get()); }

  // For the C API. It stays this object's.
  const typename Api::Handle* get() const { return handle_.get(); }

 private:
  static constexpr std::size_t kFewColumns = 16;

  struct Free {
    void operator()(typename Api::Handle* handle) const { Api::free(handle); }
  };

  // Columns in the layout of the C API.
  template <class Element>
  struct StridedArrays {
    explicit StridedArrays(const std::vector<Strided<Element>>& columns) {
      for (const Strided<Element>& column : columns) {
        starts.push_back(column.first);
        strides.push_back(column.bytes);
      }
    }

    std::vector<Element*> starts;
    std::vector<std::ptrdiff_t> strides;
  };

  void requireSingleResult() const {
    require(!hasResultList_, "the formula has a list of results, so call evaluateAll or mapAll");
  }

  static void require(bool holds, const char* otherwise) {
    if (!holds) throw std::invalid_argument(otherwise);
  }

  static std::vector<const char*> getPointers(std::span<const std::string> names) {
    std::vector<const char*> pointers;
    pointers.reserve(names.size());
    for (const std::string& name : names) pointers.push_back(name.c_str());
    return pointers;
  }

  static Number callHost(void* data, const Number* arguments) noexcept {
    const Function& host = *static_cast<const Function*>(data);
    const auto call = [&] { return host.call(Values(arguments, host.arity)); };
    return detail::Relay::exists() ? detail::Relay::call(Number{}, call) : call();
  }

  template <class Work>
  void run(const Work& work) const {
    hg_error error;
    error.offset = 0;  // Clearing the message too would take longer than most formulas.
    bool succeeded = false;
    if (functions_.empty()) {
      succeeded = work(&error);
    } else {
      detail::Relay relay;
      succeeded = work(&error);
      relay.rethrow();
    }
    if (!succeeded) throw Error(error);
  }

  std::vector<Function> functions_;  // The native code points at its elements.
  std::unique_ptr<typename Api::Handle, Free> handle_;
  std::size_t variableCount_ = 0;
  bool hasResultList_ = false;
};

using Formula = BasicFormula<double>;
using IntFormula = BasicFormula<std::int64_t>;

}  // namespace hotglass
