/* No barrier lies between two phases. */
#include "twins.h"

static pthread_barrier_t barrier;
long halves[2];

static void *step(void *index)
{
  halves[(long)index] = 1; /* race */
  if (!RACY)
    pthread_barrier_wait(&barrier);
  use(halves[1 - (long)index]); /* race */
  return NULL;
}

int main(void)
{
  pthread_barrier_init(&barrier, NULL, 2);
  run_pair(step, step);
}
