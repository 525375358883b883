/* What all parts of the C API share. */
#ifndef HOTGLASS_COMMON_H
#define HOTGLASS_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define HG_API extern "C" __attribute__((visibility("default")))
#else
#define HG_API extern
#endif

/* Why a call failed. Every function that takes one also accepts NULL. */
typedef struct {
  size_t offset;     /* Of the cause, in bytes from the start of the text. */
  char message[256]; /* UTF-8, clipped if it is longer. */
} hg_error;

typedef enum {
  HG_JIT_AUTO, /* Compile what gets hot. A formula is always compiled. */
  HG_JIT_OFF,  /* Interpret, and never ask for executable memory. */
  HG_JIT_EAGER /* Compile everything on first use. */
} hg_jit;

/* "MAJOR.MINOR.PATCH" */
HG_API const char* hg_version(void);

#endif
