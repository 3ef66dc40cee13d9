/* An iteration is posted before it has written. */
#include "twins.h"

long sums[N];

int main(void)
{
#pragma omp parallel for ordered(1) schedule(static, 1) num_threads(2)
  for (int i = 1; i < 8; i++) {
#pragma omp ordered depend(sink : i - 1)
    long sum = sums[i - 1] + i; /* race */
    if (!RACY)
      sums[i] = sum;
#pragma omp ordered depend(source)
    if (RACY)
      sums[i] = sum; /* race */
  }
}
