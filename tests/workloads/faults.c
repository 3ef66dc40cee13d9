/* Each parameter runs one threading error: counter, heap, order, deadlock or unlock. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t till = PTHREAD_MUTEX_INITIALIZER, ledger = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold;
int counter, *block;

static void *count(void *unused)
{
  counter++; /* counts */
  return unused;
}

static void *fill_locked(void *unused)
{
  pthread_mutex_lock(&till);
  block[1] = 1; /* fills under a lock */
  pthread_mutex_unlock(&till);
  return unused;
}

static void *fill_bare(void *unused)
{
  block[1] = 2; /* fills with none */
  return unused;
}

static void *nest(pthread_mutex_t *outer, pthread_mutex_t *inner, void *meets)
{
  pthread_mutex_lock(outer);
  if (meets)
    pthread_barrier_wait(&both_hold);
  pthread_mutex_lock(inner); /* nests */
  pthread_mutex_unlock(inner);
  pthread_mutex_unlock(outer);
  return NULL;
}

static void *pay(void *meets)
{
  return nest(&till, &ledger, meets);
}

static void *audit(void *meets)
{
  return nest(&ledger, &till, meets);
}

static void *idle(void *unused)
{
  return unused;
}

static void run_pair(void *(*first)(void *), void *(*second)(void *), void *argument)
{
  pthread_t threads[2];

  pthread_create(&threads[0], NULL, first, argument);
  pthread_create(&threads[1], NULL, second, argument);
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
}

int main(int argc, char **argv)
{
  block = calloc(4, sizeof *block); /* allocates */
  pthread_barrier_init(&both_hold, NULL, 2);
  run_pair(idle, idle, NULL);
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], "counter") == 0) {
      run_pair(count, count, NULL);
    } else if (strcmp(argv[i], "heap") == 0) {
      run_pair(fill_locked, fill_bare, NULL);
    } else if (strcmp(argv[i], "order") == 0) {
      run_pair(pay, idle, NULL);
      run_pair(audit, idle, NULL);
    } else if (strcmp(argv[i], "deadlock") == 0) {
      run_pair(pay, audit, &both_hold);
    } else if (strcmp(argv[i], "unlock") == 0) {
      pthread_mutex_unlock(&till);
    }
  }
  free(block);
  return 0;
}
