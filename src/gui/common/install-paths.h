/* Finds the window's companions relative to its own file, in the build tree and in any prefix.
 * The variable CALOR_COLLECTOR_PREFIX names another prefix for the collector and its demos. */
#pragma once

#include <glib.h>

typedef enum {
  CALOR_PATH_COLLECTOR,
  CALOR_PATH_DEMO,
  CALOR_PATH_SPARSE_DEMO,
  CALOR_PATH_DEMO_SOURCES,
  CALOR_PATH_LOCALES,
  CALOR_PATH_SCHEMAS,
} CalorInstallPath;

/* Where it is, or else where an installation should have it. */
char *calor_install_path(CalorInstallPath which);
