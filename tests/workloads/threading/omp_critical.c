/* Two critical sections have different names. */
#include "twins.h"

#include <omp.h>

long count;

int main(void)
{
#pragma omp parallel num_threads(2)
  if (RACY && omp_get_thread_num() == 0) {
#pragma omp critical(left)
    count += 2; /* race */
  } else {
#pragma omp critical(right)
    count++; /* race */
  }
#pragma omp parallel
#pragma omp critical
  count++;
}
