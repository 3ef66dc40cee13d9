#include "project.h"

#include "worker.h"

#include <glib/gi18n.h>
#include <unistd.h>

/* A new result's folder appears a moment before its manifest. */
enum {
  SETTLE_MS = 700
};

struct _CalorProject {
  GObject parent_instance;
  char *dir, *name;
  GPtrArray *results;
  CalorWorker *job;
  GFileMonitor *monitor;
  guint settle_source;
};

G_DEFINE_FINAL_TYPE(CalorProject, calor_project, G_TYPE_OBJECT)

static guint changed_signal;

static gpointer list_results(gpointer dir, GCancellable *cancellable, GError **error)
{
  return calor_result_info_list(dir);
}

static gboolean are_same(const GPtrArray *a, const GPtrArray *b)
{
  for (guint i = 0; a->len == b->len && i < a->len; i++) {
    const CalorResultInfo *first = a->pdata[i], *second = b->pdata[i];

    if (!g_str_equal(first->path, second->path) || !g_str_equal(first->details, second->details))
      return FALSE;
  }
  return a->len == b->len;
}

static void on_results_listed(gpointer owner, gpointer output, const GError *error)
{
  CalorProject *self = owner;
  g_autoptr(GPtrArray) results = output;

  if (are_same(self->results, results))
    return;
  g_ptr_array_unref(self->results);
  self->results = g_steal_pointer(&results);
  g_signal_emit(self, changed_signal, 0);
}

static const CalorWorkerClass list_job = { list_results, on_results_listed, g_free,
                                           (GDestroyNotify)g_ptr_array_unref };

void calor_project_refresh(CalorProject *self)
{
  calor_worker_start(self->job, g_strdup(self->dir));
}

static void on_settled(gpointer data)
{
  CalorProject *self = data;

  self->settle_source = 0;
  calor_project_refresh(self);
}

static void on_folder_changed(CalorProject *self)
{
  if (!self->settle_source)
    self->settle_source = g_timeout_add_once(SETTLE_MS, on_settled, self);
}

CalorProject *calor_project_new(const char *dir)
{
  CalorProject *self = g_object_new(CALOR_TYPE_PROJECT, NULL);
  g_autoptr(GFile) folder = g_file_new_for_path(dir);

  self->dir = g_strdup(dir);
  self->name = g_filename_display_basename(dir);
  self->monitor = g_file_monitor_directory(folder, G_FILE_MONITOR_NONE, NULL, NULL);
  if (self->monitor)
    g_signal_connect_object(self->monitor, "changed", G_CALLBACK(on_folder_changed), self,
                            G_CONNECT_SWAPPED);
  calor_project_refresh(self);
  return self;
}

const char *calor_project_get_dir(CalorProject *self)
{
  return self->dir;
}

const char *calor_project_get_name(CalorProject *self)
{
  return self->name;
}

GPtrArray *calor_project_get_results(CalorProject *self)
{
  return self->results;
}

char *calor_project_check_writable(const char *dir)
{
  if (access(dir, W_OK | X_OK) == 0)
    return NULL;
  if (!g_file_test(dir, G_FILE_TEST_IS_DIR))
    return g_strdup_printf(_("The project folder %s is gone. Make a new project."), dir);
  return g_strdup_printf(_("The project folder %s is read-only. Its results open, but a new one "
                           "cannot be stored: make the folder writable, or make a new project."),
                         dir);
}

char *calor_projects_default_dir(void)
{
  return g_build_filename(g_get_home_dir(), "calor-projects", NULL);
}

static void calor_project_finalize(GObject *object)
{
  CalorProject *self = CALOR_PROJECT(object);

  g_clear_handle_id(&self->settle_source, g_source_remove);
  g_clear_object(&self->monitor);
  calor_worker_free(self->job);
  g_ptr_array_unref(self->results);
  g_free(self->dir);
  g_free(self->name);
  G_OBJECT_CLASS(calor_project_parent_class)->finalize(object);
}

static void calor_project_class_init(CalorProjectClass *class)
{
  G_OBJECT_CLASS(class)->finalize = calor_project_finalize;
  changed_signal = g_signal_new("changed", CALOR_TYPE_PROJECT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void calor_project_init(CalorProject *self)
{
  self->results = g_ptr_array_new();
  self->job = calor_worker_new(&list_job, self);
}
