/* The reduction clause is missing. Eight threads combine in a tree. */
#include "twins.h"

int main(void)
{
  double sum = 0;
  long most = 0, bins[4] = { 0 };

  for (int n_threads = 2; n_threads <= 8; n_threads *= 4) {
#pragma omp parallel num_threads(n_threads)
    {
#if RACY
#pragma omp for reduction(max : most) reduction(+ : bins)
#else
#pragma omp for reduction(max : most) reduction(+ : sum, bins)
#endif
      for (int i = 0; i < N; i++) {
        sum += i; /* race */
        use(bins[i % 4]++);
        most = i > most ? i : most;
      }
      use(most);
    }
  }
  return RACY || sum == N * (N - 1) ? 0 : 1;
}
