/* The CPython of this process, if it has one: in the program itself, or in a library. */
#pragma once

#include "python-layouts.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
  /* NULL unless frames can be read. The next three are set before it. */
  _Atomic(const CalorPythonLayout *) layout;
  /* They read a variable or two. CPython's own handlers of signals call the first, too. */
  uintptr_t (*thread_state)(void);
  int (*is_finalizing)(void);
  uintptr_t code_type;
  bool links_freed_frames; /* while it clears them, as 3.11.0 does */
  uintptr_t runtime;
  size_t runtime_size;
} CalorPython;

extern CalorPython calor_python __attribute__((visibility("hidden")));

static inline bool calor_python_is_readable(void)
{
  return atomic_load_explicit(&calor_python.layout, memory_order_acquire) != NULL;
}

/* For when libraries have been loaded and relocated. It takes the loader's lock. */
void calor_python_find(void);

/* Around dlclose(), which may take the interpreter away. */
void calor_python_before_unload(void);
void calor_python_after_unload(void);
