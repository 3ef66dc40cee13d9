#include "python-memory.h"

#include "system-calls.h"

#include <stdatomic.h>

enum {
  N_SHARED_PAGES = 4096,
};

static _Atomic uintptr_t shared_pages[N_SHARED_PAGES];

void calor_python_memory_open(CalorPythonMemory *memory, bool is_wary)
{
  memory->is_wary = is_wary;
  for (int i = 0; i < CALOR_PYTHON_N_OWN_PAGES; i++)
    ((volatile uintptr_t *)memory->pages)[i] = 0;
}

static bool holds_page(CalorPythonMemory *memory, uintptr_t page)
{
  uintptr_t *own = &memory->pages[page % CALOR_PYTHON_N_OWN_PAGES];
  _Atomic uintptr_t *shared = &shared_pages[page % N_SHARED_PAGES];

  if (page == (memory->is_wary ? *own : atomic_load_explicit(shared, memory_order_relaxed)))
    return true;
  if (!calor_page_is_readable(page * CALOR_PAGE_SIZE))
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
