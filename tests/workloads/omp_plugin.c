/* A library with a region in the function NAME. With TOOL, it is an OMPT tool instead. */
#include "truth.h"

#include <omp.h>

#ifdef TOOL
static int initialize(void *lookup, int device, void *data)
{
  truth("tool", 1);
  return 1;
}

static void finalize(void *data)
{
}

void *ompt_start_tool(unsigned version, const char *runtime)
{
  static void *tool[3] = { initialize, finalize };
  return tool;
}
#else
#ifndef NAME
#define NAME plugin
#endif

/* Its barrier is a tail call. */
NOINLINE static void meet(_Atomic int *count)
{
  *count += omp_get_num_threads();
#pragma omp barrier
}

/* In a runtime other than its own, the team would seem to have one thread, and no barrier. */
NOINLINE void NAME(void)
{
  _Atomic int count = 0;
  omp_lock_t lock;

  omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
  {
    meet(&count);
    omp_set_lock(&lock);
    truth("wrong", count != 4);
    omp_unset_lock(&lock);
  }
  omp_destroy_lock(&lock);
}

#ifdef EAGER
/* The loader's lock is held meanwhile. */
__attribute__((constructor)) static void start(void)
{
  NAME();
}
#endif
#endif
