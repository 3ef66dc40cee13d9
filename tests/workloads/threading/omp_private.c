/* A temporary is shared. */
#include "twins.h"

long cells[N], temporary;

int main(void)
{
#if RACY
#pragma omp parallel for
#else
#pragma omp parallel for lastprivate(temporary)
#endif
  for (int i = 0; i < N; i++) {
    temporary = i; /* race */
    use(0);
    cells[i] = temporary; /* race */
  }
  use(temporary);
}
