/* Threads that leave signals to the one that waits for them. */
#pragma once

#include <glib.h>
#include <pthread.h>
#include <signal.h>

/* Returns FALSE when the system allows no more threads. A fault stays with the thread that has it.
 */
static inline gboolean calor_quiet_thread_start(pthread_t *thread, void *(*function)(void *),
                                                void *data)
{
  sigset_t blocked, previous;

  sigfillset(&blocked);
  sigdelset(&blocked, SIGBUS);
  sigdelset(&blocked, SIGSEGV);
  pthread_sigmask(SIG_BLOCK, &blocked, &previous);
  int status = pthread_create(thread, NULL, function, data);
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  return status == 0;
}
