/* What the navigator lists: the open projects, which are remembered from one start to the next, and
 * results from elsewhere. It emits "changed". Paths are absolute. */
#pragma once

#include "project.h"

#define CALOR_TYPE_WORKSPACE (calor_workspace_get_type())
G_DECLARE_FINAL_TYPE(CalorWorkspace, calor_workspace, CALOR, WORKSPACE, GObject)

CalorWorkspace *calor_workspace_new(void);

/* CalorProject. */
GPtrArray *calor_workspace_get_projects(CalorWorkspace *self);
/* CalorResultInfo, for those that are in no open project. */
GPtrArray *calor_workspace_get_other_results(CalorWorkspace *self);

/* These return a borrowed project; the first two NULL when there is none. */
CalorProject *calor_workspace_find_project(CalorWorkspace *self, const char *dir);
CalorProject *calor_workspace_find_owner(CalorWorkspace *self, const char *result_dir);
CalorProject *calor_workspace_open_project(CalorWorkspace *self, const char *dir);

void calor_workspace_add_result(CalorWorkspace *self, const char *result_dir);
/* Takes a project, or a result that may be gone, off the list. It deletes nothing. */
void calor_workspace_remove(CalorWorkspace *self, const char *path);
