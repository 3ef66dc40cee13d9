/* A program to attach to. It starts argv[1] threads, works, prints "ready" and waits. For each line
 * of input it works again and prints "done". With a second argument, threads come and go all along.
 */
#define _GNU_SOURCE
#include "truth.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORK(name)                                                                                 \
  NOINLINE void name(double seconds)                                                               \
  {                                                                                                \
    MEASURED(#name, BURN(seconds));                                                                \
  }

WORK(before)
WORK(on_main)
WORK(on_old_thread)
WORK(on_new_thread)
WORK(in_child)

static pthread_barrier_t turn;
static int n_threads;

static void *run_old_thread(void *unused)
{
  pthread_setname_np(pthread_self(), "old hand");
  for (;;) {
    pthread_barrier_wait(&turn);
    on_old_thread(0.2 / n_threads);
    pthread_barrier_wait(&turn);
  }
  return NULL;
}

static void *run_new_thread(void *unused)
{
  on_new_thread(0.1);
  return NULL;
}

/* Each starts the next, so that one of them is always too new for a listing. */
static void *relay(void *unused)
{
  pthread_t next;

  pthread_detach(pthread_self());
  usleep(200);
  pthread_create(&next, NULL, relay, NULL);
  return NULL;
}

static void (*generate(void))(long)
{
  /* push rbp; mov rbp, rsp; again: dec rdi; jnz again; pop rbp; ret */
  static const char count_down[] = "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\x5d\xc3";
  void *code = mmap(NULL, 4096, PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char path[64];

  memcpy(code, count_down, sizeof count_down);
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());

  FILE *map = fopen(path, "w");
  fprintf(map, "%lx %zx generated\n", (unsigned long)code, sizeof count_down);
  fclose(map);
  return (void (*)(long))code;
}

static double cpu_of_process(void)
{
  return clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
}

static void serve(void (*code)(long))
{
  double start = cpu_of_process();
  pthread_t thread;

  MEASURED("generated", FOR_CPU_TIME (0.1) code(1000000));
  on_main(0.1);
  pthread_barrier_wait(&turn);
  pthread_barrier_wait(&turn);
  pthread_create(&thread, NULL, run_new_thread, NULL);
  pthread_join(thread, NULL);
  if (fork() == 0) {
    in_child(0.1);
    _exit(0);
  }
  wait(NULL);
  truth("cpu", cpu_of_process() - start);
}

int main(int argc, char **argv)
{
  void (*code)(long) = generate();
  pthread_t thread;
  char line[16];

  n_threads = (int)strtol(argv[1], NULL, 10);
  pthread_barrier_init(&turn, NULL, n_threads + 1);
  for (int i = 0; i < n_threads; i++)
    pthread_create(&thread, NULL, run_old_thread, NULL);
  if (argc > 2)
    pthread_create(&thread, NULL, relay, NULL);
  before(0.1);
  for (puts("ready"); fflush(stdout) == 0 && fgets(line, sizeof line, stdin); puts("done"))
    serve(code);
  return 0;
}
