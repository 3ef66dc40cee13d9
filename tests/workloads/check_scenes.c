/* Deadlocks, misuse and bad ends for a check of threading errors; argv[1] picks one. */
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both;
long counter, *block;

static void run_two(void *(*body)(void *))
{
  pthread_t threads[2];

  pthread_barrier_init(&both, NULL, 2);
  for (long i = 0; i < 2; i++)
    pthread_create(&threads[i], NULL, body, (void *)i);
  for (int i = 0; i < 2; i++)
    pthread_join(threads[i], NULL);
  pthread_barrier_destroy(&both);
}

static void *cross(void *is_second)
{
  pthread_mutex_lock(is_second ? &right : &left); /* holds one */
  pthread_barrier_wait(&both);
  pthread_mutex_lock(is_second ? &left : &right); /* awaits the other */
  return NULL;
}

static void deadlock(void)
{
  run_two(cross);
}

static void relock(void)
{
  pthread_mutex_lock(&left);
  pthread_mutex_lock(&left); /* takes it again */
}

static void barrier_in_lock(void)
{
  omp_lock_t lock;

  omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
  {
    omp_set_lock(&lock); /* kept over a barrier */
#pragma omp barrier
    omp_unset_lock(&lock);
  }
}

static void *miss_signal(void *unused)
{
  static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

  pthread_mutex_lock(&left);
  pthread_cond_wait(&never, &left); /* nobody signals */
  return NULL;
}

static void standstill(void)
{
  run_two(miss_signal);
}

static int miss_c11_signal(void *unused)
{
  static mtx_t lock;
  static cnd_t never;

  mtx_init(&lock, mtx_plain);
  cnd_init(&never);
  mtx_lock(&lock);
  return cnd_wait(&never, &lock); /* left alone */
}

static void orphan(void)
{
  thrd_t thread;

  thrd_create(&thread, miss_c11_signal, NULL);
  pthread_exit(NULL);
}

static struct {
  pthread_mutex_t mutex;
  omp_nest_lock_t nest;
} * guarded;

static void dawdle(int number)
{
  usleep(1000000);
  mprotect(guarded, sizeof *guarded, PROT_READ | PROT_WRITE);
}

/* A fault keeps the thread within each second call, as a scheduler may. */
static void reenter(void)
{
  pthread_mutexattr_t attributes;

  guarded = mmap(NULL, sizeof *guarded, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&guarded->mutex, &attributes);
  omp_init_nest_lock(&guarded->nest);
  signal(SIGSEGV, dawdle);
  pthread_mutex_lock(&guarded->mutex);
  omp_set_nest_lock(&guarded->nest);

  mprotect(guarded, sizeof *guarded, PROT_READ);
  pthread_mutex_lock(&guarded->mutex);
  mprotect(guarded, sizeof *guarded, PROT_READ);
  omp_set_nest_lock(&guarded->nest);
  puts("has taken both again");
}

static void *hold_long(void *is_second)
{
  pthread_mutex_lock(&left);
  usleep(is_second ? 0 : 2600000);
  pthread_mutex_unlock(&left);
  return NULL;
}

static void slow(void)
{
  run_two(hold_long);
}

static void order(void)
{
#pragma omp parallel num_threads(2)
  {
#pragma omp master
#pragma omp critical(outer)
    {
      pthread_mutex_lock(&left); /* one way */
      pthread_mutex_unlock(&left);
    }
#pragma omp barrier
    if (omp_get_thread_num() == 1) {
      pthread_mutex_lock(&left);
#pragma omp critical(outer)
      counter++;
      pthread_mutex_unlock(&left);
    }
  }
}

static void *abandon(void *is_second)
{
  if (is_second)
    pthread_mutex_lock(&right); /* never released */
  return NULL;
}

static void misuse(void)
{
  run_two(abandon);
  pthread_mutex_lock(&left);
  pthread_mutex_unlock(&left);
  pthread_mutex_unlock(&left); /* released twice */
}

/* The sanitizer can miss two accesses of one instant, so the threads take turns. Relaxed additions
 * are neither an ordering nor a race to either engine. */
static void *add(void *is_second)
{
  static long n_done;
  pthread_mutex_t *lock = is_second ? &right : &left;

  while (is_second && __atomic_fetch_add(&n_done, 0, __ATOMIC_RELAXED) == 0)
    usleep(1000);

  pthread_mutex_lock(lock);
  counter++; /* under different locks */
  pthread_mutex_unlock(lock);
  block[1]++; /* under none */
  __atomic_fetch_add(&n_done, 1, __ATOMIC_RELAXED);
  return NULL;
}

static void race(void)
{
  block = calloc(3, sizeof *block); /* the block */
  run_two(add);
}

static mtx_t patient;

static void *add_in_time(void *is_second)
{
  if (mtx_timedlock(&patient, &(struct timespec){ time(NULL) + 600 }) != thrd_success)
    abort();
  counter++;
  if (is_second)
    block[1]++; /* under a timed lock */
  mtx_unlock(&patient);
  return NULL;
}

static void *add_bare(void *is_second)
{
  if (is_second)
    return add_in_time(is_second);
  block[1]++; /* beside a timed lock */
  return NULL;
}

/* The lock guards the counter. */
static void timed_lock(void)
{
  block = calloc(3, sizeof *block);
  mtx_init(&patient, mtx_timed);
  run_two(add_in_time);
  run_two(add_bare);
}

static void *use_or_free(void *is_second)
{
  if (!is_second) {
    block[1] = 1; /* before the free */
    return NULL;
  }
  usleep(100000);
  free(block);
  return NULL;
}

static void early_free(void)
{
  block = calloc(3, sizeof *block);
  run_two(use_or_free);
}

static void *rest(void *unused)
{
  return NULL;
}

static void in_child(void)
{
  run_two(rest);
  if (fork() == 0) {
    race();
    _exit(0);
  }
  wait(NULL);
}

static void late_schedule(void)
{
  static long cells[4];

#pragma omp parallel for schedule(nonmonotonic : runtime)
  for (int i = 0; i < 64; i++)
    cells[i % 4] += i; /* in any chunk */
}

static void hasty_children(void)
{
  for (int i = 0; i < 2; i++) {
    if (fork() == 0) {
      run_two(rest);
      (i == 0 ? _Exit : quick_exit)(0);
    }
    wait(NULL);
  }
}

static void before_exec(void)
{
  race();
  execlp("true", "true", NULL);
}

static void endless(void)
{
  race();
  puts("has raced");
  fflush(stdout);
  pause();
}

static void crash(void)
{
  run_two(rest);
  raise(SIGSEGV);
}

static void killed(void)
{
  run_two(rest);
  if (fork() == 0) {
    kill(getppid(), SIGKILL);
    _exit(0);
  }
  pause();
}

static void avx512(void)
{
  run_two(rest);
  __asm__ volatile("vpxord %zmm0, %zmm0, %zmm0");
}

int main(int argc, char **argv)
{
  /* clang-format off */
#define SCENE(name) { #name, name }
  static const struct {
    const char *name;
    void (*run)(void);
  } scenes[] = {
    SCENE(deadlock), SCENE(relock), SCENE(barrier_in_lock), SCENE(standstill), SCENE(slow),
    SCENE(order), SCENE(misuse), SCENE(race), SCENE(early_free), SCENE(in_child),
    SCENE(before_exec), SCENE(endless), SCENE(crash), SCENE(killed), SCENE(avx512), SCENE(orphan),
    SCENE(reenter), SCENE(hasty_children), SCENE(late_schedule), SCENE(timed_lock),
  };
  /* clang-format on */

  for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++)
    if (strcmp(argv[1], scenes[i].name) == 0)
      scenes[i].run();
}
