/* Does a little of all that Calor traces for argv[1] seconds of CPU time, in two threads and then
 * in a new program. It prints the same whatever happens to its collector, and exits with 7.
 *
 * With a seed as argv[2] it keeps overwriting the memory that it shares with the collector. */
#include "truth.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  PAGE_SIZE = 4096,
  N_ROUNDS = 20,
  /* Those behind the token and the PIDs, which would keep an agent out by themselves. */
  SETTINGS_START = 28,
  SETTINGS_SIZE = 20,
};

typedef enum {
  WITH_NOISE,
  WITH_ZEROS,
  WITH_ONES,
  HERE_AND_THERE,
  IN_SETTINGS,
  N_MANNERS,
} Manner;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static double seconds;
static long sum;
static unsigned seed;
static int manner = -1;

static void overwrite(uint8_t *bytes, size_t size)
{
  for (size_t i = 0; i < size; i += manner == HERE_AND_THERE ? 1 + rand_r(&seed) % 200 : 1)
    bytes[i] = manner == WITH_ZEROS ? 0 : manner == WITH_ONES ? UINT8_MAX : rand_r(&seed) >> 8;
}

/* Only pages that are in use, since the rest is gigabytes that nobody reads. */
static void scribble(void)
{
  FILE *maps = fopen("/proc/self/maps", "r");
  char line[512];
  uint8_t *start = NULL, *end = NULL;

  while (!start && fgets(line, sizeof line, maps)) {
    if (strstr(line, "/SYSV"))
      sscanf(line, "%p-%p", (void **)&start, (void **)&end);
  }
  fclose(maps);
  if (start && manner == IN_SETTINGS) {
    overwrite(start + SETTINGS_START, SETTINGS_SIZE);
    return;
  }

  size_t n_pages = (end - start) / PAGE_SIZE;
  uint8_t *is_used = calloc(n_pages + 1, 1);
  mincore(start, end - start, is_used);
  for (size_t i = 0; i < n_pages; i++) {
    if (is_used[i] & 1)
      overwrite(start + i * PAGE_SIZE, PAGE_SIZE);
  }
  free(is_used);
}

static NOINLINE void *work(void *is_first)
{
  int sink = open("/dev/null", O_WRONLY);

  for (int round = 0; round < N_ROUNDS; round++) {
    char *block = calloc(1, 100000);

    BURN(seconds / N_ROUNDS / 2);
    pthread_mutex_lock(&lock);
    sum += write(sink, block, round);
    usleep(50);
    pthread_mutex_unlock(&lock);
    free(block);
    if (is_first && manner >= 0 && round % 4 == 3)
      scribble();
  }
  close(sink);
  return NULL;
}

int main(int argc, char **argv)
{
  pthread_t other;
  int status = 0;

  if (argc < 2) {
    work(NULL);
    return 5;
  }
  printf("started\n");
  fflush(stdout);
  seconds = strtod(argv[1], NULL);
  if (argc > 2) {
    seed = strtoul(argv[2], NULL, 10);
    manner = (int)(seed % N_MANNERS);
  }
  pthread_create(&other, NULL, work, NULL);
  work(&other);
  pthread_join(other, NULL);
  if (fork() == 0) {
    execl(argv[0], argv[0], NULL);
    _exit(1);
  }
  wait(&status);
  printf("sum %ld, child %d\n", sum, WIFEXITED(status) ? WEXITSTATUS(status) : -1);
  return 7;
}
