#include "run-view.h"

#include "address.h"
#include "cpu-graph.h"
#include "dialogs.h"
#include "metric.h"
#include "palette.h"
#include "profile.h"
#include "worker.h"

#include <glib/gi18n.h>

enum {
  TICK_MS = 250,
  MIN_REST_US = 700000,
  /* Watching takes the CPU from the application: rest this many times as long as a look took. */
  REST_FACTOR = 20,
};

enum {
  NAME_COLUMN,
  MODULE_COLUMN,
  BAR_COLUMN,
  TIME_COLUMN,
};

struct _CalorRunView {
  AdwBin parent_instance;
  GtkLabel *clock, *status, *command_line;
  GtkButton *pause;
  AdwButtonContent *pause_content;
  GtkDrawingArea *graph;
  GtkGrid *functions;
  GtkWidget *no_functions, *stop, *figures;
  AdwStatusPage *check;

  CalorCollection *collection;
  CalorLiveSnapshot *snapshot;
  CalorWorker *job;
  guint tick_source;
  gint64 look_start_us, next_look_us;
};

G_DEFINE_FINAL_TYPE(CalorRunView, calor_run_view, ADW_TYPE_BIN)

static char *name_subject(CalorRunView *self)
{
  const CalorRunCommand *command = calor_collection_get_command(self->collection);
  guint n_ranks = self->snapshot ? self->snapshot->n_ranks : 0;

  if (command->system)
    return g_strdup_printf(_("%s on %s"), command->subject,
                           command->system + strlen(CALOR_ADDRESS_PREFIX));
  if (n_ranks > 0)
    return g_strdup_printf(ngettext("%s in %u rank", "%s in %u ranks", n_ranks), command->subject,
                           n_ranks);
  return g_strdup(command->subject);
}

static void show_state(CalorRunView *self)
{
  CalorCollectionState state = calor_collection_get_state(self->collection);
  gboolean is_paused = state == CALOR_COLLECTION_PAUSED;
  gboolean is_stopping = state >= CALOR_COLLECTION_STOPPING;
  const CalorRunCommand *command = calor_collection_get_command(self->collection);
  g_autofree char *subject = name_subject(self);
  g_autofree char *status =
      is_stopping && command->what != CALOR_WHAT_LAUNCH ? g_strdup(_("Completing the result…"))
      : is_stopping ? g_strdup_printf(_("Stopping %s…"), subject)
      : command->system && !self->snapshot
          ? g_strdup_printf(_("Connecting to profile %s…"), subject)
      : is_paused         ? g_strdup_printf(_("Paused: %s runs on, unmeasured"), subject)
      : command->is_check ? g_strdup_printf(_("Checking %s"), subject)
      : self->snapshot && self->snapshot->run > 0
          ? g_strdup_printf(_("Profiling %s, run %u"), subject, self->snapshot->run + 1)
          : g_strdup_printf(_("Profiling %s"), subject);

  gtk_label_set_text(self->status, status);
  adw_button_content_set_label(self->pause_content, is_paused ? _("Resume") : _("Pause"));
  adw_button_content_set_icon_name(self->pause_content, is_paused
                                                            ? "media-playback-start-symbolic"
                                                            : "media-playback-pause-symbolic");
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->pause), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 is_paused ? _("Resume") : _("Pause"), -1);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "run.pause", !is_stopping && !command->is_check);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "run.send", !is_stopping);
}

static void add_function_row(CalorRunView *self, int row)
{
  GtkWidget *name = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                                 PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL);
  GtkWidget *module = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                                   "max-width-chars", 12, NULL);
  GtkWidget *bar = g_object_new(GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *time = g_object_new(GTK_TYPE_LABEL, "xalign", 1.0, "width-chars", 7, NULL);

  gtk_widget_add_css_class(module, "dim-label");
  gtk_widget_add_css_class(time, "numeric");
  gtk_accessible_update_property(GTK_ACCESSIBLE(bar), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Share of CPU time"), -1);
  gtk_grid_attach(self->functions, name, NAME_COLUMN, row, 1, 1);
  gtk_grid_attach(self->functions, module, MODULE_COLUMN, row, 1, 1);
  gtk_grid_attach(self->functions, bar, BAR_COLUMN, row, 1, 1);
  gtk_grid_attach(self->functions, time, TIME_COLUMN, row, 1, 1);
}

static gpointer cell(CalorRunView *self, int column, int row)
{
  return gtk_grid_get_child_at(self->functions, column, row);
}

static void show_functions(CalorRunView *self)
{
  int n_rows = (int)self->snapshot->n_functions;

  while (cell(self, NAME_COLUMN, n_rows))
    gtk_grid_remove_row(self->functions, n_rows);
  for (int row = 0; row < n_rows; row++) {
    const CalorLiveFunction *function = &self->snapshot->functions[row];
    g_autofree char *time = calor_value_format(function->cpu_time_s, CALOR_UNIT_SECONDS);

    if (!cell(self, NAME_COLUMN, row))
      add_function_row(self, row);
    gtk_label_set_text(cell(self, NAME_COLUMN, row), function->name);
    gtk_label_set_text(cell(self, MODULE_COLUMN, row), function->module);
    gtk_progress_bar_set_fraction(cell(self, BAR_COLUMN, row), function->share);
    gtk_label_set_text(cell(self, TIME_COLUMN, row), time);
  }
  gtk_widget_set_visible(self->no_functions, n_rows == 0);
}

static void show_problems(CalorRunView *self)
{
  guint n_problems = self->snapshot->n_problems;
  g_autofree char *title =
      g_strdup_printf(ngettext("%u Problem So Far", "%u Problems So Far", n_problems), n_problems);

  if (n_problems > 0)
    adw_status_page_set_title(self->check, title);
}

static gpointer look(gpointer result_dir, GCancellable *cancellable, GError **error)
{
  return calor_live_snapshot_new(result_dir, cancellable, error);
}

static gboolean ends_paused(const CalorLiveSnapshot *snapshot)
{
  const GArray *pauses = snapshot->pauses;

  return pauses->len > 0
         && g_array_index(pauses, CalorTimeSpan, pauses->len - 1).end_ns >= snapshot->elapsed_ns;
}

/* An error only means that there is nothing to see yet; the end of the run reports real ones. */
static void on_looked(gpointer owner, gpointer output, const GError *error)
{
  CalorRunView *self = owner;
  gint64 now_us = g_get_monotonic_time();
  gboolean is_paused = calor_collection_get_state(self->collection) == CALOR_COLLECTION_PAUSED;

  self->next_look_us = now_us + MAX(MIN_REST_US, REST_FACTOR * (now_us - self->look_start_us));
  if (!output)
    return;
  g_clear_pointer(&self->snapshot, calor_live_snapshot_free);
  self->snapshot = output;
  show_functions(self);
  show_problems(self);
  show_state(self);
  gtk_widget_queue_draw(GTK_WIDGET(self->graph));
  /* -resume-after, the next run of -repeat and a command from a terminal change the state too. */
  if (ends_paused(self->snapshot) != is_paused)
    calor_collection_send(self->collection, "status");
}

static const CalorWorkerClass look_job = { look, on_looked, g_free,
                                           (GDestroyNotify)calor_live_snapshot_free };

static gboolean on_tick(gpointer data)
{
  CalorRunView *self = data;
  guint seconds = (guint)calor_collection_get_elapsed_s(self->collection);
  g_autofree char *clock = seconds < 3600 ? g_strdup_printf("%u:%02u", seconds / 60, seconds % 60)
                                          : g_strdup_printf("%u:%02u:%02u", seconds / 3600,
                                                            seconds / 60 % 60, seconds % 60);

  if (!g_str_equal(gtk_label_get_text(self->clock), clock))
    gtk_label_set_text(self->clock, clock);
  if (gtk_widget_get_mapped(data) && !calor_worker_is_busy(self->job)
      && g_get_monotonic_time() >= self->next_look_us) {
    self->look_start_us = g_get_monotonic_time();
    calor_worker_start(self->job,
                       g_strdup(calor_collection_get_command(self->collection)->result_dir));
  }
  return G_SOURCE_CONTINUE;
}

static void draw_graph(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  calor_cpu_graph_draw(area, cr, CALOR_RUN_VIEW(data)->snapshot);
}

static void on_answered(GtkWidget *self, const char *text)
{
  calor_show_toast(self, "%s", text);
}

GtkWidget *calor_run_view_new(CalorCollection *collection)
{
  CalorRunView *self = g_object_new(CALOR_TYPE_RUN_VIEW, NULL);
  g_autofree char *line = calor_run_command_format(calor_collection_get_command(collection));
  gboolean is_check = calor_collection_get_command(collection)->is_check;

  self->collection = g_object_ref(collection);
  self->tick_source = g_timeout_add(TICK_MS, on_tick, self);
  g_signal_connect_object(collection, "changed", G_CALLBACK(show_state), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(collection, "answered", G_CALLBACK(on_answered), self, G_CONNECT_SWAPPED);
  gtk_widget_set_visible(GTK_WIDGET(self->check), is_check);
  gtk_widget_set_visible(self->figures, !is_check);
  gtk_widget_set_visible(GTK_WIDGET(self->pause), !is_check);
  gtk_label_set_text(self->command_line, line);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->command_line), line);
  if (calor_collection_get_command(collection)->what != CALOR_WHAT_LAUNCH)
    gtk_widget_set_tooltip_text(self->stop, _("Stop Measuring and Show the Result (Shift+F5)"));
  show_state(self);
  return GTK_WIDGET(self);
}

static void send_action(GtkWidget *widget, const char *name, GVariant *command)
{
  calor_collection_send(CALOR_RUN_VIEW(widget)->collection, g_variant_get_string(command, NULL));
}

static void pause_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  CalorCollection *collection = CALOR_RUN_VIEW(widget)->collection;
  gboolean is_paused = calor_collection_get_state(collection) == CALOR_COLLECTION_PAUSED;

  calor_collection_send(collection, is_paused ? "resume" : "pause");
}

static gboolean calor_run_view_grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(CALOR_RUN_VIEW(widget)->pause));
}

static void calor_run_view_dispose(GObject *object)
{
  CalorRunView *self = CALOR_RUN_VIEW(object);

  g_clear_handle_id(&self->tick_source, g_source_remove);
  g_clear_pointer(&self->job, calor_worker_free);
  g_clear_pointer(&self->snapshot, calor_live_snapshot_free);
  g_clear_object(&self->collection);
  G_OBJECT_CLASS(calor_run_view_parent_class)->dispose(object);
}

static void calor_run_view_class_init(CalorRunViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_run_view_dispose;
  widget_class->grab_focus = calor_run_view_grab_focus;
  gtk_widget_class_install_action(widget_class, "run.send", "s", send_action);
  gtk_widget_class_install_action(widget_class, "run.pause", NULL, pause_action);

  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/run-view.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorRunView, clock);
  gtk_widget_class_bind_template_child(widget_class, CalorRunView, status);
  gtk_widget_class_bind_template_child(widget_class, CalorRunView, command_line);
  gtk_widget_class_bind_template_child(widget_class, CalorRunView, pause);
  gtk_widget_class_bind_template_child(widget_class, CalorRunView, pause_content);
  gtk_widget_class_bind_template_child(widget_class, CalorRunView, graph);
  gtk_widget_class_bind_template_child(widget_class, CalorRunView, functions);
  gtk_widget_class_bind_template_child(widget_class, CalorRunView, no_functions);
  gtk_widget_class_bind_template_child(widget_class, CalorRunView, stop);
  gtk_widget_class_bind_template_child(widget_class, CalorRunView, figures);
  gtk_widget_class_bind_template_child(widget_class, CalorRunView, check);
}

static void calor_run_view_init(CalorRunView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->job = calor_worker_new(&look_job, self);
  gtk_drawing_area_set_draw_func(self->graph, draw_graph, self, NULL);
  calor_palette_watch(GTK_WIDGET(self->graph));
}
