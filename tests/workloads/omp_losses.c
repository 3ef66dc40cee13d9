/* A region for each kind of time that OpenMP loses, on two threads. Work is sleep, so that the
 * threads need no processor of their own. Every function tells what it measured under its name. */
#include "truth.h"

#include <omp.h>

#define SCENE(key) (snprintf(label, sizeof label, "%s_%s", __func__, key), label)

static _Thread_local char label[64];
static double worked[2], first_starts[2], last_ends[2];
static volatile int never, has_begun;
static _Atomic int n_asking;

omp_lock_t plain_lock;
omp_nest_lock_t nest_lock;

/* Flushing would wake the reader, which may then take the processor in the middle of a scene. */
static void tell(const char *key, double value)
{
  printf("truth %s %.6f\n", key, value);
}

static double work(double seconds)
{
  double start = wall_now();
  nanosleep(&(struct timespec){ 0, (long)(seconds * 1e9) }, NULL);
  int me = omp_get_thread_num();
  first_starts[me] = worked[me] > 0 ? first_starts[me] : start;
  last_ends[me] = wall_now();
  worked[me] += last_ends[me] - start;
  return last_ends[me] - start;
}

/* From the start of a scene's first work to the end of its last. */
static double working_span(void)
{
  int first = worked[1] > 0 && (worked[0] == 0 || first_starts[1] < first_starts[0]);
  return last_ends[last_ends[1] > last_ends[0]] - first_starts[first];
}

/* For the holder of a lock, so that the other thread has to wait however late it wakes. */
static void await_asking(int count)
{
  while (n_asking < count)
    work(0.001);
}

/* Runs a scene, and tells its time, how much of that was no work, and how much lay before the first
 * work or after the last. */
#define PLAY(scene)                                                                                \
  do {                                                                                             \
    double start = wall_now();                                                                     \
    worked[0] = worked[1] = 0;                                                                     \
    n_asking = 0;                                                                                  \
    scene();                                                                                       \
    double elapsed = wall_now() - start;                                                           \
    tell(#scene "_elapsed", elapsed);                                                              \
    tell(#scene "_edges", elapsed - working_span());                                               \
    tell(#scene "_lost", elapsed - (worked[0] + worked[1]) / 2);                                   \
  } while (0)

/* The first region also starts the runtime and its threads. */
NOINLINE void warm_up(void)
{
#pragma omp parallel
  work(0.001);
}

NOINLINE void static_loop(void)
{
#pragma omp parallel for schedule(static) /* static_loop */
  for (int i = 0; i < 2; i++)
    work(i == 0 ? 0.01 : 0.06);
}

NOINLINE void guided_loop(void)
{
#pragma omp parallel for schedule(guided) /* guided_loop */
  for (int i = 0; i < 8; i++)
    work(i < 2 ? 0.04 : 0.001);
}

/* Its fork is a tail call, and its body starts with another function's code. */
NOINLINE void tail_call(void)
{
#pragma omp parallel /* tail_call */
  work(0.02);
}

NOINLINE void sections(void)
{
#pragma omp parallel sections /* sections */
  {
#pragma omp section
    work(0.1);
#pragma omp section
    work(0.01);
  }
}

NOINLINE void barriers(void)
{
#pragma omp parallel /* barriers */
  {
    int me = omp_get_thread_num();
    work(me == 0 ? 0.1 : 0);
    double start = wall_now();
#pragma omp barrier /* first barrier */
    tell(SCENE("first"), wall_now() - start);
    work(me == 1 ? 0.2 : 0);
    start = wall_now();
#pragma omp barrier /* second barrier */
    tell(SCENE("second"), wall_now() - start);
    work(0.01);
  }
}

NOINLINE void meet(void)
{
  work(0.001);
#pragma omp barrier /* orphaned barrier */
}

NOINLINE void orphan(void)
{
#pragma omp parallel
  for (int i = 0; i < 3; i++)
    meet();
}

NOINLINE void single(void)
{
#pragma omp parallel
  {
#pragma omp single
    tell(SCENE("inside"), work(0.08));
    work(0.01);
  }
}

NOINLINE void single_nowait(void)
{
#pragma omp parallel
  {
#pragma omp single nowait
    tell(SCENE("inside"), work(0.04));
    work(0.1);
  }
}

NOINLINE void tasks(void)
{
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < 10; i++) {
#pragma omp task
    work(0.02);
  }
}

NOINLINE void tasks_at_join(void)
{
#pragma omp parallel
#pragma omp master
#pragma omp taskloop nogroup num_tasks(10)
  for (int i = 0; i < 10; i++)
    work(0.02);
}

NOINLINE void taskwait(void)
{
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    {
      has_begun = 1;
      work(0.1);
    }
    while (!has_begun)
      work(0.001);
    double start = wall_now();
#pragma omp taskwait /* taskwait */
    tell(SCENE("waited"), wall_now() - start);
  }
}

NOINLINE void hog_critical(void)
{
  double start = wall_now();
  n_asking++;
#pragma omp critical(ledger) /* critical */
  {
    tell("critical_waited", wall_now() - start);
    await_asking(2);
    work(0.1);
  }
}

NOINLINE void critical(void)
{
#pragma omp parallel
  hog_critical();
}

NOINLINE void locks(void)
{
#pragma omp parallel
  {
    double start = wall_now();
    n_asking++;
    omp_set_lock(&plain_lock);
    tell("plain_lock", wall_now() - start);
    await_asking(2);
    work(0.08);
    omp_unset_lock(&plain_lock);
#pragma omp barrier
    omp_test_nest_lock(&nest_lock) ? omp_unset_nest_lock(&nest_lock) : (void)0;
#pragma omp barrier
    start = wall_now();
    n_asking++;
    omp_set_nest_lock(&nest_lock);
    tell("nest_lock", wall_now() - start);
    await_asking(4);
    omp_set_nest_lock(&nest_lock);
    work(0.03);
    omp_unset_nest_lock(&nest_lock);
    work(0.03);
    omp_unset_nest_lock(&nest_lock);
  }
}

NOINLINE void ordered(void)
{
#pragma omp parallel for ordered schedule(static, 1)
  for (int i = 0; i < 4; i++) {
    double start = wall_now();
#pragma omp ordered
    {
      tell(SCENE("waited"), wall_now() - start);
      work(0.03);
    }
  }
}

NOINLINE void doacross(void)
{
#pragma omp parallel for ordered(1) schedule(static, 1)
  for (int i = 0; i < 4; i++) {
    double start = wall_now();
#pragma omp ordered depend(sink : i - 1)
    tell(SCENE("waited"), wall_now() - start);
    work(0.02);
#pragma omp ordered depend(source)
  }
}

NOINLINE void uncontended(void)
{
#pragma omp parallel
#pragma omp master
  for (int i = 0; i < 10000; i++) {
    omp_set_lock(&plain_lock);
#pragma omp critical /* uncontended */
    never = 0;
    omp_unset_lock(&plain_lock);
  }
}

NOINLINE void inner(void)
{
#pragma omp parallel
  nanosleep(&(struct timespec){ 0, 20000000 }, NULL);
}

NOINLINE void outer(void)
{
#pragma omp parallel
  inner();
}

NOINLINE void not_parallel(void)
{
#pragma omp parallel if (never)
  work(0.03);
}

NOINLINE void cancelled(void)
{
#pragma omp parallel
  {
    if (omp_get_thread_num() == 1) {
      work(0.08);
#pragma omp cancel parallel
    }
#pragma omp barrier
    work(0.01);
  }
}

int main(void)
{
  /* LLVM's runtime visits every processor for this, and would otherwise do so at a fork. */
  (void)omp_get_num_procs();
  omp_set_num_threads(2);
  omp_set_max_active_levels(2);
  omp_init_lock(&plain_lock);
  omp_init_nest_lock(&nest_lock);
  PLAY(warm_up);
  for (int i = 0; i < 3; i++)
    PLAY(static_loop);
  PLAY(guided_loop);
  PLAY(tail_call);
  PLAY(tail_call);
  PLAY(sections);
  PLAY(barriers);
  PLAY(orphan);
  PLAY(single);
  PLAY(single_nowait);
  PLAY(tasks);
  PLAY(tasks_at_join);
  PLAY(taskwait);
  PLAY(critical);
  PLAY(locks);
  PLAY(ordered);
  PLAY(doacross);
  PLAY(uncontended);
  PLAY(outer);
  PLAY(not_parallel);
  PLAY(cancelled);
  return 0;
}
