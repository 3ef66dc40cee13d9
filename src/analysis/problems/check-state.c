/* How far a check got. Whatever is missing from its result counts against it. */
#include "problem-private.h"

static void worsen(CalorCheck *check, CalorCheckState state, const char *shortfall)
{
  if (state > check->state) {
    check->state = state;
    check->shortfall = shortfall;
  }
}

/* A merged stream has a start and an end for each rank, so they are counted. */
static void read_run(CalorCheck *check, const CalorProblemReader *reader, guint n_members)
{
  const CalorEventTable *table = calor_stream_events(reader->run->stream, &calor_event_check);
  guint n_started = 0, n_ended = 0;

  for (guint i = 0; table && i < table->n_events; i++) {
    guint64 state = calor_table_value(table, CALOR_CHECK_STATE, i);
    guint level = CLAMP(calor_table_value(table, CALOR_CHECK_LEVEL, i), 1, 3);

    check->engine = calor_table_value(table, CALOR_CHECK_ENGINE, i) == CALOR_ENGINE_HELGRIND
                        ? CALOR_ENGINE_HELGRIND
                        : CALOR_ENGINE_SANITIZER;
    check->level = check->level ? MIN(check->level, level) : level;
    check->n_threads =
        MAX(check->n_threads, (guint)calor_table_value(table, CALOR_CHECK_THREADS, i));
    n_started += state == CALOR_CHECK_RUNNING;
    n_ended += state != CALOR_CHECK_RUNNING;
    if (state != CALOR_CHECK_RUNNING)
      worsen(check, MIN(state, CALOR_CHECK_FAILED),
             calor_problem_object_name(reader, g_array_index(table->object, guint32, i)));
  }
  if (n_ended < MAX(n_started, n_members) || !reader->run->run->has_ended
      || reader->run->stream->faults.is_cut)
    worsen(check, CALOR_CHECK_RUNNING, "");
}

static guint count_stored_runs(const CalorJob *job)
{
  g_autoptr(GPtrArray) paths = calor_stream_list(calor_job_member(job, 0)->path, NULL);

  return paths ? paths->len : 0;
}

void calor_check_read(CalorProblemSet *set, guint result)
{
  const CalorSide *side = &set->profile->sides[result];
  guint n_members = side->job->members->len;
  CalorCheck *check = &set->checks[result];

  check->shortfall = "";
  for (guint i = 0; i < side->info.n_runs; i++)
    read_run(check, &(CalorProblemReader){ set, .run = calor_run_data(set->profile, result, i) },
             n_members);
  if (!side->info.manifest->complete || count_stored_runs(side->job) > side->info.n_runs)
    worsen(check, CALOR_CHECK_RUNNING, "");
  if (side->job->is_whole && side->info.manifest->world_size > (int)n_members)
    worsen(check, CALOR_CHECK_STOPPED, _("Some ranks of the job have no result."));
  check->is_whole = check->state == CALOR_CHECK_FINISHED && !side->info.target_failure;
}

gboolean calor_check_admit(const CalorProfile *profile, guint result, GError **error)
{
  const CalorResult *first = &profile->sides[0].info, *added = &profile->sides[result].info;

  if (added->is_check != first->is_check)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                _("cannot compare %s with %s: one is a check for threading errors, and the other a "
                  "profile; choose two of a kind"),
                first->name, added->name);
  else if (added->is_check && result >= CALOR_MAX_CHECKS)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                _("checks for threading errors compare two at a time; leave out %s"), added->name);
  else
    return TRUE;
  return FALSE;
}
