#include "io-descriptor.h"

#include "io-socket.h"
#include "text.h"
#include "trace-private.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/ioctl.h>
#include <sys/stat.h>

/* From <linux/fs.h>, which clashes with the C library's headers. */
#define GET_GENERATION _IOR('v', 1, long)

enum {
  N_ENTRIES = 1 << 16,
  /* Most names fit, and a signal handler may have little stack. */
  SHORT_NAME_SIZE = 256,
  MAX_PROGRAM_NAME = 64,
  /* Above the longest tick, by which the times of files advance. */
  YOUTH_NS = 20000000,
};

/* One word, so that threads and signal handlers need no lock. */
typedef union {
  struct {
    uint64_t object : 18;
    uint64_t check : 29;
    /* A deleted file's inode is soon given to another. Their times of birth differ unless both lie
     * in one tick, so until a file has outlived its first, its generation is compared too. */
    uint64_t is_young : 1;
    uint64_t generation : 16;
  };
  uint64_t word;
} Entry;

_Static_assert(CALOR_WIRE_MAX_IDS < 1 << 18, "an entry holds any object");

typedef struct {
  int fd;
  struct statx status;
  _Atomic uint64_t *place;
  uint32_t check;
} Descriptor;

static _Atomic uint64_t entries[N_ENTRIES];

/* A file may be open under two names. The name of a socket or a pipe is made up once, and has to be
 * the same for all of its descriptors. */
static bool has_one_name(const struct statx *status)
{
  return S_ISSOCK(status->stx_mode) || S_ISFIFO(status->stx_mode);
}

/* It asks for nothing that a network file system would have to fetch or to flush for. */
static bool identify(int fd, Descriptor *descriptor)
{
  const struct statx *status = &descriptor->status;
  long result = fd < 0 ? -EBADF
                       : calor_syscall(SYS_statx, fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                                       STATX_TYPE | STATX_INO | STATX_BTIME, &descriptor->status);

  if (result == -ENOSYS || result == -EPERM)
    calor_trace_warn("statx is refused here, so input and output are shown with no file; allow it "
                     "in the seccomp filter");
  if (result < 0)
    return false;

  uint64_t hash = calor_hash_step(CALOR_HASH_SEED, status->stx_ino);
  hash = calor_hash_step(hash, (uint64_t)status->stx_dev_major << 32 | status->stx_dev_minor);
  if (status->stx_mask & STATX_BTIME)
    hash =
        calor_hash_step(hash, (uint64_t)status->stx_btime.tv_sec << 32 | status->stx_btime.tv_nsec);
  hash = calor_hash_step(hash, has_one_name(status) ? 0 : fd);
  descriptor->fd = fd;
  descriptor->place = &entries[hash % N_ENTRIES];
  descriptor->check = hash >> 35;
  return true;
}

static bool is_young(const struct statx *status)
{
  if (!S_ISREG(status->stx_mode) || !(status->stx_mask & STATX_BTIME))
    return false;
  uint64_t birth_ns = status->stx_btime.tv_sec * UINT64_C(1000000000) + status->stx_btime.tv_nsec;
  return calor_agent_read_clock(CLOCK_REALTIME_COARSE) - birth_ns + YOUTH_NS
         < 2 * (uint64_t)YOUTH_NS;
}

static uint16_t read_generation(int fd)
{
  long generation = 0;
  calor_syscall(SYS_ioctl, fd, GET_GENERATION, &generation);
  return (uint16_t)generation;
}

static uint32_t recall(const Descriptor *descriptor)
{
  Entry entry = { .word = atomic_load_explicit(descriptor->place, memory_order_acquire) };

  if (entry.check != descriptor->check)
    return 0;
  if (entry.is_young) {
    entry.is_young = is_young(&descriptor->status);
    if (entry.generation != read_generation(descriptor->fd))
      return 0;
    atomic_store_explicit(descriptor->place, entry.word, memory_order_release);
  }
  return entry.object;
}

static uint32_t remember(const Descriptor *descriptor, uint32_t object)
{
  Entry entry = { { object, descriptor->check, is_young(&descriptor->status) } };

  if (entry.is_young)
    entry.generation = read_generation(descriptor->fd);
  atomic_store_explicit(descriptor->place, entry.word, memory_order_release);
  return object;
}

/* The kernel's number for a pipe says nothing, and is another in each run. */
static uint32_t name_by_holder(CalorTraceObjectType type, const char *kind, int fd)
{
  char name[SHORT_NAME_SIZE], *end = calor_text_append(calor_text_append(name, kind), " (");

  for (int i = 0; i < MAX_PROGRAM_NAME && program_invocation_short_name[i]; i++)
    *end++ = program_invocation_short_name[i];
  end = calor_text_append(calor_text_append_number(calor_text_append(end, ", fd "), fd, 10), ")");
  return calor_trace_named_object(type, name, end - name, 0);
}

static bool matches(const char *text, const char *start)
{
  while (*start && *start == *text++)
    start++;
  return *start == '\0';
}

/* Returns the length without the mark of a deleted file, so that it keeps its row. */
static long tidy_path(const Descriptor *descriptor, char *path, long length)
{
  static const char mark[] = " (deleted)";
  long kept = length - (long)sizeof mark + 1;
  char number[24] = "/#";

  if (kept <= 0 || !matches(path + kept, mark) || descriptor->status.stx_nlink > 0)
    return length;

  /* One that never had a name is listed by its inode. */
  long n_digits = calor_text_append_number(number + 2, descriptor->status.stx_ino, 10) - number;
  if (kept >= n_digits && matches(path + kept - n_digits, number))
    return calor_text_append(path + kept - n_digits, "/[unnamed]") - path;
  return kept;
}

static CalorTraceObjectType type_of(uint32_t mode)
{
  if (S_ISFIFO(mode))
    return CALOR_TRACE_PIPE;
  return S_ISREG(mode) || S_ISDIR(mode) ? CALOR_TRACE_FILE : CALOR_TRACE_DEVICE;
}

static long read_link(int fd, char *name, size_t size)
{
  char link[48];
  calor_text_append_number(calor_text_append(link, "/proc/thread-self/fd/"), fd, 10);
  return calor_syscall(SYS_readlinkat, AT_FDCWD, link, name, size);
}

static uint32_t name_by_link(const Descriptor *descriptor, char *name, long length)
{
  static const char anonymous[] = "anon_inode:";
  CalorTraceObjectType type = type_of(descriptor->status.stx_mode);

  if (length <= 0) {
    calor_trace_warn("some files are shown by their descriptor, since /proc did not give their "
                     "path: it is not mounted there, or the path has over 4,095 bytes");
    return remember(descriptor, name_by_holder(type, "unknown", descriptor->fd));
  }
  /* Event, timer and signal descriptors share one inode, so nothing can be remembered of them. */
  if (length >= (long)sizeof anonymous && matches(name, anonymous))
    return calor_trace_named_object(CALOR_TRACE_DEVICE, name + sizeof anonymous - 1,
                                    length - sizeof anonymous + 1, 0);
  if (type == CALOR_TRACE_PIPE && name[0] != '/')
    return remember(descriptor, name_by_holder(type, "pipe", descriptor->fd));
  return remember(descriptor,
                  calor_trace_named_object(type, name, tidy_path(descriptor, name, length), 0));
}

__attribute__((noinline)) static uint32_t name_by_long_link(const Descriptor *descriptor)
{
  char name[PATH_MAX];
  return name_by_link(descriptor, name, read_link(descriptor->fd, name, sizeof name));
}

static uint32_t name_socket(const Descriptor *descriptor, const CalorIoSocketEnds *known)
{
  char name[CALOR_IO_SOCKET_NAME_SIZE];
  CalorIoSocketName found = calor_io_socket_name(descriptor->fd, known, name);
  uint32_t object = found.has_address
                        ? calor_trace_named_object(CALOR_TRACE_SOCKET, name, found.length, 0)
                        : name_by_holder(CALOR_TRACE_SOCKET, name, descriptor->fd);

  return found.is_final ? remember(descriptor, object) : object;
}

__attribute__((noinline)) static uint32_t find_name(const Descriptor *descriptor,
                                                    const CalorIoSocketEnds *known)
{
  if (S_ISSOCK(descriptor->status.stx_mode))
    return name_socket(descriptor, known);

  char name[SHORT_NAME_SIZE];
  long length = read_link(descriptor->fd, name, sizeof name);
  return length == sizeof name ? name_by_long_link(descriptor)
                               : name_by_link(descriptor, name, length);
}

static uint32_t look_up(const Descriptor *descriptor)
{
  uint32_t object = recall(descriptor);
  return object != 0 ? object : find_name(descriptor, &(CalorIoSocketEnds){ 0 });
}

uint32_t calor_io_object(int fd)
{
  Descriptor descriptor;
  return identify(fd, &descriptor) ? look_up(&descriptor) : 0;
}

uint32_t calor_io_closing_object(int fd)
{
  Descriptor descriptor;
  if (!identify(fd, &descriptor))
    return 0;

  uint32_t object = look_up(&descriptor);
  if (!has_one_name(&descriptor.status))
    atomic_store_explicit(descriptor.place, 0, memory_order_relaxed);
  return object;
}

static uint32_t name_afresh(int fd, CalorIoSocketEnds known)
{
  Descriptor descriptor;
  if (!identify(fd, &descriptor))
    return 0;
  atomic_store_explicit(descriptor.place, 0, memory_order_relaxed);
  return find_name(&descriptor, &known);
}

uint32_t calor_io_opened_object(int fd)
{
  return name_afresh(fd, (CalorIoSocketEnds){ 0 });
}

uint32_t calor_io_accepted_object(int fd)
{
  return name_afresh(fd, (CalorIoSocketEnds){ .is_accepted = true });
}

uint32_t calor_io_connecting_object(int fd, const struct sockaddr *peer, socklen_t peer_size)
{
  return name_afresh(fd, (CalorIoSocketEnds){ .peer = peer, .peer_size = peer_size });
}
