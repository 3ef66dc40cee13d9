/* Loads that try a collector's stamina. SHARE is how much of one core they keep to.
 *
 *   endurance threads N SECONDS SHARE   N threads that all live to the end and work in turns
 *   endurance crowd N SECONDS           N threads that all want to run at once, for this CPU time
 *   endurance processes N SHARE         N short programs, one after the other
 *   endurance mixed SECONDS SHARE       work with ever new stacks, short threads and programs */
#include "truth.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define TURN_SECONDS 0.005

static const char *program;
static double share, end_time, crowd_seconds;
static int n_threads, stack_depth = 6;
static pthread_barrier_t all_started;
static volatile int sink;

static void wander(unsigned path, int depth);

#define STEP(name, mark)                                                                           \
  static NOINLINE void name(unsigned path, int depth)                                              \
  {                                                                                                \
    wander(path, depth);                                                                           \
    sink = mark;                                                                                   \
  }
STEP(left, 1)
STEP(right, 2)

static NOINLINE void wander(unsigned path, int depth)
{
  if (depth == 0)
    for (int i = 0; i < 100000; i++)
      sink = i;
  else
    (path & 1 ? left : right)(path >> 1, depth - 1);
  sink = 0;
}

static void *take_turn(void *unused)
{
  unsigned seed = (unsigned)(wall_now() * 1e3);

  for (double until = cpu_now() + TURN_SECONDS; cpu_now() < until;)
    wander((unsigned)rand_r(&seed), stack_depth);
  return unused;
}

static double cpu_of_all(void)
{
  struct rusage children;

  getrusage(RUSAGE_CHILDREN, &children);
  return clock_seconds(CLOCK_PROCESS_CPUTIME_ID)
         + (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec)
         + (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) * 1e-6;
}

static void sleep_until(double time)
{
  struct timespec until = { (time_t)time, (long)((time - (double)(time_t)time) * 1e9) };

  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) != 0)
    continue;
}

static void *work_in_turns(void *number)
{
  double gap = TURN_SECONDS / share;

  pthread_barrier_wait(&all_started);
  for (double due = wall_now() + gap * (double)(size_t)number; due < end_time;) {
    sleep_until(due);
    take_turn(NULL);
    due += gap * n_threads;
  }
  sleep_until(end_time);
  return NULL;
}

static void *work_at_once(void *unused)
{
  pthread_barrier_wait(&all_started);
  for (unsigned seed = (unsigned)(wall_now() * 1e6); cpu_now() < crowd_seconds / n_threads;)
    wander((unsigned)rand_r(&seed), stack_depth);
  return unused;
}

static void run_threads(void *(*work)(void *))
{
  pthread_t *threads = calloc(n_threads, sizeof *threads);

  pthread_barrier_init(&all_started, NULL, n_threads);
  for (size_t i = 0; i < (size_t)n_threads; i++)
    if (pthread_create(&threads[i], NULL, work, (void *)i) != 0)
      abort();
  for (int i = 0; i < n_threads; i++)
    pthread_join(threads[i], NULL);
  free(threads);
}

static void run_program(void)
{
  if (fork() == 0) {
    execl(program, program, NULL);
    abort();
  }
  wait(NULL);
}

static void run_mixture(void)
{
  pthread_t thread;

  take_turn(NULL);
  pthread_create(&thread, NULL, take_turn, NULL);
  pthread_join(thread, NULL);
  run_program();
}

int main(int argc, char **argv)
{
  double start_time = wall_now();

  if (argc < 4) {
    wander((unsigned)getpid(), stack_depth);
    return 0;
  }
  program = argv[0];
  share = strtod(argv[argc - 1], NULL);
  double amount = strtod(argv[argc - 2], NULL);
  end_time = start_time + amount;
  n_threads = (int)strtol(argv[2], NULL, 10);
  if (strcmp(argv[1], "threads") == 0) {
    run_threads(work_in_turns);
  } else if (strcmp(argv[1], "crowd") == 0) {
    crowd_seconds = strtod(argv[3], NULL);
    run_threads(work_at_once);
  } else if (strcmp(argv[1], "processes") == 0) {
    for (int i = 0; i < (int)amount; i++) {
      run_program();
      sleep_until(start_time + cpu_of_all() / share);
    }
  } else {
    stack_depth = 24;
    while (wall_now() < end_time) {
      run_mixture();
      sleep_until(start_time + cpu_of_all() / share);
    }
  }
  truth("cpu", cpu_of_all());
  return 0;
}
