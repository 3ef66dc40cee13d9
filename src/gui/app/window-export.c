/* The Export menu: a report of the selected tab, with its filter and its metric, in a file. */
#include "window-private.h"

#include "dialogs.h"
#include "report.h"
#include "result-name.h"

#include <glib/gi18n.h>
#include <locale.h>

typedef struct {
  const char *report, *title, *suffix;
  CalorFormat format;
  guint max_results;
} Kind;

/* ui/window.ui has an item for each. */
static const Kind kinds[] = {
  { "summary", N_("Export HTML Report"), ".html", CALOR_FORMAT_HTML, CALOR_MAX_RESULTS },
  { "flame-graph", N_("Export Flame Graph"), ".svg", CALOR_FORMAT_TEXT, 2 },
  { "trace-events", N_("Export Trace Events"), ".json", CALOR_FORMAT_TEXT, 1 },
  { "pprof", N_("Export pprof Profile"), ".pb.gz", CALOR_FORMAT_TEXT, 1 },
  { "gprof-cc", N_("Export Call Graph"), ".gprof.txt", CALOR_FORMAT_TEXT, 1 },
  { "folded", N_("Export Folded Stacks"), ".folded", CALOR_FORMAT_TEXT, CALOR_MAX_RESULTS },
};

struct CalorExport {
  const Kind *kind;
  CalorProfile *profile;
  CalorFilter *filter;
  char *path;
};

void calor_export_free(CalorExport *export)
{
  calor_filter_free(export->filter);
  calor_profile_unref(export->profile);
  g_free(export->path);
  g_free(export);
}

static gboolean write_draft(const CalorReport *report, const char *draft)
{
  FILE *stream = fopen(draft, "wxe");

  if (!stream)
    return FALSE;
  calor_report_write(report, &(CalorOutput){ .stream = stream });
  gboolean has_failed = ferror(stream);
  return fclose(stream) == 0 && !has_failed;
}

/* What the export itself had to say; the result's own warnings are in view already. */
static char *join_new_warnings(const CalorReport *report)
{
  const char *const *known = calor_profile_warnings(report->request->profile);
  GString *text = g_string_new(NULL);

  for (guint i = 0; report->request->format == CALOR_FORMAT_TEXT && i < report->warnings->len;
       i++) {
    if (!known || !g_strv_contains(known, report->warnings->pdata[i]))
      g_string_append_printf(text, " – %s", (const char *)report->warnings->pdata[i]);
  }
  return g_string_free(text, FALSE);
}

static gpointer save(gpointer input, GCancellable *cancellable, GError **error)
{
  const CalorExport *export = input;
  CalorReportRequest request = { export->profile, export->filter, export->kind->format };
  const char *type = calor_profile_is_check(export->profile) ? "problems" : export->kind->report;
  g_autoptr(CalorReport) report =
      calor_report_new(calor_report_type_find(type), &request, NULL, error);
  g_autofree char *draft = calor_draft_path_new(export->path);

  if (!report)
    return NULL;
  if (!calor_draft_finish(draft, write_draft(report, draft), export->path, cancellable, error))
    return NULL;

  g_autofree char *name = g_filename_display_basename(export->path);
  g_autofree char *warnings = join_new_warnings(report);
  return g_strconcat(name, warnings, NULL);
}

/* A report's own words are English, so it is made as the command line makes it. */
static gpointer save_untranslated(gpointer input, GCancellable *cancellable, GError **error)
{
  locale_t plain = newlocale(LC_MESSAGES_MASK | LC_NUMERIC_MASK, "C", duplocale(LC_GLOBAL_LOCALE));
  locale_t own = uselocale(plain);
  gpointer output = save(input, cancellable, error);

  uselocale(own);
  freelocale(plain);
  return output;
}

static void on_saved(gpointer owner, gpointer output, const GError *error)
{
  calor_window_end_saving(owner, output, _("Cannot Export"), error);
}

static const CalorWorkerClass save_class = { save_untranslated, on_saved,
                                             (GDestroyNotify)calor_export_free, g_free };

static void on_path_chosen(GtkWidget *widget, const char *path)
{
  CalorWindow *self = CALOR_WINDOW(widget);

  if (!self->export)
    return;
  self->export->path = g_strdup(path);
  calor_window_start_saving(self, _("Exporting…"), &save_class, g_steal_pointer(&self->export));
}

static const Kind *find_kind(const char *report)
{
  for (guint i = 0; i < G_N_ELEMENTS(kinds); i++) {
    if (g_str_equal(kinds[i].report, report))
      return &kinds[i];
  }
  return NULL;
}

void calor_window_ask_export(CalorWindow *self, const char *report)
{
  CalorResultTab *tab = calor_window_current_results(self);
  CalorSession *session = tab ? calor_result_tab_get_session(tab) : NULL;
  const Kind *kind = find_kind(report);

  /* GTK 4.8 leaves the focus in a submenu that has closed, and no key would work. */
  gtk_root_set_focus(GTK_ROOT(self), NULL);
  if (tab)
    gtk_widget_child_focus(GTK_WIDGET(tab), GTK_DIR_TAB_FORWARD);
  if (!kind || calor_window_refuse_while_saving(self))
    return;
  if (!session) {
    calor_show_toast(GTK_WIDGET(self), _("There is no result to export yet"));
    return;
  }
  CalorProfile *profile = calor_session_get_profile(session);
  if (calor_profile_is_check(profile) && kind->format != CALOR_FORMAT_HTML) {
    calor_show_toast(GTK_WIDGET(self), _("A check has no times; export it as an HTML report"));
    return;
  }
  if (calor_profile_n_results(profile) > kind->max_results) {
    calor_show_toast(GTK_WIDGET(self),
                     _("This format cannot hold so many results; open one alone"));
    return;
  }

  g_autofree char *name = calor_result_short_name(calor_result_tab_get_dirs(tab)[0]);
  g_autofree char *file = g_strconcat(
      name, calor_profile_n_results(profile) > 1 ? "-comparison" : "", kind->suffix, NULL);
  g_autofree char *suggestion = g_build_filename(g_get_home_dir(), file, NULL);
  CalorExport export = { kind, calor_profile_ref(profile),
                         calor_filter_copy(calor_session_get_filter(session)) };

  g_clear_pointer(&self->export, calor_export_free);
  self->export = g_memdup2(&export, sizeof export);
  calor_choose_new_path(GTK_WIDGET(self), _(kind->title), suggestion, on_path_chosen);
}
