#include "export-text.h"

#include "shell-quote.h"

char *calor_export_name_results(const CalorProfile *profile)
{
  guint n_results = calor_profile_n_results(profile);
  GString *text = g_string_new(calor_profile_result(profile, 0)->name);

  for (guint i = 1; i < n_results; i++)
    g_string_append_printf(text, "%s%s", n_results == 2 ? " → " : ", ",
                           calor_profile_result(profile, i)->name);
  return g_string_free(text, FALSE);
}

char *calor_export_command(const CalorProfile *profile)
{
  const CalorResult *last = calor_profile_result(profile, calor_profile_n_results(profile) - 1);
  return calor_words_join((const char *const *)last->manifest->command);
}

static char *describe_condition(const CalorProfile *profile, const CalorCondition *condition)
{
  g_autofree char *label =
      condition->group.id ? calor_group_label(profile, condition->group) : g_strdup("(none)");

  return g_strconcat(calor_grouping_info(condition->group.grouping)->name,
                     condition->with_callees ? "-stack" : "", condition->exclude ? " ≠ " : " = ",
                     label, NULL);
}

static char *describe_time(const CalorTimeCondition *condition)
{
  CalorTimeSpan span = condition->span;
  g_autofree char *start = calor_value_format((double)span.start_ns / 1e9, CALOR_UNIT_SECONDS);
  g_autofree char *end = span.end_ns < G_MAXINT64
                             ? calor_value_format((double)span.end_ns / 1e9, CALOR_UNIT_SECONDS)
                             : g_strdup("the end");

  return g_strdup_printf("%sfrom %s to %s", condition->exclude ? "not " : "", start, end);
}

static char *describe_frames(CalorFrameCondition frames)
{
  g_autofree char *shortest =
      calor_value_format((double)frames.shortest_ns / 1e9, CALOR_UNIT_SECONDS);
  g_autofree char *longest =
      calor_value_format((double)frames.longest_ns / 1e9, CALOR_UNIT_SECONDS);

  return g_strconcat(frames.only_slow ? "slow frames" : "frames",
                     frames.shortest_ns ? " from " : "", frames.shortest_ns ? shortest : "",
                     frames.longest_ns ? " under " : NULL, longest, NULL);
}

char *calor_export_describe_filter(const CalorProfile *profile, const CalorFilter *filter)
{
  g_autoptr(GPtrArray) parts = g_ptr_array_new_null_terminated(0, g_free, TRUE);

  for (guint i = 0; i < filter->conditions->len; i++)
    g_ptr_array_add(
        parts, describe_condition(profile, &g_array_index(filter->conditions, CalorCondition, i)));
  for (guint i = 0; i < filter->times->len; i++)
    g_ptr_array_add(parts, describe_time(&g_array_index(filter->times, CalorTimeCondition, i)));
  if (calor_frame_condition_is_set(filter->frames))
    g_ptr_array_add(parts, describe_frames(filter->frames));
  for (guint i = 0; i < filter->charged->len; i++) {
    g_autofree char *label =
        calor_group_label(profile, g_array_index(filter->charged, CalorGroup, i));
    g_ptr_array_add(parts, g_strconcat(label, " charged to its callers", NULL));
  }
  if (filter->call_stack_mode != CALOR_STACKS_USER_PLUS_ONE)
    g_ptr_array_add(parts, g_strdup(filter->call_stack_mode == CALOR_STACKS_ALL
                                        ? "with all system functions"
                                        : "user functions only"));
  if (!filter->show_inlines)
    g_ptr_array_add(parts, g_strdup("without inlined functions"));
  return parts->len ? g_strjoinv("; ", (char **)parts->pdata) : NULL;
}

char *calor_export_describe(const CalorReportRequest *request)
{
  g_autofree char *results = calor_export_name_results(request->profile);
  g_autofree char *command = calor_export_command(request->profile);
  g_autofree char *filter = calor_export_describe_filter(request->profile, request->filter);

  return g_strconcat(results, *command ? ": " : "", command, filter ? "; shown: " : NULL, filter,
                     NULL);
}

gboolean calor_export_check_results(const CalorReport *report, guint most, const char *remedy,
                                    GError **error)
{
  if (calor_profile_n_results(report->request->profile) <= most)
    return TRUE;
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
              "the %s report takes at most %u result%s; %s", report->type->name, most,
              most == 1 ? "" : "s", remedy);
  return FALSE;
}
