/* Each thread takes a lock of its own. */
#include "twins.h"

static pthread_mutex_t locks[2] = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER };
long balance;

static void *deposit(void *index)
{
  pthread_mutex_t *lock = &locks[RACY ? (long)index : 0];

  pthread_mutex_lock(lock);
  balance += 10; /* race */
  pthread_mutex_unlock(lock);
  return NULL;
}

int main(void)
{
  run_pair(deposit, deposit);
  return RACY || balance == 20 ? 0 : 1;
}
