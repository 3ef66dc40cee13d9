#include "ranks-view.h"

#include "matrix-canvas.h"
#include "ranks-data.h"
#include "trace.h"
#include "widget-class.h"
#include "worker.h"

#include <glib/gi18n.h>

struct _CalorRanksView {
  AdwBin parent_instance;
  GtkWidget *panes, *matrix_pane, *collective_pane;
  GtkDropDown *result_chooser, *amount_chooser;
  CalorFigureTable *loads, *collectives;
  CalorMatrixCanvas *matrix;
  GtkLabel *balance_label, *pair_label, *scale_label, *untraced_label;
  GtkButton *compare_button;
  GtkSpinner *spinner;

  CalorSession *session;
  CalorWorker *worker;
  gboolean is_stale;
  CalorRanksData *data; /* NULL at first; the canvas has its matrix */
};

G_DEFINE_FINAL_TYPE(CalorRanksView, calor_ranks_view, ADW_TYPE_BIN)

/* With no trace, the load has all the room. */
static void show_tracing(CalorRanksView *self)
{
  const char *lack =
      calor_mpi_why_missing(self->data->profile, self->data->result, CALOR_METRIC_MPI_TIME);
  g_autofree char *text =
      lack ? g_strdup_printf(_("There are no messages, collectives or MPI Time: %s."), lack) : NULL;

  gtk_label_set_text(self->untraced_label, text ?: "");
  gtk_widget_set_visible(gtk_widget_get_parent(GTK_WIDGET(self->untraced_label)), lack != NULL);
  gtk_widget_set_visible(self->matrix_pane, !lack);
  gtk_widget_set_visible(self->collective_pane, !lack);
}

static void on_loaded(gpointer owner, gpointer output, const GError *error)
{
  CalorRanksView *self = owner;
  CalorRanksData *data = output;
  gboolean is_filtered = calor_filter_is_narrowing(data->filter);
  const char *no_message =
      is_filtered ? _("No message passes the filter.") : _("No point-to-point message was sent.");

  g_clear_pointer(&self->data, calor_ranks_data_free);
  self->data = data;
  self->is_stale = FALSE;
  gtk_spinner_stop(self->spinner);
  gtk_widget_set_opacity(self->panes, 1);
  show_tracing(self);
  gtk_label_set_text(self->balance_label, data->balance ?: "");
  calor_figure_table_show(self->loads, data->loads,
                          is_filtered ? _("No rank passes the filter.")
                                      : _("This result has no ranks."));
  calor_figure_table_show(self->collectives, data->collectives,
                          is_filtered ? _("No collective passes the filter.")
                                      : _("No collective was called."));
  calor_canvas_set_message(CALOR_CANVAS(self->matrix),
                           data->matrix->cells->len ? NULL : no_message);
  calor_matrix_canvas_set_matrix(self->matrix, g_steal_pointer(&data->matrix));
  calor_trace_painted(GTK_WIDGET(self), "ranks-shown %u", data->loads->len);
}

static const CalorWorkerClass loading = { calor_ranks_data_load, on_loaded, calor_ranks_data_free,
                                          calor_ranks_data_free };

static void update(CalorRanksView *self)
{
  if (!self->is_stale || !gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  gtk_spinner_start(self->spinner);
  calor_worker_start(self->worker,
                     calor_ranks_data_new(calor_session_get_profile(self->session),
                                          calor_session_get_filter(self->session),
                                          gtk_drop_down_get_selected(self->result_chooser)));
}

static void reload(CalorRanksView *self)
{
  self->is_stale = TRUE;
  /* The old figures must not pass for the new ones. */
  gtk_widget_set_opacity(self->panes, 0.6);
  calor_worker_cancel(self->worker);
  update(self);
}

/* The selected rank is held against the busiest, and the busiest against the idlest. */
static void on_rank_selected(CalorRanksView *self)
{
  const CalorFigureRow *row = calor_figure_table_get_row(self->loads);
  gboolean can_compare = row && self->data->has_rank_paths && self->data->loads->len > 1;

  gtk_widget_action_set_enabled(GTK_WIDGET(self), "ranks.filter", row != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->compare_button), can_compare);
  if (!can_compare)
    return;

  int rank = (int)row->cells[CALOR_LOAD_RANK].number, busiest = self->data->busiest;
  int other = rank == busiest ? self->data->idlest : rank;
  g_autofree char *first = calor_ranks_data_path(self->data, other);
  g_autofree char *second = calor_ranks_data_path(self->data, busiest);
  g_autofree char *label = g_strdup_printf(_("Compare %d with %d"), other, busiest);

  gtk_button_set_label(self->compare_button, label);
  gtk_actionable_set_action_target_value(GTK_ACTIONABLE(self->compare_button),
                                         g_variant_new_strv((const char *[]){ first, second }, 2));
  gtk_actionable_set_action_name(GTK_ACTIONABLE(self->compare_button), "win.compare");
}

static void show_rank(CalorRanksView *self, CalorGroup rank, CalorMetric metric)
{
  if (rank.id)
    gtk_widget_activate_action(GTK_WIDGET(self), "result.show-bottom-up", "(uuu)", rank.grouping,
                               rank.id, metric);
  else
    gtk_widget_error_bell(GTK_WIDGET(self));
}

static void on_rank_activated(CalorRanksView *self)
{
  show_rank(self, calor_figure_table_get_row(self->loads)->group, CALOR_METRIC_CPU_TIME);
}

static void filter_by_rank(GtkWidget *widget, const char *action, GVariant *exclude)
{
  CalorRanksView *self = CALOR_RANKS_VIEW(widget);

  calor_session_add_condition(self->session,
                              (CalorCondition){ calor_figure_table_get_row(self->loads)->group,
                                                g_variant_get_boolean(exclude) });
}

static void show_end(GtkWidget *widget, const char *action, GVariant *is_sender)
{
  CalorRanksView *self = CALOR_RANKS_VIEW(widget);
  const CalorMatrixScene *scene = calor_matrix_canvas_scene(self->matrix);
  guint place = g_variant_get_boolean(is_sender) ? scene->cursor_row : scene->cursor_column;

  if (scene->matrix && place < scene->matrix->ranks->len)
    show_rank(self,
              calor_ranks_data_group(self->data, g_array_index(scene->matrix->ranks, int, place)),
              CALOR_METRIC_MPI_TIME);
}

static void on_collective_activated(CalorRanksView *self)
{
  const CalorFigureRow *row = calor_figure_table_get_row(self->collectives);
  CalorPlace place = row->place;

  if (place.function && !calor_profile_function(self->data->profile, place.function)->is_stand_in)
    gtk_widget_activate_action(GTK_WIDGET(self), "result.show-source", "(uuu)", place.function,
                               place.line, CALOR_METRIC_MPI_TIME);
  else
    gtk_widget_activate_action(GTK_WIDGET(self), "result.show-bottom-up", "(uuu)",
                               row->group.grouping, row->group.id, CALOR_METRIC_MPI_TIME);
}

static void on_matrix_changed(CalorRanksView *self)
{
  const CalorMatrixScene *scene = calor_matrix_canvas_scene(self->matrix);
  gboolean has_cells = scene->matrix && scene->matrix->cells->len > 0;
  g_autofree char *pair =
      has_cells ? calor_matrix_scene_describe(scene, scene->cursor_row, scene->cursor_column, " · ")
                : g_strdup("");
  g_autofree char *largest = calor_matrix_scene_format(scene, scene->largest);
  g_autofree char *scale = g_strdup_printf(_("Most: %s"), largest);

  gtk_label_set_text(self->pair_label, pair);
  gtk_label_set_text(self->scale_label, has_cells ? scale : "");
  if (has_cells)
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->matrix),
                                   GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, pair, -1);
}

static void on_amount_chosen(CalorRanksView *self)
{
  calor_matrix_canvas_count_messages(self->matrix,
                                     gtk_drop_down_get_selected(self->amount_chooser) == 1);
}

/* It starts with the last result that has ranks. */
static void list_results(CalorRanksView *self, const CalorProfile *profile)
{
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
  guint n_results = calor_profile_n_results(profile), chosen = 0;

  for (guint i = 0; i < n_results; i++) {
    gtk_string_list_append(names, calor_profile_result(profile, i)->name);
    chosen = calor_profile_result(profile, i)->n_ranks > 0 ? i : chosen;
  }
  gtk_drop_down_set_model(self->result_chooser, G_LIST_MODEL(names));
  gtk_drop_down_set_selected(self->result_chooser, chosen);
  gtk_widget_set_visible(GTK_WIDGET(self->result_chooser), n_results > 1);
}

GtkWidget *calor_ranks_view_new(CalorSession *session)
{
  CalorRanksView *self = g_object_new(CALOR_TYPE_RANKS_VIEW, NULL);

  self->session = g_object_ref(session);
  list_results(self, calor_session_get_profile(session));
  g_signal_connect_object(self->result_chooser, "notify::selected", G_CALLBACK(reload), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(session, "filter-changed", G_CALLBACK(reload), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET(self);
}

static gboolean calor_ranks_view_grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(CALOR_RANKS_VIEW(widget)->loads));
}

static void calor_ranks_view_dispose(GObject *object)
{
  CalorRanksView *self = CALOR_RANKS_VIEW(object);

  g_clear_pointer(&self->worker, calor_worker_free);
  G_OBJECT_CLASS(calor_ranks_view_parent_class)->dispose(object);
  g_clear_pointer(&self->data, calor_ranks_data_free);
  g_clear_object(&self->session);
}

static const CalorAction actions[] = {
  { "ranks.filter", filter_by_rank, "b" },
  { "ranks.show-end", show_end, "b" },
};

static const CalorKey keys[] = {
  { "<Control>i", "ranks.filter", "false" },
  { "<Control>u", "ranks.filter", "true" },
};

static void calor_ranks_view_class_init(CalorRanksViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_ranks_view_dispose;
  widget_class->grab_focus = calor_ranks_view_grab_focus;
  g_type_ensure(CALOR_TYPE_FIGURE_TABLE);
  g_type_ensure(CALOR_TYPE_MATRIX_CANVAS);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/ranks-view.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorRanksView, amount_chooser);
  gtk_widget_class_bind_template_child(widget_class, CalorRanksView, balance_label);
  gtk_widget_class_bind_template_child(widget_class, CalorRanksView, collective_pane);
  gtk_widget_class_bind_template_child(widget_class, CalorRanksView, collectives);
  gtk_widget_class_bind_template_child(widget_class, CalorRanksView, compare_button);
  gtk_widget_class_bind_template_child(widget_class, CalorRanksView, loads);
  gtk_widget_class_bind_template_child(widget_class, CalorRanksView, matrix);
  gtk_widget_class_bind_template_child(widget_class, CalorRanksView, matrix_pane);
  gtk_widget_class_bind_template_child(widget_class, CalorRanksView, pair_label);
  gtk_widget_class_bind_template_child(widget_class, CalorRanksView, panes);
  gtk_widget_class_bind_template_child(widget_class, CalorRanksView, result_chooser);
  gtk_widget_class_bind_template_child(widget_class, CalorRanksView, scale_label);
  gtk_widget_class_bind_template_child(widget_class, CalorRanksView, spinner);
  gtk_widget_class_bind_template_child(widget_class, CalorRanksView, untraced_label);
  gtk_widget_class_bind_template_callback(widget_class, on_amount_chosen);
  gtk_widget_class_bind_template_callback(widget_class, on_collective_activated);
  gtk_widget_class_bind_template_callback(widget_class, on_matrix_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_rank_activated);
  gtk_widget_class_bind_template_callback(widget_class, on_rank_selected);
  calor_widget_class_add_actions(widget_class, actions, G_N_ELEMENTS(actions));
  calor_widget_class_add_keys(widget_class, keys, G_N_ELEMENTS(keys));
}

static void calor_ranks_view_init(CalorRanksView *self)
{
  self->is_stale = TRUE;
  self->worker = calor_worker_new(&loading, self);
  gtk_widget_init_template(GTK_WIDGET(self));
  calor_figure_table_setup(self->loads, _("Load Balance"), calor_load_columns, CALOR_N_LOAD_COLUMNS,
                           CALOR_LOAD_RANK);
  calor_figure_table_setup(self->collectives, _("Collectives"), calor_collective_columns,
                           CALOR_N_COLLECTIVE_COLUMNS, CALOR_COLLECTIVE_TIME);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "ranks.filter", FALSE);
  g_signal_connect_after(self, "map", G_CALLBACK(update), NULL);
}
