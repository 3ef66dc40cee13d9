/* Gives a run's processes and threads the ids that they have in earlier runs, where their numbers
 * were different: by name and order of start. */
#include "profile-private.h"

#define UNKNOWN "[Unknown]"
#define NO_RANK "[No rank]"

/* The launched program is itself under any name, and so are the threads that bear its name. */
static char *actor_names(gconstpointer entity)
{
  const CalorActor *actor = entity;
  gboolean has_own_name = !g_str_equal(actor->name, actor->process_name);
  return g_strconcat(actor->is_program ? "\n" : actor->process_name, "\n",
                     has_own_name ? actor->name : "", NULL);
}

static const CalorMatchRule rules[] = {
  { CALOR_MATCH_IN_ORDER, actor_names },
  { CALOR_MATCH_END },
};

static const CalorThreadInfo *thread_info(const CalorStream *stream, guint32 thread)
{
  return &g_array_index(stream->threads, CalorThreadInfo, thread);
}

/* For each thread, the first thread that had its TID, or its PID, with no break in between. The
 * numbers themselves recur. */
static guint32 *find_founders(const CalorStream *stream, gboolean of_process)
{
  guint32 *founders = g_new0(guint32, stream->threads->len);
  g_autofree guint32 *first_threads = g_new0(guint32, stream->processes->len);
  for (guint32 id = 1; id < stream->threads->len; id++) {
    const CalorThreadInfo *thread = thread_info(stream, id);
    guint32 earlier = of_process ? first_threads[thread->process] : 0;
    if (earlier == 0) {
      earlier = thread->continues;
      first_threads[thread->process] = id;
    }
    founders[id] = earlier != 0 ? founders[earlier] : id;
  }
  return founders;
}

static CalorActor describe(const CalorProfile *profile, const CalorRunData *run, guint32 id,
                           CalorGrouping grouping)
{
  /* The kernel keeps this much of a program's name. */
  const gsize name_length = 15;
  const CalorThreadInfo *thread = thread_info(run->stream, id);
  const CalorProcessInfo *process =
      &g_array_index(run->stream->processes, CalorProcessInfo, thread->process);
  const char *program = profile->sides[run->result].info.manifest->command[0];
  const char *host = profile->sides[run->result].info.hosts->pdata[process->host];
  if (grouping == CALOR_BY_HOST)
    return (CalorActor){ .name = host, .process_name = host, .host = host };
  if (grouping == CALOR_BY_RANK && process->rank == CALOR_NO_RANK)
    return (CalorActor){ .name = NO_RANK, .process_name = NO_RANK };
  if (grouping == CALOR_BY_RANK) {
    g_autofree char *text = g_strdup_printf("Rank %d", process->rank);
    const char *name = g_string_chunk_insert_const(profile->texts, text);
    return (CalorActor){
      .name = name, .process_name = name, .host = host, .number = process->rank, .is_known = TRUE
    };
  }
  gboolean is_thread = grouping == CALOR_BY_THREAD || grouping == CALOR_BY_THREAD_ID;
  if (id == 0 || (is_thread && thread->tid == 0))
    return (CalorActor){ .name = UNKNOWN, .process_name = UNKNOWN };
  return (CalorActor){
    .rank = process->rank,
    .name = is_thread && thread->name[0] != '\0' ? thread->name : process->name,
    .process_name = process->name,
    .number = is_thread ? thread->tid : process->pid,
    .is_known = TRUE,
    .is_program =
        program != NULL && strncmp(calor_base_name(program), process->name, name_length) == 0,
  };
}

/* The others go by their numbers. */
static gboolean goes_by_name(CalorGrouping grouping)
{
  return grouping == CALOR_BY_PROCESS || grouping == CALOR_BY_RANK || grouping == CALOR_BY_HOST;
}

static const char *make_label(CalorProfile *profile, const CalorActor *actor,
                              CalorGrouping grouping)
{
  const char *kind = grouping == CALOR_BY_PROCESS_ID ? "PID" : "TID";
  if (goes_by_name(grouping) || !actor->is_known)
    return actor->name;
  if (actor->rank != CALOR_NO_RANK)
    return calor_profile_printf(profile, "%s (rank %d, %s: %u)", actor->name, actor->rank, kind,
                                actor->number);
  return calor_profile_printf(profile, "%s (%s: %u)", actor->name, kind, actor->number);
}

static void match_kind(CalorProfile *profile, CalorRunData *run, guint kind)
{
  CalorGrouping grouping = CALOR_FIRST_ACTOR + kind;
  guint n_threads = run->stream->threads->len;
  CalorActor *storage = calor_profile_alloc(profile, n_threads, sizeof *storage);
  g_autofree CalorActor **of_thread = g_new(CalorActor *, n_threads);
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) actors = g_ptr_array_new();

  g_autofree guint32 *founders = find_founders(run->stream, grouping == CALOR_BY_PROCESS_ID);

  /* Thread 0 has the time that belongs to no known thread. */
  for (guint32 id = 0; id < n_threads; id++) {
    CalorActor actor = describe(profile, run, id, grouping);
    guint32 first = grouping == CALOR_BY_THREAD ? id : founders[id];
    if (goes_by_name(grouping)) {
      if (!g_hash_table_contains(by_name, actor.name))
        g_hash_table_insert(by_name, (gpointer)actor.name, GUINT_TO_POINTER(id));
      first = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, actor.name));
    }
    if (first == id)
      g_ptr_array_add(actors, &storage[id]);
    /* After an exec, a process goes by its new name. */
    of_thread[id] = &storage[first];
    storage[first] = actor;
  }
  for (guint i = 0; i < actors->len; i++) {
    CalorActor *actor = actors->pdata[i];
    actor->label = make_label(profile, actor, grouping);
    actor->stream = run->stream;
  }
  calor_match(profile->actors[kind], actors, rules);
  for (guint32 id = 0; id < n_threads; id++)
    run->actors[id][kind] = of_thread[id]->entity.id;
}

/* Queries that ask for no threads still tell ranks and hosts apart, by one thread of each. */
static void find_ranks(CalorProfile *profile, CalorRunData *run)
{
  CalorSide *side = &profile->sides[run->result];
  guint n_threads = run->stream->threads->len;
  g_auto(CalorInternTable) seats = { 0 };
  g_autofree guint32 *leaders = g_new0(guint32, n_threads + 1);
  g_autofree guint8 *is_listed = g_new0(guint8, calor_group_count(profile, CALOR_BY_RANK) + 1);
  for (guint i = 0; i < side->ranks->len; i++)
    is_listed[g_array_index(side->ranks, guint32, i)] = TRUE;
  run->leaders = calor_profile_alloc(profile, n_threads, sizeof(guint32));
  for (guint32 id = 1; id < n_threads; id++) {
    const CalorProcessInfo *process = calor_thread_process(run->stream, id);
    guint32 rank = run->actors[id][CALOR_BY_RANK - CALOR_FIRST_ACTOR];
    guint32 *leader = &leaders[calor_intern(&seats, rank, process->host)];
    run->leaders[id] = *leader = *leader != 0 ? *leader : id;
    if (process->rank != CALOR_NO_RANK && !is_listed[rank])
      g_array_append_val(side->ranks, rank);
    is_listed[rank] = TRUE;
  }
  side->info.n_ranks = side->ranks->len;
  side->info.families |= side->info.n_ranks > 1 ? CALOR_METRICS_RANKS : 0;
  if (side->info.n_ranks == 0 && side->info.hosts->len == 1)
    run->leaders = NULL;
}

void calor_match_actors(CalorProfile *profile, CalorRunData *run)
{
  run->actors = calor_profile_alloc(profile, run->stream->threads->len, sizeof *run->actors);
  for (guint kind = 0; kind < CALOR_N_ACTOR_KINDS; kind++)
    match_kind(profile, run, kind);
  find_ranks(profile, run);
}
