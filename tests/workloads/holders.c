/* Locks that are taken and let go in awkward places, and objects that have no variable. */
#include "blocking.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static pthread_mutex_t *wanted = &lock;
static const char *key;
static pthread_t victim;

static void *suffer(void *unused)
{
  WAITS(key, pthread_mutex_lock(wanted));
  pthread_cond_signal(&cond);
  pthread_mutex_unlock(wanted);
  return unused;
}

static void make_wait(const char *name)
{
  key = name;
  victim = start_thread(suffer);
  let_it_wait();
}

static NOINLINE void by_tail_call(void)
{
  pthread_mutex_lock(&lock); /* before a tail call */
  make_wait(__func__);
  pthread_mutex_unlock(&lock);
}

static NOINLINE void let_go(void)
{
  EXPECT(pthread_mutex_unlock(&lock) == 0);
}

static NOINLINE void by_callee(void)
{
  pthread_mutex_lock(&lock); /* before a callee */
  make_wait(__func__);
  let_go();
  pause_ms(0);
}

static NOINLINE void take(void)
{
  EXPECT(pthread_mutex_lock(&lock) == 0);
}

static NOINLINE void by_helpers(void)
{
  take();
  make_wait(__func__);
  let_go();
  pause_ms(0);
}

static NOINLINE void by_condition(void)
{
  pthread_mutex_lock(&lock); /* before a condition */
  make_wait(__func__);
  pthread_cond_wait(&cond, &lock);
  let_go();
  pause_ms(0);
}

/* Each of three holders keeps all those after it waiting. */
static double taken_at[3], asked_at[3];

static NOINLINE void *in_turn(void *unused)
{
  static int n_turns;
  double now = wall_now();
  announce_wait();
  pthread_mutex_lock(&lock);
  int turn = ++n_turns;
  asked_at[turn] = now;
  taken_at[turn] = wall_now();
  pause_ms(2 * HOLD_MS);
  pthread_mutex_unlock(&lock);
  return unused;
}

static NOINLINE void first_in_turn(void)
{
  pthread_t threads[2];
  pthread_mutex_lock(&lock);
  for (int i = 0; i < 2; i++) {
    threads[i] = start_thread(in_turn);
    let_it_wait();
  }
  pthread_mutex_unlock(&lock);
  for (int i = 0; i < 2; i++)
    pthread_join(threads[i], NULL);
  truth("first_in_turn", 2 * taken_at[1] - asked_at[1] - asked_at[2]);
  truth("in_turn", taken_at[2] - taken_at[1]);
}

static NOINLINE void contend_for(pthread_mutex_t *mutex, const char *name)
{
  wanted = mutex;
  pthread_mutex_lock(mutex);
  make_wait(name);
  pthread_mutex_unlock(mutex);
  pthread_join(victim, NULL);
}

static NOINLINE void make_first(pthread_mutex_t *mutex)
{
  EXPECT(pthread_mutex_init(mutex, NULL) == 0);
}

static NOINLINE void make_second(pthread_mutex_t *mutex)
{
  EXPECT(pthread_mutex_init(mutex, NULL) == 0);
}

static struct {
  char padding[64];
  struct {
    long count;
    pthread_mutex_t mutex;
  } shelves[2][3];
} pool;

int main(void)
{
  static pthread_mutex_t local_lock = PTHREAD_MUTEX_INITIALIZER;
  void (*const holders[])(void) = { by_tail_call, by_callee, by_helpers, by_condition };

  /* A thread's first few locks are the easy ones. */
  for (int i = 0; i < 1000; i++) {
    pthread_mutex_lock(&local_lock);
    pthread_mutex_unlock(&local_lock);
  }
  for (size_t i = 0; i < sizeof holders / sizeof *holders; i++) {
    holders[i]();
    pthread_join(victim, NULL);
  }
  first_in_turn();

  pthread_mutex_t *reused = malloc(sizeof *reused);
  make_first(reused);
  contend_for(reused, "make_first");
  pthread_mutex_destroy(reused);
  make_second(reused);
  contend_for(reused, "make_second");
  free(reused);
  contend_for(&pool.shelves[1][2].mutex, "pool");
  contend_for(&local_lock, "local_lock");
  return 0;
}
