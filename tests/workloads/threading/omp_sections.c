/* One section writes what the other reads. */
#include "twins.h"

long results[2];

int main(void)
{
#pragma omp parallel sections
  {
#pragma omp section
    use(results[0]); /* race */
#pragma omp section
    results[RACY ? 0 : 1] *= 3; /* race */
  }
  use(results[0] + results[1]);
}
