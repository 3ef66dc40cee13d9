/* One thread of a team works while the others wait for it; with "brief", not for long. With "spin",
 * the first of two waits at a barrier and at the join, and then keeps a tracer busy with a lock. */
#include "truth.h"

#include <omp.h>
#include <string.h>

static void work_as(int thread, double seconds)
{
  if (omp_get_thread_num() == thread)
    BURN(seconds);
}

static void spin(void)
{
  omp_lock_t lock;

#pragma omp parallel num_threads(2)
  {
    work_as(1, 0.2);
#pragma omp barrier
    work_as(1, 0.2);
  }
  omp_init_lock(&lock);
  for (int i = 0; i < 5000000; i++) {
    omp_set_lock(&lock);
    omp_unset_lock(&lock);
  }
  omp_destroy_lock(&lock);
}

int main(int argc, char **argv)
{
  if (argc > 1 && strcmp(argv[1], "spin") == 0) {
    spin();
    return 0;
  }
#pragma omp parallel num_threads(8)
  work_as(0, argc > 1 ? 0.05 : 0.6);
  return 0;
}
