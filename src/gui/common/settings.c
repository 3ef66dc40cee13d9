#include "settings.h"

#include "install-paths.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>
#include <stdlib.h>

static GSettings *open_settings(void)
{
  g_autofree char *dir = calor_install_path(CALOR_PATH_SCHEMAS);
  g_autoptr(GSettingsSchemaSource) source =
      g_settings_schema_source_new_from_directory(dir, NULL, TRUE, NULL);
  g_autoptr(GSettingsSchema) schema =
      source ? g_settings_schema_source_lookup(source, CALOR_APP_ID, FALSE) : NULL;

  if (!schema) {
    g_printerr("calor-gui: cannot read %s/gschemas.compiled: install Calor again\n", dir);
    exit(2);
  }

  /* A file, because dconf forgets everything where there is no session bus, as over SSH. */
  g_autofree char *path = g_build_filename(g_get_user_config_dir(), "calor", "settings.ini", NULL);
  g_autoptr(GSettingsBackend) backend =
      g_keyfile_settings_backend_new(path, "/org/calor/Calor/", "Calor");
  return g_settings_new_full(schema, backend, NULL);
}

GSettings *calor_settings_get(void)
{
  static GSettings *settings;

  if (!settings)
    settings = open_settings();
  return settings;
}
