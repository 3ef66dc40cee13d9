#include "actions.h"

#include "collector.h"
#include "control-client.h"
#include "result-dir.h"
#include "terminal-text.h"

#include <string.h>

typedef struct {
  gboolean is_quiet;
  GPtrArray *warnings; /* those that have been said */
} Status;

static void tell(CalorLogLevel level, const char *text, gpointer user_data)
{
  Status *status = user_data;

  if (status->is_quiet)
    return;
  calor_console_say("%s%s", level == CALOR_LOG_WARNING ? "warning: " : "", text);
  if (level == CALOR_LOG_WARNING)
    g_ptr_array_add(status->warnings, g_strdup(text));
}

/* A result's warnings are the collector's, made into sentences. */
static gboolean has_been_said(const Status *status, const char *warning)
{
  for (guint i = 0; i < status->warnings->len; i++) {
    if (strcasestr(warning, status->warnings->pdata[i]))
      return TRUE;
  }
  return FALSE;
}

static gboolean print_summary(const CalorRequest *request, const char *result_dir,
                              const Status *status, GError **error)
{
  g_autoptr(CalorProfile) profile =
      calor_profile_open((const char *const[]){ result_dir, NULL }, NULL, error);
  if (!profile)
    return FALSE;

  g_autoptr(CalorFilter) filter = calor_request_filter(request);
  CalorReportRequest wanted = { .profile = profile, .filter = filter, .is_brief = TRUE };
  g_autoptr(CalorReport) report =
      calor_report_new(calor_report_type_find("summary"), &wanted, NULL, error);
  if (!report)
    return FALSE;

  CalorOutput output = calor_console_output(stderr);
  fputc('\n', stderr);
  calor_report_write(report, &output);
  fputc('\n', stderr);
  for (guint i = 0; i < report->warnings->len; i++) {
    if (!has_been_said(status, report->warnings->pdata[i]))
      calor_console_say("warning: %s", (const char *)report->warnings->pdata[i]);
  }
  return TRUE;
}

/* A word that gives these bytes to a shell, even after the console has made it harmless. */
static char *quote_for_pasting(const char *text)
{
  static const char safe[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+,-./:=@_";
  g_autoptr(GString) shown = g_string_new(NULL);

  calor_terminal_append(shown, text);
  if (g_str_equal(shown->str, text))
    return text[strspn(text, safe)] ? g_shell_quote(text) : g_strdup(text);

  GString *word = g_string_new("$'");
  for (const char *at = text; *at; at++)
    g_string_append_printf(word, strchr(safe, *at) ? "%c" : "\\%03o", (guchar)*at);
  return g_string_free(g_string_append_c(word, '\''), FALSE);
}

static void say_where(const char *result_dir)
{
  g_autofree char *word = quote_for_pasting(result_dir);
  calor_console_say("Result stored; read it with: calor -report hotspots -r %s", word);
}

static gboolean collect(const CalorRequest *request, Status *status, CalorCollectOutcome *outcome,
                        GError **error)
{
  g_autofree char *pattern = calor_request_result_path(
      request, request->result_dirs->pdata[0] ?: CALOR_DEFAULT_RESULT_PATTERN);
  CalorCollectOptions options = {
    .analysis = request->analysis,
    .knobs = request->knobs,
    .result_pattern = pattern,
    .command = (const char *const *)request->target,
    .calor_arguments = (const char *const *)request->arguments,
    .working_dir = request->working_dir,
    .variables = (const char *const *)request->variables->pdata,
    .duration_s = request->duration_s,
    .resume_after_s = request->resume_after_s,
    .data_limit_mb = request->data_limit_mb,
    .n_runs = request->n_runs,
    .start_paused = request->start_paused || request->resume_after_s > 0,
    .follow_child = request->follow_child,
    .embed_sources = request->embed_sources,
    .search_dirs = (const char *const *)request->search_dirs->pdata,
    .source_search_dirs = (const char *const *)request->source_search_dirs->pdata,
    .status = tell,
    .status_data = status,
  };
  return calor_collect(&options, outcome, error);
}

int calor_action_collect(const CalorRequest *request)
{
  g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
  Status status = { request->is_quiet, warnings };
  CalorCollectOutcome outcome;
  g_autoptr(GError) error = NULL;

  for (guint i = 0; i < request->notices->len; i++)
    tell(CALOR_LOG_INFO, request->notices->pdata[i], &status);
  gboolean has_collected = collect(request, &status, &outcome, &error);
  calor_console_survive_closed_pipes();
  if (!has_collected)
    return calor_console_fail(CALOR_EXIT_FAILED, error);

  g_autofree char *result_dir = outcome.result_dir;
  if (!request->is_quiet) {
    if (request->shows_summary && !print_summary(request, result_dir, &status, &error))
      return calor_console_fail(CALOR_EXIT_FAILED, error);
    if (outcome.target_status)
      calor_console_say("The program failed with status %d", outcome.target_status);
    say_where(result_dir);
  }
  if (request->returns_target_status)
    return outcome.target_status;
  return outcome.target_status ? CALOR_EXIT_TARGET_FAILED : CALOR_EXIT_DONE;
}

CalorExit calor_action_command(const CalorRequest *request)
{
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) result_dirs = calor_request_find_results(request, &error);
  g_autofree char *answer =
      result_dirs ? calor_control_send(result_dirs[0], request->command, &error) : NULL;

  if (!answer)
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  if (g_str_equal(request->command, "status")) {
    calor_terminal_write(stdout, "", "", answer, 0);
    return calor_console_close(stdout, "the status");
  }
  if (!request->is_quiet)
    calor_console_say("%s", answer);
  return CALOR_EXIT_DONE;
}
