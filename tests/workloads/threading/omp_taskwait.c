/* The results of tasks are added with no taskwait. */
#include "twins.h"

long results[N];

static void fibonacci(int n, int node)
{
  if (n < 2) {
    results[node] = n; /* race */
    return;
  }
#pragma omp task
  fibonacci(n - 1, 2 * node);
#pragma omp task
  fibonacci(n - 2, 2 * node + 1);
#if !RACY
#pragma omp taskwait
#endif
  results[node] = results[2L * node] + results[2L * node + 1]; /* race */
}

int main(void)
{
#pragma omp parallel
#pragma omp single
  fibonacci(6, 1);
  return RACY || results[1] == 8 ? 0 : 1;
}
