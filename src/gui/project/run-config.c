#include "run-config.h"

#include "shell-words.h"

#define GROUP "Run"
#define KNOB_PREFIX "knob."

struct CalorRunConfig {
  GHashTable *texts;
  char *unknown_keys;
};

/* The first of each is the default. */
static const char *const where_names[CALOR_N_WHERES] = { "local", "ssh", "batch" };
static const char *const what_names[CALOR_N_WHATS] = { "launch", "attach", "system" };

char *calor_knob_key(const CalorKnob *knob)
{
  return g_strconcat(KNOB_PREFIX, knob->name, NULL);
}

CalorRunConfig *calor_run_config_new(void)
{
  CalorRunConfig *config = g_new0(CalorRunConfig, 1);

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

static void set_launch(CalorRunConfig *config, const CalorManifest *manifest)
{
  g_autofree char *variables = calor_words_join((const char *const *)manifest->variables);
  g_autofree char *parameters = calor_words_join((const char *const *)manifest->command + 1);
  g_autofree char *n_ranks = g_strdup_printf("%d", MAX(manifest->world_size, 1));
  g_autofree char *launcher = g_strconcat("mpirun -n ", n_ranks, NULL);

  calor_run_config_set(config, "what", NULL);
  calor_run_config_set(config, "application", manifest->command[0]);
  calor_run_config_set(config, "parameters", parameters);
  calor_run_config_set(config, "working-dir", manifest->working_dir);
  calor_run_config_set(config, "analyze-system", manifest->is_system_wide ? "true" : NULL);
  calor_run_config_set(config, "launcher", manifest->rank >= 0 ? launcher : NULL);
  calor_run_config_set(config, "tasks", manifest->rank >= 0 ? n_ranks : NULL);
  if (*variables)
    calor_run_config_set(config, "environment", variables);
}

void calor_run_config_set_from_manifest(CalorRunConfig *config, const CalorManifest *manifest)
{
  const CalorAnalysisType *type = calor_analysis_type_find(manifest->analysis);

  calor_run_config_set(config, "analysis", manifest->analysis);
  if (!manifest->command[0]) {
    calor_run_config_set(config, "what", what_names[CALOR_WHAT_SYSTEM]);
  } else if (manifest->attached_pid) {
    g_autofree char *name = g_path_get_basename(manifest->command[0]);

    calor_run_config_set(config, "what", what_names[CALOR_WHAT_ATTACH]);
    calor_run_config_set(config, "process", name);
  } else {
    set_launch(config, manifest);
  }
  if (calor_run_config_where(config) == CALOR_WHERE_BATCH
      && (manifest->attached_pid || !manifest->command[0]))
    calor_run_config_set(config, "where", NULL);
  for (guint i = 0; type && i < type->n_knobs; i++) {
    g_autofree char *key = calor_knob_key(&type->knobs[i]);

    calor_run_config_set(config, key, g_hash_table_lookup(manifest->knobs, type->knobs[i].name));
  }
}

void calor_run_config_free(CalorRunConfig *config)
{
  g_hash_table_unref(config->texts);
  g_free(config->unknown_keys);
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

  return calor_analysis_type_find(*name ? name : "hotspots");
}

static guint find_name(const char *const *names, guint n_names, const char *text)
{
  guint i = 0;

  while (*text && i < n_names && !g_str_equal(names[i], text))
    i++;
  return i;
}

CalorWhere calor_run_config_where(const CalorRunConfig *config)
{
  return find_name(where_names, CALOR_N_WHERES, calor_run_config_get(config, "where"));
}

CalorWhat calor_run_config_what(const CalorRunConfig *config)
{
  /* A batch job has nothing to look at but what it starts. */
  if (calor_run_config_where(config) == CALOR_WHERE_BATCH)
    return CALOR_WHAT_LAUNCH;
  return find_name(what_names, CALOR_N_WHATS, calor_run_config_get(config, "what"));
}

const char *calor_where_name(CalorWhere where)
{
  return where_names[where];
}

const char *calor_what_name(CalorWhat what)
{
  return what_names[what];
}

gboolean calor_run_config_is_check(const CalorRunConfig *config)
{
  const CalorAnalysisType *type = calor_run_config_analysis(config);

  return type && type->features & CALOR_CHECKS_THREADS;
}

gboolean calor_run_config_uses(const CalorRunConfig *config, const CalorRunOption *option)
{
  const CalorAnalysisType *type = calor_run_config_analysis(config);

  return !(type && type->features & option->implied_by)
         && (!option->wheres || option->wheres & 1U << calor_run_config_where(config))
         && (!option->whats || option->whats & 1U << calor_run_config_what(config));
}

/* Every key that this release knows, in the order of the file. */
static GStrv known_keys(void)
{
  g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
  guint n_types, n_options;
  const CalorAnalysisType *types = calor_analysis_types(&n_types);
  const CalorRunOption *options = calor_run_options(&n_options);

  g_strv_builder_add_many(keys, "where", "what", "analysis", NULL);
  for (guint i = 0; i < n_options; i++)
    g_strv_builder_add(keys, options[i].knob.name);
  for (guint i = 0; i < n_types; i++) {
    for (guint j = 0; j < types[i].n_knobs; j++) {
      g_autofree char *key = calor_knob_key(&types[i].knobs[j]);

      g_strv_builder_add(keys, key);
    }
  }
  return g_strv_builder_end(keys);
}

static char *list_unknown(GKeyFile *file, GStrv known)
{
  g_auto(GStrv) keys = g_key_file_get_keys(file, GROUP, NULL, NULL);
  g_autoptr(GString) text = g_string_new(NULL);

  for (char **key = keys; key && *key; key++) {
    if (!g_strv_contains((const char *const *)known, *key))
      g_string_append_printf(text, "%s%s", text->len ? ", " : "", *key);
  }
  return text->len ? g_strdup(text->str) : NULL;
}

const char *calor_run_config_unknown_keys(const CalorRunConfig *config)
{
  return config->unknown_keys;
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
  config->unknown_keys = list_unknown(file, keys);
  return g_steal_pointer(&config);
}

/* Of a key that a file has twice, GLib removes only the later, and the earlier would hold again. */
static void clear_key(GKeyFile *file, const char *key)
{
  if (!g_key_file_remove_key(file, GROUP, key, NULL))
    return;

  g_auto(GStrv) left = g_key_file_get_keys(file, GROUP, NULL, NULL);
  if (g_strv_contains((const char *const *)left, key))
    g_key_file_set_string(file, GROUP, key, "");
}

void calor_run_config_write(const CalorRunConfig *config, GKeyFile *file)
{
  g_auto(GStrv) keys = known_keys();

  for (char **key = keys; *key; key++) {
    const char *text = calor_run_config_get(config, *key);

    if (*text)
      g_key_file_set_string(file, GROUP, *key, text);
    else
      clear_key(file, *key);
  }
}

gboolean calor_run_config_follow(CalorRunConfig *config, const CalorRunConfig *before,
                                 const CalorRunConfig *after)
{
  g_auto(GStrv) keys = known_keys();
  gboolean has_changed = FALSE;

  for (char **key = keys; *key; key++) {
    if (g_str_equal(calor_run_config_get(before, *key), calor_run_config_get(after, *key)))
      continue;
    calor_run_config_set(config, *key, calor_run_config_get(after, *key));
    has_changed = TRUE;
  }
  return has_changed;
}
