/* The hosts of a result, and the CPUs that its programs could use on them. */
#include "profile-private.h"

typedef struct {
  guint n_cpus, n_cores; /* that are allowed */
  guint64 quota_millicpus;
} Host;

guint32 calor_side_host(const CalorSide *side, const char *name)
{
  guint index = 0;
  g_ptr_array_find_with_equal_func(side->info.hosts, name, g_str_equal, &index);
  return index;
}

/* Ranks of one host are taken to share a quota, as those of one container or job step do. */
static void count_usable(CalorSide *side, const Host *hosts)
{
  for (const Host *host = hosts; host < hosts + side->info.hosts->len; host++) {
    guint64 most = host->quota_millicpus > 0 ? (host->quota_millicpus - 1) / 1000 + 1 : G_MAXUINT;
    side->info.n_cpus += MIN(host->n_cpus, most);
    side->info.n_cores += MIN(host->n_cores, most);
  }
}

static gboolean is_new(CalorInternTable *table, guint64 first, guint64 second)
{
  guint32 n_before = table->n_keys;
  return calor_intern(table, first, second) > n_before;
}

void calor_read_topology(CalorProfile *profile, CalorSide *side)
{
  const GArray *members = side->job->members;
  g_autofree Host *hosts = g_new0(Host, members->len);
  g_auto(CalorInternTable) cores = { 0 };
  g_auto(CalorInternTable) allowed_cpus = { 0 };
  g_auto(CalorInternTable) allowed_cores = { 0 };
  CalorCpuPlace nowhere = { calor_intern(&profile->packages, CALOR_NO_CPU, 0) };
  g_array_append_val(side->cpu_places, nowhere);
  for (guint m = 0; m < members->len; m++) {
    const CalorHost *machine = &calor_job_member(side->job, m)->manifest->host;
    if (!g_ptr_array_find_with_equal_func(side->info.hosts, machine->name, g_str_equal, NULL))
      g_ptr_array_add(side->info.hosts, machine->name);
    guint32 host = calor_side_host(side, machine->name);
    hosts[host].quota_millicpus = MAX(hosts[host].quota_millicpus, machine->quota_millicpus);
    for (guint i = 0; i < machine->cpus->len; i++) {
      const CalorCpu *cpu = &g_array_index(machine->cpus, CalorCpu, i);
      guint64 core = calor_pack_ids(cpu->package, cpu->core);
      if (is_new(&side->cpus, cpu->id, host)) {
        CalorCpuPlace place = { calor_intern(&profile->packages, cpu->package, 0),
                                calor_intern(&cores, core, host) };
        g_array_append_val(side->cpu_places, place);
      }
      hosts[host].n_cpus += cpu->allowed && is_new(&allowed_cpus, cpu->id, host);
      hosts[host].n_cores += cpu->allowed && is_new(&allowed_cores, core, host);
    }
  }
  side->has_siblings = cores.n_keys < side->cpus.n_keys;
  count_usable(side, hosts);
}

const CalorCpuPlace *calor_cpu_place(const CalorProfile *profile, const CalorRunData *run,
                                     const CalorContext *context)
{
  const CalorSide *side = &profile->sides[run->result];
  guint32 id = calor_intern_lookup(&side->cpus, context->cpu,
                                   calor_thread_process(run->stream, context->thread)->host);
  return &g_array_index(side->cpu_places, CalorCpuPlace, id);
}
