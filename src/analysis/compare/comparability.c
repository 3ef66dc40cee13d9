/* Warns of settings that make a comparison doubtful. */
#include "profile-private.h"

#include <glib/gi18n-lib.h>

static char *analysis(const CalorProfile *profile, guint result)
{
  return g_strdup(profile->sides[result].info.manifest->analysis);
}

static char *sampler(const CalorProfile *profile, guint result)
{
  return g_strdup(profile->sides[result].info.manifest->sampler);
}

static char *interval(const CalorProfile *profile, guint result)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];
  double interval_ms = (double)profile->sides[result].info.manifest->interval_ns / 1e6;
  return g_strconcat(g_ascii_formatd(buffer, sizeof buffer, "%.3g", interval_ms), " ms", NULL);
}

static char *stacks(const CalorProfile *profile, guint result)
{
  return g_strdup(profile->sides[result].info.manifest->has_stacks ? _("with") : _("without"));
}

static char *host(const CalorProfile *profile, guint result)
{
  const CalorHost *machine = &profile->sides[result].info.manifest->host;
  return g_strdup_printf("%s (%s)", machine->name, machine->cpu_model);
}

static char *cpu_count(const CalorProfile *profile, guint result)
{
  return g_strdup_printf("%u", profile->is_scaling_study ? 0 : profile->sides[result].info.n_cpus);
}

static char *coverage(const CalorProfile *profile, guint index)
{
  const CalorResult *result = &profile->sides[index].info;
  gboolean was_paused = FALSE;
  for (const CalorRun *run = result->runs; run < result->runs + result->n_runs; run++) {
    if (run->end_reason > CALOR_END_SIGNALED || !run->has_ended)
      return g_strdup(_("ended early"));
    was_paused |= run->paused_ns > 0;
  }
  if (result->target_failure != NULL)
    return g_strdup(_("failed"));
  return g_strdup(was_paused ? _("partly paused") : _("ran to its end"));
}

static const struct {
  char *(*describe)(const CalorProfile *profile, guint result);
  const char *difference, *consequence;
} settings[] = {
  { analysis, N_("The analyses differ"),
    N_("They compare on the metrics that they share; tracing may add to CPU Time.") },
  { sampler, N_("The samplers differ"),
    N_("Times compare, but kernel time and deep stacks may be charged differently.") },
  { interval, N_("The sampling intervals differ"),
    N_("Times compare and sample counts do not; a short interval slows a program a little.") },
  { stacks, N_("Only some were collected with stacks"),
    N_("Totals and the time of system code do not compare.") },
  { host, N_("The hosts differ"), N_("A change may be the machine's, and not the program's.") },
  { cpu_count, N_("The numbers of usable CPUs differ"),
    N_("Elapsed times of a parallel program do not compare.") },
  { coverage, N_("The runs did not cover the same"), N_("They may have done different work.") },
};

static gboolean has_source_copies(const CalorProfile *profile, guint result, gboolean *has_lines)
{
  for (guint32 id = CALOR_NO_SOURCE + 1; id < profile->files->len; id++) {
    for (const CalorEntity *at = profile->files->pdata[id]; at != NULL; at = at->previous) {
      const CalorSourceFile *file = (const CalorSourceFile *)at;
      if (file->result != result)
        continue;
      *has_lines = TRUE;
      if (file->info.hash[0] != '\0')
        return TRUE;
    }
  }
  return FALSE;
}

static gboolean was_rebuilt(const CalorProfile *profile)
{
  for (guint32 id = 1; id < profile->modules->len; id++) {
    const CalorModule *module = profile->modules->pdata[id];
    const CalorModule *previous = (const CalorModule *)module->entity.previous;
    if (previous != NULL && !module->is_system && !g_str_equal(module->key, previous->key))
      return TRUE;
  }
  return FALSE;
}

static void name_missing_metrics(CalorProfile *profile, guint result)
{
  CalorMetricFamily missing = profile->families & ~profile->sides[result].info.families;
  g_autoptr(GString) names = g_string_new(NULL);
  g_autoptr(GArray) metrics = calor_profile_metrics(profile);
  for (guint i = 0; i < metrics->len; i++) {
    CalorMetric metric = g_array_index(metrics, CalorMetric, i);
    const CalorMetricInfo *info = calor_metric_info(metric);
    /* Those of regions go with Serial CPU Time, and are named together. */
    if (!calor_result_has_metric(profile, result, metric) && info->family != CALOR_METRICS_REGIONS
        && calor_profile_metric_rank(profile, metric) == CALOR_RANK_PRIMARY)
      g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", _(info->title));
  }
  if (missing & CALOR_METRICS_REGIONS)
    g_string_append_printf(names, ", %s", _("the figures of OpenMP regions"));
  if (names->len > 0)
    calor_profile_warn(profile, result, _("It lacks these, so they are not compared: %s."),
                       names->str);
}

void calor_check_comparability(CalorProfile *profile)
{
  for (guint result = 0; result < profile->n_results; result++)
    name_missing_metrics(profile, result);
  for (guint i = 0; i < G_N_ELEMENTS(settings); i++) {
    g_autofree char *first = settings[i].describe(profile, 0);
    for (guint result = 1; result < profile->n_results; result++) {
      g_autofree char *other = settings[i].describe(profile, result);
      if (g_str_equal(first, other))
        continue;
      calor_profile_warn(profile, CALOR_ALL_RESULTS, "%s (%s: %s; %s: %s). %s",
                         _(settings[i].difference), profile->sides[0].info.name, first,
                         profile->sides[result].info.name, other, _(settings[i].consequence));
      break;
    }
  }
  for (guint result = 0; was_rebuilt(profile) && result < profile->n_results; result++) {
    gboolean has_lines = FALSE;
    if (!has_source_copies(profile, result, &has_lines) && has_lines)
      calor_profile_warn(profile, result,
                         _("It holds no source text, so lines are matched by their numbers, and "
                           "an inserted line shifts those after it."));
  }
}
