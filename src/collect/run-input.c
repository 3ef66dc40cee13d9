#include "run-input.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

CalorRunInput calor_run_input_note(void)
{
  CalorRunInput input = { .offset = lseek(STDIN_FILENO, 0, SEEK_CUR) };
  struct pollfd stream = { STDIN_FILENO, POLLRDHUP };

  /* What is typed ahead is no fixed input. */
  if (input.offset >= 0 || isatty(STDIN_FILENO))
    return input;
  gboolean has_no_writer = poll(&stream, 1, 0) > 0;
  ioctl(STDIN_FILENO, FIONREAD, &input.n_waiting);
  input.had_ended = has_no_writer && input.n_waiting == 0;
  return input;
}

gboolean calor_run_input_restore(const CalorRunInput *first)
{
  if (first->offset >= 0)
    return lseek(STDIN_FILENO, first->offset, SEEK_SET) >= 0;

  CalorRunInput now = calor_run_input_note();
  return now.n_waiting >= first->n_waiting && now.had_ended == first->had_ended;
}
