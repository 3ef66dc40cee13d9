/* Starts a timer in each thread that the program or its libraries create. */
#include "handler.h"
#include "next.h"
#include "thread-table.h"

/* The tail calls leave no frame of the agent's on the thread's stack. */
static void *run_posix_thread(void *data)
{
  CalorAgentThread *thread = data;
  calor_threads_start(thread);
  return ((void *(*)(void *))thread->routine)(thread->argument);
}

static int run_c11_thread(void *data)
{
  CalorAgentThread *thread = data;
  calor_threads_start(thread);
  return ((thrd_start_t)thread->routine)(thread->argument);
}

static CalorAgentThread *claim(const pthread_attr_t *attributes, void (*routine)(void),
                               void *argument)
{
  CalorAgentThread *thread = calor_threads_claim(attributes);
  if (thread) {
    thread->routine = routine;
    thread->argument = argument;
  }
  return thread;
}

static int finish(CalorAgentThread *thread, int result)
{
  calor_handler_install();
  if (result != 0)
    calor_threads_release(thread);
  return result;
}

CALOR_EXPORT int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
                                void *(*start_routine)(void *), void *arg)
{
  CalorAgentThread *thread = claim(attr, (void (*)(void))start_routine, arg);
  if (!thread)
    return CALOR_NEXT(pthread_create)(newthread, attr, start_routine, arg);
  return finish(thread, CALOR_NEXT(pthread_create)(newthread, attr, run_posix_thread, thread));
}

CALOR_EXPORT int thrd_create(thrd_t *thr, thrd_start_t func, void *arg)
{
  CalorAgentThread *thread = claim(NULL, (void (*)(void))func, arg);
  if (!thread)
    return CALOR_NEXT(thrd_create)(thr, func, arg);
  return finish(thread, CALOR_NEXT(thrd_create)(thr, run_c11_thread, thread));
}
