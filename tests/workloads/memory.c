/* Allocates in known ways, one in each function, and prints for each the bytes and blocks that it
 * asked for and kept. The arguments name the scenes to play. */
#define _GNU_SOURCE
#include "truth.h"

#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define SCENE __attribute__((noinline, noipa)) static
#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__))
#define TELL(bytes, count, kept) tell(__func__, bytes, count, kept)

#define PAGE ((size_t)4096)
#define MIB ((size_t)1 << 20)

static void *volatile sink;
static volatile size_t too_much = SIZE_MAX / 2;

static void fail(int line)
{
  fprintf(stderr, "the check at line %d failed\n", line);
  _exit(1);
}

static void tell_one(const char *function, const char *what, size_t value)
{
  char key[64];
  snprintf(key, sizeof key, "%s.%s", function, what);
  truth(key, (double)value);
}

static void tell(const char *function, size_t bytes, size_t count, size_t kept)
{
  tell_one(function, "bytes", bytes);
  tell_one(function, "count", count);
  tell_one(function, "kept", kept);
}

static void *used(void *block)
{
  return sink = block;
}

static void *aligned(void *block, size_t alignment)
{
  CHECK(block && (uintptr_t)block % alignment == 0);
  return used(block);
}

SCENE void each_function(void)
{
  void *block = NULL;

  errno = EDOM;
  free(used(malloc(100)));
  free(used(malloc(0))); /* NOLINT(clang-analyzer-optin.portability.UnixAPI) */
  free(used(NULL));
  free(used(calloc(10, 20)));
  free(aligned(memalign(256, 300), 256));
  free(aligned(aligned_alloc(64, 640), 64));
  free(aligned(valloc(500), PAGE));
  CHECK(posix_memalign(&block, 1024, 700) == 0);
  aligned(block, 1024);
  CHECK(errno == EDOM);
  truth("usable", (double)malloc_usable_size(block));
  TELL(2440, 7, 700);
}

SCENE void whole_pages(void)
{
  free(aligned(pvalloc(5000), PAGE));
  TELL(5000, 1, 0);
}

SCENE void resizes(void)
{
  void *block = used(realloc(used(NULL), 10));
  block = used(realloc(block, 100000));
  block = used(reallocarray(block, 30, 100));
  sink = realloc(used(malloc(7)), 0); /* NOLINT(clang-analyzer-optin.portability.UnixAPI) */
  used(block);
  TELL(103017, 4, 3000);
}

SCENE void refusals(void)
{
  void *volatile block = malloc(50), *other = NULL;

  errno = 0;
  CHECK(!used(malloc(too_much)) && errno == ENOMEM);
  CHECK(!used(calloc(too_much, 4)));
  CHECK(!used(realloc(block, too_much)));
  CHECK(!used(reallocarray(block, too_much, 4)));
  CHECK(posix_memalign(&other, 3, 10) == EINVAL);
  free(block);
  TELL(50, 1, 0);
}

SCENE void copies_text(void)
{
  char *text = NULL;

  used(strdup(used("twelve bytes")));
  CHECK(asprintf(&text, "%d", 1234) == 4);
  tell_one(__func__, "kept", 13 + 5);
}

SCENE void uses_runtime(void)
{
  CHECK(setlocale(LC_ALL, "C.UTF-8") && dlopen("libm.so.6", RTLD_NOW));
  tzset();
  used(strerror(EDOM));
  tell_one(__func__, "kept", 0);
}

SCENE void frees_unknown(void)
{
  void *(*hidden)(size_t) = dlsym(RTLD_DEFAULT, "__libc_malloc");
  void (*release)(void *) = dlsym(RTLD_DEFAULT, "__libc_free");

  for (int i = 0; i < 100; i++)
    free(used(hidden(100 + i)));
  /* The block comes round again, which shows that it was freed. */
  release(used(malloc(900)));
  free(used(malloc(900)));
  TELL(1800, 2, 0);
}

static void *free_all(void *blocks)
{
  for (void **block = blocks; *block; block++)
    free(*block);
  return NULL;
}

SCENE void *hands_over(void *blocks)
{
  for (int i = 0; i < 100; i++)
    ((void **)blocks)[i] = malloc(1000);
  TELL(100000, 100, 0);
  return NULL;
}

static void in_thread(void *(*routine)(void *), void *argument)
{
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, routine, argument) == 0 && pthread_join(thread, NULL) == 0);
}

static void threads(void)
{
  static void *blocks[101];

  in_thread(hands_over, blocks);
  in_thread(free_all, blocks);
}

SCENE void *before_peak(void)
{
  TELL(20 * MIB, 1, 0);
  return used(malloc(20 * MIB));
}

SCENE void *at_peak(void)
{
  TELL(30 * MIB, 1, 0);
  return used(memset(used(malloc(30 * MIB)), 1, 30 * MIB));
}

SCENE void after_peak(void)
{
  free(used(malloc(45 * MIB)));
  TELL(45 * MIB, 1, 0);
}

/* It is over long before the collector looks. */
static void peak(void)
{
  void *first = before_peak();

  free(at_peak());
  free(first);
  after_peak();
}

static char *map(char *where, size_t size, int flags)
{
  char *pages =
      mmap(where, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  CHECK(pages != MAP_FAILED);
  return pages;
}

static void mappings(void)
{
  char *pages = map(NULL, 100 * PAGE - 1, 0), *small = map(NULL, 2 * PAGE, 0);

  CHECK(munmap(pages + 10 * PAGE, 20 * PAGE) == 0 && munmap(pages + 5 * PAGE, 10 * PAGE) == 0);
  CHECK(munmap(pages + 1, PAGE) == -1 && errno == EINVAL);
  CHECK(map(pages + 50 * PAGE, 4 * PAGE, MAP_FIXED));
  CHECK(mremap(small, 2 * PAGE, 300 * PAGE, MREMAP_MAYMOVE) != MAP_FAILED);
  truth("mapped", (100 + 2 + 4 + 300) * PAGE);
  truth("still_mapped", (75 + 300) * PAGE);
}

SCENE void *inherited(void)
{
  TELL(11000, 1, 11000);
  return used(malloc(11000));
}

SCENE void in_child(void)
{
  used(malloc(12000));
  TELL(12000, 1, 12000);
}

/* Its children end by _exit, exec and SIGKILL. */
static void forks(void)
{
  void *block = inherited();

  for (int i = 0; i < 3; i++) {
    if (fork() != 0) {
      wait(NULL);
      continue;
    }
    free(block);
    in_child();
    if (i == 1)
      execlp("true", "true", NULL);
    if (i == 2)
      raise(SIGKILL);
    _exit(0);
  }
}

static void *early_block, *late_block;

SCENE void before_start(int argc, char **argv)
{
  if (strcmp(argv[argc - 1], "until_destructor") != 0)
    return;
  early_block = used(malloc(13000));
  used(malloc(1300));
}
__attribute__((used,
               section(".preinit_array"))) static void (*const preinit)(int,
                                                                        char **) = before_start;

/* It is to be the last scene. */
SCENE void until_destructor(void)
{
  late_block = malloc(14000);
  TELL(14000, 1, 0);
  free(early_block);
  tell("before_start", 14300, 2, 1300);
}

__attribute__((destructor)) static void destructor(void)
{
  free(late_block);
}

enum {
  N_THREADS = 4,
  N_SMALL = 500000,
};

static void *small_blocks[N_THREADS][N_SMALL];
static pthread_barrier_t barrier;

SCENE void keeps_small(void **blocks)
{
  size_t bytes = 0;

  for (size_t i = 0; i < N_SMALL; i++) {
    blocks[i] = malloc(1 + i % 60);
    bytes += 1 + i % 60;
  }
  TELL(bytes, N_SMALL, bytes);
}

SCENE void churns_small(void)
{
  for (size_t i = 0; i < N_SMALL; i++)
    free(used(malloc(200)));
  TELL(200UL * N_SMALL, N_SMALL, 0);
}

SCENE void rare_leak(void)
{
  for (size_t i = 0; i < 10; i++)
    used(malloc(24));
  TELL(240, 10, 240);
}

static void *run_small(void *blocks)
{
  churns_small();
  keeps_small(blocks);
  pthread_barrier_wait(&barrier);
  rare_leak();
  return NULL;
}

static void many(void)
{
  pthread_t workers[N_THREADS];

  pthread_barrier_init(&barrier, NULL, N_THREADS);
  for (int i = 0; i < N_THREADS; i++)
    pthread_create(&workers[i], NULL, run_small, small_blocks[i]);
  for (int i = 0; i < N_THREADS; i++)
    pthread_join(workers[i], NULL);
}

static void map_briefly(int signal_number)
{
  int saved_errno = errno;
  munmap(map(NULL, PAGE, 0), PAGE);
  errno = saved_errno;
}

static void *stir(void *is_over)
{
  for (size_t i = 0; !*(_Atomic int *)is_over; i++) {
    free(used(malloc(1 + i % 9000)));
    map_briefly(0);
  }
  return NULL;
}

/* Forks and signals meet threads that are inside the tracer. */
static void turmoil(void)
{
  _Atomic int is_over = 0;
  pthread_t workers[2];

  signal(SIGALRM, map_briefly);
  setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
  for (int i = 0; i < 2; i++)
    pthread_create(&workers[i], NULL, stir, &is_over);
  for (int i = 0, status = 0; i < 20; i++) {
    if (fork() == 0) {
      free(used(malloc(5000)));
      map_briefly(0);
      _exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
  }
  setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
  is_over = 1;
  for (int i = 0; i < 2; i++)
    pthread_join(workers[i], NULL);
}

SCENE void *while_paused(void)
{
  TELL(0, 0, 0);
  return used(malloc(15000));
}

SCENE void *while_running(void)
{
  TELL(16000, 1, 0);
  return used(malloc(16000));
}

/* It starts paused, and waits for a line before it runs and before it is paused again. */
static void pauses(void)
{
  void *first = while_paused();

  puts("waiting");
  fflush(stdout);
  getchar();
  free(first);
  void *second = while_running();
  puts("waiting");
  fflush(stdout);
  getchar();
  free(second);
}

int main(int argc, char **argv)
{
#define ROW(name)                                                                                  \
  {                                                                                                \
#name, name                                                                                    \
  }
  static const struct {
    const char *name;
    void (*play)(void);
  } scenes[] = {
    ROW(each_function), ROW(whole_pages),      ROW(resizes), ROW(refusals), ROW(copies_text),
    ROW(uses_runtime),  ROW(frees_unknown),    ROW(threads), ROW(peak),     ROW(mappings),
    ROW(forks),         ROW(until_destructor), ROW(many),    ROW(turmoil),  ROW(pauses),
  };

  for (int i = 1; i < argc; i++) {
    for (size_t j = 0; j < sizeof scenes / sizeof *scenes; j++) {
      if (strcmp(argv[i], scenes[j].name) == 0)
        scenes[j].play();
    }
  }
  return 0;
}
