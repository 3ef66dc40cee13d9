/* A writer takes the lock for reading. */
#include "twins.h"

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
long version;

static void *update(void *unused)
{
  const struct timespec never = { 4000000000 };

  if (RACY)
    pthread_rwlock_rdlock(&lock);
  else
    pthread_rwlock_timedwrlock(&lock, &never);
  version++; /* race */
  pthread_rwlock_unlock(&lock);
  return NULL;
}

static void *look(void *unused)
{
  pthread_rwlock_rdlock(&lock);
  use(version); /* race */
  pthread_rwlock_unlock(&lock);
  return NULL;
}

int main(void)
{
  run_pair(update, look);
}
