/* Waits in the ways that strain the tracing itself. A thread's truths start with its name. */
#define _GNU_SOURCE
#include "scenes.h"

#include <alloca.h>
#include <dlfcn.h>
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* After a call, this keeps it from being a tail call. */
#define STAY() __asm__ volatile("")

static double program_start;
static _Atomic double last_start; /* of a role */

static void own_truth(const char *key, double value)
{
  char name[16] = "", text[64];
  prctl(PR_GET_NAME, name);
  snprintf(text, sizeof text, "%s.%s", name, key);
  truth(text, value);
}

static double run_delay(void)
{
  double cpu_ns = 0, delay_ns = 0;
  FILE *file = fopen("/proc/thread-self/schedstat", "r");
  EXPECT(file && fscanf(file, "%lf %lf", &cpu_ns, &delay_ns) == 2);
  fclose(file);
  return delay_ns * 1e-9;
}

static void poll_for(int milliseconds)
{
  double start = wall_now();
  poll(NULL, 0, milliseconds);
  own_truth("polled", wall_now() - start);
}

static void poller(void)
{
  BURN(0.1);
  own_truth("poll_start", wall_now() - program_start);
  poll_for(400);
  BURN(0.1);
}

static void brief(void)
{
  poll_for(15);
}

static void mixer(void)
{
  for (int i = 0; i < 20; i++) {
    BURN(0.003);
    poll_for(10);
    usleep(10000);
  }
}

static void hog(void)
{
  BURN(0.2);
}

static void sleeper(void)
{
  for (;;)
    poll(NULL, 0, -1);
}

static void *play(void *data)
{
  const Scene *role = data;
  double start = wall_now();
  last_start = start;
  prctl(PR_SET_NAME, role->name);
  role->run();
  own_truth("delay", run_delay());
  own_truth("life", wall_now() - start);
  return NULL;
}

static pthread_t cast(const Scene *role)
{
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, play, (void *)role) == 0);
  return thread;
}

static void off_cpu(void)
{
  static const Scene roles[] = {
    { "sleeper", sleeper }, { "poller", poller }, { "brief", brief },
    { "mixer", mixer },     { "hog1", hog },      { "hog2", hog },
  };
  pthread_t threads[6];
  cpu_set_t one;

  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  EXPECT(sched_setaffinity(0, sizeof one, &one) == 0);
  double start = wall_now();
  for (int i = 0; i < 6; i++)
    threads[i] = cast(&roles[i]);
  for (int i = 1; i < 6; i++)
    pthread_join(threads[i], NULL);
  truth("sleeper.life", wall_now() - start);
}

static NOINLINE void nap(long nanoseconds)
{
  nanosleep(&(struct timespec){ 0, nanoseconds }, NULL);
  STAY();
}

/* Their frames are alike, so the naps of both have one return address and one stack pointer. */
#define DEFINE_NAPPER(name, nanoseconds)                                                           \
  static NOINLINE void name(void)                                                                  \
  {                                                                                                \
    nap(nanoseconds);                                                                              \
    STAY();                                                                                        \
  }

DEFINE_NAPPER(left, 1000)
DEFINE_NAPPER(right, 1001)
DEFINE_NAPPER(in_child, 1002)
DEFINE_NAPPER(in_parent, 1003)
DEFINE_NAPPER(at_depth, 1004)
DEFINE_NAPPER(too_deep, 1005)
DEFINE_NAPPER(in_handler, 1006)
DEFINE_NAPPER(in_coroutine, 1007)
DEFINE_NAPPER(on_small_stack, 1008)
DEFINE_NAPPER(under_array, 1009)
DEFINE_NAPPER(in_library, 1010)

static void rapid(void)
{
  prctl(PR_SET_TIMERSLACK, 1);
  double start = wall_now();
  for (int i = 0; i < 10000; i++) {
    left();
    right();
    right();
  }
  truth("napped", wall_now() - start);
}

/* Each of its leaves has a stack of its own. */
static NOINLINE void branch(int depth)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

  if (depth > 0) {
    branch(depth - 1);
    branch(depth - 1);
    STAY();
    return;
  }
  pthread_mutex_lock(&lock);
  pthread_cond_timedwait(&never, &lock, &(struct timespec){ -1 });
  pthread_mutex_unlock(&lock);
}

static void tree(void)
{
  branch(16);
}

static NOINLINE void descend(int depth, void (*bottom)(void))
{
  if (depth > 1)
    descend(depth - 1, bottom);
  else
    bottom();
  STAY();
}

static NOINLINE void with_array(int size)
{
  volatile char *array = alloca(size);
  array[0] = 0;
  under_array();
  STAY();
}

static void on_signal(int number)
{
  in_handler();
  STAY();
}

/* As a coroutine's first frame may have it: a return address at which nothing is mapped. */
void call_from_nowhere(void (*function)(void));
__asm__(".text\n"
        ".type call_from_nowhere, @function\n"
        "call_from_nowhere:\n"
        "  .cfi_startproc\n"
        "  push $0x1234\n"
        "  call *%rdi\n"
        "  pop %rax\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".size call_from_nowhere, . - call_from_nowhere\n");

static void *run_on_small_stack(void *unused)
{
  on_small_stack();
  return NULL;
}

/* Each takes the addresses that the one before has left. */
static void call_libraries(void)
{
  for (char **path = scene_arguments; *path; path++) {
    void *library = dlopen(*path, RTLD_NOW);
    EXPECT(library);
    ((void (*)(void (*)(void)))dlsym(library, "call_back"))(in_library);
    dlclose(library);
  }
}

static void stacks(void)
{
  pthread_attr_t attributes;
  pthread_t thread;

  signal(SIGUSR1, on_signal);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
  for (int i = 0; i < 3; i++) {
    descend(1000, at_depth);
    descend(5000, too_deep);
    with_array(16 << 4 * i);
    raise(SIGUSR1);
    call_from_nowhere(in_coroutine);
    EXPECT(pthread_create(&thread, &attributes, run_on_small_stack, NULL) == 0);
    pthread_join(thread, NULL);
  }

  call_libraries();

  /* The child's first nap has a stack that its parent announced. */
  for (volatile int i = 0; i < 2; i++) {
    left();
    if (i == 0 && fork() != 0) {
      in_parent();
      wait(NULL);
      return;
    }
  }
  in_child();
  _exit(0);
}

static NOINLINE void wait_for_ever(void)
{
  static sem_t never;
  sem_init(&never, 0, 0);
  sem_wait(&never);
  STAY();
}

static void killed(void)
{
  static const Scene roles[] = { { "waiter", wait_for_ever }, { "sleeper", sleeper } };

  double starts[2];
  for (int i = 0; i < 2; i++) {
    last_start = 0;
    cast(&roles[i]);
    while ((starts[i] = last_start) == 0)
      usleep(1000);
  }
  usleep(900000);
  prctl(PR_SET_TIMERSLACK, 1);
  for (int i = 0; i < 1000; i++)
    left();
  double end = wall_now();
  printf("truth waiter.life %f\n", end - starts[0]);
  truth("sleeper.life", end - starts[1]);
  raise(SIGKILL);
}

/* Until its input ends. */
static void steady(void)
{
  static const Scene roles[] = { { "waiter", wait_for_ever }, { "sleeper", sleeper } };

  cast(&roles[0]);
  cast(&roles[1]);
  while (poll(&(struct pollfd){ 0, POLLIN }, 1, 0) == 0)
    nap(200000);
}

int main(int argc, char **argv)
{
  static const Scene scenes[] = {
    { "off-cpu", off_cpu },
    { "rapid", rapid },
    { "stacks", stacks },
    { "tree", tree },
    { "killed", killed },
    { "steady", steady },
    { NULL },
  };
  program_start = wall_now();
  run_scene(scenes, argv);
  truth("elapsed", wall_now() - program_start);
  return 0;
}
