/* A loop that the next depends on has nowait. */
#include "twins.h"

long first[N], second[N];

int main(void)
{
#pragma omp parallel
  {
#if RACY
#pragma omp for nowait
#else
#pragma omp for
#endif
    for (int i = 0; i < N; i++)
      first[i] = i; /* race */
#pragma omp for
    for (int i = 0; i < N; i++)
      second[i] = first[N - 1 - i]; /* race */
  }
}
