/* Two sections write the same variable. */
#include "twins.h"

long results[2];

int main(void)
{
#pragma omp parallel sections
  {
#pragma omp section
    results[0] = 1; /* race */
#pragma omp section
    results[RACY ? 0 : 1] = 2; /* race */
  }
  use(results[0] + results[1]);
}
