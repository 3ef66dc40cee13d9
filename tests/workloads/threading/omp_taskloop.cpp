/* The tasks of a loop, each with a copy of an object, add up with no reduction. */
#include "twins.h"

#include <vector>

int main()
{
  std::vector<long> weights(N, 2), products(N);
  long sum = 0;

#pragma omp parallel
#pragma omp single
  {
#pragma omp taskloop num_tasks(6) firstprivate(weights) shared(products)
    for (int i = 0; i < N; i++)
      products[i] = weights[i] * i;
#if RACY
#pragma omp taskloop num_tasks(6) shared(sum)
#else
#pragma omp taskloop num_tasks(6) reduction(+ : sum)
#endif
    for (int i = 0; i < N; i++)
      sum += products[N - 1 - i]; /* race */
    use(sum);
  }
  return RACY || sum == (long)N * (N - 1) ? 0 : 1;
}
