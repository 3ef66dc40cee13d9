#include "batch-view.h"

#include "dialogs.h"
#include "widget-class.h"
#include "widgets.h"
#include "wording.h"
#include "worker.h"

#include <glib/gi18n.h>

/* Slurm is asked less often the longer nothing happens, since all of a cluster's users share it. */
enum {
  MIN_REST_MS = 1000,
  MAX_REST_MS = 30000,
  REST_GROWTH_PERCENT = 120,
};

struct _CalorBatchView {
  AdwBin parent_instance;
  AdwStatusPage *page;
  GtkLabel *failure, *facts;
  GtkWidget *cancel, *retry, *configure, *forget;

  char *result_dir;
  CalorBatchLink *link;
  CalorBatchReport *report;
  CalorWorker *worker;
  guint rest_source, rest_ms;
  gboolean is_cancelling;
};

G_DEFINE_FINAL_TYPE(CalorBatchView, calor_batch_view, ADW_TYPE_BIN)

static guint changed_signal;

/* Each takes the job's number. */
static const struct {
  const char *title, *remedy;
} states[] = {
  [CALOR_BATCH_PENDING] = { N_("Job %s Waits in the Queue") },
  [CALOR_BATCH_RUNNING] = { N_("Job %s Is Running") },
  [CALOR_BATCH_COMPLETED] = { N_("Job %s Has Ended") },
  [CALOR_BATCH_FAILED] = { N_("Job %s Failed"), N_("Job %s failed, and this is what it had "
                                                   "collected. Its output may say why.") },
  [CALOR_BATCH_CANCELLED] = { N_("Job %s Was Cancelled"),
                              N_("Job %s was cancelled, and this is what it had collected.") },
  [CALOR_BATCH_TIMED_OUT] = { N_("Job %s Reached Its Time Limit"),
                              N_("Job %s reached its time limit, and this is what it had "
                                 "collected. For the rest, raise the limit in the job script.") },
  [CALOR_BATCH_ENDED] = { N_("Job %s Has Ended") },
};

static char *tell_of_job(const char *text, const CalorBatchReport *report)
{
  GString *told = g_string_new(_(text));

  g_string_replace(told, "%s", report->id, 1);
  return g_string_free(told, FALSE);
}

char *calor_batch_report_find_warning(const CalorBatchReport *report)
{
  const char *remedy = states[report->state].remedy;

  return remedy ? tell_of_job(remedy, report) : NULL;
}

static char *make_title(CalorBatchView *self)
{
  const CalorBatchReport *report = self->report;

  if (report->phase == CALOR_PHASE_SUBMITTING)
    return g_strdup(_("Submitting the Job…"));
  if (report->phase == CALOR_PHASE_REFUSED)
    return g_strdup(_("The Job Was Not Submitted"));
  if (report->is_foreign)
    return g_strdup_printf(_("Follow Job %s?"), report->id);
  if (!report->id)
    return g_strdup(report->failure ? _("The Job Cannot Be Found") : _("Asking Slurm…"));
  if (report->phase != CALOR_PHASE_IN_SLURM || !(report->failure || self->is_cancelling))
    return tell_of_job(states[report->state].title, report);
  return g_strdup_printf(report->failure ? _("No News of Job %s") : _("Cancelling Job %s…"),
                         report->id);
}

static const char *find_advice(const CalorBatchReport *report)
{
  if (report->is_foreign)
    return _("It was not submitted from your window. Following it logs in to its host, if it has "
             "one, and fetches its result.");
  if (report->failure && report->phase == CALOR_PHASE_IN_SLURM && report->id)
    return report->needs_user ? _("The job goes on. Mend this, and press Try Again.")
                              : _("The job goes on, and Calor keeps asking.");
  if (report->phase == CALOR_PHASE_IN_SLURM && report->id)
    return _("Its result opens here when it ends. You may close the window meanwhile.");
  if (report->phase == CALOR_PHASE_FETCHING)
    return report->failure ? _("Its result has not arrived. Mend this, and press Try Again.")
                           : _("Fetching its result…");
  if (report->phase == CALOR_PHASE_EMPTY && report->state == CALOR_BATCH_CANCELLED)
    return _("It had collected nothing.");
  if (report->phase == CALOR_PHASE_EMPTY)
    return _("It left no result. Read its output, and check that the nodes see the folder that "
             "it is in.");
  return "";
}

static void show_facts(CalorBatchView *self)
{
  const CalorBatchReport *report = self->report;
  g_autoptr(GString) text = g_string_new(NULL);

  if (report->detail && *report->detail)
    g_string_append_printf(text, "Slurm: %s\n", report->detail);
  if (report->output_path)
    g_string_append_printf(text, "%s%s%s", report->host ? report->host : "",
                           report->host ? ":" : "", report->output_path);
  gtk_label_set_text(self->facts, text->str);
  gtk_widget_set_visible(GTK_WIDGET(self->facts), text->len > 0);
}

static void show_report(CalorBatchView *self)
{
  const CalorBatchReport *report = self->report;
  gboolean is_over = report->phase == CALOR_PHASE_REFUSED || report->phase == CALOR_PHASE_EMPTY;
  g_autofree char *title = make_title(self);
  g_autofree char *failure = report->failure ? calor_sentence_new(report->failure) : NULL;

  adw_status_page_set_icon_name(self->page, is_over || failure ? "dialog-warning-symbolic"
                                                               : "network-server-symbolic");
  adw_status_page_set_title(self->page, title);
  adw_status_page_set_description(self->page, find_advice(report));
  show_facts(self);
  calor_label_show(self->failure, failure);
  gtk_widget_set_visible(self->cancel, report->phase == CALOR_PHASE_IN_SLURM && report->id
                                           && !report->is_foreign);
  gtk_widget_set_visible(self->retry, report->is_foreign || report->phase == CALOR_PHASE_EMPTY
                                          || (failure && report->phase != CALOR_PHASE_REFUSED));
  gtk_button_set_label(GTK_BUTTON(self->retry), report->is_foreign ? _("F_ollow")
                                                : failure          ? _("_Try Again")
                                                                   : _("_Look Again"));
  gtk_widget_set_visible(self->configure, is_over);
  gtk_widget_set_visible(self->forget, gtk_widget_get_visible(self->retry));
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "batch.cancel",
                                gtk_widget_get_visible(self->cancel) && !self->is_cancelling);
}

typedef struct {
  CalorBatchLink *link;
  CalorBatchStep step;
} Request;

static void request_free(gpointer data)
{
  calor_batch_link_unref(((Request *)data)->link);
  g_free(data);
}

static void start(CalorBatchView *self, CalorBatchStep step)
{
  Request request = { calor_batch_link_ref(self->link), step };

  g_clear_handle_id(&self->rest_source, g_source_remove);
  calor_worker_start(self->worker, g_memdup2(&request, sizeof request));
}

static void on_rested(gpointer data)
{
  CalorBatchView *self = data;

  self->rest_source = 0;
  start(self, CALOR_STEP_ASK);
}

static gpointer take_step(gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;

  return calor_batch_step_take(request->link, request->step, cancellable);
}

static void on_reported(gpointer owner, gpointer output, const GError *error)
{
  CalorBatchView *self = owner;
  CalorBatchReport *report = output;

  self->rest_ms = report->state != self->report->state ? MIN_REST_MS
                  : report->failure                    ? MAX_REST_MS
                                    : MIN(self->rest_ms * REST_GROWTH_PERCENT / 100, MAX_REST_MS);
  self->is_cancelling &= !report->failure;
  calor_batch_report_free(self->report);
  self->report = report;
  if (report->phase == CALOR_PHASE_FETCHING && !report->failure)
    start(self, CALOR_STEP_FETCH);
  else if (report->phase == CALOR_PHASE_IN_SLURM && !report->needs_user)
    self->rest_source = g_timeout_add_once(self->rest_ms, on_rested, self);
  show_report(self);
  g_signal_emit(self, changed_signal, 0);
}

static const CalorWorkerClass step_class = { take_step, on_reported, request_free,
                                             (GDestroyNotify)calor_batch_report_free };

GtkWidget *calor_batch_view_new(const char *result_dir, CalorRunCommand *command,
                                const CalorRunConfig *config)
{
  CalorBatchView *self = g_object_new(CALOR_TYPE_BATCH_VIEW, NULL);

  self->result_dir = g_strdup(result_dir);
  self->link = calor_batch_link_new(result_dir, command, config);
  self->report = g_new0(CalorBatchReport, 1);
  self->report->phase = command ? CALOR_PHASE_SUBMITTING : CALOR_PHASE_IN_SLURM;
  self->worker = calor_worker_new(&step_class, self);
  self->rest_ms = MIN_REST_MS;
  start(self, command ? CALOR_STEP_SUBMIT : CALOR_STEP_ASK);
  show_report(self);
  return GTK_WIDGET(self);
}

const CalorBatchReport *calor_batch_view_get_report(CalorBatchView *self)
{
  return self->report;
}

static void on_cancel_confirmed(CalorBatchView *self)
{
  if (!self->worker || self->report->phase != CALOR_PHASE_IN_SLURM)
    return;
  self->is_cancelling = TRUE;
  self->rest_ms = MIN_REST_MS;
  start(self, CALOR_STEP_CANCEL);
  show_report(self);
}

static void cancel_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  AdwMessageDialog *dialog = calor_question_new(
      widget, _("Cancel the Job?"),
      _("It loses its place in the queue, or is ended. What it has collected so far is kept."),
      _("Cancel _Job"), ADW_RESPONSE_DESTRUCTIVE);

  adw_message_dialog_set_response_label(dialog, "cancel", _("_Keep It"));
  g_signal_connect_object(dialog, "response::accept", G_CALLBACK(on_cancel_confirmed), widget,
                          G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
}

static void retry_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  CalorBatchView *self = CALOR_BATCH_VIEW(widget);

  self->rest_ms = MIN_REST_MS;
  g_clear_pointer(&self->report->failure, g_free);
  if (self->report->phase == CALOR_PHASE_EMPTY)
    self->report->phase = CALOR_PHASE_FETCHING;
  self->report->is_foreign = FALSE;
  start(self, CALOR_STEP_RETRY);
  show_report(self);
}

static void forget_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  gtk_widget_activate_action(widget, "win.forget-job", "s", CALOR_BATCH_VIEW(widget)->result_dir);
}

static void calor_batch_view_dispose(GObject *object)
{
  CalorBatchView *self = CALOR_BATCH_VIEW(object);

  g_clear_handle_id(&self->rest_source, g_source_remove);
  g_clear_pointer(&self->worker, calor_worker_free);
  g_clear_pointer(&self->link, calor_batch_link_unref);
  g_clear_pointer(&self->report, calor_batch_report_free);
  g_clear_pointer(&self->result_dir, g_free);
  G_OBJECT_CLASS(calor_batch_view_parent_class)->dispose(object);
}

static void calor_batch_view_class_init(CalorBatchViewClass *class)
{
  static const CalorAction actions[] = {
    { "batch.cancel", cancel_action },
    { "batch.forget", forget_action },
    { "batch.retry", retry_action },
  };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_batch_view_dispose;
  changed_signal = g_signal_new("changed", CALOR_TYPE_BATCH_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
  calor_widget_class_add_actions(widget_class, actions, G_N_ELEMENTS(actions));
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/batch-view.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorBatchView, page);
  gtk_widget_class_bind_template_child(widget_class, CalorBatchView, failure);
  gtk_widget_class_bind_template_child(widget_class, CalorBatchView, facts);
  gtk_widget_class_bind_template_child(widget_class, CalorBatchView, cancel);
  gtk_widget_class_bind_template_child(widget_class, CalorBatchView, retry);
  gtk_widget_class_bind_template_child(widget_class, CalorBatchView, configure);
  gtk_widget_class_bind_template_child(widget_class, CalorBatchView, forget);
}

static void calor_batch_view_init(CalorBatchView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
