#include "grid-private.h"

#include "settings.h"
#include "trace.h"

#include <glib/gi18n.h>

enum {
  /* Quicker answers show no spinner, which would only flicker. */
  SPINNER_DELAY_MS = 150
};

G_DEFINE_FINAL_TYPE(CalorGrid, calor_grid, ADW_TYPE_BIN)

static guint row_changed_signal;

static const char *const kind_titles[] = {
  [CALOR_GRID_BOTTOM_UP] = N_("Bottom-up"), [CALOR_GRID_TOP_DOWN] = N_("Top-down"),
  [CALOR_GRID_TOTALS] = N_("Functions"),    [CALOR_GRID_CALLERS] = N_("Callers"),
  [CALOR_GRID_CALLEES] = N_("Callees"),
};

static gboolean is_about_selection(CalorGrid *self)
{
  return self->kind >= CALOR_GRID_CALLERS;
}

static gboolean lacks_subject(CalorGrid *self)
{
  return is_about_selection(self)
         && (!self->subject.id || self->subject.grouping != CALOR_BY_FUNCTION);
}

CalorRow *calor_grid_get_row(CalorGrid *self)
{
  guint index = calor_table_view_get_selected(self->table);

  return index == CALOR_NO_ROW ? NULL : calor_row_list_get(self->list, index)->row;
}

static void announce_row(CalorGrid *self, gboolean to_session)
{
  CalorRow *row = calor_grid_get_row(self);

  if (to_session && row && !is_about_selection(self)) {
    self->subject = calor_row_group(row);
    calor_session_select(self->session, calor_grid_row_condition(self, row));
  }
  calor_grid_update_actions(self);
  g_signal_emit(self, row_changed_signal, 0);
}

static void on_spinner_due(gpointer data)
{
  CalorGrid *self = data;

  self->spinner_id = 0;
  gtk_spinner_start(self->spinner);
}

static void stop_spinner(CalorGrid *self)
{
  g_clear_handle_id(&self->spinner_id, g_source_remove);
  gtk_spinner_stop(self->spinner);
}

static gpointer work(gpointer request, GCancellable *cancellable, GError **error)
{
  return calor_grid_request_run(request, cancellable);
}

static void on_answer(gpointer owner, gpointer output, const GError *error)
{
  CalorGrid *self = owner;
  g_autoptr(CalorGridAnswer) answer = output;
  /* Until the table has the new rows, it may still ask for the old ones. */
  g_autoptr(CalorRowList) old_list = g_steal_pointer(&self->list);
  CalorGridMove move = self->move;
  CalorRowKey was_selected = self->state->selected;

  stop_spinner(self);
  self->list = g_steal_pointer(&answer->list);
  if (move != CALOR_MOVE_NONE) {
    calor_row_state_free(self->state);
    self->state = g_steal_pointer(&answer->state);
  }
  calor_grid_show_rows(self);

  guint selected = calor_table_view_get_selected(self->table);
  if (self->needs_scroll)
    calor_table_view_scroll_to(self->table, 0);
  if (move != CALOR_MOVE_NONE && selected != CALOR_NO_ROW) {
    calor_table_view_scroll_to(self->table, MIN(selected + 3, self->list->rows->len - 1));
    calor_table_view_scroll_to(self->table, selected);
  }
  self->needs_query = self->needs_rows = self->needs_scroll = FALSE;
  self->move = CALOR_MOVE_NONE;
  announce_row(self, move != CALOR_MOVE_FOLLOW && self->state->selected != was_selected);
  calor_trace_painted(GTK_WIDGET(self), "grid-shown %u", self->list->rows->len);
}

static const CalorWorkerClass job_class = {
  work,
  on_answer,
  (GDestroyNotify)calor_grid_request_free,
  (GDestroyNotify)calor_grid_answer_free,
  CALOR_TURN_FIRST,
};

static void start_work(CalorGrid *self)
{
  if (lacks_subject(self)) {
    g_autoptr(CalorRowList) old_list = g_steal_pointer(&self->list);

    calor_worker_cancel(self->job);
    stop_spinner(self);
    calor_grid_show_rows(self);
    announce_row(self, FALSE);
    return;
  }

  CalorGridRequest request = {
    .profile = calor_profile_ref(calor_session_get_profile(self->session)),
    .filter = calor_filter_copy(calor_session_get_filter(self->session)),
    .kind = self->kind,
    .levels = self->levels,
    .group = self->subject,
    .tree = self->needs_query ? NULL : calor_tree_ref(self->list->tree),
    .state = calor_row_state_copy(self->state),
    .move = self->move,
  };
  g_autofree char *levels = calor_grid_levels_describe(&self->levels);

  calor_trace("grid-asked %s", levels);
  calor_worker_start(self->job, g_memdup2(&request, sizeof request));
  if (!self->spinner_id)
    self->spinner_id = g_timeout_add_once(SPINNER_DELAY_MS, on_spinner_due, self);
}

void calor_grid_refresh(CalorGrid *self, CalorGridMove move)
{
  self->needs_rows = TRUE;
  self->move = MAX(self->move, move);
  if (gtk_widget_get_mapped(GTK_WIDGET(self)))
    start_work(self);
}

static void requery(CalorGrid *self)
{
  self->needs_query = TRUE;
  calor_grid_refresh(self, CALOR_MOVE_KEEP);
}

void calor_grid_sort_by_metric(CalorGrid *self, CalorMetric metric)
{
  calor_row_state_set_sort(self->state, NULL, TRUE);
  self->state->usual_metric = self->first_metric = metric;
  self->needs_scroll = TRUE;
  calor_grid_refresh(self, CALOR_MOVE_NONE);
}

static void on_metric_changed(CalorGrid *self)
{
  self->needs_query = TRUE;
  if (self->is_setting_metric)
    return;
  /* The hot path is another now. */
  if (self->kind == CALOR_GRID_TOP_DOWN) {
    self->state->selected = 0;
    self->move = CALOR_MOVE_HOT_PATH;
  }
  calor_grid_sort_by_metric(self, calor_session_get_metric(self->session));
}

void calor_grid_start_over(CalorGrid *self)
{
  gtk_editable_set_text(self->search_entry, "");
  self->state->selected = 0;
  self->move = CALOR_MOVE_NONE;
  calor_grid_refresh(self, CALOR_MOVE_KEEP);
}

static void on_selection_changed(CalorGrid *self)
{
  CalorGroup group = calor_session_get_selection(self->session).group;

  if (calor_group_equal(group, self->subject))
    return;
  self->subject = group;
  if (is_about_selection(self)) {
    self->state->selected = 0;
    self->needs_scroll = TRUE;
    requery(self);
  } else if (group.id && !self->list && group.grouping != CALOR_BY_FUNCTION) {
    calor_grid_refresh(self, CALOR_MOVE_KEEP);
  } else if (group.id) {
    self->move = CALOR_MOVE_NONE;
    calor_grid_refresh(self, CALOR_MOVE_FOLLOW);
  }
}

static void on_search_changed(CalorGrid *self)
{
  CalorRow *row = calor_grid_get_row(self);
  const char *text = gtk_editable_get_text(self->search_entry);

  /* The entry also says so once when it is made, which must not undo the first move. */
  if (g_str_equal(text, self->state->search ?: ""))
    return;
  /* What was found stays in sight when the search ends. */
  if (*text)
    self->state->selected = 0;
  else if (row)
    calor_row_state_reveal(self->state, row);
  calor_row_state_set_search(self->state, text);
  self->needs_scroll = TRUE;
  self->move = CALOR_MOVE_NONE;
  calor_grid_refresh(self, CALOR_MOVE_KEEP);
}

static void on_search_left(CalorGrid *self)
{
  gtk_widget_grab_focus(GTK_WIDGET(self->table));
}

static void on_search_stopped(CalorGrid *self)
{
  gtk_editable_set_text(self->search_entry, "");
  on_search_left(self);
}

static void on_columns_chosen(CalorGrid *self)
{
  if (self->list)
    calor_grid_show_rows(self);
}

static void on_row_selected(gpointer owner, guint index)
{
  CalorGrid *self = owner;

  self->state->selected = calor_row_list_get(self->list, index)->key;
  announce_row(self, TRUE);
  /* An answer that is under way would put the selection back. */
  if (self->move != CALOR_MOVE_NONE) {
    self->move = CALOR_MOVE_NONE;
    calor_grid_refresh(self, CALOR_MOVE_KEEP);
  }
}

static void on_row_expanded(gpointer owner, guint index, gboolean expanded)
{
  CalorGrid *self = owner;

  calor_row_state_set_open(self->state, calor_row_list_get(self->list, index)->key, expanded);
  calor_grid_refresh(self, expanded ? CALOR_MOVE_KEEP : CALOR_MOVE_NONE);
}

static const CalorTableSource table_source = {
  .describe_cell = calor_grid_describe_cell,
  .activate = calor_grid_activate_row,
  .describe_row = calor_grid_describe_row,
  .tooltip = calor_grid_make_tooltip,
  .select = on_row_selected,
  .expand = on_row_expanded,
  .sort = calor_grid_sort_by_column,
  .show_menu = calor_grid_show_menu,
};

void calor_grid_setup(CalorGrid *self, CalorSession *session, CalorGridKind kind)
{
  self->session = g_object_ref(session);
  self->kind = kind;
  self->first_metric = calor_session_get_metric(session);
  self->needs_query = self->needs_rows = TRUE;
  self->move = kind == CALOR_GRID_TOP_DOWN ? CALOR_MOVE_HOT_PATH : CALOR_MOVE_KEEP;
  gtk_widget_set_visible(GTK_WIDGET(self->toolbar), !is_about_selection(self));
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->table), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _(kind_titles[kind]), -1);
  g_signal_connect_object(session, "filter-changed", G_CALLBACK(requery), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(session, "metric-changed", G_CALLBACK(on_metric_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(session, "selection-changed", G_CALLBACK(on_selection_changed), self,
                          G_CONNECT_SWAPPED);
  on_selection_changed(self);
  calor_grid_update_actions(self);
}

char *calor_grid_describe_labels(CalorGrid *self)
{
  if (self->kind == CALOR_GRID_BOTTOM_UP)
    return calor_grid_levels_describe(&self->levels);
  if (is_about_selection(self))
    return g_strdup(_(kind_titles[self->kind]));
  return g_strdup(self->kind == CALOR_GRID_TOP_DOWN ? _("Function Stack") : _("Function"));
}

void calor_grid_set_levels(CalorGrid *self, const CalorGridLevels *levels)
{
  self->levels = *levels;
  self->needs_scroll = TRUE;
  self->move = CALOR_MOVE_NONE;
  requery(self);
}

void calor_grid_add_tool(CalorGrid *self, GtkWidget *tool)
{
  gtk_box_prepend(self->toolbar, tool);
}

static void calor_grid_map(GtkWidget *widget)
{
  CalorGrid *self = CALOR_GRID(widget);

  GTK_WIDGET_CLASS(calor_grid_parent_class)->map(widget);
  if (self->needs_rows)
    start_work(self);
}

static void calor_grid_unmap(GtkWidget *widget)
{
  CalorGrid *self = CALOR_GRID(widget);

  /* An answer that came now would move the selection of the view that is in sight. */
  calor_worker_cancel(self->job);
  stop_spinner(self);
  GTK_WIDGET_CLASS(calor_grid_parent_class)->unmap(widget);
}

static gboolean calor_grid_grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(CALOR_GRID(widget)->table));
}

static void calor_grid_dispose(GObject *object)
{
  CalorGrid *self = CALOR_GRID(object);

  g_clear_handle_id(&self->spinner_id, g_source_remove);
  g_clear_pointer(&self->job, calor_worker_free);
  g_clear_pointer(&self->copy_job, calor_worker_free);
  g_clear_pointer(&self->export_job, calor_worker_free);
  g_clear_pointer(&self->popover, gtk_widget_unparent);
  G_OBJECT_CLASS(calor_grid_parent_class)->dispose(object);
}

static void calor_grid_finalize(GObject *object)
{
  CalorGrid *self = CALOR_GRID(object);

  g_clear_pointer(&self->list, calor_row_list_free);
  g_clear_object(&self->session);
  calor_row_state_free(self->state);
  g_array_unref(self->shown);
  G_OBJECT_CLASS(calor_grid_parent_class)->finalize(object);
}

static void calor_grid_class_init(CalorGridClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_grid_dispose;
  G_OBJECT_CLASS(class)->finalize = calor_grid_finalize;
  widget_class->map = calor_grid_map;
  widget_class->unmap = calor_grid_unmap;
  widget_class->grab_focus = calor_grid_grab_focus;
  row_changed_signal = g_signal_new("row-changed", CALOR_TYPE_GRID, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 0);

  g_type_ensure(CALOR_TYPE_TABLE_VIEW);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/grid.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorGrid, toolbar);
  gtk_widget_class_bind_template_child(widget_class, CalorGrid, legend);
  gtk_widget_class_bind_template_child(widget_class, CalorGrid, search_entry);
  gtk_widget_class_bind_template_child(widget_class, CalorGrid, menu_button);
  gtk_widget_class_bind_template_child(widget_class, CalorGrid, spinner);
  gtk_widget_class_bind_template_child(widget_class, CalorGrid, table);
  gtk_widget_class_bind_template_child(widget_class, CalorGrid, empty_box);
  gtk_widget_class_bind_template_child(widget_class, CalorGrid, empty_title);
  gtk_widget_class_bind_template_child(widget_class, CalorGrid, empty_hint);
  gtk_widget_class_bind_template_child(widget_class, CalorGrid, clear_button);
  gtk_widget_class_bind_template_callback(widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_search_left);
  gtk_widget_class_bind_template_callback(widget_class, on_search_stopped);
  calor_grid_install_actions(widget_class);
}

static void calor_grid_init(CalorGrid *self)
{
  self->job = calor_worker_new(&job_class, self);
  self->state = calor_row_state_new();
  self->shown = g_array_new(FALSE, FALSE, sizeof(CalorShownColumn));
  self->levels = (CalorGridLevels){ { CALOR_BY_FUNCTION }, 1, TRUE };
  gtk_widget_init_template(GTK_WIDGET(self));
  calor_table_view_set_source(self->table, &table_source, self);
  gtk_menu_button_set_create_popup_func(self->menu_button, calor_grid_fill_menu_button, self, NULL);
  g_signal_connect_object(calor_settings_get(), "changed::hidden-columns",
                          G_CALLBACK(on_columns_chosen), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(calor_settings_get(), "changed::shown-columns",
                          G_CALLBACK(on_columns_chosen), self, G_CONNECT_SWAPPED);
}
