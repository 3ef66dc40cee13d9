/* Gives a run's processes and threads the ids that they have in earlier runs, where their numbers
 * were different: by name and order of start. */
#include "profile-private.h"

static char *actor_names(gconstpointer entity)
{
  const CalorActor *actor = entity;
  return g_strconcat(actor->process_name, "\n", actor->name, NULL);
}

/* For a program that was renamed. */
static char *actor_ordinal(gconstpointer entity)
{
  const CalorActor *actor = entity;
  return actor->ordinal != 0 ? g_strdup_printf("%u", actor->ordinal) : NULL;
}

static const CalorMatchRule rules[] = {
  { CALOR_MATCH_IN_ORDER, actor_names },
  { CALOR_MATCH_UNIQUE, actor_ordinal },
  { CALOR_MATCH_END },
};

/* Returns what the threads of one such actor have in common. */
static char *describe(CalorActor *actor, const CalorStream *stream, guint32 id,
                      CalorGrouping grouping)
{
  const CalorThreadInfo *thread = &g_array_index(stream->threads, CalorThreadInfo, id);
  const CalorProcessInfo *process =
      &g_array_index(stream->processes, CalorProcessInfo, thread->process);
  gboolean is_thread = grouping == CALOR_BY_THREAD || grouping == CALOR_BY_THREAD_ID;
  actor->process_name = process->name;
  actor->name = is_thread && thread->name[0] != '\0' ? thread->name : process->name;
  actor->number = is_thread ? thread->tid : process->pid;
  if (grouping == CALOR_BY_PROCESS)
    return g_strdup(process->name);
  return g_strdup_printf("%u", grouping == CALOR_BY_THREAD ? id : actor->number);
}

static const char *make_label(CalorProfile *profile, const CalorActor *actor,
                              CalorGrouping grouping)
{
  if (grouping == CALOR_BY_PROCESS || actor->ordinal == 0)
    return actor->name;
  return calor_profile_printf(profile, "%s (%s: %u)", actor->name,
                              grouping == CALOR_BY_PROCESS_ID ? "PID" : "TID", actor->number);
}

static void match_kind(CalorProfile *profile, CalorRunData *run, guint kind)
{
  CalorGrouping grouping = CALOR_FIRST_ACTOR + kind;
  guint n_threads = run->stream->threads->len;
  CalorActor *storage = calor_profile_alloc(profile, n_threads, sizeof *storage);
  g_autofree CalorActor **of_thread = g_new(CalorActor *, n_threads);
  g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) actors = g_ptr_array_new();

  /* Thread 0 has the time that belongs to no known thread. */
  storage[0] = (CalorActor){ .name = "[Unknown]", .process_name = "" };
  of_thread[0] = &storage[0];
  g_ptr_array_add(actors, &storage[0]);
  for (guint32 id = 1; id < n_threads; id++) {
    g_autofree char *key = describe(&storage[id], run->stream, id, grouping);
    of_thread[id] = g_hash_table_lookup(by_key, key);
    if (of_thread[id] != NULL) {
      /* After an exec, a process goes by its new name. */
      of_thread[id]->name = storage[id].name;
      of_thread[id]->process_name = storage[id].process_name;
      continue;
    }
    of_thread[id] = &storage[id];
    storage[id].ordinal = actors->len;
    g_hash_table_insert(by_key, g_steal_pointer(&key), &storage[id]);
    g_ptr_array_add(actors, &storage[id]);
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

void calor_match_actors(CalorProfile *profile, CalorRunData *run)
{
  run->actors = calor_profile_alloc(profile, run->stream->threads->len, sizeof *run->actors);
  for (guint kind = 0; kind < CALOR_N_ACTOR_KINDS; kind++)
    match_kind(profile, run, kind);
}
