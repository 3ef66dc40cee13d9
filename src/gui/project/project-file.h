/* The text file that makes a folder a project. docs/desktop.md describes it. */
#pragma once

#include "run-config.h"

#define CALOR_PROJECT_FILE "calor.project"

gboolean calor_project_file_exists(const char *project_dir);

/* A damaged file is G_IO_ERROR_INVALID_DATA, and a newer format G_IO_ERROR_NOT_SUPPORTED. */
CalorRunConfig *calor_project_file_read(const char *project_dir, GError **error);
/* Creates the folder if need be. It keeps what it does not know, and refuses to touch a file that
 * it cannot read. */
gboolean calor_project_file_write(const char *project_dir, const CalorRunConfig *config,
                                  GError **error);
/* Renames the file, so that a new one can be written, and returns the path that it now has. */
char *calor_project_file_set_aside(const char *project_dir, GError **error);
