#include "problem-private.h"
#include "suppression.h"

const char *calor_problem_set_keep(CalorProblemSet *set, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid(text ?: "", -1);

  return g_string_chunk_insert_const(set->texts, valid);
}

const char *calor_problem_object_name(const CalorProblemReader *reader, gint64 object)
{
  return calor_problem_set_keep(
      reader->set, g_array_index(reader->run->stream->objects, CalorObjectInfo, object).name);
}

static gboolean add_file(CalorProblemSet *set, GPtrArray *files, const char *path, GError **error)
{
  CalorSuppressionFile *file = calor_suppression_file_read(path, error);

  if (!file)
    return FALSE;
  g_ptr_array_add(set->suppression_files, file);
  g_ptr_array_add(files, file);
  for (guint i = 0; i < file->warnings->len; i++)
    g_ptr_array_add(set->warnings, g_strdup(file->warnings->pdata[i]));
  return TRUE;
}

/* Nobody has asked for these files by name, so a fault in one only leaves it out. */
static void add_file_if_any(CalorProblemSet *set, GPtrArray *files, const char *path)
{
  g_autoptr(GError) error = NULL;

  if (g_file_test(path, G_FILE_TEST_EXISTS) && !add_file(set, files, path, &error))
    g_ptr_array_add(set->warnings,
                    g_strdup_printf(_("Suppressions are left out: %s."), error->message));
}

/* The project's file comes last, so that a mark there is not offered for removal while another
 * rule would keep the problem hidden. */
static void suppress(CalorProblemSet *set, guint result, GPtrArray *problems, GPtrArray *named)
{
  g_autoptr(GPtrArray) files = g_ptr_array_copy(named, NULL, NULL);
  g_autofree char *stored = g_build_filename(
      calor_job_member(set->profile->sides[result].job, 0)->path, CALOR_STORED_SUPPRESSIONS, NULL);
  g_autofree char *beside = calor_suppression_path_beside(set->profile, result);
  CalorCheck *check = &set->checks[result];

  add_file_if_any(set, files, stored);
  add_file_if_any(set, files, beside);
  for (guint i = 0; i < problems->len; i++) {
    CalorProblem *problem = problems->pdata[i];

    for (guint k = 0; k < files->len && !problem->suppression; k++)
      problem->suppression = calor_suppression_file_match(files->pdata[k], problem);
    if (problem->suppression) {
      check->n_suppressed++;
    } else {
      check->n_found[problem->type]++;
      check->n_doubted += calor_problem_is_doubted(set, problem);
    }
  }
}

static int compare_frames(const CalorProblemFrame *one, const CalorProblemFrame *other)
{
  return strcmp(one->file, other->file)
             ?: (one->line > other->line) - (one->line < other->line)
             ?: strcmp(one->function, other->function);
}

/* Which access the engine saw first changes from run to run. */
static const CalorProblemFrame *outer_site(const CalorProblem *problem, int direction)
{
  const CalorProblemFrame *outer = calor_location_site(problem->parts->pdata[0]);

  for (guint i = 1; i < problem->parts->len; i++) {
    const CalorProblemFrame *site = calor_location_site(problem->parts->pdata[i]);

    outer = compare_frames(site, outer) * direction > 0 ? site : outer;
  }
  return outer;
}

static int compare_problems(gconstpointer a, gconstpointer b)
{
  const CalorProblem *one = *(const CalorProblem *const *)a;
  const CalorProblem *other = *(const CalorProblem *const *)b;

  return (int)one->state - (int)other->state
             ?: (int)one->type - (int)other->type
             ?: compare_frames(outer_site(one, -1), outer_site(other, -1))
             ?: compare_frames(outer_site(one, 1), outer_site(other, 1))
             ?: strcmp(one->subject, other->subject);
}

static void settle_states(CalorProblemSet *set)
{
  for (guint i = 0; i < set->problems->len; i++) {
    CalorProblem *problem = set->problems->pdata[i];

    problem->state = problem->suppression ? CALOR_PROBLEM_SUPPRESSED : problem->state;
    set->n_in_state[problem->state]++;
  }
  g_ptr_array_sort(set->problems, compare_problems);
}

static CalorProblemSet *set_new(CalorProfile *profile)
{
  CalorProblemSet *set = g_atomic_rc_box_new0(CalorProblemSet);

  set->profile = calor_profile_ref(profile);
  set->n_checks = profile->n_results;
  set->problems = g_ptr_array_new();
  set->warnings = g_ptr_array_new_with_free_func(g_free);
  set->owned = g_ptr_array_new_with_free_func((GDestroyNotify)calor_problem_free);
  set->suppression_files =
      g_ptr_array_new_with_free_func((GDestroyNotify)calor_suppression_file_free);
  set->sources = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)calor_problem_source_free);
  set->texts = g_string_chunk_new(4096);
  return set;
}

static GPtrArray *load(CalorProblemSet *set, guint result, const CalorProblemRequest *request,
                       GPtrArray *named_files)
{
  GPtrArray *problems = calor_problems_load(set, result, &request->sources);

  calor_check_read(set, result);
  g_ptr_array_sort(problems, compare_problems);
  calor_problems_identify(problems);
  suppress(set, result, problems, named_files);
  return problems;
}

CalorProblemSet *calor_problem_set_new(CalorProfile *profile, const CalorProblemRequest *request,
                                       GError **error)
{
  static const CalorProblemRequest usual;
  g_autoptr(CalorProblemSet) set = set_new(profile);
  g_autoptr(GPtrArray) named_files = g_ptr_array_new();

  g_assert(calor_profile_is_check(profile));
  request = request ?: &usual;
  for (const char *const *path = request->suppression_files; path && *path; path++) {
    if (!add_file(set, named_files, *path, error))
      return NULL;
  }

  g_autoptr(GPtrArray) first = load(set, 0, request, named_files);
  g_autoptr(GPtrArray) second = set->n_checks > 1 ? load(set, 1, request, named_files) : NULL;
  if (second)
    calor_problems_compare(set, first, second);
  else
    g_ptr_array_extend(set->problems, first, NULL, NULL);
  settle_states(set);
  return g_steal_pointer(&set);
}

static void set_clear(gpointer data)
{
  CalorProblemSet *set = data;

  g_ptr_array_unref(set->problems);
  g_ptr_array_unref(set->warnings);
  g_ptr_array_unref(set->owned);
  g_ptr_array_unref(set->suppression_files);
  g_hash_table_unref(set->sources);
  g_string_chunk_free(set->texts);
  calor_profile_unref(set->profile);
}

CalorProblemSet *calor_problem_set_ref(CalorProblemSet *set)
{
  return g_atomic_rc_box_acquire(set);
}

void calor_problem_set_unref(CalorProblemSet *set)
{
  g_atomic_rc_box_release_full(set, set_clear);
}

guint calor_check_n_problems(const CalorCheck *check)
{
  guint n_problems = 0;

  for (guint type = 0; type < CALOR_N_PROBLEM_TYPES; type++)
    n_problems += check->n_found[type];
  return n_problems;
}

gboolean calor_problem_is_doubted(const CalorProblemSet *set, const CalorProblem *problem)
{
  return set->checks[problem->result].engine == CALOR_ENGINE_HELGRIND
         && problem->flags & (CALOR_PROBLEM_IS_ATOMIC | CALOR_PROBLEM_NEAR_ATOMICS);
}
