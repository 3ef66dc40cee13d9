/* An open project: its folder, and the results in it. It emits "changed" when those change. */
#pragma once

#include "result-info.h"

#include <gio/gio.h>

#define CALOR_TYPE_PROJECT (calor_project_get_type())
G_DECLARE_FINAL_TYPE(CalorProject, calor_project, CALOR, PROJECT, GObject)

/* `dir` is absolute. */
CalorProject *calor_project_new(const char *dir);

const char *calor_project_get_dir(CalorProject *self);
const char *calor_project_get_name(CalorProject *self);
/* CalorResultInfo, oldest first; valid until "changed". */
GPtrArray *calor_project_get_results(CalorProject *self);
/* Lists the results again, in a worker. */
void calor_project_refresh(CalorProject *self);

/* A sentence on why no result can be stored in a project's folder, or NULL. */
char *calor_project_check_writable(const char *dir);

/* Where projects are made unless the user chooses another place. */
char *calor_projects_default_dir(void);
