/* A signal handler may jump out of a blocked call, whose time would otherwise run on. */
#include "io-call.h"

#define JUMP(name)                                                                                 \
  CALOR_IO_WRAPPER(void, name, (void *target, int value), 0)                                       \
  {                                                                                                \
    if (calor_io_is_traced())                                                                      \
      calor_io_abandon();                                                                          \
    CALOR_IO_NEXT(name)(target, value);                                                            \
  }

JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)
JUMP(__longjmp_chk)
