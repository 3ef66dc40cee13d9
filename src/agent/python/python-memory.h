/* Reads the interpreter's objects through pointers that may be stale, without faulting.
 *
 * The kernel is asked whether each page can be read. The answer lasts while the thread stands
 * still: what its frames refer to is freed by nobody else. It may be used in the handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  CALOR_PYTHON_N_OWN_PAGES = 16
};

typedef struct {
  /* The interpreter may have been stopped anywhere, so earlier readers' answers do not count. Where
   * it has made a call by itself, its frames are in order, and they do. */
  bool is_wary;
  uintptr_t pages[CALOR_PYTHON_N_OWN_PAGES];
} CalorPythonMemory;

void calor_python_memory_open(CalorPythonMemory *memory, bool is_wary);

/* Whether an object of this size can be there, and can be read. */
bool calor_python_memory_holds(CalorPythonMemory *memory, uintptr_t address, size_t size);

#define CALOR_PYTHON_FIELD(type, address, offset)                                                  \
  (*(const volatile __typeof__(type) *)((address) + (offset)))
