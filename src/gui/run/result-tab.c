#include "result-tab.h"

#include "banner.h"
#include "card.h"
#include "output-view.h"
#include "result-dir.h"
#include "result-page.h"
#include "run-history.h"
#include "run-view.h"

#include <glib/gi18n.h>

struct _CalorResultTab {
  AdwBin parent_instance;
  CalorBanner *banner;
  AdwBin *content, *output;
  AdwStatusPage *failure_page;

  GStrv dirs;
  char *stamp; /* of the results as they were loaded */
  CalorCollection *collection;
  CalorRunConfig *config;
  char *earlier_dir;
};

G_DEFINE_FINAL_TYPE(CalorResultTab, calor_result_tab, ADW_TYPE_BIN)

static guint changed_signal;

static void set_content(CalorResultTab *self, GtkWidget *content)
{
  adw_bin_set_child(self->content, content);
  if (gtk_widget_get_mapped(GTK_WIDGET(self)))
    gtk_widget_grab_focus(GTK_WIDGET(self));
}

static char *read_stamp(GStrv dirs)
{
  GString *stamp = g_string_new(NULL);

  for (; *dirs; dirs++) {
    g_autoptr(CalorManifest) manifest = calor_manifest_read(*dirs, NULL);

    if (manifest)
      g_string_append_printf(stamp, "%s %d", manifest->started, manifest->complete);
    g_string_append_c(stamp, '\n');
  }
  return g_string_free(stamp, FALSE);
}

static GtkWidget *load(CalorResultTab *self)
{
  g_free(self->stamp);
  self->stamp = read_stamp(self->dirs);

  GtkWidget *page = calor_result_page_new((const char *const *)self->dirs);
  set_content(self, page);
  return page;
}

void calor_result_tab_refresh(CalorResultTab *self)
{
  g_autofree char *stamp = read_stamp(self->dirs);

  if (self->stamp && !g_str_equal(stamp, self->stamp))
    load(self);
}

void calor_result_tab_set_dirs(CalorResultTab *self, const char *const *result_dirs)
{
  g_auto(GStrv) old_dirs = self->dirs;

  self->dirs = g_strdupv((char **)result_dirs);
  load(self);
  g_signal_emit(self, changed_signal, 0);
}

void calor_result_tab_follow_earlier(CalorResultTab *self, const char *old_dir, const char *new_dir)
{
  GtkWidget *content = adw_bin_get_child(self->content);

  if (g_strcmp0(self->earlier_dir, old_dir) != 0)
    return;
  g_free(self->earlier_dir);
  self->earlier_dir = g_strdup(new_dir);
  if (CALOR_IS_RESULT_PAGE(content))
    calor_result_page_offer_comparison(CALOR_RESULT_PAGE(content), new_dir);
}

GtkWidget *calor_result_tab_new(const char *const *result_dirs)
{
  CalorResultTab *self = g_object_new(CALOR_TYPE_RESULT_TAB, NULL);

  calor_result_tab_set_dirs(self, result_dirs);
  return GTK_WIDGET(self);
}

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
  set_content(self, GTK_WIDGET(self->failure_page));
}

static void show_result(CalorResultTab *self, const char *failure)
{
  GtkWidget *page = load(self);

  calor_run_history_add(self->dirs[0], self->config);
  calor_banner_show(self->banner, CALOR_BANNER_ERROR, failure);
  if (calor_collection_has_orphans(self->collection))
    calor_banner_set_button(self->banner, _("End the Application"), NULL, NULL);
  if (self->earlier_dir && calor_result_dir_is_result(self->earlier_dir)
      && calor_collection_get_state(self->collection) == CALOR_COLLECTION_DONE)
    calor_result_page_offer_comparison(CALOR_RESULT_PAGE(page), self->earlier_dir);
}

static void on_collection_changed(CalorResultTab *self)
{
  if (calor_collection_has_ended(self->collection)) {
    g_autofree char *failure = describe_failure(self->collection);

    gtk_widget_set_visible(GTK_WIDGET(self->output),
                           calor_collection_get_state(self->collection) != CALOR_COLLECTION_DONE);
    if (calor_result_dir_is_result(self->dirs[0]))
      show_result(self, failure);
    else
      show_failure(self, failure);
  }
  g_signal_emit(self, changed_signal, 0);
}

static void on_end_orphans_clicked(CalorResultTab *self)
{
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

const char *const *calor_result_tab_get_dirs(CalorResultTab *self)
{
  return (const char *const *)self->dirs;
}

void calor_result_tab_show(CalorResultTab *self, const char *view, const char *function)
{
  GtkWidget *content = adw_bin_get_child(self->content);

  if (CALOR_IS_RESULT_PAGE(content))
    calor_result_page_show(CALOR_RESULT_PAGE(content), view, function);
}

CalorCollection *calor_result_tab_get_collection(CalorResultTab *self)
{
  return self->collection;
}

const CalorRunConfig *calor_result_tab_get_config(CalorResultTab *self)
{
  return self->config;
}

gboolean calor_result_tab_is_running(CalorResultTab *self)
{
  return self->collection && !calor_collection_has_ended(self->collection);
}

gboolean calor_result_tab_has_failed(CalorResultTab *self)
{
  return adw_bin_get_child(self->content) == GTK_WIDGET(self->failure_page);
}

gboolean calor_result_tab_get_show_output(CalorResultTab *self)
{
  return gtk_widget_get_visible(GTK_WIDGET(self->output));
}

void calor_result_tab_set_show_output(CalorResultTab *self, gboolean show)
{
  gtk_widget_set_visible(GTK_WIDGET(self->output), show && self->collection);
  g_signal_emit(self, changed_signal, 0);
}

void calor_result_tab_control(CalorResultTab *self, const char *command)
{
  GtkWidget *content = adw_bin_get_child(self->content);

  if (g_str_equal(command, "pause"))
    gtk_widget_activate_action(content, "run.pause", NULL);
  else
    gtk_widget_activate_action(content, "run.send", "s", command);
}

static gboolean calor_result_tab_grab_focus(GtkWidget *widget)
{
  GtkWidget *content = adw_bin_get_child(CALOR_RESULT_TAB(widget)->content);

  return gtk_widget_grab_focus(content) || gtk_widget_child_focus(content, GTK_DIR_TAB_FORWARD);
}

static void calor_result_tab_finalize(GObject *object)
{
  CalorResultTab *self = CALOR_RESULT_TAB(object);

  g_strfreev(self->dirs);
  g_free(self->stamp);
  g_clear_object(&self->collection);
  g_clear_pointer(&self->config, calor_run_config_free);
  g_free(self->earlier_dir);
  G_OBJECT_CLASS(calor_result_tab_parent_class)->finalize(object);
}

static void calor_result_tab_class_init(CalorResultTabClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->finalize = calor_result_tab_finalize;
  widget_class->grab_focus = calor_result_tab_grab_focus;
  changed_signal = g_signal_new("changed", CALOR_TYPE_RESULT_TAB, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);

  g_type_ensure(CALOR_TYPE_BANNER);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/result-tab.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorResultTab, banner);
  gtk_widget_class_bind_template_child(widget_class, CalorResultTab, content);
  gtk_widget_class_bind_template_child(widget_class, CalorResultTab, output);
  gtk_widget_class_bind_template_child(widget_class, CalorResultTab, failure_page);
  gtk_widget_class_bind_template_callback(widget_class, on_end_orphans_clicked);
}

static void calor_result_tab_init(CalorResultTab *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
