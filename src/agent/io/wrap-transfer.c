/* Calls that read, write, copy and sync. */
#include "io-call.h"
#include "io-user-memory.h"

#define READ(...) CALOR_IO_TRACE_TRANSFER(CALOR_WIRE_IO_READ, CALOR_IO_COUNTED, __VA_ARGS__)
#define WRITE(...) CALOR_IO_TRACE_TRANSFER(CALOR_WIRE_IO_WRITE, CALOR_IO_COUNTED, __VA_ARGS__)

#define PLAIN(KIND, name) KIND(name, (int fd, void *data, size_t size), (fd, data, size), size)
#define POSITIONED(KIND, name)                                                                     \
  KIND(name, (int fd, void *data, size_t size, off_t at), (fd, data, size, at), size)
#define CHECKED_POSITIONED(KIND, name)                                                             \
  KIND(name, (int fd, void *data, size_t size, off_t at, size_t room), (fd, data, size, at, room), \
       size)
#define VECTORED(KIND, name)                                                                       \
  KIND(name, (int fd, const struct iovec *parts, int n), (fd, parts, n),                           \
       calor_io_vector_size(parts, n))
#define POSITIONED_VECTORED(KIND, name)                                                            \
  KIND(name, (int fd, const struct iovec *parts, int n, off_t at), (fd, parts, n, at),             \
       calor_io_vector_size(parts, n))
#define FLAGGED_VECTORED(KIND, name)                                                               \
  KIND(name, (int fd, const struct iovec *parts, int n, off_t at, int flags),                      \
       (fd, parts, n, at, flags), calor_io_vector_size(parts, n))

PLAIN(READ, read)
READ(__read_chk, (int fd, void *data, size_t size, size_t room), (fd, data, size, room), size)
POSITIONED(READ, pread)
POSITIONED(READ, pread64)
CHECKED_POSITIONED(READ, __pread_chk)
CHECKED_POSITIONED(READ, __pread64_chk)
VECTORED(READ, readv)
POSITIONED_VECTORED(READ, preadv)
POSITIONED_VECTORED(READ, preadv64)
FLAGGED_VECTORED(READ, preadv2)
FLAGGED_VECTORED(READ, preadv64v2)

PLAIN(WRITE, write)
POSITIONED(WRITE, pwrite)
POSITIONED(WRITE, pwrite64)
VECTORED(WRITE, writev)
POSITIONED_VECTORED(WRITE, pwritev)
POSITIONED_VECTORED(WRITE, pwritev64)
FLAGGED_VECTORED(WRITE, pwritev2)
FLAGGED_VECTORED(WRITE, pwritev64v2)

#define COUNTER(operation, name, Value)                                                            \
  CALOR_IO_TRACE(int, name, (int fd, Value value), (fd, value),                                    \
                 calor_io_begin(&call, operation, calor_io_object(fd), sizeof(uint64_t)),          \
                 calor_io_tell(&call, result == 0 ? sizeof(uint64_t) : 0, CALOR_IO_COUNTED))

COUNTER(CALOR_WIRE_IO_READ, eventfd_read, uint64_t *)
COUNTER(CALOR_WIRE_IO_WRITE, eventfd_write, uint64_t)

/* A copy is a read and a write, of which the write has the time. */
#define COPY(counting, name, parameters, arguments)                                                \
  CALOR_IO_TRACE(ssize_t, name, parameters, arguments, uint32_t source = calor_io_object(from);    \
                 calor_io_begin(&call, CALOR_WIRE_IO_WRITE, calor_io_object(to), size),            \
                 calor_io_tell(&call, result, counting);                                           \
                 calor_io_tell_source(&call, source, result, counting))
#define SEND_FILE(name)                                                                            \
  COPY(CALOR_IO_COUNTED, name, (int to, int from, off_t *at, size_t size), (to, from, at, size))
#define COPY_RANGE(counting, name)                                                                 \
  COPY(counting, name,                                                                             \
       (int from, off_t *from_at, int to, off_t *to_at, size_t size, unsigned flags),              \
       (from, from_at, to, to_at, size, flags))

SEND_FILE(sendfile)
SEND_FILE(sendfile64)
COPY_RANGE(CALOR_IO_COUNTED, copy_file_range)
COPY_RANGE(CALOR_IO_UNCOUNTED, splice)
COPY(CALOR_IO_UNCOUNTED, tee, (int from, int to, size_t size, unsigned flags),
     (from, to, size, flags))

#define SYNC(...) CALOR_IO_TRACE_PLAIN(CALOR_WIRE_IO_SYNC, __VA_ARGS__)

SYNC(fsync, (int fd), (fd), calor_io_object(fd))
SYNC(fdatasync, (int fd), (fd), calor_io_object(fd))
SYNC(syncfs, (int fd), (fd), calor_io_object(fd))
SYNC(sync_file_range, (int fd, off_t at, off_t size, unsigned flags), (fd, at, size, flags),
     calor_io_object(fd))
SYNC(msync, (void *address, size_t size, int flags), (address, size, flags), 0)
/* It returns nothing, so whatever is in the register is passed on. */
SYNC(sync, (void), (), 0)
