/* pairs THREADS SIZE COUNT: each thread allocates and frees a block so many times, and the mean CPU
 * time of a pair is printed. */
#include "../tests/workloads/truth.h"

#include <pthread.h>
#include <stdlib.h>

static long n_threads, size, n_pairs;

static void *churn(void *unused)
{
  double start = cpu_now();

  for (long i = 0; i < n_pairs; i++) {
    void *volatile block = malloc(size);
    free(block);
  }
  truth("pair_ns", (cpu_now() - start) * 1e9 / (double)(n_pairs * n_threads));
  return NULL;
}

int main(int argc, char **argv)
{
  if (argc != 4)
    return 2;
  n_threads = atol(argv[1]);
  size = atol(argv[2]);
  n_pairs = atol(argv[3]);

  pthread_t threads[n_threads];
  for (long i = 0; i < n_threads; i++)
    pthread_create(&threads[i], NULL, churn, NULL);
  for (long i = 0; i < n_threads; i++)
    pthread_join(threads[i], NULL);
  return 0;
}
