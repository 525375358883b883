/* Forth, Brainfuck and omega inside a host program.
 *
 * Instances share nothing. One thread at a time may use each, except that any thread may interrupt
 * it. Programs and the callbacks that they reach run on a stack of the instance's own, so a
 * callback must return normally: no longjmp() and no C++ exception. */
#ifndef HOTGLASS_INSTANCE_H
#define HOTGLASS_INSTANCE_H

#include "common.h"

typedef struct hg_instance hg_instance;

typedef enum { HG_FORTH, HG_BRAINFUCK, HG_OMEGA } hg_language;

/* What Brainfuck's comma stores when the input has ended. */
typedef enum { HG_EOF_UNCHANGED, HG_EOF_ZERO, HG_EOF_MINUS_ONE } hg_eof;

/* All zeros are the defaults. */
typedef struct {
  hg_jit jit;

  /* Takes the program's output, which is otherwise kept for hg_instance_output(). Returns 0, or an
   * errno value, which fails the run. */
  int (*write)(void* data, const char* bytes, size_t size);

  /* Supplies input after that of hg_instance_add_input(). Returns how many bytes it has stored: 0
   * at the end, or a negated errno value. */
  ptrdiff_t (*read)(void* data, char* buffer, size_t capacity);

  void* data; /* For both. */

  int cell_bits; /* Brainfuck's: 8, 16 or 32. Zero means 8. */
  hg_eof eof;
} hg_instance_options;

/* Returns NULL and fills in `error` if it fails. `options` may be NULL. */
HG_API hg_instance* hg_instance_create(hg_language language, const hg_instance_options* options,
                                       hg_error* error);

/* Accepts NULL. The instance must not be running. */
HG_API void hg_instance_free(hg_instance* instance);

/* Runs source text, or returns false and fills in `error`. Forth and omega keep their stacks and
 * definitions for the next run, and each Brainfuck program starts on a clean tape. After the
 * error "out of memory", a Forth or omega instance refuses to run anything more. */
HG_API bool hg_instance_run(hg_instance* instance, const char* text, hg_error* error);

/* The same for `size` bytes, which error reports call `name`. */
HG_API bool hg_instance_run_source(hg_instance* instance, const char* name, const char* text,
                                   size_t size, hg_error* error);

/* Adds to what programs will read. Returns false if there is no memory for it. */
HG_API bool hg_instance_add_input(hg_instance* instance, const char* bytes, size_t size);

/* What the latest run printed, followed by a zero byte. `size` may be NULL. The text lasts until
 * the next run, as does the one below. */
HG_API const char* hg_instance_output(const hg_instance* instance, size_t* size);

/* A run that prints more than `size` bytes for hg_instance_output(), or for hg_instance_errors(),
 * keeps that many and fails. Output that goes to a `write` callback is not limited. */
HG_API void hg_instance_set_output_limit(hg_instance* instance, size_t size);
#define HG_DEFAULT_OUTPUT_LIMIT ((size_t)64 << 20)

/* What the command would have shown on standard error: the latest run's warnings, and its error
 * with file, line, column and the source line. */
HG_API const char* hg_instance_errors(const hg_instance* instance);

/* Makes the program that is running fail soon, in a way that it cannot catch. Safe in another
 * thread or a signal handler. */
HG_API void hg_instance_interrupt(hg_instance* instance);

/* Forth's stacks. These return false if the stack is full or empty, or the instance is not Forth.
 */
HG_API bool hg_forth_push(hg_instance* forth, int64_t cell);
HG_API bool hg_forth_pop(hg_instance* forth, int64_t* cell);
HG_API bool hg_forth_push_float(hg_instance* forth, double value);
HG_API bool hg_forth_pop_float(hg_instance* forth, double* value);
HG_API size_t hg_forth_depth(const hg_instance* forth);
HG_API size_t hg_forth_float_depth(const hg_instance* forth);

/* A word in C. It may use the stacks and run more source. Returns 0, or a code to THROW. */
typedef int64_t (*hg_forth_word)(hg_instance* forth, void* data);

HG_API bool hg_forth_define(hg_instance* forth, const char* name, hg_forth_word word, void* data,
                            hg_error* error);

/* Forth can touch any address. After this call a bad one is a THROW of -9 instead of a crash. It
 * handles SIGSEGV and SIGBUS for the process, and passes others' faults to the earlier handlers. */
HG_API void hg_install_fault_handler(void);

#endif
