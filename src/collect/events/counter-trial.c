/* Finds what the kernel accepts of each counter. */
#include "counter-plan.h"

#include "fd.h"
#include "host-processor.h"
#include "host.h"
#include "hw/perf-open.h"

#include <errno.h>

#define PURPOSE "counting events"
/* Records that are no samples end in these, and the rings are merged by the last. */
#define STAMP (PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

static gboolean is_denial(int code)
{
  return code == EACCES || code == EPERM;
}

static gboolean is_rejection(int code)
{
  return code == EINVAL || code == EOPNOTSUPP;
}

static char *explain_refusal(CalorSamplerScope scope, int code)
{
  g_autoptr(GError) error = NULL;

  calor_perf_explain_for(PURPOSE, code,
                         scope == CALOR_SCOPE_SYSTEM ? CALOR_PERF_ALL_TASKS : CALOR_PERF_OWN_TASK,
                         scope, &error);
  return g_strdup(error->message);
}

char *calor_counter_explain(const CalorCounter *counter, CalorSamplerScope scope, int code)
{
  if (is_denial(code) && counter->is_uncore)
    return explain_refusal(CALOR_SCOPE_SYSTEM, code);
  if ((is_denial(code) || is_rejection(code)) && counter->is_always_precise)
    return g_strdup(
        "IBS follows one program from Linux 6.2 on, and leaves out the kernel from 6.14 on; "
        "update Linux, or collect as root, before 6.2 with -analyze-system");
  if (is_denial(code))
    return g_strdup("this user may not count it; allow it with \"sudo sysctl "
                    "kernel.perf_event_paranoid=0\", or collect as root or with CAP_PERFMON");
  if (code == ENOENT || code == ENODEV || code == ENXIO)
    return g_strdup(CALOR_NOT_ON_PROCESSOR);
  if (code == EMFILE)
    return g_strdup("each event takes a descriptor for each CPU, and for each thread that is "
                    "attached to, and there are too few; raise ulimit -Hn");
  if (is_rejection(code) && counter->leader)
    return g_strdup("its group does not fit on the counters; split the group");
  if (is_rejection(code) && counter->attr.precise_ip > 0)
    return g_strdup("the processor cannot sample it that precisely; use :P, or no :p");
  return g_strdup_printf("the kernel refuses it (%s); check its terms and modifiers, and that no "
                         "other program holds the counters",
                         g_strerror(code));
}

/* A sample always has the same fields up to its id, which tells how the rest is laid out. The
 * period is one only where it varies, as it would make a software event sample every time. */
static void describe_samples(CalorCounter *counter, const CalorSamplerSettings *settings)
{
  struct perf_event_attr *attr = &counter->attr;

  attr->sample_type = STAMP;
  attr->sample_regs_user = attr->sample_stack_user = 0;
  if (!calor_counter_is_sampled(counter))
    return;

  attr->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_REGS_USER;
  attr->sample_regs_user = calor_host_processor.perf_register_mask;
  if (attr->freq || attr->sample_period == 1)
    attr->sample_type |= PERF_SAMPLE_PERIOD;
  if (counter->role == CALOR_COUNTER_ACCESSES)
    attr->sample_type |= PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
  if (settings->with_stacks && !calor_counter_is_skewed(counter)) {
    attr->sample_type |=
        PERF_SAMPLE_STACK_USER | (attr->exclude_kernel ? 0 : PERF_SAMPLE_CALLCHAIN);
    attr->exclude_callchain_user = 1;
    attr->sample_stack_user = calor_perf_stack_copy_size(settings);
  }
}

/* Returns FALSE when there is nothing left to give up. */
static gboolean ask_for_less(CalorCounter *counter, int code)
{
  struct perf_event_attr *attr = &counter->attr;
  gboolean is_plain = counter->role == CALOR_COUNTER_EVENT;

  if (is_denial(code) && !attr->exclude_kernel && !attr->exclude_user && !counter->is_uncore
      && attr->type != PERF_TYPE_TRACEPOINT)
    attr->exclude_kernel = counter->lacks_kernel = TRUE;
  else if (is_rejection(code) && counter->may_be_less_precise && attr->precise_ip > !is_plain)
    attr->precise_ip--;
  else if (is_rejection(code) && is_plain && attr->precise_ip == 0 && attr->sample_period != 0)
    counter->cannot_sample = TRUE, attr->sample_period = attr->freq = 0;
  else
    return FALSE;
  return TRUE;
}

/* CALOR_NO_CPU for a kind of core that the target does not get. */
static guint32 first_cpu(const CalorCounterPlan *plan, const CalorCounter *counter)
{
  const GArray *cpus = counter->is_uncore ? counter->cpus : plan->cpus;

  for (guint i = 0; i < cpus->len; i++) {
    guint cpu = g_array_index(cpus, guint, i);
    if (!counter->cpus || calor_host_list_has_cpu(counter->cpus, cpu))
      return cpu;
  }
  return CALOR_NO_CPU;
}

/* Returns a descriptor, or -1 and says why in the counter. */
static int try_counter(const CalorCounterPlan *plan, const CalorSamplerSettings *settings,
                       CalorCounter *counter, int leader_fd)
{
  pid_t task = counter->is_uncore || plan->scope == CALOR_SCOPE_SYSTEM ? CALOR_PERF_ALL_TASKS
                                                                       : CALOR_PERF_OWN_TASK;
  int fd = -1, code = 0;

  do {
    describe_samples(counter, settings);
    fd = calor_perf_open_exactly(&counter->attr, task, first_cpu(plan, counter), leader_fd);
    code = errno;
  } while (fd < 0 && ask_for_less(counter, code));
  /* Some PMUs cannot leave out the kernel. */
  if (counter->lacks_kernel && is_rejection(code) && !counter->leader && !counter->attr.precise_ip)
    code = EACCES;
  if (fd < 0)
    counter->missing = calor_counter_explain(counter, plan->scope, code);
  return fd;
}

static int find_leader(const GPtrArray *counters, const int *fds, guint index)
{
  CalorCounter *counter = counters->pdata[index];

  for (guint i = 0; i < index && counter->group != 0; i++) {
    const CalorCounter *other = counters->pdata[i];
    if (fds[i] >= 0 && !other->leader && other->group == counter->group
        && other->core_type == counter->core_type && !other->is_uncore && !counter->is_uncore) {
      counter->leader = other;
      return fds[i];
    }
  }
  return -1;
}

/* Switches happen in the kernel, where an ordinary user's counter would stay at 0. */
static gboolean needs_switch_records(const CalorCounter *counter)
{
  return counter->lacks_kernel
         && (calor_counter_is_software(counter, PERF_COUNT_SW_CONTEXT_SWITCHES)
             || calor_counter_is_software(counter, PERF_COUNT_SW_CPU_MIGRATIONS));
}

static void set_common(CalorCounter *counter, const struct perf_event_attr *common)
{
  struct perf_event_attr *attr = &counter->attr;

  attr->disabled = 1;
  attr->inherit = common->inherit && !counter->is_uncore;
  attr->inherit_thread = common->inherit_thread && !counter->is_uncore;
  attr->sample_id_all = attr->use_clockid = 1;
  attr->clockid = CLOCK_MONOTONIC;
  attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
}

static CalorCounter *add_helper(CalorCounterPlan *plan, CalorCounterRole role,
                                const struct perf_event_attr *common)
{
  CalorCounter *counter =
      calor_counter_add(plan->counters, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

  counter->name = g_strdup("");
  counter->role = role;
  counter->attr.exclude_kernel = 1;
  counter->attr.sample_type = STAMP;
  set_common(counter, common);
  return counter;
}

static void add_helpers(CalorCounterPlan *plan, const struct perf_event_attr *common)
{
  gboolean has_hardware = FALSE, has_addresses = FALSE, has_switches = FALSE;

  for (guint i = 0; i < plan->counters->len; i++) {
    const CalorCounter *counter = plan->counters->pdata[i];
    has_hardware |= !counter->missing && calor_counter_is_hardware(counter) && !counter->is_uncore;
    has_addresses |= !counter->missing && counter->has_addresses;
    has_switches |= counter->is_from_switches;
  }
  if (has_hardware || (plan->is_rank && calor_counter_plan_samples(plan)))
    add_helper(plan, CALOR_COUNTER_CLOCK, common);
  if (has_addresses || has_switches) {
    struct perf_event_attr *attr = &add_helper(plan, CALOR_COUNTER_TRACKER, common)->attr;
    attr->mmap = attr->mmap_data = attr->comm = attr->comm_exec = has_addresses;
    attr->task = 1;
    attr->context_switch = has_switches;
  }
}

/* Returns why no event at all can be opened, or NULL. */
static char *try_any(const CalorCounterPlan *plan, struct perf_event_attr *common)
{
  gboolean is_system = plan->scope == CALOR_SCOPE_SYSTEM;

  *common = (struct perf_event_attr){
    .type = PERF_TYPE_SOFTWARE,
    .size = sizeof *common,
    .config = PERF_COUNT_SW_DUMMY,
    .disabled = 1,
    .exclude_kernel = 1,
    .inherit = !is_system,
    .inherit_thread = !is_system && !plan->follow_child,
  };
  g_auto(CalorFd) fd =
      calor_perf_open(common, is_system ? CALOR_PERF_ALL_TASKS : CALOR_PERF_OWN_TASK,
                      g_array_index(plan->cpus, guint, 0));
  return fd < 0 ? explain_refusal(plan->scope, errno) : NULL;
}

static gboolean has_candidate(const GPtrArray *counters)
{
  for (guint i = 0; i < counters->len; i++) {
    if (!((const CalorCounter *)counters->pdata[i])->missing)
      return TRUE;
  }
  return FALSE;
}

void calor_counter_plan_try(CalorCounterPlan *plan, const CalorSamplerSettings *settings)
{
  GPtrArray *counters = plan->counters;
  struct perf_event_attr common;

  /* The first event that is opened costs the kernel some milliseconds. */
  if (!has_candidate(counters))
    return;

  g_autofree char *refusal = try_any(plan, &common);
  g_autofree int *fds = g_new(int, counters->len + 1);

  plan->is_denied = refusal != NULL;
  for (guint i = counters->len; i-- > 0;) {
    if (first_cpu(plan, counters->pdata[i]) == CALOR_NO_CPU)
      g_ptr_array_remove_index(counters, i);
  }
  for (guint i = 0; i < counters->len; i++) {
    CalorCounter *counter = counters->pdata[i];

    fds[i] = -1;
    counter->missing = counter->missing ?: g_strdup(refusal);
    if (counter->missing)
      continue;
    set_common(counter, &common);

    const CalorCounter untried = *counter;
    fds[i] = try_counter(plan, settings, counter, find_leader(counters, fds, i));
    /* Alone, an analysis's event is still worth having. */
    if (fds[i] < 0 && counter->leader && !counter->is_named) {
      g_free(counter->missing);
      *counter = untried;
      fds[i] = try_counter(plan, settings, counter, -1);
    }
    counter->is_from_switches = fds[i] >= 0 && needs_switch_records(counter);
    if (counter->is_from_switches) {
      counter->attr.sample_period = counter->lacks_kernel = 0;
      calor_fd_clear(&fds[i]);
    }
  }
  for (guint i = 0; i < counters->len; i++)
    calor_fd_clear(&fds[i]);
  add_helpers(plan, &common);
}
