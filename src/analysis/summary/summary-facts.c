/* The table of what a summary says about a collection and its host. */
#include "shell-quote.h"
#include "summary-private.h"

#include <glib/gi18n-lib.h>

typedef struct {
  const CalorResult *result;
  const CalorManifest *manifest;
  const CalorRunData *run; /* its last */
  const char *label;
} Subject;

static char *command_line(const Subject *subject)
{
  return calor_words_join((const char *const *)subject->manifest->command);
}

static char *scope(const Subject *subject)
{
  if (subject->manifest->is_system_wide)
    return g_strdup(_("the whole system"));
  return subject->manifest->attached_pid != 0 ? g_strdup_printf(
             _("process %d, which was running already"), subject->manifest->attached_pid)
                                              : NULL;
}

static char *result_name(const Subject *subject)
{
  return g_strdup(subject->result->name);
}

static char *interval(const Subject *subject)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(buffer, sizeof buffer, "%.3g", subject->run->sample_s * 1e3);
  gboolean is_known = subject->run->run->n_samples > 0 && !subject->manifest->lacks_timeline;
  return is_known ? g_strdup_printf(_("%s ms"), buffer) : NULL;
}

static char *start(const Subject *subject)
{
  g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(subject->manifest->started, NULL);
  return time != NULL ? g_date_time_format(time, "%F %T UTC%:z") : NULL;
}

static char *run_count(const Subject *subject)
{
  return g_strdup_printf("%u", subject->result->n_runs);
}

static char *ending(const Subject *subject)
{
  static const char *const endings[] = {
    [CALOR_END_STOPPED] = N_("stopped on command"),
    [CALOR_END_DURATION] = N_("the duration was over"),
    [CALOR_END_DATA_LIMIT] = N_("the data limit was reached"),
    [CALOR_END_INTERRUPTED] = N_("interrupted"),
  };
  const CalorRun *run = subject->run->run;
  if (!run->has_ended)
    return g_strdup(_("cut short, or still going on"));
  if (subject->manifest->imported_from[0] != '\0')
    return NULL;
  /* Only a process's parent learns its status. */
  if (run->end_reason == CALOR_END_EXITED && subject->manifest->attached_pid != 0)
    return g_strdup(_("the process ended"));
  if (run->end_reason == CALOR_END_EXITED)
    return g_strdup_printf(_("the program exited with code %d"), run->end_status);
  if (run->end_reason == CALOR_END_SIGNALED)
    return g_strdup_printf(_("the program was ended by signal %d"), run->end_status);
  return run->end_reason < G_N_ELEMENTS(endings) ? g_strdup(_(endings[run->end_reason])) : NULL;
}

/* The collector logs its own cost as "LABEL: VALUE". */
static char *logged(const Subject *subject)
{
  g_autofree char *prefix = g_strconcat(subject->label, ": ", NULL);
  GArray *log = subject->run->run->log;
  for (guint i = 0; i < log->len; i++) {
    const char *text = g_array_index(log, CalorLogEntry, i).text;
    if (g_str_has_prefix(text, prefix))
      return g_strdup(text + strlen(prefix));
  }
  return NULL;
}

static char *host_names(const Subject *subject)
{
  const GPtrArray *hosts = subject->result->hosts;
  if (hosts->len == 1)
    return g_strdup(hosts->pdata[0]);
  return g_strdup_printf(_("%s and %u more"), (char *)hosts->pdata[0], hosts->len - 1);
}

static char *cpu_count(const Subject *subject)
{
  guint n_cpus = subject->manifest->host.cpus->len;
  if (subject->result->hosts->len > 1)
    return g_strdup_printf(_("%u on the first host; the job may use %u in all"), n_cpus,
                           subject->result->n_cpus);
  if (n_cpus == subject->result->n_cpus)
    return n_cpus > 0 ? g_strdup_printf("%u", n_cpus) : NULL;
  return g_strdup_printf(_("%u, of which the program may use %u"), n_cpus, subject->result->n_cpus);
}

static char *memory(const Subject *subject)
{
  guint64 bytes = subject->manifest->host.memory_bytes;
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(buffer, sizeof buffer, "%.1f", (double)bytes / (1 << 30));
  return bytes > 0 ? g_strdup_printf(_("%s GiB"), buffer) : NULL;
}

static char *clocks(const Subject *subject)
{
  const CalorMpiTrace *trace = subject->run->mpi;
  if (subject->run->stream->clocks->len < 2)
    return NULL;
  if (trace == NULL)
    return g_strdup(_("by the wall clocks"));
  return g_strdup_printf(_("by the messages, which moved the wall clocks by up to %lu µs"),
                         (trace->clock_spread_ns + 999) / 1000);
}

#define MANIFEST_TEXT(member) .offset = offsetof(CalorManifest, member)

static const struct {
  const char *label;
  char *(*describe)(const Subject *subject); /* or NULL, for the manifest's text at `offset` */
  gsize offset;
  gboolean is_host;
} facts[] = {
  { N_("Result"), result_name },
  { N_("Imported From"), MANIFEST_TEXT(imported_from) },
  { N_("Profiled"), scope },
  { N_("Application Command Line"), command_line },
  { N_("Analysis"), MANIFEST_TEXT(analysis) },
  { N_("Sampling Mode"), MANIFEST_TEXT(sampler) },
  { N_("Sampling Mode Reason"), MANIFEST_TEXT(sampler_reason) },
  { N_("Sampling Interval"), interval },
  { N_("Lowered Rate"), logged },
  { N_("Runs"), run_count },
  { N_("Collection Start"), start },
  { N_("Collection End"), ending },
  { N_("Collector CPU Time"), logged },
  { N_("Unwinding Threads"), logged },
  { N_("Symbol CPU Time"), logged },
  { N_("Job ID"), MANIFEST_TEXT(job_id) },
  { N_("Clock Alignment"), clocks },
  { N_("Computer Name"), host_names, .is_host = TRUE },
  { N_("Operating System"), MANIFEST_TEXT(host.os), .is_host = TRUE },
  { N_("Kernel"), MANIFEST_TEXT(host.kernel), .is_host = TRUE },
  { N_("CPU"), MANIFEST_TEXT(host.cpu_model), .is_host = TRUE },
  { N_("Logical CPU Count"), cpu_count, .is_host = TRUE },
  { N_("Memory"), memory, .is_host = TRUE },
};

static void fact_clear(gpointer data)
{
  g_strfreev(((CalorSummaryFact *)data)->texts);
}

void calor_summary_add_facts(const CalorSummaryContext *context)
{
  const CalorProfile *profile = context->profile;
  context->summary->facts = g_array_new(FALSE, FALSE, sizeof(CalorSummaryFact));
  g_array_set_clear_func(context->summary->facts, fact_clear);
  for (guint i = 0; i < G_N_ELEMENTS(facts); i++) {
    CalorSummaryFact fact = { facts[i].label, g_new0(char *, profile->n_results + 1),
                              facts[i].is_host };
    for (guint index = 0; index < profile->n_results; index++) {
      const CalorResult *result = calor_profile_result(profile, index);
      Subject subject = { result, result->manifest,
                          calor_run_data(profile, index, result->n_runs - 1), fact.label };
      char *text = facts[i].describe != NULL
                       ? facts[i].describe(&subject)
                       : g_strdup(G_STRUCT_MEMBER(char *, result->manifest, facts[i].offset));
      fact.texts[index] = text != NULL ? text : g_strdup("");
    }
    g_array_append_val(context->summary->facts, fact);
  }
}
