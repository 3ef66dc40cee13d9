/* Exports what CPython does, as the VERSION that it is built with. Its frames lead anywhere. */
#include "python-layouts.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#ifndef VERSION
#define VERSION 0x030d00f0
#define FREE_THREADED 0
#define MILLISECONDS 100
#endif

enum {
  PAGE = 4096,
  N_WORDS = PAGE / sizeof(void *),
};

const unsigned long Py_Version = VERSION;
const struct {
  char cookie[8];
  uint64_t version, is_free_threaded;
} _PyRuntime = { CALOR_PY_DEBUG_COOKIE, VERSION, FREE_THREADED };
uint64_t PyCode_Type[32] = { [CALOR_PY_TYPE_BASIC_SIZE / 8] = 200,
                             [CALOR_PY_TYPE_FLAGS / 8] = CALOR_PY_IS_TEXT | CALOR_PY_IS_BYTES };

static volatile uintptr_t *volatile heap;

void PyEval_EvalFrameEx(void)
{
}

void *PyGILState_GetThisThreadState(void)
{
  return (void *)heap;
}

int Py_IsFinalizing(void)
{
  return 0;
}

static uintptr_t any_word(uintptr_t page)
{
  switch (random() % 8) {
  case 0:
    return random() % 300;
  case 1:
    return (uintptr_t)random() << random() % 34;
  case 2:
  case 3:
    return (uintptr_t)PyCode_Type;
  default:
    return page + random() % (N_WORDS + 8) * sizeof(void *);
  }
}

int main(void)
{
  uintptr_t *page = mmap(NULL, (size_t)2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  mprotect(page, PAGE, PROT_READ | PROT_WRITE);
  heap = page;
  /* At first, the frame is its own caller. */
  while (clock() < CLOCKS_PER_SEC / 5000 * MILLISECONDS)
    for (int i = 0; i < N_WORDS; i++)
      heap[i] = (uintptr_t)page;
  while (clock() < CLOCKS_PER_SEC / 1000 * MILLISECONDS)
    for (int i = 0; i < N_WORDS; i++)
      heap[i] = any_word((uintptr_t)page);
  return 0;
}
