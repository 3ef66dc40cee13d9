#include "next.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <string.h>

CalorNextFunctions calor_next;

/* Before glibc 2.36, dlsym(RTLD_NEXT) finds the oldest version of a function. These differ from the
 * current one in what they take or do. */
static const struct {
  char name[16], oldest[12], current[12];
} versions[] = {
  { "lio_listio", "GLIBC_2.2.5", "GLIBC_2.4" },   { "lio_listio64", "GLIBC_2.2.5", "GLIBC_2.4" },
  { "posix_spawn", "GLIBC_2.2.5", "GLIBC_2.15" }, { "posix_spawnp", "GLIBC_2.2.5", "GLIBC_2.15" },
  { "quick_exit", "GLIBC_2.10", "GLIBC_2.24" },   { "timer_create", "GLIBC_2.2.5", "GLIBC_2.3.3" },
};

void *calor_next_find(const char *name)
{
  void *first = dlsym(RTLD_NEXT, name);

  for (size_t i = 0; first && i < sizeof versions / sizeof *versions; i++) {
    if (strcmp(name, versions[i].name) == 0 && first == dlvsym(RTLD_NEXT, name, versions[i].oldest))
      return dlvsym(RTLD_NEXT, name, versions[i].current);
  }
  return first;
}

static int set_not_implemented(void)
{
  errno = ENOSYS;
  return -1;
}

static int return_not_implemented(void)
{
  return ENOSYS;
}

/* A lookup that fails allocates its message, and the caller may be the program's own malloc. */
void *calor_next_find_newer(const char *name, int minor, int failure)
{
  const char *version = gnu_get_libc_version();
  int own_minor = 0;

  for (const char *digit = version + sizeof "2." - 1; *digit >= '0' && *digit <= '9'; digit++)
    own_minor = own_minor * 10 + *digit - '0';
  if (version[0] != '2' || own_minor >= minor)
    return dlsym(RTLD_NEXT, name);
  return failure == ENOSYS ? return_not_implemented : set_not_implemented;
}

void calor_next_resolve(void)
{
#define RESOLVE(name) calor_next.name = calor_next_find(#name);
  CALOR_NEXT_FUNCTIONS(RESOLVE)
  calor_next._Fork = calor_next_find_newer("_Fork", 34, -1);
  calor_next.execveat = calor_next_find_newer("execveat", 34, -1);
  /* The program is not to find the message of a lookup that failed. */
  dlerror();
}
