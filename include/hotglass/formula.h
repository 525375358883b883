/* Formulas on doubles (hg_formula) and on wrapping 64-bit integers (hg_int_formula).
 *
 * A formula copies what it needs from the arguments that it was compiled with. Any number of
 * threads may use it at once. Calls, batches and the interpreter give the same bits, and none of
 * them can fail for lack of memory.
 *
 * A formula of doubles is computed in the caller's floating-point environment, as a C expression
 * is, and traps only where that expression would. Its constants are folded in the default
 * environment. No function leaves the rounding mode, the traps or flush-to-zero changed. */
#ifndef HOTGLASS_FORMULA_H
#define HOTGLASS_FORMULA_H

#include "common.h"

/* Says that the host's function `derivative`, which takes the same arguments, is the partial
 * derivative of its function `function` for the argument at `argument_index`, counted from 0. */
typedef struct {
  const char* function;
  size_t argument_index;
  const char* derivative;
} hg_derivative;

/* What to compile, for either kind of number. Zero is the default of every field but `text`. */
typedef struct {
  const char* text;
  const char* const* names; /* The first variables, whether or not the text mentions them. */
  size_t name_count;

  /* The other names that the host has. Each one that the text mentions becomes a variable, after
   * `names` and in the order they appear, and hides a constant such as `e`. */
  const char* const* available_names;
  size_t available_name_count;

  /* Accepts a list such as `[a, b]` as the result. Only the functions that end in `_all` compute a
   * list. The others write no more than one result, which is NaN or an error, or return NULL. */
  bool allow_result_list;

  /* For doubles, some of `names`. If there are any, the formula has a list of results: its own,
   * then the derivatives of the first with respect to these variables, then those of the second,
   * and so on. */
  const char* const* jacobian_names;
  size_t jacobian_name_count;

  const hg_derivative* derivatives;
  size_t derivative_count;
} hg_formula_request;

/* Doubles */

typedef struct hg_formula hg_formula;

/* values[i] belongs to names[i]. */
typedef double (*hg_formula_fn)(const double* values);

typedef void (*hg_formula_list_fn)(const double* values, double* results);

typedef struct {
  const char* name;
  double value;
} hg_constant;

/* A function of the host. It is called exactly when C would call it, from left to right and row by
 * row. It must return normally, and must not change the values that the formula is reading. */
typedef struct {
  const char* name;
  size_t arity;
  double (*call)(void* data, const double* arguments);
  void* data;
} hg_function;

/* All zeros are the defaults. */
typedef struct {
  const hg_constant* constants;
  size_t constant_count;
  const hg_function* functions;
  size_t function_count;
  bool
      find_variables; /* Unknown names become variables, after `names`, in the order they appear. */
  hg_jit jit;
} hg_formula_options;

/* These return NULL and fill in `error` if the text is not a formula of the variables `names`. */
HG_API hg_formula* hg_formula_compile(const char* text, const char* const* names, size_t count,
                                      hg_error* error);
HG_API hg_formula* hg_formula_compile_with(const char* text, const char* const* names, size_t count,
                                           const hg_formula_options* options, hg_error* error);
HG_API hg_formula* hg_formula_compile_request(const hg_formula_request* request,
                                              const hg_formula_options* options, hg_error* error);

/* Accepts NULL. No thread may still be using the formula or its function. */
HG_API void hg_formula_free(hg_formula* formula);

/* Works in any tier. */
HG_API double hg_formula_eval(const hg_formula* formula, const double* values);

/* The native code itself, or NULL if the formula has none. */
HG_API hg_formula_fn hg_formula_function(const hg_formula* formula);

/* Sets out[r] to the formula's value for columns[0][r], columns[1][r] and so on. `out` may be one
 * of the columns, but must not overlap one otherwise. An unused variable's column may be NULL. */
HG_API void hg_formula_map(const hg_formula* formula, const double* const* columns, size_t rows,
                           double* out);

/* The same for rows that are strides[i] bytes apart in columns[i], such as the fields of an array
 * of structs. A stride may be negative, or zero to repeat one value. */
HG_API void hg_formula_map_strided(const hg_formula* formula, const double* const* columns,
                                   const ptrdiff_t* strides, size_t rows, double* out,
                                   ptrdiff_t out_stride);

/* The length of the formula's list of results, or 1 if it has no list. */
HG_API size_t hg_formula_result_count(const hg_formula* formula);
HG_API bool hg_formula_has_result_list(const hg_formula* formula);

/* Writes every result, with or without a list. `results` may overlap `values`. */
HG_API void hg_formula_eval_all(const hg_formula* formula, const double* values, double* results);

/* The native code of a formula that has a list of results, and otherwise NULL. */
HG_API hg_formula_list_fn hg_formula_function_all(const hg_formula* formula);

/* Writes result i of each row to the column outs[i], which may be one of `columns`. Either array of
 * strides may be NULL, for contiguous columns. */
HG_API void hg_formula_map_all(const hg_formula* formula, const double* const* columns,
                               const ptrdiff_t* strides, size_t rows, double* const* outs,
                               const ptrdiff_t* out_strides);

/* The variables, in the order of their values. Past the last, the name is NULL. */
HG_API size_t hg_formula_variable_count(const hg_formula* formula);
HG_API const char* hg_formula_variable_name(const hg_formula* formula, size_t index);
HG_API bool hg_formula_uses_variable(const hg_formula* formula, size_t index);

/* Integers. These differ from the above only in that dividing by zero is an error. */

typedef struct hg_int_formula hg_int_formula;

/* Returns 0 and sets *result, or returns one more than the offset of the failing operator. */
typedef uint32_t (*hg_int_formula_fn)(const int64_t* values, int64_t* result);

typedef struct {
  const char* name;
  int64_t value;
} hg_int_constant;

typedef struct {
  const char* name;
  size_t arity;
  int64_t (*call)(void* data, const int64_t* arguments);
  void* data;
} hg_int_function;

typedef struct {
  const hg_int_constant* constants;
  size_t constant_count;
  const hg_int_function* functions;
  size_t function_count;
  bool find_variables;
  hg_jit jit;
} hg_int_formula_options;

HG_API hg_int_formula* hg_int_formula_compile(const char* text, const char* const* names,
                                              size_t count, hg_error* error);
HG_API hg_int_formula* hg_int_formula_compile_with(const char* text, const char* const* names,
                                                   size_t count,
                                                   const hg_int_formula_options* options,
                                                   hg_error* error);
HG_API hg_int_formula* hg_int_formula_compile_request(const hg_formula_request* request,
                                                      const hg_int_formula_options* options,
                                                      hg_error* error);
HG_API void hg_int_formula_free(hg_int_formula* formula);

/* Sets *result, or returns false and fills in `error`. */
HG_API bool hg_int_formula_eval(const hg_int_formula* formula, const int64_t* values,
                                int64_t* result, hg_error* error);
HG_API hg_int_formula_fn hg_int_formula_function(const hg_int_formula* formula);

/* These return how many rows they have written. If that is not all, `error` says why the next
 * failed. */
HG_API size_t hg_int_formula_map(const hg_int_formula* formula, const int64_t* const* columns,
                                 size_t rows, int64_t* out, hg_error* error);
HG_API size_t hg_int_formula_map_strided(const hg_int_formula* formula,
                                         const int64_t* const* columns, const ptrdiff_t* strides,
                                         size_t rows, int64_t* out, ptrdiff_t out_stride,
                                         hg_error* error);

/* A row that fails has none of its results written. */
HG_API size_t hg_int_formula_result_count(const hg_int_formula* formula);
HG_API bool hg_int_formula_has_result_list(const hg_int_formula* formula);
HG_API bool hg_int_formula_eval_all(const hg_int_formula* formula, const int64_t* values,
                                    int64_t* results, hg_error* error);
HG_API hg_int_formula_fn hg_int_formula_function_all(const hg_int_formula* formula);
HG_API size_t hg_int_formula_map_all(const hg_int_formula* formula, const int64_t* const* columns,
                                     const ptrdiff_t* strides, size_t rows, int64_t* const* outs,
                                     const ptrdiff_t* out_strides, hg_error* error);

HG_API size_t hg_int_formula_variable_count(const hg_int_formula* formula);
HG_API const char* hg_int_formula_variable_name(const hg_int_formula* formula, size_t index);
HG_API bool hg_int_formula_uses_variable(const hg_int_formula* formula, size_t index);

#endif
