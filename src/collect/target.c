#include "target.h"

#include "clocks.h"
#include "fd.h"
#include "proc-fs.h"
#include "signals.h"

#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define GRACE_NS (2 * CALOR_NS_PER_S)

/* A process whose parent lives on ends without a word to the collector. */
enum {
  RECHECK_MS = 100
};

struct CalorTarget {
  const CalorProgram *program; /* NULL unless it was launched */
  const CalorAttachment *attachment;
  pid_t pid;
  int channel_fd; /* to the child, until it has called exec */
  /* Processes below the collector that are not the target's: its shell's, or an earlier run's. */
  GHashTable *strangers;
  struct rlimit descriptor_limit; /* as inherited */
  guint64 launch_cpu_time_ns, reaped_cpu_time_ns;
  gboolean has_exited;
  int wait_status;
};

static gboolean has_children(void)
{
  siginfo_t info;

  return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static GArray *list_processes(const CalorTarget *target)
{
  if (!target->program || !has_children())
    return g_array_new(FALSE, FALSE, sizeof(CalorProcessStatus));
  return calor_proc_descendants((guint32)getpid(), target->strangers);
}

static void note_strangers(CalorTarget *target)
{
  g_autoptr(GArray) processes = list_processes(target);

  for (guint i = 0; i < processes->len; i++)
    g_hash_table_add(target->strangers,
                     GUINT_TO_POINTER(g_array_index(processes, CalorProcessStatus, i).pid));
}

/* The collector has threads, so nothing here may allocate or take a lock. */
G_GNUC_NORETURN static void run_child(const CalorProgram *program, char **environment,
                                      int channel_fd)
{
  char go = 0;

  calor_signals_restore();
  if (read(channel_fd, &go, 1) != 1)
    _exit(127);
  if (!program->working_dir || chdir(program->working_dir) == 0)
    /* The former hands to the shell whatever the kernel cannot run. */
    (program->is_plain_text ? execvpe : execve)(program->path, program->arguments, environment);

  int code = errno;
  send(channel_fd, &code, sizeof code, MSG_NOSIGNAL);
  _exit(127);
}

static pid_t fork_child(const CalorProgram *program, char **environment, int *channel_fd)
{
  int ends[2];
  sigset_t all, before;

  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return -1;
  /* The child must not run the collector's handlers. */
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);

  pid_t pid = fork();
  int code = errno;
  if (pid == 0) {
    close(ends[0]);
    run_child(program, environment, ends[1]);
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  close(ends[1]);
  *channel_fd = ends[0];
  errno = code;
  return pid;
}

static CalorTarget *new_target(const CalorProgram *program)
{
  CalorTarget *target = g_new0(CalorTarget, 1);

  target->program = program;
  target->channel_fd = -1;
  target->strangers = g_hash_table_new(NULL, NULL);
  getrlimit(RLIMIT_NOFILE, &target->descriptor_limit);
  return target;
}

/* A sampler takes descriptors for each CPU. */
static void raise_descriptor_limit(const CalorTarget *target)
{
  rlim_t most = target->descriptor_limit.rlim_max;

  setrlimit(RLIMIT_NOFILE, &(struct rlimit){ most, most });
}

CalorTarget *calor_target_new_running(const CalorAttachment *attachment)
{
  CalorTarget *target = new_target(NULL);

  target->attachment = attachment;
  target->pid = attachment ? attachment->pid : 0;
  raise_descriptor_limit(target);
  return target;
}

CalorTarget *calor_target_new(const CalorProgram *program, char **environment, GError **error)
{
  g_autoptr(CalorTarget) target = new_target(program);

  prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
  note_strangers(target);

  target->pid = fork_child(program, environment, &target->channel_fd);
  if (target->pid < 0) {
    int code = errno;
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code),
                "cannot start a process for %s (%s); check ulimit -u, ulimit -n and free memory",
                program->name, g_strerror(code));
    return NULL;
  }
  /* The child has its own limit by now. */
  raise_descriptor_limit(target);
  return g_steal_pointer(&target);
}

void calor_target_free(CalorTarget *target)
{
  if (target->channel_fd >= 0 && target->pid > 0) {
    calor_fd_clear(&target->channel_fd);
    waitpid(target->pid, NULL, 0);
  }
  calor_fd_clear(&target->channel_fd);
  setrlimit(RLIMIT_NOFILE, &target->descriptor_limit);
  prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0);
  g_hash_table_unref(target->strangers);
  g_free(target);
}

pid_t calor_target_pid(const CalorTarget *target)
{
  return target->pid;
}

static const char *exec_remedy(int code)
{
  static const struct {
    int code;
    const char *remedy;
  } remedies[] = {
    { ENOEXEC, "name a program that was linked for this machine" },
    { ETXTBSY, "wait until it has been written" },
    { E2BIG, "give it fewer arguments" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS(remedies); i++)
    if (remedies[i].code == code)
      return remedies[i].remedy;
  return "check that it runs by itself";
}

gboolean calor_target_release(CalorTarget *target, GError **error)
{
  int code = 0;

  if (!target->program)
    return TRUE;
  target->launch_cpu_time_ns = calor_process_clock_ns(target->pid);
  send(target->channel_fd, "", 1, MSG_NOSIGNAL);
  if (recv(target->channel_fd, &code, sizeof code, MSG_WAITALL) == sizeof code) {
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code), "cannot run %s (%s); %s",
                target->program->name, g_strerror(code), exec_remedy(code));
    return FALSE;
  }
  calor_fd_clear(&target->channel_fd);
  return TRUE;
}

static guint64 ns_from_timeval(struct timeval time)
{
  return (guint64)time.tv_sec * CALOR_NS_PER_S + (guint64)time.tv_usec * CALOR_NS_PER_US;
}

void calor_target_reap(CalorTarget *target)
{
  struct rusage usage;
  int status = 0;

  for (pid_t pid; (pid = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
    if (g_hash_table_remove(target->strangers, GUINT_TO_POINTER(pid)))
      continue;
    target->reaped_cpu_time_ns += ns_from_timeval(usage.ru_utime) + ns_from_timeval(usage.ru_stime);
    if (pid == target->pid && !target->has_exited) {
      target->has_exited = TRUE;
      target->wait_status = status;
    }
  }
}

gboolean calor_target_has_exited(const CalorTarget *target, int *wait_status)
{
  if (wait_status)
    *wait_status = target->wait_status;
  return target->attachment ? calor_attachment_has_ended(target->attachment) : target->has_exited;
}

CalorTargetUsage calor_target_usage(const CalorTarget *target)
{
  g_autoptr(GArray) processes = list_processes(target);
  CalorTargetUsage usage = { .cpu_time_ns = target->reaped_cpu_time_ns };

  for (guint i = 0; i < processes->len; i++) {
    const CalorProcessStatus *process = &g_array_index(processes, CalorProcessStatus, i);
    usage.cpu_time_ns += process->cpu_time_ns;
    usage.error_ns += CALOR_PROC_CPU_TIME_ERROR_NS;
    usage.n_running += !process->is_zombie;
  }
  usage.cpu_time_ns = calor_excess(usage.cpu_time_ns, target->launch_cpu_time_ns);
  return usage;
}

/* Returns how many processes were running. Signal 0 only counts them. */
static guint signal_all(const CalorTarget *target, int number)
{
  g_autoptr(GArray) processes = list_processes(target);
  guint n_running = 0;

  for (guint i = 0; i < processes->len; i++) {
    const CalorProcessStatus *process = &g_array_index(processes, CalorProcessStatus, i);
    if (process->is_zombie)
      continue;
    n_running++;
    /* A stopped process acts on a signal only once it goes on. */
    if (number != 0 && kill((pid_t)process->pid, number) == 0)
      kill((pid_t)process->pid, SIGCONT);
  }
  return n_running;
}

/* Waits for the first process alone, or for all. Another Ctrl-C cuts the wait short. */
static gboolean wait_for_end(CalorTarget *target, gboolean of_all, int repeated_signal)
{
  guint64 deadline_ns = calor_monotonic_ns() + GRACE_NS;
  guint n_interrupts = calor_signals_interrupts().count;

  for (;;) {
    calor_signals_clear();
    calor_target_reap(target);
    if (target->has_exited && !of_all)
      return TRUE;
    if (of_all && signal_all(target, repeated_signal) == 0 && target->has_exited)
      return TRUE;

    CalorInterrupts interrupts = calor_signals_interrupts();
    int left_ms = calor_ms_until(deadline_ns, calor_monotonic_ns());
    if (left_ms == 0 || (interrupts.count > n_interrupts && interrupts.is_from_terminal))
      return FALSE;
    poll(&(struct pollfd){ calor_signals_fd(), POLLIN }, 1, MIN(left_ms, RECHECK_MS));
  }
}

int calor_target_terminate(CalorTarget *target)
{
  CalorInterrupts interrupts = calor_signals_interrupts();

  if (!target->program)
    return 0;
  if (interrupts.count > 0 && interrupts.number != SIGTERM
      && !calor_signals_was_ignored(interrupts.number)) {
    if (!interrupts.is_from_terminal)
      signal_all(target, interrupts.number);
    wait_for_end(target, FALSE, 0);
  }

  int needed = signal_all(target, SIGTERM) > 0 ? SIGTERM : 0;
  if (wait_for_end(target, TRUE, 0))
    return needed;
  wait_for_end(target, TRUE, SIGKILL);
  return SIGKILL;
}
