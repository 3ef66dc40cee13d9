/* The functions that the wrappers of input and output stand in front of. */
#pragma once

#include "next.h"

typedef struct {
  const char *name;
  long glibc_minor; /* of the version that has it first, where that is after 2.28; else 0 */
  void *address;
} CalorIoNext;

/* Looks them all up: at the first call, which may come before any constructor, or else in one. */
void calor_io_next_resolve(void);

static inline void *calor_io_next_address(const CalorIoNext *next)
{
  if (__builtin_expect(!next->address, 0))
    calor_io_next_resolve();
  return next->address;
}

/* The linker gathers these into one array. */
#define CALOR_IO_DEFINE_NEXT(name, glibc_minor)                                                    \
  static CalorIoNext next_##name                                                                   \
      __attribute__((used, section("io_next"), aligned(8))) = { #name, glibc_minor }

/* Begins the definition of a wrapper, in which CALOR_IO_NEXT(name) is the function behind it. It
 * has another name in C, as the headers lack some of these and give others unions or `...`. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CALOR_IO_WRAPPER(Result, name, parameters, glibc_minor)                                    \
  CALOR_IO_DEFINE_NEXT(name, glibc_minor);                                                         \
  CALOR_EXPORT Result wrap_##name parameters __asm__(#name);                                       \
  Result wrap_##name parameters
/* NOLINTEND(bugprone-macro-parentheses) */

#define CALOR_IO_NEXT(name) ((__typeof__(wrap_##name) *)calor_io_next_address(&next_##name))
