#include "allocator.h"

#include "text.h"
#include "trace.h"

#include <errno.h>
#include <string.h>

enum {
  MAX_LIBRARIES = 4,
  MAX_NAME_SIZE = 256,
};

CalorAllocator calor_allocator;

static struct {
  uintptr_t runtime_start, runtime_end;
} libraries[MAX_LIBRARIES];
static int n_libraries;

void calor_allocator_resolve(void)
{
  /* dlsym is declared never to call back into this file. */
  static _Thread_local volatile bool is_resolving;
  int saved_errno = errno;

  if (is_resolving)
    return;
  is_resolving = true;
#define RESOLVE(name) calor_allocator.name = dlsym(RTLD_NEXT, #name);
  CALOR_ALLOCATOR_FUNCTIONS(RESOLVE)
  is_resolving = false;
  errno = saved_errno;
}

static void warn_of_program(const char *rest)
{
  const char *name = program_invocation_short_name;
  char text[2 * MAX_NAME_SIZE];

  calor_text_append(calor_text_append(text, strlen(name) < MAX_NAME_SIZE ? name : "a program"),
                    rest);
  calor_trace_warn(text);
}

static int examine(struct dl_phdr_info *info, size_t size, void *data)
{
  CalorLoadedObject object = calor_loaded_object(info);
  uintptr_t next = (uintptr_t)calor_allocator.malloc;
  bool is_next = next >= object.runtime_start && next < object.runtime_end;
  bool *is_program = data;

  if (*is_program && calor_loaded_symbol(&object, "malloc")) {
    calor_allocator.is_hidden = true;
    warn_of_program(
        " has a malloc of its own or a sanitizer's, which cannot be traced: blocks that it does "
        "not pass on to the C library are missing, and what it maps counts as the program's; link "
        "the allocator as a shared library, or build without it");
  } else if (is_next && calor_loaded_symbol(&object, "__sanitizer_get_allocated_size")) {
    warn_of_program(" runs under a sanitizer, whose stand-ins for strdup and its kin allocate "
                    "unseen; build without it for complete figures");
  }

  /* TBB keeps its allocator apart from the library that defines malloc. */
  bool is_allocator = (is_next && !calor_loaded_symbol(&object, "gnu_get_libc_version"))
                      || (n_libraries > 0 && calor_loaded_symbol(&object, "scalable_malloc"));
  if (is_allocator && n_libraries < MAX_LIBRARIES) {
    libraries[n_libraries].runtime_start = object.runtime_start;
    libraries[n_libraries++].runtime_end = object.runtime_end;
  }
  if (is_allocator && is_next && !calor_allocator_redirect(&object))
    warn_of_program("'s allocator could not be wrapped in full, so blocks from operator new may be "
                    "missing; run it with the C library's allocator");
  *is_program = false;
  return 0;
}

void calor_allocator_adopt(void)
{
  bool is_program = true;

  calor_allocator_resolve();
  dl_iterate_phdr(examine, &is_program);
}

bool calor_allocator_holds(uintptr_t address)
{
  for (int i = 0; i < n_libraries; i++) {
    if (address >= libraries[i].runtime_start && address < libraries[i].runtime_end)
      return true;
  }
  return false;
}
