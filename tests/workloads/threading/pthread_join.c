/* A result on the stack is read before the join. */
#include "twins.h"

static __thread long scratch;

static void *compute(void *result)
{
  scratch += 6;
  *(long *)result = scratch; /* race */
  return NULL;
}

int main(void)
{
  for (int round = 0; round < 3; round++) {
    long result = 0;
    pthread_t thread;

    pthread_create(&thread, NULL, compute, &result);
    if (RACY)
      use(result); /* race */
    pthread_join(thread, NULL);
    use(result);
  }
}
