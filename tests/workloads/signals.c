/* Uses signals in the ways that collide with a sampler's. Exits 0 only if it was undisturbed. */
#define _GNU_SOURCE
#include "scenes.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

static volatile sig_atomic_t n_signals;

static void count(int number)
{
  n_signals++;
}

static void own(void)
{
  for (int number = 1; number < NSIG; number++)
    signal(number, count);
  work(0.15);
  EXPECT(n_signals == 0);
}

static void block(void)
{
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, NULL);
  work(0.15);
  EXPECT(sigtimedwait(&all, NULL, &(struct timespec){ 0 }) < 0 && errno == EAGAIN);
}

static void reset(void)
{
  uint64_t by_default[4] = { 0 };
  for (int number = 1; number < NSIG; number++)
    syscall(SYS_rt_sigaction, number, by_default, NULL, sizeof(uint64_t));
  work(0.15);
}

static void nap(void)
{
  for (double until = cpu_now() + 0.1; cpu_now() < until;) {
    EXPECT(nanosleep(&(struct timespec){ 0, 1 }, NULL) == 0);
    EXPECT(select(0, NULL, NULL, NULL, &(struct timeval){ 0 }) == 0);
  }
  work(0.1);
}

static void count_restarts(int number, siginfo_t *info, void *context)
{
  const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  n_signals += registers[REG_RAX] == SYS_read && registers[REG_RCX] == registers[REG_RIP] + 2;
}

/* Much of this time is spent entering read(), so samples and the alarm arrive together. */
static void interrupt(void)
{
  struct sigaction action = { .sa_sigaction = count_restarts, .sa_flags = SA_SIGINFO };
  struct itimerval often = { { 0, 50 }, { 0, 50 } }, never = { 0 };
  int ends[2];
  char byte;

  EXPECT(pipe(ends) == 0 && sigaction(SIGALRM, &action, NULL) == 0);
  setitimer(ITIMER_REAL, &often, NULL);
  for (double until = cpu_now() + 0.15; cpu_now() < until;)
    EXPECT(read(ends[0], &byte, 1) < 0 && errno == EINTR);
  setitimer(ITIMER_REAL, &never, NULL);
  /* One may truly come just before the call. */
  EXPECT(n_signals <= 1);
  work(0.1);
}

static void *spin_until_cancelled(void *unused)
{
  pthread_cleanup_push((void (*)(void *))count, NULL);
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  for (;;)
    ;
  pthread_cleanup_pop(0);
}

/* The C library does both of these with signals of its own. */
static void cancel_and_setgid(void)
{
  pthread_t thread = start_thread(spin_until_cancelled);
  void *result;

  work(0.05);
  EXPECT(setgid(getgid()) == 0);
  EXPECT(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
  EXPECT(result == PTHREAD_CANCELED && n_signals == 1);
  work(0.1);
}

NOINLINE void while_blocked(void)
{
  SPIN(0.2);
}

static void block_by_force(void)
{
  uint64_t all = UINT64_MAX, before;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
  MEASURED("blocked", while_blocked());
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all);
  work(0.1);
}

static void burn_in_handler(int number)
{
  MEASURED("blocked", while_blocked());
}

static void block_in_handler(void)
{
  struct sigaction action = { .sa_handler = burn_in_handler };
  memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
  sigaction(SIGUSR1, &action, NULL);
  raise(SIGUSR1);
  work(0.1);
}

int main(int argc, char **argv)
{
  static const Scene scenes[] = {
    { "own", own },
    { "block", block },
    { "reset", reset },
    { "nap", nap },
    { "interrupt", interrupt },
    { "cancel-and-setgid", cancel_and_setgid },
    { "block-by-force", block_by_force },
    { "block-in-handler", block_in_handler },
    { NULL },
  };
  return run_scene(scenes, argv);
}
