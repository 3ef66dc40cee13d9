/* The single that the others read after has nowait. */
#include "twins.h"

long size;

int main(void)
{
#pragma omp parallel
  {
    long *shared = NULL;
#pragma omp single copyprivate(shared)
    shared = calloc(1, sizeof *shared);
    use(*shared);
#if RACY
#pragma omp single nowait
#else
#pragma omp single
#endif
    size = N;  /* race */
    use(size); /* race */
  }
}
