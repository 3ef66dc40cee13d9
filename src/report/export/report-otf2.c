/* The export of an MPI trace to OTF2, with what it has to leave out. */
#include "mpi/mpi-tables.h"
#include "otf2-archive.h"
#include "report-types.h"
#include "result-dir.h"

#include <errno.h>
#include <glib/gstdio.h>

#ifndef CALOR_HAS_OTF2

gboolean calor_otf2_report_prepare(CalorReport *report, GError **error)
{
  g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                      "this calor was built without the OTF2 library; read the result with one "
                      "that has it, or install OTF2 3 (libotf2-trace-dev on Debian) and build with "
                      "-Dotf2=enabled");
  return FALSE;
}

#else

enum {
  MAX_DESCRIPTION_LENGTH = 16384,
};

/* The warnings are also for whoever is given the archive. */
static char *describe(const CalorReport *report)
{
  GString *text = g_string_new("MPI calls, without the program's own functions.");

  for (guint i = report->warnings->len; i > 0; i--) {
    const char *warning = report->warnings->pdata[i - 1];
    if (text->len + strlen(warning) < MAX_DESCRIPTION_LENGTH)
      g_string_append_printf(text, " %s", warning);
  }
  return g_string_free(text, FALSE);
}

static void note_gaps(CalorReport *report, const CalorMpiJournal *journal)
{
  double n_messages = 0, n_collectives = 0, n_nameless = 0;

  for (guint i = 0; i < journal->entries->len; i++) {
    const CalorMpiEntry *entry = &g_array_index(journal->entries, CalorMpiEntry, i);
    n_messages += entry->kind == CALOR_MPI_ENTRY_SEND;
    n_collectives +=
        entry->kind == CALOR_MPI_ENTRY_ARRIVE || entry->kind == CALOR_MPI_ENTRY_REQUEST;
    n_nameless +=
        entry->kind == CALOR_MPI_ENTRY_REQUEST && g_str_has_prefix(entry->function, "MPI_Start");
  }
  if (journal->n_summed_calls > 0)
    calor_report_warn(
        report,
        "%.0f of the %.0f MPI calls came too fast to be logged and were only summed, so the trace "
        "lacks them and %.3f of the %.3f s in MPI. Calor's own reports count them.",
        journal->n_summed_calls, journal->n_calls, journal->summed_s, journal->mpi_s);
  if (n_messages < journal->n_messages)
    calor_report_warn(
        report,
        "The trace has %.0f of the %.0f messages; of the others an end was summed or not traced.",
        n_messages, journal->n_messages);
  if (n_collectives < journal->n_collectives)
    calor_report_warn(
        report,
        "The trace has %.0f of the ranks' %.0f parts in collectives; of the others some rank's "
        "was summed or not traced.",
        n_collectives - n_nameless, journal->n_collectives);
  if (n_nameless > 0)
    calor_report_warn(report, "%.0f starts of persistent collectives show only as calls.",
                      n_nameless);
}

static gboolean export_to(const CalorReport *report, const char *dir, GError **error)
{
  g_autofree char *description = describe(report);
  g_autofree char *path = g_canonicalize_filename(dir, NULL);
  g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
  g_autoptr(GDir) earlier = g_dir_open(path, 0, NULL);
  g_autoptr(GError) failure = NULL;

  /* The archive gets its name when it is whole, and never takes the place of anything. */
  if (earlier && g_dir_read_name(earlier)) {
    g_set_error_literal(&failure, G_IO_ERROR, G_IO_ERROR_NOT_EMPTY, g_strerror(ENOTEMPTY));
  } else if (!g_mkdtemp_full(draft, 0777)) {
    g_set_error_literal(&failure, G_IO_ERROR, G_IO_ERROR_FAILED, g_strerror(errno));
  } else {
    if (calor_otf2_write(report->request->profile, report->data, description, draft, &failure)
        && g_rename(draft, path) != 0)
      g_set_error_literal(&failure, G_IO_ERROR, G_IO_ERROR_FAILED, g_strerror(errno));
    if (failure)
      calor_result_dir_discard(draft);
  }
  if (failure)
    g_set_error(error, failure->domain, failure->code,
                "cannot write %s: %s; give -report-output another directory", dir,
                failure->message);
  return !failure;
}

gboolean calor_otf2_report_prepare(CalorReport *report, GError **error)
{
  const CalorProfile *profile = report->request->profile;
  const CalorResult *result = calor_profile_result(profile, 0);

  if (calor_profile_n_results(profile) > 1) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                        "an OTF2 archive holds one result; export each by itself");
    return FALSE;
  }
  g_autoptr(CalorMpiJournal) journal = calor_mpi_journal_new(profile, 0, 0);
  if (!journal || journal->threads->len == 0) {
    const char *why = calor_mpi_why_missing(profile, 0, CALOR_METRIC_MPI_TIME);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, "%s has no trace to export: %s",
                result->name, why ? why : "its first run logged no MPI call");
    return FALSE;
  }

  note_gaps(report, journal);
  report->data = g_steal_pointer(&journal);
  report->free_data = (GDestroyNotify)calor_mpi_journal_free;
  report->export_to = export_to;
  if (result->n_runs > 1)
    calor_report_warn(report, "The trace is of the first of %u runs.", result->n_runs);
  if (result->runs[0].paused_ns > 0)
    calor_report_warn(report,
                      "The trace has no calls that began and ended in the %.3f s of pauses.",
                      (double)result->runs[0].paused_ns / 1e9);
  return TRUE;
}

#endif
