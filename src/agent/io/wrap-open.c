/* Calls that open and close. A mode is passed on whether it was given or not. */
#include "io-call.h"

static void tell_opened(CalorIoCall *call, int fd)
{
  call->key.object = calor_io_opened_object(fd);
  calor_io_tell(call, 0, CALOR_IO_UNCOUNTED);
}

#define OPEN_AS(Result, name, parameters, arguments, fd)                                           \
  CALOR_IO_TRACE(Result, name, parameters, arguments,                                              \
                 calor_io_begin(&call, CALOR_WIRE_IO_OPEN, 0, 0), tell_opened(&call, fd))
#define OPEN(name, parameters, arguments) OPEN_AS(int, name, parameters, arguments, result)
#define OPEN_STREAM(name, parameters, arguments)                                                   \
  OPEN_AS(FILE *, name, parameters, arguments, result ? result->_fileno : -1)

/* Each with its twin for large files. */
#define OPEN_FAMILY(suffix)                                                                        \
  OPEN(open##suffix, (const char *path, int flags, mode_t mode), (path, flags, mode))              \
  OPEN(__open##suffix##_2, (const char *path, int flags), (path, flags))                           \
  OPEN(openat##suffix, (int folder, const char *path, int flags, mode_t mode),                     \
       (folder, path, flags, mode))                                                                \
  OPEN(__openat##suffix##_2, (int folder, const char *path, int flags), (folder, path, flags))     \
  OPEN(creat##suffix, (const char *path, mode_t mode), (path, mode))                               \
  OPEN(mkstemp##suffix, (char *pattern), (pattern))                                                \
  OPEN(mkostemp##suffix, (char *pattern, int flags), (pattern, flags))                             \
  OPEN_STREAM(fopen##suffix, (const char *path, const char *mode), (path, mode))                   \
  OPEN_STREAM(freopen##suffix, (const char *path, const char *mode, FILE *stream),                 \
              (path, mode, stream))                                                                \
  OPEN_STREAM(tmpfile##suffix, (void), ())

OPEN_FAMILY()
OPEN_FAMILY(64)

/* A pipe is named at once, so that a forked child knows its end by the same name. */
static int name_pipe(int result, const int *ends)
{
  if (result == 0 && calor_io_is_traced())
    calor_io_opened_object(ends[0]);
  return result;
}

CALOR_IO_WRAPPER(int, pipe, (int ends[2]), 0)
{
  return name_pipe(CALOR_IO_NEXT(pipe)(ends), ends);
}

CALOR_IO_WRAPPER(int, pipe2, (int ends[2], int flags), 0)
{
  return name_pipe(CALOR_IO_NEXT(pipe2)(ends, flags), ends);
}

CALOR_IO_WRAPPER(int, close, (int fd), 0)
{
  __typeof__(wrap_close) *next = CALOR_IO_NEXT(close);
  /* A launcher may close a million descriptors that are not open. */
  uint32_t object = calor_io_is_traced() ? calor_io_closing_object(fd) : 0;
  if (object == 0)
    return next(fd);

  CalorIoCall call = { next, CALOR_CALL_SITE() };
  calor_io_begin(&call, CALOR_WIRE_IO_OPEN, object, 0);
  int result = next(fd);
  calor_io_stop(&call);
  calor_io_tell(&call, 0, CALOR_IO_UNCOUNTED);
  return result;
}
