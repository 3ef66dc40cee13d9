/* No barrier follows the master's write. */
#include "twins.h"

long limit;

int main(void)
{
#pragma omp parallel
  for (int round = 0; round < 3; round++) {
#pragma omp master
    limit = round; /* race */
#if !RACY
#pragma omp barrier
#endif
    use(limit); /* race */
#pragma omp barrier
  }
}
