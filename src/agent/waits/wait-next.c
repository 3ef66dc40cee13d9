#include "wait-next.h"

#include <errno.h>
#include <link.h>

CalorWaitFunctions calor_wait_next;

#if __GLIBC_PREREQ(2, 35)
const char *calor_library_at(uintptr_t runtime_address)
{
  struct dl_find_object found;

  return _dl_find_object((void *)runtime_address, &found) == 0 ? found.dlfo_link_map->l_name : NULL;
}
#else
typedef struct {
  uintptr_t runtime_address;
  const char *name;
} Search;

static int search_library(struct dl_phdr_info *library, size_t size, void *data)
{
  Search *search = data;

  for (int i = 0; i < library->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD
        && search->runtime_address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz)
      search->name = library->dlpi_name;
  }
  return search->name != NULL;
}

/* dladdr() would wait for any constructor that dlopen() is running, which may wait for the caller.
 */
const char *calor_library_at(uintptr_t runtime_address)
{
  Search search = { runtime_address };

  dl_iterate_phdr(search_library, &search);
  return search.name;
}
#endif

static bool has_prefix(const char *text, const char *prefix)
{
  while (*prefix && *text == *prefix)
    text++, prefix++;
  return !*prefix;
}

bool calor_code_is_in(uintptr_t runtime_address, const char *const *prefixes)
{
  const char *name = calor_library_at(runtime_address);

  if (!name)
    return false;
  for (const char *next = name; *next; next++)
    if (*next == '/')
      name = next + 1;
  while (*prefixes && !has_prefix(name, *prefixes))
    prefixes++;
  return *prefixes != NULL;
}

static bool is_in_glibc(void *function)
{
  static const char *const names[] = { "libc.so", "libpthread.so", NULL };

  return calor_code_is_in((uintptr_t)function, names);
}

/* The program would bind to another library's function, whatever its version. dlvsym() skips it. */
static void *find_version(const char *name, const char *version)
{
  void *first = dlsym(RTLD_NEXT, name);

  return is_in_glibc(first) ? dlvsym(RTLD_NEXT, name, version) : first;
}

void calor_wait_next_resolve(void)
{
  int saved_errno = errno;

#define RESOLVE(name) calor_wait_next.name = dlsym(RTLD_NEXT, #name);
#define RESOLVE_VERSIONS(name)                                                                     \
  calor_wait_next.name = find_version(#name, CALOR_NEW_CONDITION_VERSION);                         \
  calor_wait_next.old_##name = find_version(#name, CALOR_OLD_CONDITION_VERSION);
#define RESOLVE_NEWER(name, minor, failure)                                                        \
  calor_wait_next.name = calor_next_find_newer(#name, minor, failure);
  CALOR_WAIT_FUNCTIONS(RESOLVE)
  CALOR_CLOCK_WAIT_FUNCTIONS(RESOLVE_NEWER)
  CALOR_CONDITION_FUNCTIONS(RESOLVE_VERSIONS)
  calor_wait_next.is_glibc = is_in_glibc(calor_wait_next.pthread_mutex_lock);
  errno = saved_errno;
}

/* The first call may come in a signal handler, where dlsym() is not safe. */
__attribute__((constructor)) static void resolve_early(void)
{
  if (!calor_wait_next.pthread_mutex_lock)
    calor_wait_next_resolve();
}
