#include "host-probe.h"

#include "sandbox.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct {
  const char *title;
  int paranoia; /* the highest kernel.perf_event_paranoid that allows it */
} abilities[] = {
  [CALOR_ABILITY_SW] = { N_("CPU time with whole call stacks (sw)") },
  [CALOR_ABILITY_HW] = { N_("Running processes, static programs and high rates (hw)"), 2 },
  [CALOR_ABILITY_KERNEL] = { N_("Time inside the kernel, by function (hw)"), 1 },
  [CALOR_ABILITY_SYSTEM] = { N_("The whole system (hw)"), 0 },
};

const char *calor_ability_title(CalorAbility ability)
{
  return _(abilities[ability].title);
}

static int try_perf_event(CalorAbility ability)
{
  struct perf_event_attr attributes = {
    .type = PERF_TYPE_SOFTWARE,
    .size = sizeof attributes,
    .config = PERF_COUNT_SW_CPU_CLOCK,
    .disabled = 1,
    .exclude_kernel = ability != CALOR_ABILITY_KERNEL,
  };
  gboolean is_wide = ability == CALOR_ABILITY_SYSTEM;
  long fd = syscall(SYS_perf_event_open, &attributes, is_wide ? -1 : 0,
                    is_wide ? sched_getcpu() : -1, -1, PERF_FLAG_FD_CLOEXEC);

  if (fd < 0)
    return errno;
  close((int)fd);
  return 0;
}

static gboolean is_forbidden_by_setting(CalorAbility ability)
{
  g_autofree char *paranoia = NULL;

  return g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &paranoia, NULL, NULL)
         && g_ascii_strtoll(paranoia, NULL, 10) > abilities[ability].paranoia;
}

/* A sandbox refuses every event, so there the setting has to tell what the host allows. */
static int find_refusal(CalorAbility ability)
{
  if (ability == CALOR_ABILITY_SW)
    return 0;
  if (calor_is_sandboxed())
    return getuid() != 0 && is_forbidden_by_setting(ability) ? EACCES : 0;
  return try_perf_event(ability);
}

char *calor_ability_find_remedy(CalorAbility ability)
{
  int code = find_refusal(ability);

  if (code == 0)
    return NULL;
  if (code == EACCES && is_forbidden_by_setting(ability))
    return g_strdup_printf(_("To unlock: sudo sysctl kernel.perf_event_paranoid=%d"),
                           abilities[ability].paranoia);
  return g_strdup_printf(_("This kernel or container refuses perf_event_open (%s). To unlock it in "
                           "a container, add the capability PERFMON."),
                         g_strerror(code));
}
