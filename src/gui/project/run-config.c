#include "run-config.h"

#include "shell-words.h"

#include <glib/gi18n.h>

#define GROUP "Run"
#define KNOB_PREFIX "knob."

struct CalorRunConfig {
  GHashTable *texts;
};

static const CalorRunOption options[] = {
  { { "application", N_("Application") },
    CALOR_OPTION_PROGRAM,
    .placeholder = N_("The program to profile") },
  { { "parameters", N_("Parameters") },
    CALOR_OPTION_WORDS,
    .placeholder = N_("Quote as in a shell") },
  { { "working-dir", N_("Working directory") },
    CALOR_OPTION_FOLDER,
    .placeholder = N_("The application’s folder") },
  { { "environment", N_("Environment") },
    CALOR_OPTION_VARIABLES,
    .placeholder = N_("NAME=value OTHER='two words'") },
  { { "duration", N_("Duration"), N_("Ends the application after this time."), CALOR_KNOB_DECIMAL,
      .minimum = 0.001, .maximum = 1e7, .unit = N_("s") },
    .is_advanced = TRUE,
    .placeholder = N_("No limit") },
  { { "resume-after", N_("Resume after"), N_("Starts paused, to leave out the start-up."),
      CALOR_KNOB_DECIMAL, .minimum = 0.001, .maximum = 1e7, .unit = N_("s") },
    .is_advanced = TRUE,
    .placeholder = N_("At once") },
  { { "repeat", N_("Repeat"), N_("Several runs tell a comparison how noisy this machine is."),
      CALOR_KNOB_INTEGER, "1", .minimum = 1, .maximum = 1000, .unit = N_("runs") },
    .is_advanced = TRUE },
  { { "data-limit", N_("Data limit"), N_("Stops collecting at this size; 0 is no limit."),
      CALOR_KNOB_DECIMAL, "1000", .minimum = 0, .maximum = 1e7, .unit = N_("MB") },
    .is_advanced = TRUE },
  { { "follow-child", N_("Follow children"), N_("Also profiles the programs that it starts."),
      CALOR_KNOB_BOOLEAN, "true" },
    .is_advanced = TRUE },
  { { "embed-sources", N_("Embed sources"),
      N_("Keeps a copy of the hot source files in the result."), CALOR_KNOB_BOOLEAN, "true" },
    .is_advanced = TRUE },
  { { "search-dir", N_("Debug files") }, CALOR_OPTION_FOLDERS, TRUE, N_("Folders to search") },
  { { "source-search-dir", N_("Source files") },
    CALOR_OPTION_FOLDERS,
    TRUE,
    N_("Folders to search") },
};

const CalorRunOption *calor_run_options(guint *n_options)
{
  *n_options = G_N_ELEMENTS(options);
  return options;
}

char *calor_knob_key(const CalorKnob *knob)
{
  return g_strconcat(KNOB_PREFIX, knob->name, NULL);
}

CalorRunConfig *calor_run_config_new(void)
{
  CalorRunConfig *config = g_new(CalorRunConfig, 1);

  config->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  return config;
}

CalorRunConfig *calor_run_config_copy(const CalorRunConfig *config)
{
  CalorRunConfig *copy = calor_run_config_new();
  GHashTableIter iter;
  gpointer key, text;

  g_hash_table_iter_init(&iter, config->texts);
  while (g_hash_table_iter_next(&iter, &key, &text))
    calor_run_config_set(copy, key, text);
  return copy;
}

void calor_run_config_set_from_manifest(CalorRunConfig *config, const CalorManifest *manifest)
{
  const CalorAnalysisType *type = calor_analysis_type_find(manifest->analysis);

  calor_run_config_set(config, "analysis", manifest->analysis);
  calor_run_config_set(config, "working-dir", manifest->working_dir);
  if (manifest->variables[0]) {
    g_autofree char *variables = calor_words_join((const char *const *)manifest->variables);

    calor_run_config_set(config, "environment", variables);
  }
  if (manifest->command[0]) {
    g_autofree char *parameters = calor_words_join((const char *const *)manifest->command + 1);

    calor_run_config_set(config, "application", manifest->command[0]);
    calor_run_config_set(config, "parameters", parameters);
  }
  for (guint i = 0; type && i < type->n_knobs; i++) {
    g_autofree char *key = calor_knob_key(&type->knobs[i]);

    calor_run_config_set(config, key, g_hash_table_lookup(manifest->knobs, type->knobs[i].name));
  }
}

void calor_run_config_free(CalorRunConfig *config)
{
  g_hash_table_unref(config->texts);
  g_free(config);
}

const char *calor_run_config_get(const CalorRunConfig *config, const char *key)
{
  const char *text = g_hash_table_lookup(config->texts, key);

  return text ? text : "";
}

void calor_run_config_set(CalorRunConfig *config, const char *key, const char *text)
{
  g_hash_table_insert(config->texts, g_strdup(key), g_utf8_make_valid(text ? text : "", -1));
}

const CalorAnalysisType *calor_run_config_analysis(const CalorRunConfig *config)
{
  const char *name = calor_run_config_get(config, "analysis");
  const CalorAnalysisType *type = calor_analysis_type_find(*name ? name : "hotspots");

  return type && type->available ? type : NULL;
}

/* Every key that this release knows, in the order of the file. */
static GStrv known_keys(void)
{
  g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
  guint n_types;
  const CalorAnalysisType *types = calor_analysis_types(&n_types);

  g_strv_builder_add(keys, "analysis");
  for (guint i = 0; i < G_N_ELEMENTS(options); i++)
    g_strv_builder_add(keys, options[i].knob.name);
  for (guint i = 0; i < n_types; i++) {
    for (guint j = 0; j < types[i].n_knobs; j++) {
      g_autofree char *key = calor_knob_key(&types[i].knobs[j]);

      g_strv_builder_add(keys, key);
    }
  }
  return g_strv_builder_end(keys);
}

CalorRunConfig *calor_run_config_read(GKeyFile *file, GError **error)
{
  g_autoptr(CalorRunConfig) config = calor_run_config_new();
  g_auto(GStrv) keys = known_keys();

  for (char **key = keys; *key; key++) {
    if (!g_key_file_has_key(file, GROUP, *key, NULL))
      continue;

    /* With a bad escape GLib returns both a text and an error. */
    g_autoptr(GError) problem = NULL;
    g_autofree char *text = g_key_file_get_string(file, GROUP, *key, &problem);

    if (problem) {
      g_propagate_error(error, g_steal_pointer(&problem));
      return NULL;
    }
    calor_run_config_set(config, *key, g_strstrip(text));
  }
  return g_steal_pointer(&config);
}

void calor_run_config_write(const CalorRunConfig *config, GKeyFile *file)
{
  g_auto(GStrv) keys = known_keys();

  for (char **key = keys; *key; key++) {
    const char *text = calor_run_config_get(config, *key);

    if (*text)
      g_key_file_set_string(file, GROUP, *key, text);
    else
      g_key_file_remove_key(file, GROUP, *key, NULL);
  }
}
