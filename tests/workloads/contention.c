/* Locks at high rates and in great numbers. The argument after a scene is its number of rounds. */
#include "scenes.h"

#include <errno.h>

static pthread_mutex_t busy_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_spinlock_t spin_lock;
static long n_rounds;

static void in_two_threads(void *(*routine)(void *))
{
  double start = wall_now();
  pthread_t thread = start_thread(routine);
  routine(NULL);
  pthread_join(thread, NULL);
  truth("elapsed", wall_now() - start);
}

static void compute(int n_steps)
{
  double x = 1;
  for (int i = 0; i < n_steps; i++)
    x = x * 1.0000001 + 1e-9;
  volatile double keep = x;
  (void)keep;
}

static void *do_nothing(void *unused)
{
  return unused;
}

/* glibc's locks are cheaper in a process that never had a second thread. The second argument
 * says how many this one has had. */
static void uncontended(void)
{
  if (scene_arguments[1] && atoi(scene_arguments[1]) > 1)
    pthread_join(start_thread(do_nothing), NULL);

  double start = cpu_now();
  for (long i = 0; i < n_rounds; i++) {
    pthread_mutex_lock(&busy_lock);
    pthread_mutex_unlock(&busy_lock);
  }
  truth("pair_ns", (cpu_now() - start) * 1e9 / (double)n_rounds);
}

/* One thread asks for the mutex just after the other has taken it, once in each round. The second
 * argument is the holder's work in a round. */
static _Atomic long n_taken, n_done;

static void *follow(void *unused)
{
  for (long i = 1; i <= n_rounds; i++) {
    while (n_taken < i)
      continue;
    pthread_mutex_lock(&busy_lock);
    pthread_mutex_unlock(&busy_lock);
    n_done = i;
  }
  return unused;
}

static void paced(void)
{
  EXPECT(scene_arguments[1]);
  int n_steps = atoi(scene_arguments[1]);
  pthread_t thread = start_thread(follow);
  double start = wall_now();

  for (long i = 1; i <= n_rounds; i++) {
    pthread_mutex_lock(&busy_lock);
    n_taken = i;
    compute(n_steps / 4);
    pthread_mutex_unlock(&busy_lock);
    compute(n_steps - n_steps / 4);
    while (n_done < i)
      continue;
  }
  truth("elapsed", wall_now() - start);
  pthread_join(thread, NULL);
}

/* The time in the calls is more than the waiting: it has the reading of the clock, the calls that
 * find the lock free, and a tracer's work. A wait proper lasts until the holder lets go. */
static void *spin_in_turn(void *unused)
{
  static _Alignas(64) double released_at;
  double in_calls = 0, until_released = 0;
  for (long i = 0; i < n_rounds; i++) {
    double start = wall_now();
    pthread_spin_lock(&spin_lock);
    in_calls += wall_now() - start;
    until_released += released_at > start ? released_at - start : 0;
    compute(200);
    released_at = wall_now();
    pthread_spin_unlock(&spin_lock);
    compute(50);
  }
  truth("spin_lock", in_calls);
  truth("until_released", until_released);
  return unused;
}

static void spinning(void)
{
  pthread_spin_init(&spin_lock, 0);
  in_two_threads(spin_in_turn);
}

/* A wait that is over at once, so that their number is known. */
static void give_up_on(pthread_mutex_t *held)
{
  EXPECT(pthread_mutex_timedlock(held, &(struct timespec){ -1, 0 }) == ETIMEDOUT);
}

static void *give_up_often(void *unused)
{
  for (long i = 0; i < n_rounds; i++)
    give_up_on(&busy_lock);
  truth("count", (double)n_rounds);
  return unused;
}

static void impatient(void)
{
  pthread_mutex_lock(&busy_lock);
  in_two_threads(give_up_often);
  pthread_mutex_unlock(&busy_lock);
}

static NOINLINE void make_crowd(pthread_mutex_t *mutexes)
{
  for (long i = 0; i < n_rounds; i++)
    pthread_mutex_init(&mutexes[i], NULL);
}

static NOINLINE void make_latecomer(pthread_mutex_t *mutex)
{
  EXPECT(pthread_mutex_init(mutex, NULL) == 0);
}

static void crowd(void)
{
  pthread_mutex_t *mutexes = calloc(n_rounds + 1, sizeof *mutexes);
  double start = wall_now();

  make_crowd(mutexes);
  make_latecomer(&mutexes[n_rounds]);
  for (long i = 0; i <= n_rounds; i++) {
    pthread_mutex_lock(&mutexes[i]);
    give_up_on(&mutexes[i]);
    pthread_mutex_unlock(&mutexes[i]);
    pthread_mutex_destroy(&mutexes[i]);
  }
  truth("count", (double)n_rounds + 1);
  truth("elapsed", wall_now() - start);
  free(mutexes);
}

int main(int argc, char **argv)
{
  static const Scene scenes[] = {
    { "uncontended", uncontended }, { "paced", paced }, { "spinning", spinning },
    { "impatient", impatient },     { "crowd", crowd }, { 0 },
  };
  EXPECT(argc > 2);
  n_rounds = atol(argv[2]);
  return run_scene(scenes, argv);
}
