#include "io-account.h"

#include "io-hooks.h"
#include "system-calls.h"
#include "text.h"
#include "trace-private.h"
#include "wire-io.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>

enum {
  LISTING_SIZE = 512,
};

static CalorWireIoTally *tally;
static uint32_t tally_pid;
static _Thread_local uint64_t explained_in_thread[CALOR_WIRE_IO_N_DIRECTIONS];

static CalorWireIoShared *shared(void)
{
  return calor_channel_part(calor_agent.channel, &calor_agent.settings);
}

/* A forked child has its parent's until it starts, and for good if it is not profiled. */
static bool has_tally(void)
{
  return tally && tally_pid == calor_agent.process.pid;
}

void calor_io_account_add(int direction, uint64_t n_bytes)
{
  if (!has_tally())
    return;
  atomic_fetch_add_explicit(&tally->traced[direction], n_bytes, memory_order_relaxed);
  explained_in_thread[direction] += n_bytes;
}

void calor_io_count_own_read(size_t n_bytes)
{
  if (!has_tally() || !calor_agent_is_active())
    return;
  tally->read_by_agent += n_bytes;
  explained_in_thread[CALOR_WIRE_IO_BYTES_READ] += n_bytes;
}

void calor_io_account_end_thread(void)
{
  uint32_t tid = calor_trace_tid();

  if (!has_tally())
    return;
  /* In this order, a reader may miss the thread's bytes for a moment, and never has them twice. */
  shared()->ended_tids[tid % CALOR_WIRE_IO_N_ENDED] = tid;
  for (int i = 0; i < CALOR_WIRE_IO_N_DIRECTIONS; i++)
    tally->of_ended_threads[i] += explained_in_thread[i];
}

static bool add_file(CalorWireIoCounters *counters, const char *path)
{
  char text[CALOR_WIRE_IO_MAX_TEXT];
  long length = calor_read_once(path, text, sizeof text - 1);
  if (length < 0)
    return false;

  text[length] = '\0';
  return calor_wire_io_add_text(counters, text);
}

static void add_other_thread(CalorWireIoCounters *counters, const char *name)
{
  char path[48];
  uint32_t tid = 0;

  for (; *name >= '0' && *name <= '9'; name++)
    tid = tid * 10 + *name - '0';
  if (tid == 0 || tid == calor_trace_tid() || calor_wire_io_has_ended(shared(), tid))
    return;
  calor_text_append(calor_text_append_number(calor_text_append(path, "/proc/self/task/"), tid, 10),
                    "/io");
  add_file(counters, path);
}

/* The caller's own come first, so that they hold none of the bytes that are read here. */
static bool add_threads(CalorWireIoCounters *counters)
{
  _Alignas(struct dirent64) char listing[LISTING_SIZE];

  for (int i = 0; i < CALOR_WIRE_IO_N_DIRECTIONS; i++)
    counters->of[i] = tally->of_ended_threads[i];
  if (!calor_wire_io_has_ended(shared(), calor_trace_tid())
      && !add_file(counters, "/proc/thread-self/io"))
    return false;

  long fd = calor_syscall(SYS_openat, AT_FDCWD, "/proc/self/task", O_DIRECTORY | O_CLOEXEC);
  if (fd < 0)
    return false;
  for (long size; (size = calor_syscall(SYS_getdents64, fd, listing, sizeof listing)) > 0;) {
    for (long at = 0; at < size; at += ((struct dirent64 *)(listing + at))->d_reclen)
      add_other_thread(counters, ((struct dirent64 *)(listing + at))->d_name);
  }
  calor_syscall(SYS_close, fd);
  return true;
}

static bool send_reading(bool is_first)
{
  CalorWireIoReading reading = { tally - shared()->tallies, is_first };
  uint64_t read_before = explained_in_thread[CALOR_WIRE_IO_BYTES_READ];
  struct rusage own = { 0 }, children = { 0 };

  calor_syscall(SYS_getrusage, RUSAGE_SELF, &own);
  calor_syscall(SYS_getrusage, RUSAGE_CHILDREN, &children);
  bool has_reaped = children.ru_minflt > 0;
  reading.is_readable = (!has_reaped || add_threads(&reading.own))
                        && add_file(&reading.with_children, "/proc/self/io");
  if (!has_reaped)
    reading.own = reading.with_children;
  reading.own.of[CALOR_WIRE_IO_MAJOR_FAULTS] = own.ru_majflt;

  for (int i = 0; i < CALOR_WIRE_IO_N_DIRECTIONS; i++)
    reading.explained[i] = calor_wire_io_explained(tally, i);
  reading.explained[CALOR_WIRE_IO_BYTES_READ] -=
      explained_in_thread[CALOR_WIRE_IO_BYTES_READ] - read_before;
  if (calor_trace_send(CALOR_WIRE_IO, &reading, sizeof reading, NULL, 0))
    return true;
  calor_agent_count_lost(CALOR_WIRE_IO);
  return false;
}

void calor_io_account_start(void)
{
  static const CalorWireIoTally blank;
  int index = calor_bitmap_claim(shared()->claimed, CALOR_WIRE_IO_MAX_TALLIES);

  if (index < 0) {
    calor_trace_warn("more than 16,384 processes ran at once; the bytes of further ones are not "
                     "held against the kernel's counters, and may also show as unattributed");
    return;
  }
  tally = &shared()->tallies[index];
  tally_pid = calor_agent.process.pid;
  calor_machine_copy(tally, &blank, sizeof blank);
  for (int i = 0; i < CALOR_WIRE_IO_N_DIRECTIONS; i++)
    explained_in_thread[i] = 0;
  if (!send_reading(true)) {
    tally = NULL;
    calor_bitmap_release(shared()->claimed, index);
  }
}

void calor_io_account_report(void)
{
  if (has_tally())
    send_reading(false);
}
