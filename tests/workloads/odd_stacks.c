/* Runs on stacks that are tiny, huge, alternate or home-made, each between guard pages. */
#define _GNU_SOURCE
#include "scenes.h"

#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>
#include <unistd.h>

enum {
  PAGE = 4096
};

static stack_t stack;
static volatile int sink;

static void map_stack(size_t size)
{
  char *guard = mmap(NULL, size + 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(mprotect(guard + PAGE, size, PROT_READ | PROT_WRITE) == 0);
  stack = (stack_t){ .ss_sp = guard + PAGE, .ss_size = size };
}

/* No printing here, which takes kilobytes. */
NOINLINE void frugal(void)
{
  SPIN(0.15);
}

/* Leaves less of the stack than a signal frame takes. */
NOINLINE void fill_stack(void)
{
  char *here = __builtin_frame_address(0);
  EXPECT(here > (char *)stack.ss_sp && here < (char *)stack.ss_sp + stack.ss_size);
  volatile char pad[here - (char *)stack.ss_sp - 512];
  pad[0] = 1;
  frugal();
  sink = pad[0];
}

static void *fill_thread_stack(void *unused)
{
  MEASURED("frugal", fill_stack());
  return unused;
}

static void tiny_thread(void)
{
  pthread_attr_t attributes;
  pthread_t thread;

  map_stack(PTHREAD_STACK_MIN);
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.ss_sp, stack.ss_size);
  EXPECT(pthread_create(&thread, &attributes, fill_thread_stack, NULL) == 0);
  pthread_join(thread, NULL);
}

static void *run_coroutine(void *unused)
{
  static ucontext_t outside, inside;

  map_stack(3 * PAGE);
  getcontext(&inside);
  inside.uc_stack = stack;
  inside.uc_link = &outside;
  makecontext(&inside, fill_stack, 0);
  MEASURED("frugal", swapcontext(&outside, &inside));
  return unused;
}

static void coroutine(void)
{
  run_coroutine(NULL);
  pthread_join(start_thread(run_coroutine), NULL);
}

static void set_alternate(size_t size)
{
  stack_t old;
  map_stack(size);
  EXPECT(sigaltstack(&stack, &old) == 0 && old.ss_flags == SS_DISABLE);
  EXPECT(sigaltstack(NULL, &old) == 0 && old.ss_sp == stack.ss_sp && old.ss_size == size);
}

static void handle_on_alternate(size_t size, void (*handler)(int))
{
  struct sigaction action = { .sa_handler = handler, .sa_flags = SA_ONSTACK }, old;
  sigset_t none;

  sigaction(SIGUSR1, &action, NULL);
  set_alternate(size);
  raise(SIGUSR1);
  sigemptyset(&none);
  EXPECT(sigaction(SIGUSR1, NULL, &old) == 0 && old.sa_mask.__val[0] == none.__val[0]);
}

static void handle_frugally(int number)
{
  frugal();
  sink++;
}

static void handle_greedily(int number)
{
  fill_stack();
}

NOINLINE void roomy_alternate(void)
{
  MEASURED("frugal", handle_on_alternate(128 << 10, handle_frugally));
}

static void tight_alternate(void)
{
  MEASURED("blocked", handle_on_alternate(16 << 10, handle_greedily));
  work(0.1);
}

static void useless_alternate(void)
{
  stack_t old;
  set_alternate(2048);
  work(0.05);
  EXPECT(sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, &old) == 0 && old.ss_size == 2048);
  EXPECT(sigaltstack(NULL, &old) == 0 && old.ss_flags == SS_DISABLE && old.ss_sp == NULL);
  work(0.05);
}

NOINLINE void large_frame(void)
{
  volatile char pad[(size_t)atoi(scene_arguments[0]) << 20];
  pad[0] = 1;
  work(0.2);
  sink = pad[0];
}

static void *run_large_frame(void *unused)
{
  large_frame();
  sink++;
  return unused;
}

static void large_thread(void)
{
  pthread_attr_t attributes;
  pthread_t thread;

  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 64 << 20);
  EXPECT(pthread_create(&thread, &attributes, run_large_frame, NULL) == 0);
  pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
  static const Scene scenes[] = {
    { "tiny-thread", tiny_thread },
    { "coroutine", coroutine },
    { "roomy-alternate", roomy_alternate },
    { "tight-alternate", tight_alternate },
    { "useless-alternate", useless_alternate },
    { "large-thread", large_thread },
    { NULL },
  };
  /* Binding this lazily on a full stack would overflow it. */
  cpu_now();
  return run_scene(scenes, argv);
}
