/* Time under each kind of root, and in stubs. Quick, so that it can be built in many ways. */
#define _GNU_SOURCE
#include "truth.h"

#include <pthread.h>
#include <ucontext.h>

static volatile int sink;

NOINLINE void leaf(void)
{
  BURN(0.1);
}

NOINLINE void middle(int length)
{
  volatile char variable[length];
  variable[0] = 1;
  leaf();
  sink = variable[0];
}

__attribute__((constructor)) static void in_constructor(void)
{
  MEASURED("in_constructor", middle(sink + 10));
}

static void *in_thread(void *unused)
{
  MEASURED("in_thread", middle(sink + 20));
  return unused;
}

static void in_coroutine(void)
{
  MEASURED("in_coroutine", middle(sink + 30));
}

NOINLINE void in_stubs(void)
{
  FOR_CPU_TIME (0.1)
    for (int i = 0; i < 100000; i++)
      sink = pthread_getconcurrency();
}

int main(void)
{
  static char stack[1 << 16];
  ucontext_t here, coroutine;
  pthread_t thread;

  pthread_create(&thread, NULL, in_thread, NULL);
  pthread_join(thread, NULL);

  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
  coroutine.uc_link = &here;
  makecontext(&coroutine, in_coroutine, 0);
  swapcontext(&here, &coroutine);

  MEASURED("in_stubs", in_stubs());
  return 0;
}
