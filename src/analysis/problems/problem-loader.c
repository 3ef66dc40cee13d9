/* Merges the occurrences of a problem, whichever process, rank or run had them. Those of one type
 * on the same lines are one. Roles do not count: a statement that reads and writes has one fault,
 * whichever comes first. The variable counts for code with no lines, and so do the locks of a
 * cycle, as one helper may take every lock of a program. Events of an unknown type or role are left
 * out. */
#include "problem-private.h"

typedef struct {
  CalorProblem *problem;
  /* The occurrence that tells the most so far. */
  const CalorRunData *run;
  GArray *rows; /* guint: its locations */
  const char *message, *subject;
  guint merit;
} Merged;

typedef struct {
  CalorProblemReader reader;
  GHashTable *by_key;
  GPtrArray *merged;
} Loader;

static void merged_free(gpointer data)
{
  g_clear_pointer(&((Merged *)data)->rows, g_array_unref);
  g_free(data);
}

/* The rows of its locations, for each problem's object. */
static GHashTable *group_locations(const CalorEventTable *locations)
{
  GHashTable *all = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);

  for (guint i = 0; locations && i < locations->n_events; i++) {
    gpointer object = GUINT_TO_POINTER(g_array_index(locations->object, guint32, i));

    if ((guint64)calor_table_value(locations, CALOR_LOCATION_ROLE, i) >= CALOR_N_LOCATION_ROLES)
      continue;
    if (!g_hash_table_contains(all, object))
      g_hash_table_insert(all, object, g_array_new(FALSE, FALSE, sizeof(guint)));
    g_array_append_val((GArray *)g_hash_table_lookup(all, object), i);
  }
  return all;
}

/* Which of a cycle's locks the engine names depends on which thread came last. */
static const char *name_locks(const CalorProblemReader *reader, GPtrArray *names)
{
  g_autofree char *text = calor_texts_join_sorted(names, ", ");

  return calor_problem_set_keep(reader->set, text);
}

/* NULL for an occurrence with no location that makes it up. It settles the subject and the merit.
 */
static char *key_of(const CalorProblemReader *reader, CalorProblemType type, Merged *found)
{
  const CalorProfile *profile = reader->set->profile;
  const CalorEventTable *table =
      calor_stream_events(reader->run->stream, &calor_event_problem_location);
  g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) locks = g_ptr_array_new();
  gboolean has_lines = TRUE;

  for (guint i = 0; i < found->rows->len; i++) {
    guint row = g_array_index(found->rows, guint, i);

    found->merit += 1 + (calor_table_value(table, CALOR_LOCATION_LOCKS, row) == CALOR_LOCKS_EXACT);
    if (!calor_location_role_is_part(calor_table_value(table, CALOR_LOCATION_ROLE, row)))
      continue;

    guint32 line = calor_problem_location_line(reader->run, profile, row);
    const char *lock =
        calor_problem_object_name(reader, calor_table_value(table, CALOR_LOCATION_SUBJECT, row));
    has_lines &= line == 0 || calor_profile_line_file(profile, line) != 0;
    g_ptr_array_add(places, g_strdup_printf("%u", line));
    if (*lock)
      g_ptr_array_add(locks, (gpointer)lock);
  }
  if (calor_problem_type_is_of_locks(type) && locks->len > 0)
    found->subject = name_locks(reader, locks);

  g_autofree char *subject = calor_subject_pattern(
      !has_lines || calor_problem_type_is_of_locks(type) ? found->subject : "");
  return places->len ? calor_problem_key_join(
             type, type == CALOR_PROBLEM_MISUSE ? found->message : subject, places)
                     : NULL;
}

static void add_rank(GArray *ranks, int rank)
{
  guint at = ranks->len;

  while (at > 0 && g_array_index(ranks, int, at - 1) > rank)
    at--;
  if (at == 0 || g_array_index(ranks, int, at - 1) != rank)
    g_array_insert_val(ranks, at, rank);
}

static Merged *find_merged(const Loader *loader, const char *key, CalorProblemType type)
{
  Merged *merged = g_hash_table_lookup(loader->by_key, key);

  if (merged)
    return merged;

  CalorProblem problem = {
    .type = type,
    .result = loader->reader.run->result,
    .parts = g_ptr_array_new_with_free_func((GDestroyNotify)calor_problem_location_free),
    .context = g_ptr_array_new_with_free_func((GDestroyNotify)calor_problem_location_free),
    .ranks = g_array_new(FALSE, FALSE, sizeof(int)),
  };
  merged = g_new0(Merged, 1);
  merged->problem = g_memdup2(&problem, sizeof problem);
  g_ptr_array_add(loader->reader.set->owned, merged->problem);
  g_ptr_array_add(loader->merged, merged);
  g_hash_table_insert(loader->by_key, g_strdup(key), merged);
  return merged;
}

void calor_problem_free(CalorProblem *problem)
{
  g_ptr_array_unref(problem->parts);
  g_ptr_array_unref(problem->context);
  g_array_unref(problem->ranks);
  g_free(problem);
}

static void add_occurrence(const Loader *loader, const CalorEventTable *table, guint row,
                           GArray *locations)
{
  const CalorRunData *run = loader->reader.run;
  CalorProblemType type = calor_table_value(table, CALOR_PROBLEM_TYPE, row);
  guint32 thread = g_array_index(table->thread, guint32, row);
  Merged found = {
    NULL, run, locations,
    calor_problem_object_name(&loader->reader, g_array_index(table->object, guint32, row)),
    calor_problem_object_name(&loader->reader, calor_table_value(table, CALOR_PROBLEM_SUBJECT, row))
  };
  g_autofree char *key = key_of(&loader->reader, type, &found);

  if (!key)
    return;

  Merged *merged = find_merged(loader, key, type);
  CalorProblem *problem = found.problem = merged->problem;
  if (!g_uint64_checked_add(&problem->count, problem->count,
                            MAX(calor_table_value(table, CALOR_PROBLEM_COUNT, row), 1)))
    problem->count = G_MAXUINT64;
  problem->flags |= calor_table_value(table, CALOR_PROBLEM_FLAGS, row);
  if (g_array_index(run->stream->threads, CalorThreadInfo, thread).process != 0
      && calor_thread_process(run->stream, thread)->rank != CALOR_NO_RANK)
    add_rank(problem->ranks, calor_thread_process(run->stream, thread)->rank);
  if (found.merit > merged->merit) {
    g_clear_pointer(&merged->rows, g_array_unref);
    g_array_ref(locations);
    *merged = found;
  }
}

static void add_run(const Loader *loader)
{
  const CalorStream *stream = loader->reader.run->stream;
  const CalorEventTable *table = calor_stream_events(stream, &calor_event_problem);
  g_autoptr(GHashTable) all =
      group_locations(calor_stream_events(stream, &calor_event_problem_location));

  for (guint i = 0; table && i < table->n_events; i++) {
    gpointer object = GUINT_TO_POINTER(g_array_index(table->object, guint32, i));
    GArray *locations = g_hash_table_lookup(all, object);

    if (locations
        && (guint64)calor_table_value(table, CALOR_PROBLEM_TYPE, i) < CALOR_N_PROBLEM_TYPES)
      add_occurrence(loader, table, i, locations);
    g_hash_table_remove(all, object);
  }
}

static void fill(const Merged *merged, const CalorProblemReader *reader)
{
  CalorProblem *problem = merged->problem;
  CalorProblemLocation *holder = NULL;

  problem->message = merged->message;
  problem->subject = merged->subject;
  for (guint i = 0; i < merged->rows->len; i++) {
    CalorProblemLocation *location =
        calor_problem_location_read(reader, g_array_index(merged->rows, guint, i));

    if (location->role == CALOR_ROLE_LOCK_FIRST_USE && !*location->subject
        && problem->type == CALOR_PROBLEM_MISUSE)
      location->subject = problem->subject;
    if (location->role == CALOR_ROLE_LOCK_HELD && holder) {
      g_ptr_array_add(holder->locks, location);
      continue;
    }
    g_ptr_array_add(calor_location_role_is_part(location->role) ? problem->parts : problem->context,
                    location);
    holder = location;
  }
}

GPtrArray *calor_problems_load(CalorProblemSet *set, guint result,
                               const CalorListingRequest *sources)
{
  g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(merged_free);
  Loader loader = { { set, sources }, by_key, all };
  GPtrArray *problems = g_ptr_array_new();

  for (guint i = 0; i < set->profile->sides[result].info.n_runs; i++) {
    loader.reader.run = calor_run_data(set->profile, result, i);
    add_run(&loader);
  }
  for (guint i = 0; i < all->len; i++) {
    const Merged *merged = all->pdata[i];

    fill(merged, &(CalorProblemReader){ set, sources, merged->run });
    g_ptr_array_add(problems, merged->problem);
  }
  return problems;
}
