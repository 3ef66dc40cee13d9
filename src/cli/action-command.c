/* -command: steers a collection that is running, or every rank of a job. */
#include "actions.h"

#include "control/control-client.h"
#include "job.h"
#include "rank.h"
#include "terminal-text.h"

static CalorExit send_command(const CalorRequest *request, const char *result_dir, int rank,
                              GArray *fds)
{
  g_autoptr(GError) error = NULL;
  int fd = -1;
  g_autofree char *answer = calor_control_ask(result_dir, request->command, &fd, &error);

  if (!answer)
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  g_array_append_val(fds, fd);
  g_autofree char *prefix =
      rank != CALOR_NO_RANK ? g_strdup_printf("Rank %d: ", rank) : g_strdup("");
  if (g_str_equal(request->command, "status"))
    calor_terminal_write(stdout, prefix, prefix, answer, 0);
  else if (!request->is_quiet)
    calor_console_say("%s%s", prefix, answer);
  return CALOR_EXIT_DONE;
}

CalorExit calor_action_command(const CalorRequest *request)
{
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) result_dirs = calor_request_find_results(request, &error);
  g_autoptr(CalorJob) job = result_dirs ? calor_job_find(result_dirs[0], NULL) : NULL;
  g_autoptr(GArray) fds = g_array_new(FALSE, FALSE, sizeof(int));
  CalorExit status = CALOR_EXIT_DONE;

  if (!result_dirs)
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  /* A collection on a host takes commands before its manifest has arrived. */
  if (!job)
    status = send_command(request, result_dirs[0], CALOR_NO_RANK, fds);
  for (guint i = 0; job && i < job->members->len; i++) {
    const CalorJobMember *member = calor_job_member(job, i);
    int rank = job->members->len > 1 ? member->manifest->rank : CALOR_NO_RANK;
    if (send_command(request, member->path, rank, fds) != CALOR_EXIT_DONE)
      status = CALOR_EXIT_FAILED;
  }
  for (guint i = 0; i < fds->len; i++)
    calor_control_await(g_array_index(fds, int, i));
  return status == CALOR_EXIT_DONE ? calor_console_close(stdout, "the status") : status;
}
