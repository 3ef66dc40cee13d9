#include "python-memory.h"

#include "machine.h"

#include <errno.h>
#include <stdatomic.h>

enum {
  N_SHARED_PAGES = 4096,
  NO_SUCH_OPERATION = -1,
};

static _Atomic uintptr_t shared_pages[N_SHARED_PAGES];

void calor_python_memory_open(CalorPythonMemory *memory, bool is_wary)
{
  memory->is_wary = is_wary;
  for (int i = 0; i < CALOR_PYTHON_N_OWN_PAGES; i++)
    ((volatile uintptr_t *)memory->pages)[i] = 0;
}

/* The kernel reads the set before it looks at the operation. No sandbox forbids this call. */
static bool is_readable(uintptr_t page)
{
  return calor_syscall(SYS_rt_sigprocmask, NO_SUCH_OPERATION, page * CALOR_PAGE_SIZE, NULL,
                       sizeof(uint64_t))
         == -EINVAL;
}

static bool holds_page(CalorPythonMemory *memory, uintptr_t page)
{
  uintptr_t *own = &memory->pages[page % CALOR_PYTHON_N_OWN_PAGES];
  _Atomic uintptr_t *shared = &shared_pages[page % N_SHARED_PAGES];

  if (page == (memory->is_wary ? *own : atomic_load_explicit(shared, memory_order_relaxed)))
    return true;
  if (!is_readable(page))
    return false;
  *own = page;
  atomic_store_explicit(shared, page, memory_order_relaxed);
  return true;
}

bool calor_python_memory_holds(CalorPythonMemory *memory, uintptr_t address, size_t size)
{
  if (address < CALOR_PAGE_SIZE || address % sizeof(void *) != 0 || address + size < address)
    return false;
  for (uintptr_t page = address / CALOR_PAGE_SIZE; page <= (address + size - 1) / CALOR_PAGE_SIZE;
       page++)
    if (!holds_page(memory, page))
      return false;
  return true;
}
