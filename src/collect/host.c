#include "host.h"

#include "cpu-quota.h"
#include "file-start.h"
#include "proc-fs.h"
#include "text.h"

#include <sched.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#define CPU_DIR "/sys/devices/system/cpu"

GArray *calor_host_parse_cpu_list(const char *text)
{
  GArray *cpus = g_array_new(FALSE, FALSE, sizeof(guint));

  for (char *rest = (char *)text; g_ascii_isdigit(*rest); rest += *rest == ',') {
    guint64 first = g_ascii_strtoull(rest, &rest, 10);
    guint64 last = *rest == '-' ? g_ascii_strtoull(rest + 1, &rest, 10) : first;
    for (guint cpu = (guint)MIN(first, CALOR_MAX_CPUS); cpu <= last && cpu < CALOR_MAX_CPUS; cpu++)
      g_array_append_val(cpus, cpu);
  }
  return cpus;
}

gboolean calor_host_list_has_cpu(const GArray *cpus, guint cpu)
{
  for (guint i = 0; i < cpus->len; i++) {
    if (g_array_index(cpus, guint, i) == cpu)
      return TRUE;
  }
  return FALSE;
}

GArray *calor_host_online_cpus(void)
{
  g_autofree char *list = NULL;

  if (!g_file_get_contents(CPU_DIR "/online", &list, NULL, NULL))
    list = g_strdup_printf("0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
  return calor_host_parse_cpu_list(list);
}

static guint read_topology(guint cpu, const char *name, guint fallback)
{
  g_autofree char *path = g_strdup_printf(CPU_DIR "/cpu%u/topology/%s", cpu, name);
  gint64 value = 0;

  return calor_proc_read_number(path, &value) && value >= 0 ? (guint)value : fallback;
}

/* A hybrid processor has one PMU for each kind of core. */
static void mark_kind(GArray *cpus, const char *pmu, CalorCoreKind kind)
{
  g_autofree char *path = g_build_filename(CALOR_PMU_DIR, pmu, "cpus", NULL);
  g_autofree char *list = NULL;

  if (!g_file_get_contents(path, &list, NULL, NULL))
    return;

  g_autoptr(GArray) ids = calor_host_parse_cpu_list(list);
  for (guint i = 0; i < cpus->len; i++) {
    CalorCpu *cpu = &g_array_index(cpus, CalorCpu, i);
    if (calor_host_list_has_cpu(ids, cpu->id))
      cpu->kind = kind;
  }
}

static void list_cpus(GArray *cpus)
{
  g_autoptr(GArray) online = calor_host_online_cpus();

  for (guint i = 0; i < online->len; i++) {
    guint id = g_array_index(online, guint, i);
    const CalorCpu cpu = {
      .id = id,
      /* Its first CPU names a core, since core_id recurs in each package and die. */
      .core = read_topology(id, "thread_siblings_list", id),
      .package = read_topology(id, "physical_package_id", 0),
      .allowed = TRUE,
    };
    g_array_append_val(cpus, cpu);
  }
  mark_kind(cpus, "cpu_core", CALOR_CORE_PERFORMANCE);
  mark_kind(cpus, "cpu_atom", CALOR_CORE_EFFICIENT);
  mark_kind(cpus, "cpu_lowpower", CALOR_CORE_EFFICIENT);
}

/* Reads only the start of the file: the kernel makes the rest CPU by CPU, and slowly. */
static void read_processor(CalorHost *host)
{
  char text[1024];

  calor_file_read_start("/proc/cpuinfo", text, sizeof text);
  g_autofree char *family = calor_proc_find_field(text, "cpu family");
  g_autofree char *model = calor_proc_find_field(text, "model");
  calor_text_replace(&host->cpu_model, calor_proc_find_field(text, "model name"));
  calor_text_replace(&host->cpu_vendor, calor_proc_find_field(text, "vendor_id"));
  host->cpu_family = family ? (int)g_ascii_strtoll(family, NULL, 10) : 0;
  host->cpu_model_number = model ? (int)g_ascii_strtoll(model, NULL, 10) : 0;
}

char *calor_host_cpu_id(void)
{
  g_autoptr(CalorManifest) manifest = calor_manifest_new();
  CalorHost *host = &manifest->host;

  read_processor(host);
  return g_strdup_printf("%s-%d-%X", host->cpu_vendor, host->cpu_family, host->cpu_model_number);
}

void calor_host_describe(CalorHost *host)
{
  struct utsname system = { 0 };

  uname(&system);
  calor_text_replace(&host->name, g_strdup(system.nodename));
  calor_text_replace(&host->kernel, g_strdup(system.release));
  calor_text_replace(&host->os, g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME));
  read_processor(host);
  host->memory_bytes = (guint64)sysconf(_SC_PHYS_PAGES) * (guint64)sysconf(_SC_PAGESIZE);
  list_cpus(host->cpus);
}

guint calor_host_n_own_cpus(void)
{
  gsize mask_size = CPU_ALLOC_SIZE(CALOR_MAX_CPUS);
  g_autofree cpu_set_t *mask = g_malloc0(mask_size);

  return sched_getaffinity(0, mask_size, mask) == 0 ? (guint)CPU_COUNT_S(mask_size, mask) : 1;
}

static void allow_cpus_of(GArray *cpus, pid_t thread)
{
  gsize mask_size = CPU_ALLOC_SIZE(CALOR_MAX_CPUS);
  g_autofree cpu_set_t *mask = g_malloc0(mask_size);

  if (sched_getaffinity(thread, mask_size, mask) != 0 && thread != 0)
    return;
  for (guint i = 0; i < cpus->len; i++) {
    CalorCpu *cpu = &g_array_index(cpus, CalorCpu, i);
    cpu->allowed |= CPU_ISSET_S(cpu->id, mask_size, mask) || CPU_COUNT_S(mask_size, mask) == 0;
  }
}

void calor_host_confine(CalorHost *host, pid_t pid)
{
  g_autoptr(GArray) tids = pid ? calor_proc_list_threads((guint32)pid) : NULL;

  host->quota_millicpus = calor_cpu_quota_millicpus(pid);
  for (guint i = 0; i < host->cpus->len; i++)
    g_array_index(host->cpus, CalorCpu, i).allowed = FALSE;
  allow_cpus_of(host->cpus, pid);
  /* A running program may have pinned each of its threads. */
  for (guint i = 0; tids && i < tids->len; i++)
    allow_cpus_of(host->cpus, (pid_t)g_array_index(tids, guint32, i));
}
