/* An update lacks its atomic directive. */
#include "twins.h"

long count, has_found;

int main(void)
{
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
#pragma omp atomic write
    has_found = 1;
#if !RACY
#pragma omp atomic
#endif
    count += i; /* race */
  }
}
