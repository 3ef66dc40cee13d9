/* One traced call of input or output. All of it keeps errno, and may be used in a signal handler.
 */
#pragma once

#include "io-descriptor.h"
#include "io-next.h"
#include "trace.h"
#include "wire-io.h"

typedef struct {
  const void *function;
  CalorCallSite site;
  CalorTraceKey key;
  uint64_t start_ns, end_ns;
  bool is_on_board;
} CalorIoCall;

/* Whether /proc/PID/io has the bytes of a call. */
typedef enum {
  CALOR_IO_UNCOUNTED,
  CALOR_IO_COUNTED,
} CalorIoCounting;

/* These two come right before and after the function, so that the time is the function's alone. */
void calor_io_begin(CalorIoCall *call, CalorWireIoOperation operation, uint32_t object,
                    uint64_t n_asked);
static inline void calor_io_stop(CalorIoCall *call)
{
  call->end_ns = calor_trace_now();
}

/* The key's object may have been changed since the beginning. A failure moves no bytes. */
void calor_io_tell(CalorIoCall *call, int64_t n_moved, CalorIoCounting counting);
/* For a call that was told as a write, and has taken its bytes from another descriptor. */
void calor_io_tell_source(const CalorIoCall *call, uint32_t object, int64_t n_moved,
                          CalorIoCounting counting);
/* Ends the call that the thread is in, if any, because it will never return. */
void calor_io_abandon(void);

/* Defines a wrapper. `before` begins `call`; `after` tells it, and also sees `result`. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CALOR_IO_TRACE_SINCE(glibc_minor, Result, name, parameters, arguments, before, after)      \
  CALOR_IO_WRAPPER(Result, name, parameters, glibc_minor)                                          \
  {                                                                                                \
    __typeof__(wrap_##name) *next = CALOR_IO_NEXT(name);                                           \
    if (!calor_io_is_traced())                                                                     \
      return next arguments;                                                                       \
    CalorIoCall call = { next, CALOR_CALL_SITE() };                                                \
    before;                                                                                        \
    Result result = next arguments;                                                                \
    calor_io_stop(&call);                                                                          \
    after;                                                                                         \
    return result;                                                                                 \
  }
/* NOLINTEND(bugprone-macro-parentheses) */
#define CALOR_IO_TRACE(...) CALOR_IO_TRACE_SINCE(0, __VA_ARGS__)

/* For a call that moves no bytes, and whose object is known beforehand. */
#define CALOR_IO_TRACE_PLAIN(operation, name, parameters, arguments, object)                       \
  CALOR_IO_TRACE(int, name, parameters, arguments, calor_io_begin(&call, operation, object, 0),    \
                 calor_io_tell(&call, 0, CALOR_IO_UNCOUNTED))

/* For one that returns how many bytes it has moved through `fd`. */
#define CALOR_IO_TRACE_TRANSFER(operation, counting, name, parameters, arguments, n_asked)         \
  CALOR_IO_TRACE(ssize_t, name, parameters, arguments,                                             \
                 calor_io_begin(&call, operation, calor_io_object(fd), n_asked),                   \
                 calor_io_tell(&call, result, counting))

/* Whether the calling thread's calls are traced. The functions above are only for those. */
bool calor_io_is_traced(void);
