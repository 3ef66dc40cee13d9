/* Each thread takes a lock of its own. */
#include "twins.h"

#include <omp.h>

static omp_lock_t locks[2];
static omp_nest_lock_t nested;
long count, depth;

int main(void)
{
  omp_init_lock(&locks[0]);
  omp_init_lock(&locks[1]);
  omp_init_nest_lock(&nested);
#pragma omp parallel num_threads(2)
  {
    omp_lock_t *lock = &locks[RACY ? omp_get_thread_num() : 0];
    if (!omp_test_lock(lock))
      omp_set_lock(lock);
    count++; /* race */
    omp_unset_lock(lock);
#pragma omp barrier
    omp_set_nest_lock(&nested);
    omp_set_nest_lock(&nested);
    omp_unset_nest_lock(&nested);
    depth++;
    omp_unset_nest_lock(&nested);
  }
  omp_destroy_lock(&locks[0]);
  omp_destroy_nest_lock(&nested);
}
