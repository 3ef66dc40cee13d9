/* Takes many ways into the OpenMP runtime, and checks what each computes. Each function has one
 * region, and tells how often it ran it. */
#include "truth.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define PRAGMA(text) _Pragma(#text)
#define EXPECT(n_instances, holds) (truth(__func__, n_instances), truth("wrong", !(holds)))

enum {
  N = 100,
  SUM = N * (N - 1) / 2
};

static volatile int n = N;

/* GCC has an entry point for each schedule: alone or with the fork, and for either type. */
#define SCHEDULE(name, ...)                                                                        \
  NOINLINE void name(void)                                                                         \
  {                                                                                                \
    long sum = 0;                                                                                  \
    PRAGMA(omp parallel)                                                                           \
    {                                                                                              \
      PRAGMA(omp for __VA_ARGS__ reduction(+ : sum))                                               \
      for (long i = 0; i < n; i++)                                                                 \
        sum += i;                                                                                  \
      PRAGMA(omp for __VA_ARGS__ reduction(+ : sum))                                               \
      for (unsigned long long i = n; i > 0; i--)                                                   \
        sum += (long)i - 1;                                                                        \
    }                                                                                              \
    EXPECT(1, sum == 2L * SUM);                                                                    \
  }                                                                                                \
  NOINLINE void name##_combined(void)                                                              \
  {                                                                                                \
    static _Atomic int sum;                                                                        \
    PRAGMA(omp parallel for __VA_ARGS__)                                                           \
    for (int i = 0; i < N; i++)                                                                    \
      sum += i;                                                                                    \
    EXPECT(1, sum == SUM);                                                                         \
  }

/* clang-format off */
#define SCHEDULES(X) \
  X(dynamic, schedule(dynamic, 3)) \
  X(monotonic_dynamic, schedule(monotonic : dynamic, 3)) \
  X(guided, schedule(guided, 3)) \
  X(monotonic_guided, schedule(monotonic : guided, 3)) \
  X(runtime, schedule(runtime)) \
  X(monotonic_runtime, schedule(monotonic : runtime)) \
  X(nonmonotonic_runtime, schedule(nonmonotonic : runtime)) \
  X(ordered_static, schedule(static, 3) ordered) \
  X(ordered_dynamic, schedule(dynamic) ordered) \
  X(ordered_runtime, schedule(runtime) ordered)
/* clang-format on */

SCHEDULES(SCHEDULE)

NOINLINE void task_reductions(void)
{
  int sum = 0, other = 0;
#pragma omp parallel reduction(task, + : sum)
#pragma omp for reduction(task, + : other) schedule(dynamic)
  for (int i = 0; i < N; i++) {
#pragma omp task in_reduction(+ : other)
    other += i;
    sum += i;
  }
  EXPECT(1, sum == SUM && other == SUM);
}

static int fibonacci(int i)
{
  int a, b;
  if (i < 2)
    return i;
#pragma omp task shared(a) untied
  a = fibonacci(i - 1);
#pragma omp task shared(b) if (i > 8)
  b = fibonacci(i - 2);
#pragma omp taskwait
  return a + b;
}

NOINLINE void task_kinds(void)
{
  int sum = 0, chain = 1, result = 0;
#pragma omp parallel
#pragma omp single
  {
#pragma omp taskloop reduction(+ : sum) grainsize(7)
    for (int i = 0; i < n; i++)
      sum += i;
#pragma omp taskloop reduction(+ : sum)
    for (unsigned long long i = n; i > 0; i--)
      sum += (int)i - 1;
#pragma omp taskgroup
    for (int i = 1; i <= 3; i++) {
#pragma omp task depend(inout : chain)
      chain = chain * 10 + i;
    }
    result = fibonacci(15);
  }
  EXPECT(1, sum == 2 * SUM && chain == 1123 && result == 610);
}

NOINLINE void copies_and_atomics(void)
{
  long double sum = 0;
#pragma omp parallel
  {
    int value = 0;
#pragma omp single copyprivate(value)
    value = n;
#pragma omp atomic
    sum += value;
  }
  EXPECT(1, sum == 2 * N);
}

#define TWICE(i) for (int i = 0; i < 2; i++) /* NOLINT(bugprone-macro-parentheses) */

/* The second wait has more arguments than there are registers. */
NOINLINE void doacross(void)
{
  static int sums[N], rows[2];
#pragma omp parallel
  {
#pragma omp for ordered(1) schedule(static, 1)
    for (int i = 1; i < N; i++) {
#pragma omp ordered depend(sink : i - 1)
      sums[i] = sums[i - 1] + i;
#pragma omp ordered depend(source)
    }
    /* clang-format off */
#pragma omp for ordered(8)
    TWICE(a) TWICE(b) TWICE(c) TWICE(d) TWICE(e) TWICE(f) TWICE(g) TWICE(h) {
#pragma omp ordered depend(sink : a - 1, b, c, d, e, f, g, h)
      rows[a]++;
#pragma omp ordered depend(source)
    }
    /* clang-format on */
  }
  EXPECT(1, sums[N - 1] == SUM && rows[0] + rows[1] == 256);
}

NOINLINE void in_teams(void)
{
  int sum = 0;
#pragma omp teams distribute parallel for num_teams(1) reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += i;
  EXPECT(1, sum == SUM);
}

NOINLINE void recursive(int depth)
{
#pragma omp parallel
#pragma omp master
  if (depth > 1)
    recursive(depth - 1);
  EXPECT(1, 1);
}

NOINLINE void *in_pthreads(void *unused)
{
  for (int i = 0; i < 10; i++) {
    int size = 0;
#pragma omp parallel reduction(+ : size)
    size++;
    EXPECT(1, size == 2);
  }
  return NULL;
}

/* After a fork, libgomp has lost its workers. */
NOINLINE void in_child(void)
{
  int size = 0;
#pragma omp parallel num_threads(1) reduction(+ : size)
  size++;
  EXPECT(1, size == 1);
}

NOINLINE void crowd(int wanted)
{
  int size = 0;
#pragma omp parallel num_threads(wanted) reduction(+ : size)
  {
    if (omp_get_thread_num() == wanted - 1)
      usleep(200000);
    size++;
  }
  EXPECT(1, size == wanted);
}

#ifndef __clang__
/* What GCC emitted before 4.9, with the locks of before 4.4. */
void GOMP_parallel_start(void (*body)(void *), void *data, unsigned n_threads);
void GOMP_parallel_end(void);
__asm__(".symver omp_init_nest_lock, omp_init_nest_lock@OMP_1.0\n"
        ".symver omp_set_nest_lock, omp_set_nest_lock@OMP_1.0\n"
        ".symver omp_unset_nest_lock, omp_unset_nest_lock@OMP_1.0");

static omp_nest_lock_t old_lock;

NOINLINE void old_style(void *count)
{
  omp_set_nest_lock(&old_lock);
  omp_set_nest_lock(&old_lock);
  ++*(int *)count;
  omp_unset_nest_lock(&old_lock);
  omp_unset_nest_lock(&old_lock);
}

static void run_old_style(void)
{
  int count = 0;
  omp_init_nest_lock(&old_lock);
  GOMP_parallel_start(old_style, &count, 0);
  old_style(&count);
  GOMP_parallel_end();
  truth("old_style", 1);
  truth("wrong", count != 2);
}
#endif

int main(int argc, char **argv)
{
  pthread_t threads[3];
  int status = 1;

  if (argc > 1) {
    crowd(atoi(argv[1]));
    return 0;
  }
#define RUN(name, ...) name(), name##_combined();
  SCHEDULES(RUN)
  task_reductions();
  task_kinds();
  copies_and_atomics();
  doacross();
  in_teams();
  recursive(20);
#ifndef __clang__
  run_old_style();
#endif
  for (int i = 0; i < 3; i++)
    pthread_create(&threads[i], NULL, in_pthreads, NULL);
  for (int i = 0; i < 3; i++)
    pthread_join(threads[i], NULL);
  if (fork() == 0) {
    in_child();
    _exit(0);
  }
  wait(&status);
  return status;
}
