/* Many threads, each of which ends before a sampling interval of 1 ms has passed. */
#include "truth.h"

#include <pthread.h>

static void *work(void *unused)
{
  while (cpu_now() < 0.0007)
    continue;
  return unused;
}

int main(void)
{
  for (int i = 0; i < 400; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
  }
  truth("cpu", clock_seconds(CLOCK_PROCESS_CPUTIME_ID));
  return 0;
}
