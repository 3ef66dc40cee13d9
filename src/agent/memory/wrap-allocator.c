/* The further entries of an allocator such as jemalloc, which do not pass through its malloc. The
 * agent exports none of them, since programs look for some and replace others; it points the
 * allocator's own symbols at these wrappers.
 *
 * An exception or a new-handler may run within one, so they keep no state across the call. Where
 * one entry calls another, the inner one counts the block. */
#include "allocator.h"
#include "heap.h"
#include "rebinding.h"

#include <string.h>

/* clang-format off */
#define OPERATOR(X, kind, stem, rest) \
  X(kind, stem##rest) X(kind, stem##rest##RKSt9nothrow_t) \
  X(kind, stem##rest##St11align_val_t) X(kind, stem##rest##St11align_val_tRKSt9nothrow_t)
#define ENTRIES(X) \
  OPERATOR(X, allocate, _Znw, m) OPERATOR(X, allocate, _Zna, m) \
  OPERATOR(X, release, _Zdl, Pv) OPERATOR(X, release, _Zda, Pv) \
  X(release, _ZdlPvm) X(release, _ZdlPvmSt11align_val_t) \
  X(release, _ZdaPvm) X(release, _ZdaPvmSt11align_val_t) \
  X(release, free_sized) X(release, free_aligned_sized) X(resize_array, reallocarray) \
  X(allocate, mallocx) X(resize, rallocx) X(release, dallocx) X(release, sdallocx)
/* clang-format on */

/* All of them take up to three words, in registers. */
typedef void *Entry(uintptr_t first, uintptr_t second, uintptr_t third);

#define INDEX(kind, name) INDEX_##name,
enum {
  ENTRIES(INDEX) N_ENTRIES
};

static Entry *originals[N_ENTRIES];

static void *unless_counted(void *block)
{
  return calor_heap_thread.last_block == ~(uintptr_t)block ? NULL : block;
}

static void *allocate(Entry *next, CalorCallSite call, uintptr_t size, uintptr_t b, uintptr_t c)
{
  calor_heap_thread.last_block = 0;
  void *block = next(size, b, c);
  calor_heap_allocated(unless_counted(block), size, next, call);
  return block;
}

static void *release(Entry *next, CalorCallSite call, uintptr_t block, uintptr_t b, uintptr_t c)
{
  calor_heap_freeing((void *)block);
  return next(block, b, c);
}

static void *resize_to(size_t size, Entry *next, CalorCallSite call, uintptr_t old, uintptr_t b,
                       uintptr_t c)
{
  CalorResize resize = calor_heap_begin_resize((void *)old);

  calor_heap_thread.last_block = 0;
  void *block = next(old, b, c);
  calor_heap_end_resize(&resize, unless_counted(block), unless_counted(block) == block ? size : 0,
                        next, call);
  return block;
}

static void *resize(Entry *next, CalorCallSite call, uintptr_t old, uintptr_t size, uintptr_t c)
{
  return resize_to(size, next, call, old, size, c);
}

static void *resize_array(Entry *next, CalorCallSite call, uintptr_t old, uintptr_t n,
                          uintptr_t size)
{
  size_t total;
  return resize_to(__builtin_mul_overflow(n, size, &total) ? SIZE_MAX : total, next, call, old, n,
                   size);
}

#define DEFINE_WRAPPER(kind, name)                                                                 \
  static void *wrap_##name(uintptr_t first, uintptr_t second, uintptr_t third)                     \
  {                                                                                                \
    return kind(originals[INDEX_##name], CALOR_CALL_SITE(), first, second, third);                 \
  }
ENTRIES(DEFINE_WRAPPER)

#define ROW(kind, name) { #name, wrap_##name },
static const struct {
  const char *name;
  Entry *wrapper;
} entries[N_ENTRIES] = { ENTRIES(ROW) };

static uintptr_t wrapper_for(const char *name, uintptr_t address)
{
  for (int i = 0; address != 0 && i < N_ENTRIES; i++) {
    if (address == (uintptr_t)originals[i] && strcmp(name, entries[i].name) == 0)
      return (uintptr_t)entries[i].wrapper;
  }
  return address;
}

static int rebind(struct dl_phdr_info *info, size_t size, void *is_complete)
{
  CalorLoadedObject object = calor_loaded_object(info);

  *(bool *)is_complete &= calor_loaded_rebind(&object, wrapper_for);
  return 0;
}

bool calor_allocator_redirect(const CalorLoadedObject *library)
{
  bool is_complete = true;

  for (int i = 0; i < N_ENTRIES; i++) {
    ElfW(Sym) *symbol = calor_loaded_symbol(library, entries[i].name);
    if (!symbol || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
      continue;
    originals[i] = (Entry *)(library->bias + symbol->st_value);
    is_complete &= calor_loaded_redefine(library, symbol, (uintptr_t)entries[i].wrapper);
  }
  dl_iterate_phdr(rebind, &is_complete);
  return is_complete;
}
