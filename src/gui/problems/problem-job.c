#include "problem-job.h"

#include "path-rule.h"
#include "problems/suppression.h"

gboolean calor_problem_can_toggle(const CalorProblemSet *set, const CalorProblem *problem)
{
  g_autofree char *path = calor_suppression_path_beside(set->profile, problem->result);
  const CalorSuppression *rule = problem->suppression;

  return !rule || (calor_suppression_is_mark(rule) && g_str_equal(rule->path, path));
}

static gboolean toggle(const CalorProblemJob *job, GError **error)
{
  g_autofree char *path = calor_suppression_path_beside(job->profile, job->toggled->result);
  g_autoptr(GPtrArray) problems = g_ptr_array_new();
  guint n_marked;

  if (job->toggled->suppression)
    return calor_suppression_file_unmark(path, job->toggled, error);
  g_ptr_array_add(problems, (gpointer)job->toggled);
  return calor_suppression_file_mark(path, problems, &n_marked, error);
}

gpointer calor_problem_job_run(gpointer data, GCancellable *cancellable, GError **error)
{
  const CalorProblemJob *job = data;
  guint n_rules = g_variant_n_children(job->path_rules);
  g_autofree CalorPathRule *rules = calor_path_rules_unpack(job->path_rules);
  CalorProblemRequest request = { .sources = { .rules = rules, .n_rules = n_rules } };

  if (job->toggled && !toggle(job, error))
    return NULL;
  return calor_problem_set_new(job->profile, &request, error);
}

void calor_problem_job_free(gpointer data)
{
  CalorProblemJob *job = data;

  calor_profile_unref(job->profile);
  g_variant_unref(job->path_rules);
  g_clear_pointer(&job->earlier, calor_problem_set_unref);
  g_free(job);
}
