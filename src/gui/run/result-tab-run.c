/* A result's tab while a run or a batch job makes that result. */
#include "result-tab-private.h"

#include "job.h"
#include "output-view.h"
#include "result-info.h"
#include "result-name.h"
#include "result-page.h"
#include "run-history.h"
#include "run-view.h"
#include "shell-words.h"
#include "wording.h"

#include <glib/gi18n.h>

static char *describe_failure(CalorCollection *collection)
{
  const char *failure = calor_collection_get_failure(collection);

  if (calor_collection_get_state(collection) == CALOR_COLLECTION_DIED)
    return g_strdup_printf(_("The collector died (%s). If it ran out of memory, set a longer "
                             "sampling interval or a duration, and run again."),
                           failure);
  return failure ? calor_sentence_new(failure) : NULL;
}

static void show_failure(CalorResultTab *self, const char *failure)
{
  g_autofree char *markup =
      g_markup_escape_text(failure ? failure : _("The result’s folder is gone."), -1);

  adw_status_page_set_description(self->failure_page, markup);
  calor_result_tab_set_content(self, GTK_WIDGET(self->failure_page));
}

static void offer_comparison(CalorResultTab *self)
{
  if (self->earlier_dir && calor_job_exists(self->earlier_dir))
    calor_result_page_offer_comparison(CALOR_RESULT_PAGE(adw_bin_get_child(self->content)),
                                       self->earlier_dir);
}

/* After a lost connection, the collector names the result that has stayed on the host. */
static void offer_remains(CalorResultTab *self)
{
  const char *failure = calor_collection_get_failure(self->collection);
  const char *option = failure ? g_strrstr(failure, " -r ") : NULL;
  g_auto(GStrv) words = option ? calor_words_split(option + strlen(" -r "), NULL) : NULL;

  if (words && words[0] && calor_result_is_remote(words[0])
      && calor_collection_get_command(self->collection)->system)
    calor_banner_set_button(self->banner, _("Fetch All of It"), "win.open",
                            g_variant_new_string(words[0]));
}

static void show_result(CalorResultTab *self, const char *failure)
{
  calor_result_tab_load(self);
  calor_run_history_add(self->dirs[0], self->config);
  calor_banner_show(self->banner, CALOR_BANNER_ERROR, failure);
  if (calor_collection_has_orphans(self->collection))
    calor_banner_set_button(self->banner, _("End the Application"), NULL, NULL);
  offer_remains(self);
  if (calor_collection_get_state(self->collection) == CALOR_COLLECTION_DONE)
    offer_comparison(self);
}

static void on_collection_changed(CalorResultTab *self)
{
  if (calor_collection_has_ended(self->collection)) {
    g_autofree char *failure = describe_failure(self->collection);

    gtk_widget_set_visible(GTK_WIDGET(self->output),
                           calor_collection_get_state(self->collection) != CALOR_COLLECTION_DONE);
    if (calor_job_exists(self->dirs[0]))
      show_result(self, failure);
    else
      show_failure(self, failure);
  }
  calor_result_tab_emit_changed(self);
}

void calor_result_tab_end_orphans(CalorResultTab *self)
{
  if (calor_collection_get_state(self->collection) != CALOR_COLLECTION_DIED)
    return;
  calor_collection_end_orphans(self->collection);
  calor_banner_set_button(self->banner, NULL, NULL, NULL);
}

GtkWidget *calor_result_tab_new_for_run(CalorCollection *collection, const CalorRunConfig *config,
                                        const char *earlier_dir)
{
  CalorResultTab *self = g_object_new(CALOR_TYPE_RESULT_TAB, NULL);

  self->dirs = g_strdupv((char *[]){ calor_collection_get_command(collection)->result_dir, NULL });
  self->collection = g_object_ref(collection);
  self->config = calor_run_config_copy(config);
  self->earlier_dir = g_strdup(earlier_dir);
  adw_bin_set_child(self->content, calor_run_view_new(collection));
  adw_bin_set_child(self->output, calor_output_view_new(collection));
  gtk_widget_show(GTK_WIDGET(self->output));
  g_signal_connect_object(collection, "changed", G_CALLBACK(on_collection_changed), self,
                          G_CONNECT_SWAPPED);
  return GTK_WIDGET(self);
}

static void on_batch_changed(CalorResultTab *self, CalorBatchView *view)
{
  const CalorBatchReport *report = calor_batch_view_get_report(view);

  if (report->output && *report->output) {
    if (!adw_bin_get_child(self->output)) {
      adw_bin_set_child(self->output, calor_output_view_new(NULL));
      gtk_widget_show(GTK_WIDGET(self->output));
    }
    calor_output_view_set_text(CALOR_OUTPUT_VIEW(adw_bin_get_child(self->output)), report->output);
  }
  if (report->phase == CALOR_PHASE_ARRIVED) {
    g_autoptr(CalorResultInfo) info = calor_result_info_new(self->dirs[0]);
    /* Slurm calls exit code 8 a failure. A check's own view says whether it finished. */
    gboolean may_have_problems = report->state == CALOR_BATCH_FAILED && info->is_check;
    g_autofree char *warning = may_have_problems ? NULL : calor_batch_report_find_warning(report);

    gtk_widget_set_visible(GTK_WIDGET(self->output),
                           report->state == CALOR_BATCH_FAILED && adw_bin_get_child(self->output));
    calor_banner_show(self->banner, CALOR_BANNER_WARNING, warning);
    calor_result_tab_load(self);
    if (!warning)
      offer_comparison(self);
  }
  calor_result_tab_emit_changed(self);
  if (report->phase >= CALOR_PHASE_EMPTY)
    g_signal_emit_by_name(self, "job-ended");
}

GtkWidget *calor_result_tab_new_for_batch(const char *result_dir, CalorRunCommand *command,
                                          const CalorRunConfig *config, const char *earlier_dir)
{
  CalorResultTab *self = g_object_new(CALOR_TYPE_RESULT_TAB, NULL);

  self->dirs = g_strdupv((char *[]){ (char *)result_dir, NULL });
  self->config = config ? calor_run_config_copy(config) : NULL;
  self->earlier_dir = g_strdup(earlier_dir);

  GtkWidget *view = calor_batch_view_new(self->dirs[0], command, config);
  g_signal_connect_object(view, "changed", G_CALLBACK(on_batch_changed), self, G_CONNECT_SWAPPED);
  adw_bin_set_child(self->content, view);
  return GTK_WIDGET(self);
}

const CalorBatchReport *calor_result_tab_get_batch(CalorResultTab *self)
{
  GtkWidget *content = adw_bin_get_child(self->content);

  return CALOR_IS_BATCH_VIEW(content) ? calor_batch_view_get_report(CALOR_BATCH_VIEW(content))
                                      : NULL;
}
