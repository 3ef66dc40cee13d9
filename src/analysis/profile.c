#include "code/code-map.h"
#include "compare/noise.h"
#include "events/event-set.h"
#include "load/resource-series.h"
#include "mpi/mpi-trace.h"
#include "profile-private.h"
#include "sample-sums.h"
#include "serial-time.h"
#include "utilization-curve.h"
#include "view.h"

#include <glib/gi18n-lib.h>

gpointer calor_profile_alloc(CalorProfile *profile, gsize n_items, gsize item_size)
{
  gpointer memory = g_malloc0_n(n_items, item_size);
  g_ptr_array_add(profile->allocations, memory);
  return memory;
}

const char *calor_profile_printf(CalorProfile *profile, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return g_string_chunk_insert(profile->texts, text);
}

void calor_profile_warn(CalorProfile *profile, guint result, const char *format, ...)
{
  enum {
    MAX_WARNINGS = 200
  };
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *warning = profile->n_results > 1 && result != CALOR_ALL_RESULTS
                                 ? g_strdup_printf("%s: %s", profile->sides[result].info.name, text)
                                 : g_steal_pointer(&text);
  if (profile->warnings->len == MAX_WARNINGS)
    g_ptr_array_add(profile->warnings, g_strdup(_("Further warnings are left out.")));
  if (profile->warnings->len < MAX_WARNINGS
      && !g_ptr_array_find_with_equal_func(profile->warnings, warning, g_str_equal, NULL))
    g_ptr_array_add(profile->warnings, g_steal_pointer(&warning));
}

static GPtrArray *entities_new(void)
{
  GPtrArray *entities = g_ptr_array_new();
  g_ptr_array_add(entities, NULL);
  return entities;
}

static CalorProfile *profile_new(guint n_results)
{
  CalorProfile *profile = g_atomic_rc_box_new0(CalorProfile);
  profile->n_results = n_results;
  profile->sides = g_new0(CalorSide, n_results);
  profile->runs = g_array_new(FALSE, TRUE, sizeof(CalorRunData));
  profile->modules = entities_new();
  profile->files = entities_new();
  profile->functions = entities_new();
  for (guint i = 0; i < CALOR_N_ACTOR_KINDS; i++)
    profile->actors[i] = entities_new();
  for (guint i = 0; i < CALOR_N_OBJECT_KINDS; i++)
    profile->objects[i] = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(CalorObjectGroup)), 1);
  profile->addresses = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(CalorAddress)), 1);
  profile->sites = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(CalorSite)), 1);
  profile->warnings = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  profile->texts = g_string_chunk_new(16384);
  profile->allocations = g_ptr_array_new_with_free_func(g_free);
  g_mutex_init(&profile->lock);
  profile->views = g_ptr_array_new_with_free_func((GDestroyNotify)calor_view_unref);

  CalorSourceFile *no_source = calor_profile_alloc(profile, 1, sizeof *no_source);
  *no_source = (CalorSourceFile){ { CALOR_NO_SOURCE }, { "", "" }, "[No source file]" };
  g_ptr_array_add(profile->files, no_source);
  return profile;
}

static void side_clear(CalorSide *side)
{
  for (guint i = 0; side->images != NULL && i < side->images->len; i++)
    g_clear_pointer(&((CalorImage *)side->images->pdata[i])->symbols, calor_symbol_table_free);
  for (guint i = 0; i < side->info.n_runs; i++) {
    g_array_unref(side->info.runs[i].pauses);
    g_array_unref(side->info.runs[i].marks);
    g_array_unref(side->info.runs[i].log);
  }
  g_clear_pointer(&side->images, g_ptr_array_unref);
  g_clear_pointer(&side->images_by_identity, g_hash_table_unref);
  g_clear_pointer(&side->cpu_places, g_array_unref);
  g_clear_pointer(&side->ranks, g_array_unref);
  g_clear_pointer(&side->info.hosts, g_ptr_array_unref);
  g_clear_pointer(&side->job, calor_job_free);
  calor_intern_table_clear(&side->cpus);
  g_free(side->info.path);
  g_free(side->info.name);
  g_free(side->info.target_failure);
}

static void entities_free(GPtrArray *entities)
{
  for (guint i = 1; i < entities->len; i++) {
    for (CalorEntity *entity = entities->pdata[i]; entity != NULL; entity = entity->previous)
      g_clear_pointer(&entity->members, g_ptr_array_unref);
  }
  g_ptr_array_unref(entities);
}

static void profile_clear(gpointer data)
{
  CalorProfile *profile = data;
  for (guint i = 0; i < profile->n_results; i++)
    side_clear(&profile->sides[i]);
  for (guint i = 0; i < profile->runs->len; i++) {
    CalorRunData *run = &g_array_index(profile->runs, CalorRunData, i);
    calor_stream_free(run->stream);
    g_array_unref(run->samples.contexts);
    g_array_unref(run->samples.stacks);
    g_free(run->samples.context_indexes);
    g_free(run->samples.stack_indexes);
    g_free(run->samples.blocks);
    calor_kept_sums_free(run->samples.kept);
    g_free(run->load);
    g_free(run->utilization);
    g_clear_pointer(&run->mpi, calor_mpi_trace_free);
  }
  for (guint i = 0; i < CALOR_N_OBJECT_KINDS; i++)
    g_array_unref(profile->objects[i]);
  entities_free(profile->modules);
  entities_free(profile->files);
  entities_free(profile->functions);
  for (guint i = 0; i < CALOR_N_ACTOR_KINDS; i++)
    entities_free(profile->actors[i]);
  calor_intern_table_clear(&profile->lines);
  calor_intern_table_clear(&profile->late_lines);
  calor_intern_table_clear(&profile->cores);
  calor_intern_table_clear(&profile->packages);
  g_free(profile->sides);
  g_array_unref(profile->runs);
  g_array_unref(profile->addresses);
  g_array_unref(profile->sites);
  g_ptr_array_unref(profile->warnings);
  g_string_chunk_free(profile->texts);
  g_ptr_array_unref(profile->allocations);
  g_mutex_clear(&profile->lock);
  g_ptr_array_unref(profile->views);
  for (guint i = 0; i < G_N_ELEMENTS(profile->site_groups); i++)
    g_free(profile->site_groups[i]);
  g_clear_pointer(&profile->code_map, calor_code_map_free);
}

/* The last `n_parts` components of a path, or all of it. */
static const char *path_end(const char *path, guint n_parts)
{
  for (const char *at = path + strlen(path); at > path; at--) {
    if (at[-1] == '/' && --n_parts == 0)
      return at;
  }
  return path;
}

static char *distinct_name(char **paths, guint index)
{
  guint n_parts = 1;
  for (guint other = 0; paths[other] != NULL; other++) {
    while (!g_str_equal(paths[index], paths[other])
           && g_str_equal(path_end(paths[index], n_parts), path_end(paths[other], n_parts)))
      n_parts++;
  }
  return g_utf8_make_valid(path_end(paths[index], n_parts), -1);
}

static void name_results(CalorProfile *profile, const char *const *result_dirs)
{
  g_auto(GStrv) paths = g_new0(char *, profile->n_results + 1);
  for (guint i = 0; i < profile->n_results; i++)
    paths[i] = g_canonicalize_filename(result_dirs[i], NULL);
  for (guint i = 0; i < profile->n_results; i++) {
    profile->sides[i].info.path = g_strdup(result_dirs[i]);
    profile->sides[i].info.name = distinct_name(paths, i);
  }
}

static void prepare_traces(CalorProfile *profile, CalorRunData *run)
{
  const CalorResult *result = &profile->sides[run->result].info;
  if (result->families & CALOR_METRICS_REGIONS)
    calor_find_serial_time(run);
  if (result->families & CALOR_METRICS_WAITS)
    run->utilization = calor_utilization_curve_new(run, result->n_cpus);
  calor_join_frames(profile, run);
  if (run->mpi != NULL)
    calor_mpi_find_regions(profile, run);
  if (run->mpi != NULL && result->families & CALOR_METRICS_MPI_WAITS)
    calor_mpi_find_imbalance(profile, run);
}

CalorProfile *calor_profile_open(const char *const *result_dirs, GCancellable *cancellable,
                                 GError **error)
{
  guint n_results = g_strv_length((char **)result_dirs);
  if (n_results == 0 || n_results > CALOR_MAX_RESULTS) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                _("cannot open %u results at once; choose 1 to %d"), n_results, CALOR_MAX_RESULTS);
    return NULL;
  }
  g_autoptr(CalorProfile) profile = profile_new(n_results);
  name_results(profile, result_dirs);
  for (guint i = 0; i < n_results; i++) {
    if (!calor_load_result(profile, i, error) || !calor_check_admit(profile, i, error)
        || g_cancellable_set_error_if_cancelled(cancellable, error))
      return NULL;
    calor_match_code(profile, i);
  }
  for (guint i = 0; i < profile->runs->len; i++)
    calor_match_actors(profile, &g_array_index(profile->runs, CalorRunData, i));
  calor_expand_frames(profile);
  if (!calor_read_budget_check(&profile->budget, result_dirs[0], error))
    return NULL;
  calor_match_objects(profile);
  calor_load_events(profile);
  for (guint i = 0; i < profile->runs->len; i++)
    prepare_traces(profile, &g_array_index(profile->runs, CalorRunData, i));
  calor_prepare_scaling(profile);
  for (guint i = 0; i < n_results; i++) {
    profile->sides[i].info.families |= profile->is_scaling_study ? CALOR_METRICS_SCALING : 0;
    profile->families |= profile->sides[i].info.families;
  }
  if (!calor_profile_is_check(profile))
    calor_check_comparability(profile);
  if (n_results == 2)
    profile->noise = calor_noise_measure(profile);
  return g_steal_pointer(&profile);
}

CalorProfile *calor_profile_ref(CalorProfile *profile)
{
  return g_atomic_rc_box_acquire(profile);
}

void calor_profile_unref(CalorProfile *profile)
{
  g_atomic_rc_box_release_full(profile, profile_clear);
}

guint calor_profile_n_results(const CalorProfile *profile)
{
  return profile->n_results;
}

const CalorResult *calor_profile_result(const CalorProfile *profile, guint result)
{
  return &profile->sides[result].info;
}

gboolean calor_profile_is_check(const CalorProfile *profile)
{
  return profile->sides[0].info.is_check;
}

const char *const *calor_profile_warnings(const CalorProfile *profile)
{
  return (const char *const *)profile->warnings->pdata;
}

const CalorFunction *calor_profile_function(const CalorProfile *profile, guint32 function)
{
  return &((CalorFunctionEntity *)profile->functions->pdata[function])->info;
}

const char *calor_profile_module_name(const CalorProfile *profile, guint32 module)
{
  return ((CalorModule *)profile->modules->pdata[module])->name;
}

const char *calor_profile_file_path(const CalorProfile *profile, guint32 file)
{
  return ((CalorSourceFile *)profile->files->pdata[MAX(file, CALOR_NO_SOURCE)])->info.path;
}
