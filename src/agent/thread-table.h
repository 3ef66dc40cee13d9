/* The threads that are profiled: their timers, and the reading of their CPU clocks. */
#pragma once

#include "alternate-stack.h"
#include "stack-copy.h"
#include "trace-thread.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
  _Atomic uint32_t tid; /* 0 until it runs */
  _Atomic int timer;    /* the kernel's id, or -1 */
  bool has_dropped;     /* a sample, since the last one that was sent */
  long n_sleeps;        /* by the last sample */
  unsigned n_large_stacks;
  unsigned n_python_skips; /* samples to let pass before a deep Python stack is read again */
  int n_exit_rounds;
  CalorStackBounds stack;
  CalorAlternateStack alternate_stack;
  CalorThreadTrace trace;
  void (*routine)(void); /* of the type that its creator knows */
  void *argument;
} CalorAgentThread;

/* For the creator of a thread; `attributes` may be NULL. NULL when it is not to be sampled. */
CalorAgentThread *calor_threads_claim(const pthread_attr_t *attributes);
/* For a thread that could not be created. */
void calor_threads_release(CalorAgentThread *thread);

/* For the new thread, before anything else. Its end is noticed, and releases it. */
void calor_threads_start(CalorAgentThread *thread);
void calor_threads_start_main(void);
/* After a fork, the child has only the calling thread, and no timers. */
void calor_threads_restart(void);
/* For a child that is not profiled, and has to leave its parent's board alone. */
void calor_threads_forget(void);

/* The calling thread, or NULL when it is not sampled. */
CalorAgentThread *calor_threads_self(void);

/* Reports how far each thread has come, before exit or exec end them all without notice. */
void calor_threads_send_clocks(void);

/* The rest may be used in the handler. */

bool calor_threads_holds(const void *address);
void calor_threads_stop_timer(CalorAgentThread *thread);
void calor_threads_read_own_clock(CalorWireClock *clock);
void calor_threads_send_own_clock(CalorWireKind kind);
