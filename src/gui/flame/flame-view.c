#include "flame-view.h"

#include "flame-canvas.h"
#include "legend.h"
#include "trace.h"
#include "widget-class.h"
#include "worker.h"

#include <glib/gi18n.h>

struct _CalorFlameView {
  GtkWidget parent_instance;
  CalorSession *session;
  CalorWorker *load_job, *search_job;
  gboolean needs_query;
  CalorViewport asked_viewport; /* of the newest request */
  int asked_width;
  CalorFlameScene *scene;

  CalorFlameCanvas *canvas;
  GtkToggleButton *inverted;
  GtkDropDown *width_chooser;
  GtkSpinner *spinner;
  GtkEditable *search;
  GtkLabel *matches, *status;
  GtkBox *legend;
  GtkWidget *selected_legend;
};

G_DEFINE_FINAL_TYPE(CalorFlameView, calor_flame_view, GTK_TYPE_WIDGET)

static gboolean is_comparison(CalorFlameView *self)
{
  return calor_profile_n_results(calor_session_get_profile(self->session)) == 2;
}

/* In a comparison, the first choice is both results. */
static guint chosen_result(CalorFlameView *self)
{
  guint choice = gtk_drop_down_get_selected(self->width_chooser);

  if (!is_comparison(self))
    return choice;
  return choice == 0 ? CALOR_FLAME_ALL_RESULTS : choice - 1;
}

/* The deepest frame that is at least `times` as wide as the view. */
static const CalorFrameBox *frame_around_view(CalorFlameView *self, double times)
{
  const CalorViewport *viewport = calor_canvas_viewport(self->scene->canvas);
  const CalorFlameGraph *graph = self->scene->data->graph;

  return calor_flame_graph_frame(graph, calor_flame_graph_around(graph, viewport->start,
                                                                 viewport->start + viewport->span,
                                                                 viewport->span * times));
}

static void load(CalorFlameView *self)
{
  const CalorFlameData *data = self->scene->data;
  CalorFlameRequest *request = g_new0(CalorFlameRequest, 1);

  self->asked_viewport = *calor_canvas_viewport(self->scene->canvas);
  self->asked_width = calor_canvas_plot_width(self->scene->canvas);
  request->profile = calor_profile_ref(calor_session_get_profile(self->session));
  request->is_inverted = gtk_toggle_button_get_active(self->inverted);
  request->result = chosen_result(self);
  request->start = self->asked_viewport.start;
  request->end = self->asked_viewport.start + self->asked_viewport.span;
  request->width = self->asked_width;
  if (self->needs_query)
    request->filter = calor_filter_copy(calor_session_get_filter(self->session));
  if (data && data->is_inverted == request->is_inverted) {
    const CalorFrameBox *zoomed = frame_around_view(self, 0);

    request->tree = calor_tree_ref(data->tree);
    request->cursor = self->scene->cursor;
    request->zoomed =
        zoomed && calor_viewport_is_zoomed(&self->asked_viewport) ? zoomed->node : NULL;
  }
  gtk_spinner_set_spinning(self->spinner, self->needs_query);
  calor_worker_start(self->load_job, request);
}

/* Frames that were too narrow or out of view may show after a zoom, a pan or a new size. */
static void refine(CalorFlameView *self)
{
  const CalorViewport *viewport = calor_canvas_viewport(self->scene->canvas);

  if (gtk_widget_get_mapped(GTK_WIDGET(self))
      && (viewport->start != self->asked_viewport.start
          || viewport->span != self->asked_viewport.span
          || calor_canvas_plot_width(self->scene->canvas) != self->asked_width))
    load(self);
}

static char *empty_message(CalorFlameView *self)
{
  const CalorFilter *filter = calor_session_get_filter(self->session);
  const char *metric = _(calor_metric_info(filter->metric)->title);

  if (calor_filter_is_narrowing(filter))
    return g_strdup_printf(_("No %s passes the filter. Clear the filter to see the flame graph."),
                           metric);
  if (filter->metric != CALOR_METRIC_CPU_TIME)
    return g_strdup_printf(_("There is no %s. Choose another metric in the bar below."), metric);
  return g_strdup(_("The result has no samples. Profile a run that uses more CPU time."));
}

static void on_loaded(gpointer owner, gpointer output, const GError *error)
{
  CalorFlameView *self = owner;
  CalorFlameData *data = output;

  gtk_spinner_stop(self->spinner);
  if (error) {
    calor_canvas_set_message(self->scene->canvas, error->message);
    return;
  }
  self->needs_query = FALSE;
  g_autofree char *message = data->graph->frames->len == 0 ? empty_message(self) : NULL;
  calor_canvas_set_message(self->scene->canvas, message);
  calor_flame_canvas_set_data(self->canvas, data);
  calor_trace_painted(GTK_WIDGET(self), "flame-shown %u", data->graph->frames->len);
}

static void on_searched(gpointer owner, gpointer output, const GError *error)
{
  CalorFlameView *self = owner;
  g_autofree char *text = output ? calor_flame_search_describe(output, chosen_result(self)) : NULL;

  g_clear_pointer(&self->scene->search, calor_flame_search_free);
  self->scene->search = output;
  gtk_label_set_text(self->matches, text ? text : "");
  gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
}

static void restart_search(CalorFlameView *self)
{
  const char *text = gtk_editable_get_text(self->search);

  if (*text) {
    calor_worker_start(self->search_job,
                       calor_flame_search_new(calor_session_get_profile(self->session),
                                              calor_session_get_filter(self->session), text));
    return;
  }
  calor_worker_cancel(self->search_job);
  on_searched(self, NULL, NULL);
}

static void stop_search(CalorFlameView *self)
{
  gtk_editable_set_text(self->search, "");
  gtk_widget_grab_focus(GTK_WIDGET(self->canvas));
}

static void go_to_next_match(CalorFlameView *self)
{
  const CalorFlameScene *scene = self->scene;
  guint n_frames = scene->data && scene->search ? scene->data->graph->frames->len : 0;
  guint first = calor_flame_scene_cursor(scene) + 1;

  for (guint i = 0; i < n_frames; i++) {
    const CalorFrameBox *frame =
        calor_flame_graph_frame(scene->data->graph, (first + i) % n_frames);

    if (calor_flame_search_matches(scene->search, frame->node)) {
      calor_flame_canvas_move_cursor(self->canvas, frame);
      return;
    }
  }
  if (n_frames > 0 && g_hash_table_size(scene->search->found->functions) > 0)
    gtk_label_set_text(self->status, _("Every match is out of view or under a pixel wide. Zoom, or "
                                       "search in Bottom-up."));
  gtk_widget_error_bell(GTK_WIDGET(self));
}

static void requery(CalorFlameView *self)
{
  self->needs_query = TRUE;
  calor_worker_cancel(self->load_job);
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  load(self);
  restart_search(self);
}

static CalorGroup group_at_cursor(CalorFlameView *self)
{
  return self->scene->cursor ? calor_row_group(self->scene->cursor) : (CalorGroup){ 0 };
}

static void on_canvas_changed(CalorFlameView *self)
{
  GtkWidget *widget = GTK_WIDGET(self);
  const CalorFlameScene *scene = self->scene;
  const CalorFunction *function = scene->cursor ? calor_flame_function(scene->cursor) : NULL;
  gboolean has_code = function && !function->is_stand_in;
  gboolean is_zoomed = calor_viewport_is_zoomed(calor_canvas_viewport(scene->canvas));
  const char *hint =
      scene->data ? _("Click a frame to zoom. Double-click to view its source.") : "";
  g_autofree char *text =
      scene->cursor ? calor_flame_describe(scene->data, scene->cursor, " · ") : g_strdup(hint);

  gtk_widget_action_set_enabled(widget, "flame.charge-function", has_code);
  gtk_widget_action_set_enabled(widget, "flame.charge-module", has_code);
  gtk_widget_action_set_enabled(widget, "flame.copy", function != NULL);
  gtk_widget_action_set_enabled(widget, "flame.filter", function != NULL);
  gtk_widget_action_set_enabled(widget, "flame.view-source", has_code);
  gtk_widget_action_set_enabled(widget, "flame.zoom-out", is_zoomed && scene->data);
  gtk_widget_action_set_enabled(widget, "flame.zoom-to-fit", is_zoomed);
  if (!g_str_equal(text, gtk_label_get_text(self->status))) {
    gtk_label_set_text(self->status, text);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->canvas),
                                   GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text, -1);
  }
  refine(self);
}

/* A frame of the upright graph stands for its callees too. */
static CalorCondition condition_at_cursor(CalorFlameView *self, gboolean exclude)
{
  gboolean is_leaf = self->scene->data->is_inverted && calor_row_depth(self->scene->cursor) == 1;

  return (CalorCondition){ group_at_cursor(self), exclude, !is_leaf };
}

static void share_selection(CalorFlameView *self)
{
  calor_session_select(self->session, condition_at_cursor(self, FALSE));
}

static void on_selection_changed(CalorFlameView *self)
{
  CalorGroup group = calor_session_get_selection(self->session).group;

  self->scene->selected_function = group.grouping == CALOR_BY_FUNCTION ? group.id : 0;
  if (group_at_cursor(self).id != self->scene->selected_function)
    self->scene->cursor = NULL;
  gtk_widget_set_visible(self->selected_legend, self->scene->selected_function != 0);
  calor_canvas_update(self->scene->canvas);
}

static void zoom_out(GtkWidget *widget, const char *action, GVariant *parameter)
{
  CalorFlameView *self = CALOR_FLAME_VIEW(widget);
  const CalorFrameBox *frame =
      g_str_equal(action, "flame.zoom-out") ? frame_around_view(self, 1.05) : NULL;

  calor_viewport_show(calor_canvas_viewport(self->scene->canvas), frame ? frame->start : 0,
                      frame ? frame->end : 1);
  calor_canvas_update(self->scene->canvas);
}

static void view_source(GtkWidget *widget, const char *action, GVariant *parameter)
{
  CalorFlameView *self = CALOR_FLAME_VIEW(widget);
  CalorPlace place = calor_row_place(self->scene->cursor);
  gboolean is_caller = self->scene->data->is_inverted && calor_row_depth(self->scene->cursor) > 1;

  calor_session_open_source(self->session, place.function, 0, is_caller ? place.line : 0);
}

static void filter(GtkWidget *widget, const char *action, GVariant *exclude)
{
  CalorFlameView *self = CALOR_FLAME_VIEW(widget);

  calor_session_add_condition(self->session,
                              condition_at_cursor(self, g_variant_get_boolean(exclude)));
}

static void charge(GtkWidget *widget, const char *action, GVariant *parameter)
{
  CalorFlameView *self = CALOR_FLAME_VIEW(widget);
  CalorGroup module = { CALOR_BY_MODULE, calor_flame_function(self->scene->cursor)->module };

  calor_session_charge_to_callers(
      self->session, g_str_equal(action, "flame.charge-module") ? module : group_at_cursor(self));
}

static void copy(GtkWidget *widget, const char *action, GVariant *parameter)
{
  gdk_clipboard_set_text(gtk_widget_get_clipboard(widget),
                         calor_flame_function(CALOR_FLAME_VIEW(widget)->scene->cursor)->full_name);
}

static void find(GtkWidget *widget, const char *action, GVariant *parameter)
{
  gtk_widget_grab_focus(GTK_WIDGET(CALOR_FLAME_VIEW(widget)->search));
}

static void calor_flame_view_map(GtkWidget *widget)
{
  GTK_WIDGET_CLASS(calor_flame_view_parent_class)->map(widget);
  if (CALOR_FLAME_VIEW(widget)->needs_query)
    requery(CALOR_FLAME_VIEW(widget));
}

static gboolean calor_flame_view_grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(CALOR_FLAME_VIEW(widget)->canvas));
}

static void calor_flame_view_dispose(GObject *object)
{
  CalorFlameView *self = CALOR_FLAME_VIEW(object);

  calor_widget_dispose_children(GTK_WIDGET(self), CALOR_TYPE_FLAME_VIEW);
  g_clear_pointer(&self->load_job, calor_worker_free);
  g_clear_pointer(&self->search_job, calor_worker_free);
  g_clear_object(&self->session);
  G_OBJECT_CLASS(calor_flame_view_parent_class)->dispose(object);
}

static const CalorAction actions[] = {
  { "flame.charge-function", charge },
  { "flame.charge-module", charge },
  { "flame.copy", copy },
  { "flame.filter", filter, "b" },
  { "flame.find", find },
  { "flame.view-source", view_source },
  { "flame.zoom-out", zoom_out },
  { "flame.zoom-to-fit", zoom_out },
};

static void calor_flame_view_class_init(CalorFlameViewClass *class)
{
  static const CalorKey find_key = { "<Control>f", "flame.find" };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_flame_view_dispose;
  widget_class->map = calor_flame_view_map;
  widget_class->grab_focus = calor_flame_view_grab_focus;

  g_type_ensure(CALOR_TYPE_FLAME_CANVAS);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/flame-view.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorFlameView, canvas);
  gtk_widget_class_bind_template_child(widget_class, CalorFlameView, inverted);
  gtk_widget_class_bind_template_child(widget_class, CalorFlameView, legend);
  gtk_widget_class_bind_template_child(widget_class, CalorFlameView, matches);
  gtk_widget_class_bind_template_child(widget_class, CalorFlameView, search);
  gtk_widget_class_bind_template_child(widget_class, CalorFlameView, spinner);
  gtk_widget_class_bind_template_child(widget_class, CalorFlameView, status);
  gtk_widget_class_bind_template_child(widget_class, CalorFlameView, width_chooser);
  gtk_widget_class_bind_template_callback(widget_class, go_to_next_match);
  gtk_widget_class_bind_template_callback(widget_class, on_canvas_changed);
  gtk_widget_class_bind_template_callback(widget_class, refine);
  gtk_widget_class_bind_template_callback(widget_class, requery);
  gtk_widget_class_bind_template_callback(widget_class, restart_search);
  gtk_widget_class_bind_template_callback(widget_class, share_selection);
  gtk_widget_class_bind_template_callback(widget_class, stop_search);
  gtk_widget_class_set_layout_manager_type(widget_class, GTK_TYPE_BIN_LAYOUT);
  gtk_widget_class_set_css_name(widget_class, "flame");
  calor_widget_class_add_actions(widget_class, actions, G_N_ELEMENTS(actions));
  calor_widget_class_add_keys(widget_class, &find_key, 1);
}

static void calor_flame_view_init(CalorFlameView *self)
{
  static const CalorWorkerClass loading = { calor_flame_data_load, on_loaded,
                                            calor_flame_request_free, calor_flame_data_free };
  static const CalorWorkerClass searching = { calor_flame_search_run, on_searched,
                                              calor_flame_search_free, calor_flame_search_free };

  gtk_widget_init_template(GTK_WIDGET(self));
  self->scene = calor_flame_canvas_scene(self->canvas);
  self->load_job = calor_worker_new(&loading, self);
  self->search_job = calor_worker_new(&searching, self);
  self->needs_query = TRUE;
}

static void list_widths(CalorFlameView *self)
{
  CalorProfile *profile = calor_session_get_profile(self->session);
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);

  if (is_comparison(self))
    gtk_string_list_append(names, _("Both Results"));
  for (guint result = 0; result < calor_profile_n_results(profile); result++)
    gtk_string_list_take(names, g_utf8_make_valid(calor_profile_result(profile, result)->name, -1));
  gtk_drop_down_set_model(self->width_chooser, G_LIST_MODEL(names));
  gtk_widget_set_visible(GTK_WIDGET(self->width_chooser), calor_profile_n_results(profile) > 1);
}

static void fill_legend(CalorFlameView *self)
{
  if (is_comparison(self)) {
    calor_legend_add(self->legend, CALOR_COLOR_FASTER, _("Faster or gone"));
    calor_legend_add(self->legend, CALOR_COLOR_SLOWER, _("Slower or new"));
    calor_legend_add(self->legend, CALOR_COLOR_STAND_IN, _("Within noise"));
  } else {
    calor_legend_add(self->legend, CALOR_COLOR_USER_CODE, _("User code that calls"));
    calor_legend_add(self->legend, CALOR_COLOR_USER_SELF_TIME, _("User code with its own time"));
    calor_legend_add(self->legend, CALOR_COLOR_SYSTEM_CODE, _("System code"));
    calor_legend_add(self->legend, CALOR_COLOR_STAND_IN, _("Unattributed"));
  }
  self->selected_legend = calor_legend_add(self->legend, CALOR_COLOR_HIGHLIGHT, _("Selected"));
}

GtkWidget *calor_flame_view_new(CalorSession *session)
{
  CalorFlameView *self = g_object_new(CALOR_TYPE_FLAME_VIEW, NULL);

  self->session = g_object_ref(session);
  list_widths(self);
  fill_legend(self);
  on_selection_changed(self);
  g_signal_connect_object(self->width_chooser, "notify::selected", G_CALLBACK(requery), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(session, "filter-changed", G_CALLBACK(requery), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(session, "metric-changed", G_CALLBACK(requery), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(session, "selection-changed", G_CALLBACK(on_selection_changed), self,
                          G_CONNECT_SWAPPED);
  return GTK_WIDGET(self);
}
