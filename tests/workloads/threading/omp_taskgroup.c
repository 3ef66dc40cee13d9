/* A taskwait does not wait for a child's child, as a taskgroup does. */
#include "twins.h"

long value;

int main(void)
{
#pragma omp parallel
#pragma omp single
  {
#if !RACY
#pragma omp taskgroup
#endif
    {
#pragma omp task
      {
#pragma omp task
        value = 1; /* race */
      }
      usleep(50000);
    }
#pragma omp taskwait
    use(value); /* race */
  }
}
