/* A sleep stands in for a semaphore. */
#include "twins.h"

#include <semaphore.h>

static sem_t is_full;
long *slot;

static void *produce(void *unused)
{
  *slot = 7; /* race */
  sem_post(&is_full);
  return NULL;
}

static void *consume(void *unused)
{
  do
    usleep(1000);
  while (!RACY && sem_trywait(&is_full) != 0);
  use(*slot); /* race */
  return NULL;
}

int main(void)
{
  slot = calloc(2, sizeof *slot);
  sem_init(&is_full, 0, 0);
  run_pair(consume, produce);
  free(slot);
}
