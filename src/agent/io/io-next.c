#include "io-next.h"

#include <errno.h>

extern CalorIoNext first_next[] __asm__("__start_io_next") __attribute__((visibility("hidden")));
extern CalorIoNext end_of_next[] __asm__("__stop_io_next") __attribute__((visibility("hidden")));

__attribute__((constructor)) void calor_io_next_resolve(void)
{
  int saved_errno = errno;

  for (CalorIoNext *next = first_next; next < end_of_next; next++) {
    if (!next->address)
      next->address = calor_next_find_newer(next->name, (int)next->glibc_minor, -1);
  }
  errno = saved_errno;
}
