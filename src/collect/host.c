#include "host.h"

#include "proc-fs.h"
#include "text.h"

#include <sched.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#define CPU_DIR "/sys/devices/system/cpu"

/* Eight times what a kernel can be built for. */
enum {
  MAX_CPUS = 1 << 16
};

GArray *calor_host_parse_cpu_list(const char *text)
{
  GArray *cpus = g_array_new(FALSE, FALSE, sizeof(guint));

  for (char *rest = (char *)text; g_ascii_isdigit(*rest); rest += *rest == ',') {
    guint64 first = g_ascii_strtoull(rest, &rest, 10);
    guint64 last = *rest == '-' ? g_ascii_strtoull(rest + 1, &rest, 10) : first;
    for (guint cpu = (guint)MIN(first, MAX_CPUS); cpu <= last && cpu < MAX_CPUS; cpu++)
      g_array_append_val(cpus, cpu);
  }
  return cpus;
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

static void list_cpus(GArray *cpus)
{
  g_autoptr(GArray) online = calor_host_online_cpus();
  gsize mask_size = CPU_ALLOC_SIZE(MAX_CPUS);
  g_autofree cpu_set_t *mask = g_malloc0(mask_size);
  gboolean has_mask = sched_getaffinity(0, mask_size, mask) == 0;

  for (guint i = 0; i < online->len; i++) {
    guint id = g_array_index(online, guint, i);
    const CalorCpu cpu = {
      .id = id,
      .core = read_topology(id, "core_id", id),
      .package = read_topology(id, "physical_package_id", 0),
      .allowed = !has_mask || CPU_ISSET_S(id, mask_size, mask),
    };
    g_array_append_val(cpus, cpu);
  }
}

/* Reads only the start of the file: the kernel makes the rest CPU by CPU, and slowly. */
static char *read_cpu_model(void)
{
  FILE *file = fopen("/proc/cpuinfo", "re");
  char text[1024] = "";

  if (file) {
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    (void)fclose(file);
  }
  return calor_proc_find_field(text, "model name");
}

void calor_host_describe(CalorHost *host)
{
  struct utsname system = { 0 };

  uname(&system);
  calor_text_replace(&host->name, g_strdup(system.nodename));
  calor_text_replace(&host->kernel, g_strdup(system.release));
  calor_text_replace(&host->os, g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME));
  calor_text_replace(&host->cpu_model, read_cpu_model());
  host->memory_bytes = (guint64)sysconf(_SC_PHYS_PAGES) * (guint64)sysconf(_SC_PAGESIZE);
  list_cpus(host->cpus);
}
