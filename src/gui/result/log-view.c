#include "log-view.h"

#include "metric.h"
#include "shell-words.h"

#include <glib/gi18n.h>

enum {
  MARGIN_PX = 18,
  TEXT_COLUMN_PX = 150,
};

typedef struct {
  guint64 time_ns;
  const char *text;
  gboolean is_warning;
} Entry;

static void append(GtkTextBuffer *buffer, const char *text, const char *tag, const char *other_tag)
{
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GtkTextIter end;

  gtk_text_buffer_get_end_iter(buffer, &end);
  gtk_text_buffer_insert_with_tags_by_name(buffer, &end, valid, -1, tag, other_tag, NULL);
}

static void add_heading(GtkTextBuffer *buffer, const char *text, const char *tag)
{
  append(buffer, text, tag, NULL);
  append(buffer, "\n", tag, NULL);
}

static void add_line(GtkTextBuffer *buffer, const char *margin, const char *text, const char *tag)
{
  append(buffer, margin, "line", "margin");
  append(buffer, "\t", "line", NULL);
  append(buffer, text, "line", tag);
  append(buffer, "\n", "line", NULL);
}

static void add_command(GtkTextBuffer *buffer, const char *title, const char *prefix, char **words)
{
  g_autofree char *joined = calor_words_join((const char *const *)words);
  g_autofree char *line = g_strconcat(prefix, joined, NULL);

  add_line(buffer, title, line, "code");
}

static char *describe_end(const CalorRun *run)
{
  if (!run->has_ended)
    return g_strdup(_("The record ends here: collection is still going on, or was cut off."));
  switch (run->end_reason) {
  case CALOR_END_EXITED:
    return g_strdup_printf(_("The program exited with status %d."), run->end_status);
  case CALOR_END_SIGNALED:
    return g_strdup_printf(_("The program was ended by signal %d (%s)."), run->end_status,
                           g_strsignal(run->end_status));
  case CALOR_END_DURATION:
    return g_strdup(_("Collection reached its duration."));
  case CALOR_END_DATA_LIMIT:
    return g_strdup(_("Collection reached its data limit."));
  case CALOR_END_INTERRUPTED:
    return g_strdup(_("Collection was interrupted."));
  default:
    return g_strdup(_("Collection was stopped."));
  }
}

static void add_entry(GArray *entries, guint64 time_ns, const char *text, gboolean is_warning)
{
  Entry entry = { time_ns, text, is_warning };

  g_array_append_val(entries, entry);
}

static int compare_times(gconstpointer a, gconstpointer b)
{
  guint64 first = ((const Entry *)a)->time_ns, second = ((const Entry *)b)->time_ns;

  return (first > second) - (first < second);
}

static void add_run(GtkTextBuffer *buffer, const CalorRun *run)
{
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  g_autofree char *end = describe_end(run);

  for (guint i = 0; i < run->log->len; i++) {
    CalorLogEntry entry = g_array_index(run->log, CalorLogEntry, i);

    add_entry(entries, entry.time_ns, entry.text, entry.level == CALOR_LOG_WARNING);
  }
  for (guint i = 0; i < run->pauses->len; i++) {
    CalorTimeSpan pause = g_array_index(run->pauses, CalorTimeSpan, i);

    add_entry(entries, pause.start_ns, _("Paused."), FALSE);
    if (pause.end_ns < run->elapsed_ns)
      add_entry(entries, pause.end_ns, _("Resumed."), FALSE);
  }
  for (guint i = 0; i < run->marks->len; i++)
    add_entry(entries, g_array_index(run->marks, guint64, i), _("Marked."), FALSE);
  add_entry(entries, run->elapsed_ns, end, FALSE);
  g_array_sort(entries, compare_times);

  for (guint i = 0; i < entries->len; i++) {
    Entry entry = g_array_index(entries, Entry, i);
    g_autofree char *time = calor_value_format(entry.time_ns / 1e9, CALOR_UNIT_SECONDS);
    g_autofree char *text = g_strdup_printf(entry.is_warning ? _("Warning: %s") : "%s", entry.text);

    add_line(buffer, time, text, entry.is_warning ? "warning" : NULL);
  }
}

static void add_result(GtkTextBuffer *buffer, const CalorResult *result)
{
  const CalorManifest *manifest = result->manifest;

  add_heading(buffer, result->name, "title");
  add_line(buffer, _("Result"), result->path, "code");
  add_command(buffer, _("Command line"), "calor ", manifest->calor_arguments);
  add_command(buffer, _("Program"), "", manifest->command);
  add_line(buffer, _("Working directory"), manifest->working_dir, "code");
  add_line(buffer, _("Started"), manifest->started, NULL);
  for (guint i = 0; i < result->n_runs; i++) {
    g_autofree char *title = g_strdup_printf(_("Run %u of %u"), i + 1, result->n_runs);

    add_heading(buffer, result->n_runs > 1 ? title : _("Events"), "heading");
    add_run(buffer, &result->runs[i]);
  }
}

static void add_tags(GtkTextBuffer *buffer)
{
  const GdkRGBA grey = { 0.53F, 0.53F, 0.53F, 1 };
  g_autoptr(PangoTabArray) tabs =
      pango_tab_array_new_with_positions(1, TRUE, PANGO_TAB_LEFT, TEXT_COLUMN_PX);

  gtk_text_buffer_create_tag(buffer, "title", "weight", PANGO_WEIGHT_BOLD, "scale", 1.2,
                             "pixels-above-lines", MARGIN_PX, "pixels-below-lines", 4, NULL);
  gtk_text_buffer_create_tag(buffer, "heading", "weight", PANGO_WEIGHT_BOLD, "pixels-above-lines",
                             10, "pixels-below-lines", 2, NULL);
  gtk_text_buffer_create_tag(buffer, "line", "tabs", tabs, "indent", -TEXT_COLUMN_PX,
                             "pixels-above-lines", 3, NULL);
  gtk_text_buffer_create_tag(buffer, "margin", "foreground-rgba", &grey, "font-features", "tnum",
                             NULL);
  gtk_text_buffer_create_tag(buffer, "code", "family", "monospace", "scale", 0.92, "insert-hyphens",
                             FALSE, NULL);
  gtk_text_buffer_create_tag(buffer, "warning", "weight", PANGO_WEIGHT_BOLD, NULL);
}

GtkWidget *calor_log_view_new(CalorSession *session)
{
  CalorProfile *profile = calor_session_get_profile(session);
  const char *const *warnings = calor_profile_warnings(profile);
  g_autoptr(GtkTextBuffer) buffer = gtk_text_buffer_new(NULL);
  GtkTextIter start;

  gtk_text_buffer_set_enable_undo(buffer, FALSE);
  add_tags(buffer);
  if (*warnings)
    add_heading(buffer, _("Warnings"), "title");
  for (; *warnings; warnings++)
    add_line(buffer, _("Warning"), *warnings, NULL);
  for (guint i = 0; i < calor_profile_n_results(profile); i++)
    add_result(buffer, calor_profile_result(profile, i));
  gtk_text_buffer_get_start_iter(buffer, &start);
  gtk_text_buffer_place_cursor(buffer, &start);

  GtkWidget *view =
      g_object_new(GTK_TYPE_TEXT_VIEW, "buffer", buffer, "editable", FALSE, "cursor-visible", FALSE,
                   "accepts-tab", FALSE, "wrap-mode", GTK_WRAP_WORD_CHAR, "left-margin", MARGIN_PX,
                   "right-margin", MARGIN_PX, "bottom-margin", MARGIN_PX, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Collection Log"), -1);
  return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", view, "focusable", FALSE, NULL);
}
