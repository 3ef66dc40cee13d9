#include "io-next.h"

#include <errno.h>

extern CalorIoNext __start_io_next[] __attribute__((visibility("hidden")));
extern CalorIoNext __stop_io_next[] __attribute__((visibility("hidden")));

__attribute__((constructor)) void calor_io_next_resolve(void)
{
  int saved_errno = errno;

  for (CalorIoNext *next = __start_io_next; next < __stop_io_next; next++) {
    if (!next->address)
      next->address = calor_next_find_newer(next->name, (int)next->glibc_minor, -1);
  }
  errno = saved_errno;
}
