#include "result-tab-private.h"

#include "import-format.h"
#include "job.h"
#include "result-import.h"
#include "result-name.h"
#include "result-page.h"
#include "wording.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE(CalorResultTab, calor_result_tab, ADW_TYPE_BIN)

static guint changed_signal;

void calor_result_tab_emit_changed(CalorResultTab *self)
{
  g_signal_emit(self, changed_signal, 0);
}

void calor_result_tab_set_content(CalorResultTab *self, GtkWidget *content)
{
  adw_bin_set_child(self->content, content);
  if (gtk_widget_get_mapped(GTK_WIDGET(self)))
    gtk_widget_grab_focus(GTK_WIDGET(self));
}

static char *read_stamp(GStrv paths)
{
  GString *stamp = g_string_new(NULL);

  for (; *paths; paths++) {
    g_autoptr(CalorManifest) manifest = calor_result_read_manifest(*paths, NULL);
    g_autoptr(GArray) ranks = manifest && manifest->rank >= 0 ? calor_job_list(*paths) : NULL;

    if (manifest)
      g_string_append_printf(stamp, "%s %s %d %u", *paths, manifest->started, manifest->complete,
                             ranks ? ranks->len : 0);
    g_string_append_c(stamp, '\n');
  }
  return g_string_free(stamp, FALSE);
}

/* Takes the paths. What is loaded stays if they are as they were. */
static void show_paths(CalorResultTab *self, GStrv paths)
{
  g_autofree char *stamp = read_stamp(paths);

  g_strfreev(self->paths);
  self->paths = paths;
  if (g_strcmp0(stamp, self->stamp) == 0)
    return;
  g_free(self->stamp);
  self->stamp = g_steal_pointer(&stamp);
  calor_result_tab_set_content(self, calor_result_page_new((const char *const *)paths));
}

static gpointer make_copies(gpointer input, GCancellable *cancellable, GError **error)
{
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();

  for (char **name = input; *name; name++) {
    g_autofree char *path = calor_result_localize(*name, cancellable, error);

    if (!path)
      return NULL;
    g_strv_builder_add(paths, path);
  }
  return g_strv_builder_end(paths);
}

static void on_copies_made(gpointer owner, gpointer output, const GError *error)
{
  CalorResultTab *self = owner;
  g_autofree char *view = g_steal_pointer(&self->wanted_view);
  g_autofree char *function = g_steal_pointer(&self->wanted_function);
  g_autofree char *failure = error ? calor_sentence_new(error->message) : NULL;
  g_autofree char *markup = error ? g_markup_escape_text(failure, -1) : NULL;

  calor_banner_show(self->banner, CALOR_BANNER_WARNING, self->stamp ? failure : NULL);
  if (output) {
    show_paths(self, output);
    calor_result_tab_show(self, view, function);
  } else if (!self->stamp) {
    adw_status_page_set_description(self->unopened_page, markup);
    calor_result_tab_set_content(self, GTK_WIDGET(self->unopened_page));
  }
  calor_result_tab_emit_changed(self);
}

static const CalorWorkerClass copy_class = { make_copies, on_copies_made,
                                             (GDestroyNotify)g_strfreev,
                                             (GDestroyNotify)g_strfreev };

/* NULL when the results can be read as they are. */
static const char *name_preparation(char **dirs)
{
  static const struct {
    gboolean (*applies)(const char *name);
    const char *title;
  } preparations[] = {
    { calor_result_is_remote, N_("Fetching the Result…") },
    { calor_is_importable, N_("Importing…") },
    { calor_result_needs_copy, N_("Unpacking the Archive…") },
    { calor_result_is_deferred, N_("Resolving Symbols…") },
  };

  for (gsize i = 0; i < G_N_ELEMENTS(preparations); i++) {
    for (char **dir = dirs; *dir; dir++) {
      if (preparations[i].applies(*dir))
        return _(preparations[i].title);
    }
  }
  return NULL;
}

void calor_result_tab_load(CalorResultTab *self)
{
  const char *title = name_preparation(self->dirs);

  if (!title) {
    show_paths(self, g_strdupv(self->dirs));
    return;
  }
  adw_status_page_set_title(self->waiting_page, title);
  if (!self->stamp)
    calor_result_tab_set_content(self, GTK_WIDGET(self->waiting_page));
  calor_worker_start(self->copy_worker, g_strdupv(self->dirs));
}

void calor_result_tab_refresh(CalorResultTab *self)
{
  if (self->stamp || adw_bin_get_child(self->content) == GTK_WIDGET(self->unopened_page))
    calor_result_tab_load(self);
}

void calor_result_tab_set_dirs(CalorResultTab *self, const char *const *result_dirs)
{
  g_auto(GStrv) old_dirs = self->dirs;

  self->dirs = g_strdupv((char **)result_dirs);
  g_clear_pointer(&self->stamp, g_free);
  calor_result_tab_load(self);
  calor_result_tab_emit_changed(self);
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

const char *const *calor_result_tab_get_dirs(CalorResultTab *self)
{
  return (const char *const *)self->dirs;
}

CalorSession *calor_result_tab_get_session(CalorResultTab *self)
{
  GtkWidget *content = adw_bin_get_child(self->content);

  return CALOR_IS_RESULT_PAGE(content) ? calor_result_page_get_session(CALOR_RESULT_PAGE(content))
                                       : NULL;
}

const char *const *calor_result_tab_get_paths(CalorResultTab *self)
{
  return self->stamp ? (const char *const *)self->paths : NULL;
}

void calor_result_tab_show(CalorResultTab *self, const char *view, const char *function)
{
  GtkWidget *content = adw_bin_get_child(self->content);

  if (CALOR_IS_RESULT_PAGE(content)) {
    calor_result_page_show(CALOR_RESULT_PAGE(content), view, function);
    return;
  }
  g_free(self->wanted_view);
  g_free(self->wanted_function);
  self->wanted_view = g_strdup(view);
  self->wanted_function = g_strdup(function);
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
  const CalorBatchReport *batch = calor_result_tab_get_batch(self);

  return adw_bin_get_child(self->content) == GTK_WIDGET(self->failure_page)
         || (batch && batch->phase == CALOR_PHASE_REFUSED);
}

gboolean calor_result_tab_has_output(CalorResultTab *self)
{
  return adw_bin_get_child(self->output) != NULL;
}

gboolean calor_result_tab_get_show_output(CalorResultTab *self)
{
  return gtk_widget_get_visible(GTK_WIDGET(self->output));
}

void calor_result_tab_set_show_output(CalorResultTab *self, gboolean show)
{
  gtk_widget_set_visible(GTK_WIDGET(self->output), show && calor_result_tab_has_output(self));
  g_signal_emit(self, changed_signal, 0);
}

void calor_result_tab_control(CalorResultTab *self, const char *command)
{
  GtkWidget *content = adw_bin_get_child(self->content);

  if (CALOR_IS_BATCH_VIEW(content) && g_str_equal(command, "stop"))
    gtk_widget_activate_action(content, "batch.cancel", NULL);
  else if (g_str_equal(command, "pause"))
    gtk_widget_activate_action(content, "run.pause", NULL);
  else
    gtk_widget_activate_action(content, "run.send", "s", command);
}

static gboolean calor_result_tab_grab_focus(GtkWidget *widget)
{
  GtkWidget *content = adw_bin_get_child(CALOR_RESULT_TAB(widget)->content);

  return gtk_widget_grab_focus(content) || gtk_widget_child_focus(content, GTK_DIR_TAB_FORWARD);
}

static void calor_result_tab_dispose(GObject *object)
{
  g_clear_pointer(&CALOR_RESULT_TAB(object)->copy_worker, calor_worker_free);
  G_OBJECT_CLASS(calor_result_tab_parent_class)->dispose(object);
}

static void calor_result_tab_finalize(GObject *object)
{
  CalorResultTab *self = CALOR_RESULT_TAB(object);

  g_strfreev(self->dirs);
  g_strfreev(self->paths);
  g_free(self->stamp);
  g_free(self->wanted_view);
  g_free(self->wanted_function);
  g_clear_object(&self->collection);
  g_clear_pointer(&self->config, calor_run_config_free);
  g_free(self->earlier_dir);
  G_OBJECT_CLASS(calor_result_tab_parent_class)->finalize(object);
}

static void calor_result_tab_class_init(CalorResultTabClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_result_tab_dispose;
  G_OBJECT_CLASS(class)->finalize = calor_result_tab_finalize;
  widget_class->grab_focus = calor_result_tab_grab_focus;
  changed_signal = g_signal_new("changed", CALOR_TYPE_RESULT_TAB, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
  g_signal_new("job-ended", CALOR_TYPE_RESULT_TAB, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);

  g_type_ensure(CALOR_TYPE_BANNER);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/result-tab.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorResultTab, banner);
  gtk_widget_class_bind_template_child(widget_class, CalorResultTab, content);
  gtk_widget_class_bind_template_child(widget_class, CalorResultTab, output);
  gtk_widget_class_bind_template_child(widget_class, CalorResultTab, failure_page);
  gtk_widget_class_bind_template_child(widget_class, CalorResultTab, waiting_page);
  gtk_widget_class_bind_template_child(widget_class, CalorResultTab, unopened_page);
  gtk_widget_class_bind_template_callback(widget_class, calor_result_tab_end_orphans);
  gtk_widget_class_bind_template_callback(widget_class, calor_result_tab_load);
}

static void calor_result_tab_init(CalorResultTab *self)
{
  self->copy_worker = calor_worker_new(&copy_class, self);
  gtk_widget_init_template(GTK_WIDGET(self));
}
