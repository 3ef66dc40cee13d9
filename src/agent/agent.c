#include "agent.h"

#include "contention.h"
#include "environment.h"
#include "handler.h"
#include "mappings.h"
#include "mpi/mpi-library.h"
#include "next.h"
#include "openmp/omp-binding.h"
#include "parts.h"
#include "thread-table.h"
#include "trace.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

CalorAgent calor_agent;

uint64_t calor_agent_read_clock(clockid_t clock)
{
  struct timespec now = { 0 };
  calor_syscall(SYS_clock_gettime, clock, &now);
  return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

CalorWireHeader *calor_agent_claim(CalorWireKind kind, uint32_t tid, size_t body_size)
{
  CalorWireHeader *header = calor_channel_claim(calor_agent.channel, kind, body_size);
  if (header) {
    header->tid = tid;
    header->process = calor_agent.process;
    header->time_ns = calor_trace_now();
  }
  return header;
}

void calor_agent_check_collector(void)
{
  if (calor_agent.process.pid_namespace == 0
      && calor_syscall(SYS_kill, calor_agent.settings.collector_pid, 0) == -ESRCH)
    calor_agent.channel->state = CALOR_CHANNEL_FINISHED;
}

void calor_agent_count_lost(CalorWireKind kind)
{
  CalorChannel *channel = calor_agent.channel;
  atomic_fetch_add(kind == CALOR_WIRE_SAMPLE ? &channel->n_lost_samples : &channel->n_lost_others,
                   1);
  calor_agent_check_collector();
}

void calor_agent_send(CalorWireKind kind, uint32_t tid, const void *body, size_t body_size,
                      const char *text)
{
  size_t text_size = 0;
  while (text && text[text_size])
    text_size++;

  CalorWireHeader *header = calor_agent_claim(kind, tid, body_size + text_size);
  if (!header) {
    calor_agent_count_lost(kind);
    return;
  }
  calor_machine_copy(header + 1, body, body_size);
  calor_machine_copy((char *)(header + 1) + body_size, text, text_size);
  calor_channel_push(calor_agent.channel, header);
}

bool calor_agent_is_active(void)
{
  return calor_agent.channel && calor_agent.channel->state != CALOR_CHANNEL_FINISHED
         && calor_syscall(SYS_getpid) == calor_agent.process.pid;
}

static uint32_t read_pid_namespace(void)
{
  struct stat link;
  if (calor_syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &link) < 0
      || link.st_ino == calor_agent.settings.pid_namespace)
    return 0;
  return link.st_ino;
}

static bool is_wanted(const CalorChannel *channel)
{
  uint32_t only_pid = calor_agent.settings.only_pid;
  return channel->state != CALOR_CHANNEL_FINISHED
         && (only_pid == 0 || only_pid == calor_agent.process.pid);
}

/* System V memory needs no descriptor and no path, so the program can neither see nor close it. */
static bool attach(int segment, uint64_t token)
{
  long address = calor_syscall(SYS_shmat, segment);
  if (address < 0)
    return false;

  CalorChannel *channel = (CalorChannel *)address;
  calor_agent.settings = channel->settings;
  calor_agent.process.pid = calor_syscall(SYS_getpid);
  if (calor_agent.settings.token != token
      || calor_launch_checksum(&calor_agent.settings) != (uint32_t)token || !is_wanted(channel)) {
    calor_syscall(SYS_shmdt, channel);
    return false;
  }
  calor_syscall(SYS_madvise, channel, calor_shared_size(&calor_agent.settings), MADV_DONTDUMP);
  calor_agent.process.pid_namespace = read_pid_namespace();
  calor_agent.segment = segment;
  calor_agent.channel = channel;
  return true;
}

void calor_agent_restart(void)
{
  CalorWireProcess parent = calor_agent.process;
  calor_mappings_restart();
  calor_contention_restart();
  if (!calor_agent.channel)
    return;

  calor_agent.process.pid = calor_syscall(SYS_getpid);
  if (!is_wanted(calor_agent.channel)) {
    calor_trace_features = 0;
    calor_threads_forget();
    calor_syscall(SYS_shmdt, calor_agent.channel);
    calor_agent.channel = NULL;
    return;
  }
  if (calor_syscall(SYS_getppid) != parent.pid)
    calor_agent.process.pid_namespace = read_pid_namespace();
  calor_agent_send(CALOR_WIRE_FORK_START, calor_agent.process.pid, &parent, sizeof parent, NULL);
  calor_threads_restart();
  calor_parts_notify(CALOR_PART_FORKED);
}

__attribute__((constructor)) void calor_agent_start(void)
{
  static bool has_started;
  /* A library that does not need the C library can be set up before it. */
  if (has_started || !environ)
    return;
  has_started = true;

  int saved_errno = errno, segment;
  uint64_t token;
  calor_next_resolve();
  calor_omp_binding_start();
  if (calor_environment_take(&segment, &token) && attach(segment, token)) {
    calor_trace_start();
    calor_handler_install();
    calor_threads_send_own_clock(CALOR_WIRE_START);
    calor_mappings_update();
    pthread_atfork(calor_mappings_before_fork, calor_mappings_after_fork, calor_agent_restart);
    calor_threads_start_main();
    calor_mpi_find_library();
    calor_parts_notify(CALOR_PART_START);
  }
  errno = saved_errno;
}
