#include "problem-list.h"

static gint64 value_at(const CalorEventTable *table, guint column, guint row)
{
  return g_array_index((GArray *)table->values->pdata[column], gint64, row);
}

static const char *object_name(const CalorStream *stream, gint64 object)
{
  return g_array_index(stream->objects, CalorObjectInfo, object).name ?: "";
}

static void clear_location(gpointer data)
{
  CalorProblemLocation *location = data;

  g_clear_pointer(&location->locks, g_array_unref);
}

static GArray *new_locations(void)
{
  GArray *locations = g_array_new(FALSE, FALSE, sizeof(CalorProblemLocation));

  g_array_set_clear_func(locations, clear_location);
  return locations;
}

static void free_problem(gpointer data)
{
  CalorProblem *problem = data;

  g_array_unref(problem->locations);
  g_array_unref(problem->ranks);
  g_array_unref(problem->runs);
  g_free(problem);
}

CalorProblemList *calor_problem_list_new(void)
{
  CalorProblemList *list = g_new0(CalorProblemList, 1);

  list->problems = g_ptr_array_new_with_free_func(free_problem);
  list->by_identity = g_hash_table_new(g_str_hash, g_str_equal);
  list->shortfall = "";
  return list;
}

void calor_problem_list_free(CalorProblemList *list)
{
  g_hash_table_unref(list->by_identity);
  g_ptr_array_unref(list->problems);
  g_free(list);
}

static void add_location(GArray *locations, const CalorProblemLocation *location)
{
  if (location->role == CALOR_ROLE_LOCK_HELD && locations->len > 0) {
    CalorProblemLocation *last = &g_array_index(locations, CalorProblemLocation, locations->len - 1);
    locations = last->locks = last->locks ?: new_locations();
  }
  g_array_append_vals(locations, location, 1);
}

/* Returns an array of locations for each problem's object. */
static GHashTable *read_locations(const CalorStream *stream, const CalorSymbolFinder *symbols)
{
  const CalorEventTable *table = calor_stream_events(stream, &calor_event_problem_location);
  GHashTable *all = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);

  for (guint i = 0; table && i < table->n_events; i++) {
    gpointer key = GUINT_TO_POINTER(g_array_index(table->object, guint32, i));
    guint64 role = value_at(table, CALOR_LOCATION_ROLE, i);
    guint64 knowledge = value_at(table, CALOR_LOCATION_LOCKS, i);
    guint32 stack = g_array_index(table->stack, guint32, i);
    guint32 site = value_at(table, CALOR_LOCATION_SITE, i);

    if (role >= CALOR_N_LOCATION_ROLES)
      continue;
    if (!g_hash_table_contains(all, key))
      g_hash_table_insert(all, key, new_locations());
    add_location(g_hash_table_lookup(all, key),
                 &(CalorProblemLocation){
                     .role = role,
                     .thread = g_array_index(table->thread, guint32, i),
                     .peer = value_at(table, CALOR_LOCATION_PEER, i),
                     .stack = stack,
                     .place = calor_problem_place_find(stream, site ?: stack, symbols),
                     .subject = object_name(stream, value_at(table, CALOR_LOCATION_SUBJECT, i)),
                     .n_bytes = MAX(value_at(table, CALOR_LOCATION_BYTES, i), 0),
                     .locks_knowledge = knowledge < CALOR_N_LOCKS_KNOWLEDGES ? knowledge : 0,
                 });
  }
  return all;
}

static const char *base_name(const char *path)
{
  const char *slash = strrchr(path, '/');

  return slash ? slash + 1 : path;
}

/* Folders are left out, since another checkout holds the same program. */
static char *describe_place(const CalorProblemPlace *place, gboolean with_line)
{
  const char *file = base_name(place->file ? place->file->path : place->module_path);

  if (with_line && place->file)
    return g_strdup_printf("%s:%010u", file, place->line);
  if (*place->function)
    return g_strdup_printf("%s:%s", file, place->function);
  return g_strdup_printf("%s+%" G_GINT64_MODIFIER "x", file, place->elf_address);
}

static int compare_texts(gconstpointer a, gconstpointer b)
{
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Roles are left out: one statement that reads and writes has one fault, whoever comes first. */
static char *describe(const CalorProblem *problem, gboolean with_lines)
{
  g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < problem->locations->len; i++) {
    const CalorProblemLocation *at = &g_array_index(problem->locations, CalorProblemLocation, i);
    if (calor_location_role_is_part(at->role))
      g_ptr_array_add(places, describe_place(&at->place, with_lines));
  }
  g_ptr_array_sort(places, compare_texts);
  g_string_printf(text, "%d", problem->type);
  for (guint i = 0; i < places->len; i++)
    if (i == 0 || !g_str_equal(places->pdata[i], places->pdata[i - 1]))
      g_string_append_printf(text, "\n%s", (const char *)places->pdata[i]);
  if (problem->type == CALOR_PROBLEM_MISUSE)
    g_string_append_printf(text, "\n%s", problem->message);
  /* The index into an array and the size of a block change with the input. */
  if (!with_lines)
    g_string_append_printf(text, "\n%.*s", (int)strcspn(problem->subject, "[+"), problem->subject);
  return g_string_free(text, FALSE);
}

static void identify(const CalorProblem *problem, gboolean with_lines, char *identity)
{
  g_autofree char *text = describe(problem, with_lines);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);

  g_strlcpy(identity, digest, sizeof problem->identity);
}

static void add_number(GArray *set, int number)
{
  guint at = set->len;

  while (at > 0 && g_array_index(set, int, at - 1) > number)
    at--;
  if (at == 0 || g_array_index(set, int, at - 1) != number)
    g_array_insert_val(set, at, number);
}

static guint count_certain(const GArray *locations)
{
  guint n = 0;

  for (guint i = 0; i < locations->len; i++)
    n += g_array_index(locations, CalorProblemLocation, i).locks_knowledge == CALOR_LOCKS_EXACT;
  return n;
}

static CalorProblem *merge(CalorProblemList *list, const CalorProblem *found)
{
  CalorProblem *known = g_hash_table_lookup(list->by_identity, found->identity);

  if (!known) {
    known = g_memdup2(found, sizeof *found);
    g_array_ref(known->locations);
    known->ranks = g_array_new(FALSE, FALSE, sizeof(int));
    known->runs = g_array_new(FALSE, FALSE, sizeof(guint));
    g_ptr_array_add(list->problems, known);
    g_hash_table_insert(list->by_identity, known->identity, known);
    return known;
  }
  if (!g_uint64_checked_add(&known->count, known->count, found->count))
    known->count = G_MAXUINT64;
  known->flags |= found->flags;
  if (count_certain(found->locations) > count_certain(known->locations)) {
    g_array_unref(known->locations);
    known->locations = g_array_ref(found->locations);
    known->stream = found->stream;
    known->message = found->message;
    known->subject = found->subject;
    strcpy(known->lasting_identity, found->lasting_identity);
  }
  return known;
}

static const CalorProcessInfo *process_of(const CalorStream *stream, guint32 thread)
{
  guint32 process = g_array_index(stream->threads, CalorThreadInfo, thread).process;

  return process ? &g_array_index(stream->processes, CalorProcessInfo, process) : NULL;
}

static void read_problems(CalorProblemList *list, const CalorStream *stream,
                          const CalorSymbolFinder *symbols)
{
  const CalorEventTable *table = calor_stream_events(stream, &calor_event_problem);
  g_autoptr(GHashTable) all_locations = read_locations(stream, symbols);

  for (guint i = 0; table && i < table->n_events; i++) {
    guint32 object = g_array_index(table->object, guint32, i);
    guint64 type = value_at(table, CALOR_PROBLEM_TYPE, i);
    g_autoptr(GArray) locations = NULL;

    if (type >= CALOR_N_PROBLEM_TYPES
        || !g_hash_table_steal_extended(all_locations, GUINT_TO_POINTER(object), NULL,
                                        (gpointer *)&locations))
      continue;

    CalorProblem found = {
      .type = type,
      .flags = value_at(table, CALOR_PROBLEM_FLAGS, i),
      .message = object_name(stream, object),
      .subject = object_name(stream, value_at(table, CALOR_PROBLEM_SUBJECT, i)),
      .count = MAX(value_at(table, CALOR_PROBLEM_COUNT, i), 1),
      .stream = stream,
      .locations = locations,
    };
    identify(&found, TRUE, found.identity);
    identify(&found, FALSE, found.lasting_identity);

    CalorProblem *problem = merge(list, &found);
    const CalorProcessInfo *process = process_of(stream, g_array_index(table->thread, guint32, i));
    add_number(problem->runs, (int)stream->run);
    if (process && process->rank != CALOR_NO_RANK)
      add_number(problem->ranks, process->rank);
  }
}

static void worsen(CalorProblemList *list, CalorCheckState state, const char *shortfall)
{
  if (state > list->state) {
    list->state = state;
    list->shortfall = shortfall;
  }
}

/* A merged stream has a start and an end for each rank, so they are counted. */
static void read_check(CalorProblemList *list, const CalorStream *stream)
{
  const CalorEventTable *table = calor_stream_events(stream, &calor_event_check);
  gint64 n_running = 0;

  for (guint i = 0; table && i < table->n_events; i++) {
    guint64 state = value_at(table, CALOR_CHECK_STATE, i);

    list->has_check = TRUE;
    list->engine = value_at(table, CALOR_CHECK_ENGINE, i) != CALOR_ENGINE_HELGRIND;
    list->level = CLAMP(value_at(table, CALOR_CHECK_LEVEL, i), 1, 3);
    list->n_threads = MAX(list->n_threads, (guint)value_at(table, CALOR_CHECK_THREADS, i));
    n_running += state == CALOR_CHECK_RUNNING ? 1 : -1;
    if (state != CALOR_CHECK_RUNNING)
      worsen(list, MIN(state, CALOR_CHECK_FAILED),
             object_name(stream, g_array_index(table->object, guint32, i)));
  }
  if (!table || n_running > 0)
    worsen(list, CALOR_CHECK_RUNNING, "");
}

static int compare_problems(gconstpointer a, gconstpointer b, gpointer descriptions)
{
  return strcmp(g_hash_table_lookup(descriptions, *(const gpointer *)a),
                g_hash_table_lookup(descriptions, *(const gpointer *)b));
}

void calor_problem_list_add(CalorProblemList *list, const CalorStream *stream,
                            const CalorSymbolFinder *symbols)
{
  g_autoptr(GHashTable) descriptions = g_hash_table_new_full(NULL, NULL, NULL, g_free);

  read_check(list, stream);
  read_problems(list, stream, symbols);
  for (guint i = 0; i < list->problems->len; i++)
    g_hash_table_insert(descriptions, list->problems->pdata[i],
                        describe(list->problems->pdata[i], TRUE));
  g_ptr_array_sort_with_data(list->problems, compare_problems, descriptions);
}
