/* A task that writes declares that it only reads. */
#include "twins.h"

long value, copies[2];

int main(void)
{
#pragma omp parallel
#pragma omp single
  for (int round = 0; round < 3; round++) {
#if RACY
#pragma omp task depend(in : value)
#else
#pragma omp task depend(inout : value)
#endif
    value++; /* race */
    for (int i = 0; i < 2; i++) {
#pragma omp task depend(in : value) depend(out : copies[i])
      copies[i] = value; /* race */
    }
#pragma omp task if (0) depend(in : copies[0])
    use(copies[0]);
  }
  return RACY || copies[1] == 3 ? 0 : 1;
}
