/* The agent starts once the C library has, and little runs before that: the loader, a program's
 * preinit functions, and the libraries of a -pg build. Their blocks keep only their caller. */
#include "heap.h"

enum {
  MAX_CALLS = 1024,
};

typedef struct {
  void *block;
  size_t size;
  const void *function; /* NULL for a free */
  uintptr_t return_address;
} Call;

static Call calls[MAX_CALLS];
static _Atomic uint32_t n_calls;

void calor_early_blocks_add(void *block, size_t size, const void *function,
                            uintptr_t return_address)
{
  uint32_t index = n_calls <= MAX_CALLS ? n_calls++ : MAX_CALLS;

  if (index < MAX_CALLS)
    calls[index] = (Call){ block, size, function, return_address };
}

void calor_early_blocks_remove(void *block)
{
  if (block)
    calor_early_blocks_add(block, 0, NULL, 0);
}

void calor_early_blocks_replay(void)
{
  uint32_t n = atomic_exchange(&n_calls, MAX_CALLS + 1);

  if (n > MAX_CALLS)
    calor_trace_warn("a process allocated over 1,000 times before the agent could start, and "
                     "those blocks are missing; if it was built with -pg, build it without");
  for (uint32_t i = 0; i < n && i < MAX_CALLS; i++) {
    Call call = calls[i];
    calls[i].block = NULL;
    if (n > MAX_CALLS)
      continue;
    if (call.function)
      calor_heap_allocated(call.block, call.size, call.function,
                           (CalorCallSite){ call.return_address });
    else
      calor_heap_freeing(call.block);
  }
}
