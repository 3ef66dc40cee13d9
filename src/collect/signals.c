#include "signals.h"

#include "fd.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>

typedef enum {
  NOTE,
  NOTE_UNLESS_IGNORED,
  IGNORE,
} Treatment;

static const struct {
  int number;
  Treatment treatment;
} treatments[] = {
  { SIGCHLD, NOTE },
  /* A shell starts its background jobs with this ignored, and scripts still stop them with it. */
  { SIGINT, NOTE },
  { SIGTERM, NOTE },
  { SIGHUP, NOTE_UNLESS_IGNORED },
  /* The key is meant for the target, which may dump its threads and go on. */
  { SIGQUIT, IGNORE },
  /* A closed pipe or a limit on file sizes is an error to report. */
  { SIGPIPE, IGNORE },
  { SIGXFSZ, IGNORE },
};

static struct {
  struct sigaction actions[NSIG];
  sigset_t mask;
} inherited;

static int wake_fd = -1;
static int child_has_ended, n_interrupts, last_interrupt, is_from_terminal;

static void note_signal(int number, siginfo_t *info, void *context)
{
  int saved_errno = errno;

  if (number == SIGCHLD) {
    g_atomic_int_set(&child_has_ended, TRUE);
  } else {
    g_atomic_int_set(&last_interrupt, number);
    g_atomic_int_set(&is_from_terminal, number == SIGINT && info->si_code == SI_KERNEL);
    g_atomic_int_inc(&n_interrupts);
  }
  eventfd_write(wake_fd, 1);
  errno = saved_errno;
}

void calor_signals_take_over(void)
{
  const struct sigaction ignore = { .sa_handler = SIG_IGN };
  const struct sigaction note = {
    .sa_sigaction = note_signal,
    .sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP,
  };
  sigset_t wanted;

  wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  child_has_ended = n_interrupts = last_interrupt = is_from_terminal = 0;
  sigemptyset(&wanted);
  for (gsize i = 0; i < G_N_ELEMENTS(treatments); i++) {
    int number = treatments[i].number;
    sigaction(number, NULL, &inherited.actions[number]);
    if (treatments[i].treatment == NOTE_UNLESS_IGNORED && calor_signals_was_ignored(number))
      continue;
    sigaction(number, treatments[i].treatment == IGNORE ? &ignore : &note, NULL);
    sigaddset(&wanted, number);
  }
  pthread_sigmask(SIG_UNBLOCK, &wanted, &inherited.mask);
}

void calor_signals_restore(void)
{
  for (gsize i = 0; i < G_N_ELEMENTS(treatments); i++)
    sigaction(treatments[i].number, &inherited.actions[treatments[i].number], NULL);
  pthread_sigmask(SIG_SETMASK, &inherited.mask, NULL);
}

void calor_signals_release(void)
{
  calor_signals_restore();
  calor_fd_clear(&wake_fd);
}

int calor_signals_fd(void)
{
  return wake_fd;
}

gboolean calor_signals_clear(void)
{
  eventfd_t count = 0;

  eventfd_read(wake_fd, &count);
  return g_atomic_int_exchange(&child_has_ended, FALSE);
}

CalorInterrupts calor_signals_interrupts(void)
{
  CalorInterrupts interrupts = { .count = (guint)g_atomic_int_get(&n_interrupts) };

  interrupts.number = g_atomic_int_get(&last_interrupt);
  interrupts.is_from_terminal = g_atomic_int_get(&is_from_terminal);
  return interrupts;
}

gboolean calor_signals_was_ignored(int number)
{
  return inherited.actions[number].sa_handler == SIG_IGN;
}
