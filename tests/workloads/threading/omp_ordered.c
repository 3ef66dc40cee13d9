/* A running sum is kept outside the ordered block. */
#include "twins.h"

long sums[N];

int main(void)
{
#pragma omp parallel for ordered schedule(static, 1)
  for (int i = 1; i < N; i++) {
    if (RACY)
      sums[i] = sums[i - 1] + i; /* race */
    else {
#pragma omp ordered
      sums[i] = sums[i - 1] + i;
    }
  }
}
