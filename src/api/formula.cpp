// The C API for formulas.
#include <hotglass/formula.h>

#include <bit>
#include <cstring>
#include <limits>

#include "api/boundary.h"
#include "lang/formula/formula.h"
#include "lang/formula/syntax/parser.h"
#include "support/float_environment.h"

using hotglass::formula::Formula;

struct hg_formula : Formula {
  using Formula::Formula;

  // Null if the formula is interpreted or has a list of results.
  const hg_formula_fn singleResultFunction =
      program().hasResultList ? nullptr : rowCode().as<hotglass::formula::DoubleFunction>();
};

struct hg_int_formula : Formula {
  using Formula::Formula;
};

namespace hotglass::api {
namespace {

using namespace formula;

std::vector<std::string_view> readNames(const char* const* names, std::size_t count,
                                        const char* fieldName) {
  if (count > 0) required(names, fieldName);
  std::vector<std::string_view> views;
  views.reserve(count);
  for (const char* name : std::span(names, count)) {
    views.emplace_back(required(name, "a variable's name"));
  }
  return views;
}

std::vector<HostDerivative> readDerivatives(const hg_formula_request& request) {
  if (request.derivative_count > 0) required(request.derivatives, "derivatives");
  std::vector<HostDerivative> derivatives;
  derivatives.reserve(request.derivative_count);
  for (const hg_derivative& each : std::span(request.derivatives, request.derivative_count)) {
    derivatives.push_back({required(each.function, "a derivative's function"), each.argument_index,
                           required(each.derivative, "a derivative's name")});
  }
  return derivatives;
}

template <class Handle, class Options>
Handle* compile(Domain domain, const hg_formula_request& request, const Options& options) {
  const auto variables = readNames(request.names, request.name_count, "names");
  const auto availableNames =
      readNames(request.available_names, request.available_name_count, "available_names");
  const auto jacobianNames =
      readNames(request.jacobian_names, request.jacobian_name_count, "jacobian_names");
  const auto derivatives = readDerivatives(request);

  std::vector<Binding<Word>> constants;
  for (const auto& constant : std::span(options.constants, options.constant_count)) {
    constants.push_back(
        {required(constant.name, "a constant's name"), std::bit_cast<Word>(constant.value)});
  }

  std::vector<Binding<HostFunction>> functions;
  for (const auto& function : std::span(options.functions, options.function_count)) {
    const auto address = reinterpret_cast<void (*)()>(required(function.call, "a function"));
    functions.push_back(
        {required(function.name, "a function's name"), {address, function.data, function.arity}});
  }

  Scope scope{domain, variables, constants, functions, options.find_variables};
  if (request.available_names != nullptr) scope.availableNames = availableNames;
  scope.allowsResultList = request.allow_result_list;
  scope.jacobianVariables = jacobianNames;
  scope.derivatives = derivatives;

  auto source =
      std::make_shared<const Source>(Source{"formula", required(request.text, "the text")});
  return new Handle(wholeOf(std::move(source)), scope, optionsFor(options.jit));
}

template <class Handle, class Options>
Handle* compileGuarded(Domain domain, const hg_formula_request* request, const Options* options,
                       hg_error* error) {
  const ScopedFloatEnvironment floatEnvironment;
  return guarded<Handle*>(error, nullptr, [&] {
    return compile<Handle>(domain, *required(request, "the request"),
                           options != nullptr ? *options : Options{});
  });
}

template <class Number>
const void* const* untyped(const Number* const* columns) {
  return reinterpret_cast<const void* const*>(columns);
}

template <class Number>
StridedOutputs makeOutputs(Number* const* outs, const std::ptrdiff_t* strides) {
  return {reinterpret_cast<void* const*>(outs), strides};
}

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

void fillWithNan(double* out, std::ptrdiff_t stride, std::size_t rowCount) {
  for (std::ptrdiff_t row = 0; row < static_cast<std::ptrdiff_t>(rowCount); ++row) {
    std::memcpy(reinterpret_cast<char*>(out) + row * stride, &kNan, sizeof kNan);
  }
}

// Returns false and sets `error` if `formula` has a list of results.
bool checkSingleResult(const Formula& formula, hg_error* error) {
  if (!formula.program().hasResultList) return true;
  setError(error, 0, "the formula has a list of results, so call a function that ends in '_all'");
  return false;
}

// Returns the number of rows written by a batch of `rowCount` rows, and reports its `failure`.
std::size_t reportBatchResult(std::optional<Failure> failure, std::size_t rowCount,
                              hg_error* error) {
  if (!failure) return rowCount;
  setError(error, offsetOf(failure->fault), kFaultMessage);
  return failure->row;
}

const char* variableName(const Formula& formula, std::size_t index) {
  const Variables& variables = formula.program().variables;
  return index < variables.size() ? variables.nameOf(index) : nullptr;
}

bool usesVariable(const Formula& formula, std::size_t index) {
  const Variables& variables = formula.program().variables;
  return index < variables.size() && variables.isUsed(index);
}

}  // namespace
}  // namespace hotglass::api

using namespace hotglass::api;
using namespace hotglass::formula;

hg_formula* hg_formula_compile(const char* text, const char* const* names, size_t count,
                               hg_error* error) {
  return hg_formula_compile_with(text, names, count, nullptr, error);
}

hg_formula* hg_formula_compile_with(const char* text, const char* const* names, size_t count,
                                    const hg_formula_options* options, hg_error* error) {
  const hg_formula_request request{.text = text, .names = names, .name_count = count};
  return hg_formula_compile_request(&request, options, error);
}

hg_formula* hg_formula_compile_request(const hg_formula_request* request,
                                       const hg_formula_options* options, hg_error* error) {
  return compileGuarded<hg_formula>(Domain::Doubles, request, options, error);
}

void hg_formula_free(hg_formula* formula) { delete formula; }

double hg_formula_eval(const hg_formula* formula, const double* values) {
  if (formula->singleResultFunction != nullptr) return formula->singleResultFunction(values);
  if (formula->program().hasResultList) return kNan;
  return std::bit_cast<double>(formula->evaluate(values).value);
}

hg_formula_fn hg_formula_function(const hg_formula* formula) {
  return formula->singleResultFunction;
}

void hg_formula_map(const hg_formula* formula, const double* const* columns, size_t rows,
                    double* out) {
  if (formula->program().hasResultList) return fillWithNan(out, sizeof(double), rows);
  formula->map(untyped(columns), rows, out);
}

void hg_formula_map_strided(const hg_formula* formula, const double* const* columns,
                            const ptrdiff_t* strides, size_t rows, double* out,
                            ptrdiff_t out_stride) {
  if (formula->program().hasResultList) return fillWithNan(out, out_stride, rows);
  formula->map({untyped(columns), strides}, rows, out, out_stride);
}

bool hg_formula_has_result_list(const hg_formula* formula) {
  return formula->program().hasResultList;
}

size_t hg_formula_result_count(const hg_formula* formula) { return formula->program().resultCount; }

void hg_formula_eval_all(const hg_formula* formula, const double* values, double* results) {
  formula->evaluateAll(values, results);
}

hg_formula_list_fn hg_formula_function_all(const hg_formula* formula) {
  return formula->program().hasResultList ? formula->rowCode().as<DoubleListFunction>() : nullptr;
}

void hg_formula_map_all(const hg_formula* formula, const double* const* columns,
                        const ptrdiff_t* strides, size_t rows, double* const* outs,
                        const ptrdiff_t* out_strides) {
  formula->mapAll({untyped(columns), strides}, rows, makeOutputs(outs, out_strides));
}

size_t hg_formula_variable_count(const hg_formula* formula) {
  return formula->program().variables.size();
}

const char* hg_formula_variable_name(const hg_formula* formula, size_t index) {
  return variableName(*formula, index);
}

bool hg_formula_uses_variable(const hg_formula* formula, size_t index) {
  return usesVariable(*formula, index);
}

hg_int_formula* hg_int_formula_compile(const char* text, const char* const* names, size_t count,
                                       hg_error* error) {
  return hg_int_formula_compile_with(text, names, count, nullptr, error);
}

hg_int_formula* hg_int_formula_compile_with(const char* text, const char* const* names,
                                            size_t count, const hg_int_formula_options* options,
                                            hg_error* error) {
  const hg_formula_request request{.text = text, .names = names, .name_count = count};
  return hg_int_formula_compile_request(&request, options, error);
}

hg_int_formula* hg_int_formula_compile_request(const hg_formula_request* request,
                                               const hg_int_formula_options* options,
                                               hg_error* error) {
  return compileGuarded<hg_int_formula>(Domain::Integers, request, options, error);
}

void hg_int_formula_free(hg_int_formula* formula) { delete formula; }

bool hg_int_formula_eval(const hg_int_formula* formula, const int64_t* values, int64_t* result,
                         hg_error* error) {
  if (!checkSingleResult(*formula, error)) return false;
  const Outcome outcome = formula->evaluate(values);
  if (outcome.fault != kNoFault) {
    setError(error, offsetOf(outcome.fault), kFaultMessage);
    return false;
  }
  *result = outcome.value;
  return true;
}

hg_int_formula_fn hg_int_formula_function(const hg_int_formula* formula) {
  return formula->program().hasResultList ? nullptr : formula->rowCode().as<IntegerFunction>();
}

size_t hg_int_formula_map(const hg_int_formula* formula, const int64_t* const* columns, size_t rows,
                          int64_t* out, hg_error* error) {
  if (!checkSingleResult(*formula, error)) return 0;
  return reportBatchResult(formula->map(untyped(columns), rows, out), rows, error);
}

size_t hg_int_formula_map_strided(const hg_int_formula* formula, const int64_t* const* columns,
                                  const ptrdiff_t* strides, size_t rows, int64_t* out,
                                  ptrdiff_t out_stride, hg_error* error) {
  if (!checkSingleResult(*formula, error)) return 0;
  return reportBatchResult(formula->map({untyped(columns), strides}, rows, out, out_stride), rows,
                           error);
}

bool hg_int_formula_has_result_list(const hg_int_formula* formula) {
  return formula->program().hasResultList;
}

size_t hg_int_formula_result_count(const hg_int_formula* formula) {
  return formula->program().resultCount;
}

bool hg_int_formula_eval_all(const hg_int_formula* formula, const int64_t* values, int64_t* results,
                             hg_error* error) {
  const Fault fault = formula->evaluateAll(values, results);
  if (fault != kNoFault) setError(error, offsetOf(fault), kFaultMessage);
  return fault == kNoFault;
}

hg_int_formula_fn hg_int_formula_function_all(const hg_int_formula* formula) {
  return formula->program().hasResultList ? formula->rowCode().as<IntegerFunction>() : nullptr;
}

size_t hg_int_formula_map_all(const hg_int_formula* formula, const int64_t* const* columns,
                              const ptrdiff_t* strides, size_t rows, int64_t* const* outs,
                              const ptrdiff_t* out_strides, hg_error* error) {
  return reportBatchResult(
      formula->mapAll({untyped(columns), strides}, rows, makeOutputs(outs, out_strides)), rows,
      error);
}

size_t hg_int_formula_variable_count(const hg_int_formula* formula) {
  return formula->program().variables.size();
}

const char* hg_int_formula_variable_name(const hg_int_formula* formula, size_t index) {
  return variableName(*formula, index);
}

bool hg_int_formula_uses_variable(const hg_int_formula* formula, size_t index) {
  return usesVariable(*formula, index);
}
