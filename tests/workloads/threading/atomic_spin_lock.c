/* A lock that is made of an atomic is released too early. */
#include "twins.h"

#include <stdatomic.h>

static atomic_flag lock = ATOMIC_FLAG_INIT;
long count;

static void *add(void *unused)
{
  while (atomic_flag_test_and_set(&lock))
    usleep(100);
  if (!RACY)
    count++;
  atomic_flag_clear(&lock);
  if (RACY)
    count++; /* race */
  return NULL;
}

int main(void)
{
  run_pair(add, add);
}
