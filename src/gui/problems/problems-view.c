#include "problems-view.h"

#include "banner.h"
#include "path-rule.h"
#include "problem-detail.h"
#include "problem-job.h"
#include "problem-rows.h"
#include "problems/problem-filter.h"
#include "problems/problem-text.h"
#include "settings.h"
#include "widget-class.h"
#include "wording.h"
#include "worker.h"

#include <glib/gi18n.h>

struct _CalorProblemsView {
  AdwBin parent_instance;
  GtkStack *states;
  CalorBanner *banner;
  GtkWidget *bar, *run_again;
  GtkEditable *search;
  GtkDropDown *type_chooser, *state_chooser;
  GtkLabel *count;
  AdwStatusPage *verdict;
  CalorFigureTable *table;
  CalorProblemDetail *detail;

  CalorSession *session;
  CalorWorker *job;
  CalorProblemSet *set; /* NULL until it is read */
  GHashTable *toggled;  /* ids, which stay listed until a filter changes */
  gboolean is_toggling;
};

G_DEFINE_FINAL_TYPE(CalorProblemsView, calor_problems_view, ADW_TYPE_BIN)

#define STATE(name) (1U << CALOR_PROBLEM_##name)

enum {
  N_STATE_CHOICES_OF_ONE_CHECK = 3
};

static const struct {
  const char *title;
  guint states;
} state_choices[] = {
  { N_("Not Suppressed"), ~STATE(SUPPRESSED) },
  { N_("Suppressed"), STATE(SUPPRESSED) },
  { N_("Any State"), ~0U },
  { N_("New"), STATE(NEW) },
  { N_("Remaining"), STATE(REMAINING) },
  { N_("Unverified"), STATE(UNVERIFIED) },
  { N_("Fixed"), STATE(FIXED) },
};

static const CalorProblem *selected_problem(CalorProblemsView *self)
{
  return self->set ? calor_problem_of_row(self->set, calor_figure_table_get_row(self->table))
                   : NULL;
}

static void on_selected(CalorProblemsView *self)
{
  const CalorProblem *problem = selected_problem(self);

  if (problem)
    calor_problem_detail_show(self->detail, self->set, problem);
  gtk_widget_set_visible(GTK_WIDGET(self->detail), problem != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "problems.toggle",
                                problem && calor_problem_can_toggle(self->set, problem));
}

static gboolean passes(CalorProblemsView *self, const CalorProblem *problem, char **words)
{
  guint type = gtk_drop_down_get_selected(self->type_chooser);
  guint states = state_choices[gtk_drop_down_get_selected(self->state_chooser)].states;

  return g_hash_table_contains(self->toggled, problem->id)
         || ((type == 0 || type == problem->type + 1) && states >> problem->state & 1
             && calor_problem_has_words(problem, (const char *const *)words));
}

static void show_count(CalorProblemsView *self, guint n_shown)
{
  const guint *n_in_state = self->set->n_in_state;
  g_autoptr(GString) text = g_string_new(NULL);

  for (CalorProblemState state = 0; state < CALOR_N_PROBLEM_STATES; state++) {
    if (n_in_state[state] > 0)
      g_string_append_printf(text, "%s%u %s", text->len ? ", " : "", n_in_state[state],
                             _(calor_problem_state_name(state)));
  }
  if (n_shown < self->set->problems->len - n_in_state[CALOR_PROBLEM_SUPPRESSED])
    g_string_append_printf(text, _("; %u shown"), n_shown);
  gtk_label_set_text(self->count, text->str);
}

static void show_rows(CalorProblemsView *self)
{
  g_auto(GStrv) words = g_strsplit(gtk_editable_get_text(self->search), " ", -1);
  g_autoptr(GArray) rows = calor_figure_rows_new();
  const CalorProblemSet *set = self->set;
  gboolean has_none = set->problems->len == set->n_in_state[CALOR_PROBLEM_SUPPRESSED];

  for (guint i = 0; i < set->problems->len; i++) {
    if (passes(self, set->problems->pdata[i], words))
      calor_problem_rows_add(rows, set, i);
  }
  calor_figure_table_show(self->table, rows, _("No problem passes the filter."));
  show_count(self, rows->len);
  gtk_widget_set_visible(self->bar, set->problems->len > 0);
  gtk_stack_set_visible_child_name(self->states, has_none && rows->len == 0 ? "verdict" : "list");
}

static void on_filter_changed(CalorProblemsView *self)
{
  g_hash_table_remove_all(self->toggled);
  if (self->set)
    show_rows(self);
}

/* For a set with nothing to list. */
static void show_verdict(CalorProblemsView *self, const CalorProblemSet *set)
{
  const CalorCheck *check = calor_problem_set_last_check(set);
  g_autoptr(GPtrArray) texts = g_ptr_array_new_null_terminated(1, g_free, TRUE);

  g_ptr_array_add(texts, calor_problem_set_finding(set));
  calor_problem_set_add_notes(set, texts);

  g_autofree char *text = g_strjoinv("\n", (char **)texts->pdata);
  g_autofree char *markup = g_markup_escape_text(text, -1);
  adw_status_page_set_icon_name(self->verdict,
                                check->is_whole ? "emblem-ok-symbolic" : "dialog-warning-symbolic");
  adw_status_page_set_title(self->verdict, check->is_whole ? _("No Problems Found")
                                                           : _("This Check Is Not Conclusive"));
  adw_status_page_set_description(self->verdict, markup);
  gtk_widget_set_visible(self->run_again, !check->is_whole);
}

static void show_cautions(CalorProblemsView *self, const CalorProblemSet *set)
{
  g_autoptr(GPtrArray) texts = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  gboolean has_list = set->problems->len > set->n_in_state[CALOR_PROBLEM_SUPPRESSED];
  /* The page has a banner of its own for what the collector said. */
  gboolean is_said = *calor_problem_set_last_check(set)->shortfall != '\0';
  char *shortfall =
      has_list && !is_said ? calor_check_describe_shortfall(set, set->n_checks - 1) : NULL;

  if (shortfall)
    g_ptr_array_add(texts, shortfall);
  for (guint i = 0; i < set->warnings->len; i++)
    g_ptr_array_add(texts, g_strdup(set->warnings->pdata[i]));

  g_autofree char *text = texts->len ? g_strjoinv(" ", (char **)texts->pdata) : NULL;
  calor_banner_show(self->banner, CALOR_BANNER_WARNING, text);
}

static void on_loaded(gpointer owner, gpointer output, const GError *error)
{
  CalorProblemsView *self = owner;
  gboolean was_toggling = self->is_toggling;

  self->is_toggling = FALSE;
  if (!output) {
    g_autofree char *cause = calor_sentence_new(error->message);
    g_autofree char *text = g_strdup_printf(_("The mark cannot be changed. %s"), cause);

    calor_banner_show(self->banner, CALOR_BANNER_ERROR, text);
    return;
  }

  g_autoptr(CalorProblemSet) old = self->set;
  self->set = output;
  show_verdict(self, self->set);
  show_cautions(self, self->set);
  show_rows(self);
  if (!old && gtk_widget_get_mapped(owner))
    gtk_widget_grab_focus(owner);
  /* The summary counts anew. */
  if (was_toggling)
    g_signal_emit_by_name(self->session, "filter-changed");
}

static const CalorWorkerClass job_class = { calor_problem_job_run, on_loaded,
                                            calor_problem_job_free,
                                            (GDestroyNotify)calor_problem_set_unref };

static void load(CalorProblemsView *self, const CalorProblem *toggled)
{
  CalorProblemJob job = { calor_profile_ref(calor_session_get_profile(self->session)),
                          g_settings_get_value(calor_settings_get(), CALOR_PATH_RULES_KEY),
                          toggled ? calor_problem_set_ref(self->set) : NULL, toggled };

  self->is_toggling = toggled != NULL;
  calor_worker_start(self->job, g_memdup2(&job, sizeof job));
}

/* Another tab, or an editor, may have changed the project's marks meanwhile. */
static void on_map(CalorProblemsView *self)
{
  if (!calor_worker_is_busy(self->job))
    load(self, NULL);
}

static void toggle(GtkWidget *widget, const char *name, GVariant *parameter)
{
  CalorProblemsView *self = CALOR_PROBLEMS_VIEW(widget);
  const CalorProblem *problem = selected_problem(self);

  if (!problem || self->is_toggling)
    return;
  g_hash_table_add(self->toggled, g_strdup(problem->id));
  load(self, problem);
}

static void find(GtkWidget *widget, const char *name, GVariant *parameter)
{
  gtk_widget_grab_focus(GTK_WIDGET(CALOR_PROBLEMS_VIEW(widget)->search));
}

static void on_activated(CalorProblemsView *self)
{
  calor_problem_detail_enter(self->detail);
}

void calor_problems_view_search(CalorProblemsView *self, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid(text, -1);

  gtk_editable_set_text(self->search, valid);
}

static void fill_choosers(CalorProblemsView *self, guint n_results)
{
  g_autoptr(GtkStringList) types = gtk_string_list_new((const char *[]){ _("Any Type"), NULL });
  g_autoptr(GtkStringList) states = gtk_string_list_new(NULL);

  for (CalorProblemType type = 0; type < CALOR_N_PROBLEM_TYPES; type++)
    gtk_string_list_append(types, _(calor_problem_type_title(type)));
  for (guint i = 0;
       i < (n_results > 1 ? G_N_ELEMENTS(state_choices) : N_STATE_CHOICES_OF_ONE_CHECK); i++)
    gtk_string_list_append(states, _(state_choices[i].title));
  gtk_drop_down_set_model(self->type_chooser, G_LIST_MODEL(types));
  gtk_drop_down_set_model(self->state_chooser, G_LIST_MODEL(states));
}

GtkWidget *calor_problems_view_new(CalorSession *session)
{
  CalorProblemsView *self = g_object_new(CALOR_TYPE_PROBLEMS_VIEW, NULL);
  const CalorProfile *profile = calor_session_get_profile(session);
  guint n_results = calor_profile_n_results(profile);
  g_autofree char *dir = g_utf8_make_valid(calor_profile_result(profile, n_results - 1)->path, -1);

  self->session = g_object_ref(session);
  fill_choosers(self, n_results);
  calor_problem_table_setup(self->table, profile);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(self->run_again), "s", dir);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(self->run_again), "win.run-again");
  g_signal_connect_after(self, "map", G_CALLBACK(on_map), NULL);
  return GTK_WIDGET(self);
}

static gboolean calor_problems_view_grab_focus(GtkWidget *widget)
{
  CalorProblemsView *self = CALOR_PROBLEMS_VIEW(widget);

  return selected_problem(self) && gtk_widget_grab_focus(GTK_WIDGET(self->table));
}

static void calor_problems_view_dispose(GObject *object)
{
  CalorProblemsView *self = CALOR_PROBLEMS_VIEW(object);

  g_clear_pointer(&self->job, calor_worker_free);
  g_clear_pointer(&self->set, calor_problem_set_unref);
  g_clear_object(&self->session);
  G_OBJECT_CLASS(calor_problems_view_parent_class)->dispose(object);
  g_clear_pointer(&self->toggled, g_hash_table_unref);
}

static void calor_problems_view_class_init(CalorProblemsViewClass *class)
{
  static const CalorAction actions[] = { { "problems.toggle", toggle }, { "problems.find", find } };
  static const CalorKey keys[] = { { "<Control>k", "problems.toggle" },
                                   { "<Control>f", "problems.find" } };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_problems_view_dispose;
  widget_class->grab_focus = calor_problems_view_grab_focus;
  g_type_ensure(CALOR_TYPE_BANNER);
  g_type_ensure(CALOR_TYPE_FIGURE_TABLE);
  g_type_ensure(CALOR_TYPE_PROBLEM_DETAIL);
  gtk_widget_class_set_css_name(widget_class, "problems");
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/problems-view.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorProblemsView, banner);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemsView, bar);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemsView, count);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemsView, detail);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemsView, run_again);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemsView, search);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemsView, state_chooser);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemsView, states);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemsView, table);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemsView, type_chooser);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemsView, verdict);
  gtk_widget_class_bind_template_callback(widget_class, on_activated);
  gtk_widget_class_bind_template_callback(widget_class, on_filter_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_selected);
  calor_widget_class_add_actions(widget_class, actions, G_N_ELEMENTS(actions));
  calor_widget_class_add_keys(widget_class, keys, G_N_ELEMENTS(keys));
}

static void calor_problems_view_init(CalorProblemsView *self)
{
  self->job = calor_worker_new(&job_class, self);
  self->toggled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  gtk_widget_init_template(GTK_WIDGET(self));
  calor_banner_set_dismissable(self->banner, TRUE);
}
