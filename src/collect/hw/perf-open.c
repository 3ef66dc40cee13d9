#include "perf-open.h"

#include "proc-fs.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The highest kernel.perf_event_paranoid that allows each. */
enum {
  PARANOIA_FOR_TASKS = 2,
  PARANOIA_FOR_CPUS = 0,
};

enum {
  MAX_STACK_COPY = 65528
};

static const char *const purposes[] = {
  [CALOR_SCOPE_LAUNCHED] = "the hw sampler",
  [CALOR_SCOPE_ATTACHED] = "attaching",
  [CALOR_SCOPE_SYSTEM] = "-analyze-system",
};

/* Gives up one thing that the kernel may have refused, the most recent additions to it first. */
static gboolean ask_for_less(struct perf_event_attr *attr, int code)
{
  if ((code == EACCES || code == EPERM) && !attr->exclude_kernel) {
    attr->exclude_kernel = 1;
    attr->sample_type &= ~(guint64)PERF_SAMPLE_CALLCHAIN;
  } else if (code == EINVAL && attr->read_format) {
    attr->read_format = 0;
  } else if (code == EINVAL && attr->inherit_thread) {
    attr->inherit_thread = 0;
  } else if (code == EINVAL && attr->build_id) {
    attr->build_id = 0;
  } else {
    return FALSE;
  }
  return TRUE;
}

guint32 calor_perf_stack_copy_size(const CalorSamplerSettings *settings)
{
  guint32 size = settings->stack_size ? MIN(settings->stack_size, MAX_STACK_COPY) : MAX_STACK_COPY;

  return (size + 7) & ~7U;
}

int calor_perf_open_exactly(const struct perf_event_attr *attr, pid_t task, guint32 cpu,
                            int leader_fd)
{
  return (int)syscall(SYS_perf_event_open, attr, task, (int)cpu, leader_fd, PERF_FLAG_FD_CLOEXEC);
}

int calor_perf_open(struct perf_event_attr *attr, pid_t task, guint32 cpu)
{
  for (;;) {
    int fd = calor_perf_open_exactly(attr, task, cpu, -1);
    if (fd >= 0 || !ask_for_less(attr, errno))
      return fd;
  }
}

/* Events on the collector itself are opened first, so a later denial is not a sandbox's. */
static void explain_denial(const char *purpose, pid_t task, CalorSamplerScope scope, GError **error)
{
  gint64 paranoia = calor_proc_kernel_setting("perf_event_paranoid", 0);

  if (paranoia > (task == CALOR_PERF_ALL_TASKS ? PARANOIA_FOR_CPUS : PARANOIA_FOR_TASKS))
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                "kernel.perf_event_paranoid is %ld, which forbids %s; allow it with \"sudo sysctl "
                "kernel.perf_event_paranoid=%d\", or collect as root or with CAP_PERFMON",
                paranoia, purpose,
                scope == CALOR_SCOPE_SYSTEM ? PARANOIA_FOR_CPUS : PARANOIA_FOR_TASKS);
  else if (task > 0 && scope == CALOR_SCOPE_ATTACHED)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                "the kernel does not let this user sample thread %d; collect as its owner, as root "
                "or with CAP_PERFMON",
                task);
  else
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                "a sandbox or security policy denies perf_event_open, which %s needs; allow that "
                "system call in the seccomp profile (in a container, with --cap-add PERFMON)",
                purpose);
}

void calor_perf_explain_for(const char *purpose, int code, pid_t task, CalorSamplerScope scope,
                            GError **error)
{
  if (code == EACCES || code == EPERM)
    explain_denial(purpose, task, scope, error);
  else
    g_set_error(error, G_IO_ERROR,
                code == EMFILE ? G_IO_ERROR_TOO_MANY_OPEN_FILES : G_IO_ERROR_NOT_SUPPORTED,
                "perf_event_open, which %s needs, fails here (%s); %s", purpose, g_strerror(code),
                code == EMFILE ? "raise ulimit -n" : "use a kernel that has perf events");
}

void calor_perf_explain(int code, pid_t task, CalorSamplerScope scope, GError **error)
{
  calor_perf_explain_for(purposes[scope], code, task, scope, error);
}
