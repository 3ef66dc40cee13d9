#include "workspace.h"

#include "project-file.h"
#include "result-name.h"
#include "settings.h"

enum {
  MAX_RECENT_ITEMS = 12
};

struct _CalorWorkspace {
  GObject parent_instance;
  GPtrArray *projects, *other_results;
};

G_DEFINE_FINAL_TYPE(CalorWorkspace, calor_workspace, G_TYPE_OBJECT)

static guint changed_signal;

static void emit_changed(CalorWorkspace *self)
{
  g_signal_emit(self, changed_signal, 0);
}

/* Edits the stored list and never replaces it, since other windows share it. */
static void edit_list(const char *key, const char *path, gboolean put_first, guint limit)
{
  g_auto(GStrv) stored = g_settings_get_strv(calor_settings_get(), key);
  g_autoptr(GPtrArray) list = g_ptr_array_new_null_terminated(1, NULL, TRUE);

  if (put_first)
    g_ptr_array_add(list, (gpointer)path);
  for (char **item = stored; *item && list->len < limit; item++) {
    if (!g_str_equal(*item, path))
      g_ptr_array_add(list, *item);
  }
  if (!g_strv_equal((const char *const *)stored, (const char *const *)list->pdata))
    g_settings_set_strv(calor_settings_get(), key, (const char *const *)list->pdata);
}

static CalorProject *add_project(CalorWorkspace *self, const char *dir, int position)
{
  CalorProject *project = calor_project_new(dir);

  g_signal_connect_object(project, "changed", G_CALLBACK(emit_changed), self, G_CONNECT_SWAPPED);
  g_ptr_array_insert(self->projects, position, project);
  return project;
}

CalorWorkspace *calor_workspace_new(void)
{
  CalorWorkspace *self = g_object_new(CALOR_TYPE_WORKSPACE, NULL);
  g_auto(GStrv) dirs = g_settings_get_strv(calor_settings_get(), "open-projects");

  for (char **dir = dirs; *dir; dir++) {
    if (calor_project_file_exists(*dir))
      add_project(self, *dir, -1);
  }
  return self;
}

GPtrArray *calor_workspace_get_projects(CalorWorkspace *self)
{
  return self->projects;
}

GPtrArray *calor_workspace_get_other_results(CalorWorkspace *self)
{
  return self->other_results;
}

CalorProject *calor_workspace_find_project(CalorWorkspace *self, const char *dir)
{
  for (guint i = 0; i < self->projects->len; i++) {
    if (g_str_equal(calor_project_get_dir(self->projects->pdata[i]), dir))
      return self->projects->pdata[i];
  }
  return NULL;
}

CalorProject *calor_workspace_find_owner(CalorWorkspace *self, const char *result_dir)
{
  g_autofree char *parent = g_path_get_dirname(result_dir);

  return calor_workspace_find_project(self, parent);
}

/* Drops the result at `path`, and those that a project now lists. */
static void prune_other_results(CalorWorkspace *self, const char *path)
{
  for (guint i = self->other_results->len; i-- > 0;) {
    const CalorResultInfo *info = self->other_results->pdata[i];

    if (g_str_equal(info->path, path) || calor_workspace_find_owner(self, info->path))
      g_ptr_array_remove_index(self->other_results, i);
  }
}

CalorProject *calor_workspace_open_project(CalorWorkspace *self, const char *dir)
{
  CalorProject *project = calor_workspace_find_project(self, dir);

  edit_list("recent-items", dir, TRUE, MAX_RECENT_ITEMS);
  if (project)
    return project;
  project = add_project(self, dir, 0);
  edit_list("open-projects", dir, TRUE, G_MAXUINT);
  prune_other_results(self, dir);
  emit_changed(self);
  return project;
}

static gboolean has_path(gconstpointer info, gconstpointer path)
{
  return g_str_equal(((const CalorResultInfo *)info)->path, path);
}

void calor_workspace_add_result(CalorWorkspace *self, const char *result_dir)
{
  CalorProject *owner = calor_workspace_find_owner(self, result_dir);

  if (owner)
    calor_project_refresh(owner);
  if (owner || !calor_result_exists(result_dir))
    return;
  edit_list("recent-items", result_dir, TRUE, MAX_RECENT_ITEMS);
  if (g_ptr_array_find_with_equal_func(self->other_results, result_dir, has_path, NULL))
    return;
  g_ptr_array_add(self->other_results, calor_result_info_new(result_dir));
  emit_changed(self);
}

void calor_workspace_remove(CalorWorkspace *self, const char *path)
{
  g_autofree char *gone = g_strdup(path);
  CalorProject *project = calor_workspace_find_project(self, gone);
  CalorProject *owner = calor_workspace_find_owner(self, gone);

  if (owner)
    calor_project_refresh(owner);
  if (project) {
    edit_list("open-projects", gone, FALSE, G_MAXUINT);
    g_ptr_array_remove(self->projects, project);
  }
  prune_other_results(self, gone);
  emit_changed(self);
}

static void calor_workspace_finalize(GObject *object)
{
  CalorWorkspace *self = CALOR_WORKSPACE(object);

  g_ptr_array_unref(self->projects);
  g_ptr_array_unref(self->other_results);
  G_OBJECT_CLASS(calor_workspace_parent_class)->finalize(object);
}

static void calor_workspace_class_init(CalorWorkspaceClass *class)
{
  G_OBJECT_CLASS(class)->finalize = calor_workspace_finalize;
  changed_signal = g_signal_new("changed", CALOR_TYPE_WORKSPACE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void calor_workspace_init(CalorWorkspace *self)
{
  self->projects = g_ptr_array_new_with_free_func(g_object_unref);
  self->other_results = g_ptr_array_new_with_free_func((GDestroyNotify)calor_result_info_free);
}
