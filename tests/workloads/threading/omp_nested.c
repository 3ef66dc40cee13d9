/* The barrier of an inner team does not order the outer one. */
#include "twins.h"

#include <omp.h>

long cells[2][2];

int main(void)
{
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
  {
    int row = omp_get_thread_num();
#pragma omp parallel num_threads(2)
    {
      cells[row][omp_get_thread_num()] = 1; /* race */
#pragma omp barrier
      use(cells[RACY ? 1 - row : row][0]); /* race */
    }
  }
}
