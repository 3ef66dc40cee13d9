#include "thread-table.h"

#include "agent.h"
#include "handler.h"
#include "parts.h"
#include "system-calls.h"
#include "text.h"

#include <limits.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum {
  MAX_THREADS = 32768,
  /* Above a thread's start routine are the frames of the C library and of other wrappers. */
  OUTER_FRAMES_SIZE = 2048,
  /* The kernel maps nothing this close to the first stack, whose limit a program may raise. */
  MAIN_STACK_GAP = 128 << 20,
  /* The low bits of the kernel's ids for the clocks of a thread. */
  THREAD_TICK_CLOCK = 4,
  THREAD_USER_CLOCK = 5,
  THREAD_SCHEDULER_CLOCK = 6,
};

extern void *__libc_stack_end;

/* Static, so that a leak checker sees the arguments of threads that are yet to run. */
static CalorAgentThread threads[MAX_THREADS];
static CalorBitmapWord claimed[CALOR_BITMAP_WORDS(MAX_THREADS)];
static pthread_key_t exit_key;
static _Thread_local CalorAgentThread *self;

CalorAgentThread *calor_threads_self(void)
{
  return self;
}

bool calor_threads_holds(const void *address)
{
  return (uintptr_t)address - (uintptr_t)threads < sizeof threads;
}

/* Thread 0 is the caller. */
static void read_clocks(uint32_t tid, CalorWireClock *clock)
{
  clock->ticked_ns = calor_agent_read_clock((clockid_t)(~tid << 3 | THREAD_TICK_CLOCK));
  clock->user_ns = calor_agent_read_clock((clockid_t)(~tid << 3 | THREAD_USER_CLOCK));
  clock->cpu_ns = calor_agent_read_clock((clockid_t)(~tid << 3 | THREAD_SCHEDULER_CLOCK));
}

void calor_threads_read_own_clock(CalorWireClock *clock)
{
  read_clocks(0, clock);
  clock->name[0] = '\0';
  calor_syscall(SYS_prctl, PR_GET_NAME, clock->name);
}

void calor_threads_send_own_clock(CalorWireKind kind)
{
  CalorWireClock clock;
  calor_threads_read_own_clock(&clock);
  calor_agent_send(kind, calor_syscall(SYS_gettid), &clock, sizeof clock, NULL);
}

static void read_name(uint32_t tid, char *name)
{
  char path[64];
  calor_text_append(calor_text_append_number(calor_text_append(path, "/proc/self/task/"), tid, 10),
                    "/comm");
  long size = calor_read_once(path, name, CALOR_WIRE_NAME_SIZE);
  if (size > 0)
    name[size - 1] = '\0';
}

void calor_threads_send_clocks(void)
{
  CALOR_FOR_EACH_CLAIMED (i, claimed, MAX_THREADS) {
    uint32_t tid = threads[i].tid;
    if (tid == 0)
      continue;
    CalorWireClock clock = { 0 };
    read_clocks(tid, &clock);
    calor_trace_send_clock(&threads[i].trace, tid, clock.cpu_ns);
    if (&threads[i] == self || !calor_agent_samples())
      continue;
    read_name(tid, clock.name);
    calor_agent_send(CALOR_WIRE_THREAD_CLOCK, tid, &clock, sizeof clock, NULL);
  }
  calor_threads_send_own_clock(CALOR_WIRE_THREAD_CLOCK);
}

/* A timer on the thread's own CPU clock never fires while it sleeps. */
static bool start_timer(CalorAgentThread *thread)
{
  uint64_t interval_ns = calor_agent.settings.interval_ns;
  struct timespec interval = { interval_ns / 1000000000, interval_ns % 1000000000 };
  struct itimerspec schedule = { interval, interval };
  struct sigevent event = {
    .sigev_value.sival_ptr = thread,
    .sigev_signo = CALOR_SAMPLE_SIGNAL,
    .sigev_notify = SIGEV_THREAD_ID,
    ._sigev_un._tid = thread->tid,
  };
  int timer;

  if (calor_syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) < 0)
    return false;
  thread->timer = timer;
  calor_signal_set_mask(SIG_UNBLOCK, CALOR_SIGNAL_BIT(CALOR_SAMPLE_SIGNAL));
  return calor_syscall(SYS_timer_settime, timer, 0, &schedule, NULL) == 0;
}

void calor_threads_stop_timer(CalorAgentThread *thread)
{
  int timer = atomic_exchange(&thread->timer, -1);
  if (timer >= 0)
    calor_syscall(SYS_timer_delete, timer);
}

static void start_profiling(CalorAgentThread *thread, CalorTraceContext context)
{
  thread->timer = -1;
  thread->has_dropped = false;
  thread->n_sleeps = 0;
  thread->n_large_stacks = 0;
  thread->tid = calor_syscall(SYS_gettid);
  calor_trace_start_thread(&thread->trace, context);
  if (calor_agent_samples() && (!thread->alternate_stack.memory || !start_timer(thread)))
    calor_agent_send(CALOR_WIRE_NO_TIMER, thread->tid, NULL, 0, NULL);
}

static void start_below(CalorAgentThread *thread, uintptr_t stack_top)
{
  thread->trace = (CalorThreadTrace){ .has_asked_for_board = true };
  self = thread;
  thread->stack.top = stack_top;
  thread->n_exit_rounds = 0;
  pthread_setspecific(exit_key, thread);
  if (calor_agent_samples())
    calor_alternate_stack_enter(&thread->alternate_stack);
  start_profiling(thread, (CalorTraceContext){ 0 });
}

void calor_threads_start(CalorAgentThread *thread)
{
  /* The thread's descriptor lies above its stack, but behind thread-local data of any size. */
  uintptr_t top = (uintptr_t)__builtin_frame_address(0) + OUTER_FRAMES_SIZE;
  uintptr_t descriptor = (uintptr_t)pthread_self();
  calor_threads_send_own_clock(CALOR_WIRE_THREAD_START);
  start_below(thread, top < descriptor ? top : descriptor);
}

static void on_thread_exit(void *data)
{
  CalorAgentThread *thread = data;

  /* Asking for further rounds has the program's own destructors sampled. */
  if (++thread->n_exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
    pthread_setspecific(exit_key, thread);
    return;
  }
  if (calor_agent.channel && calor_syscall(SYS_gettid) == thread->tid) {
    calor_threads_stop_timer(thread);
    calor_parts_notify(CALOR_PART_THREAD_END);
    calor_trace_end_thread(&thread->trace);
    calor_threads_send_own_clock(CALOR_WIRE_THREAD_END);
  }
  self = NULL;
  if (thread->alternate_stack.memory)
    calor_alternate_stack_leave(&thread->alternate_stack);
  calor_threads_release(thread);
}

static CalorAgentThread *claim_with_stack(size_t stack_size)
{
  int index = calor_bitmap_claim(claimed, MAX_THREADS);
  if (index < 0) {
    calor_agent_send(CALOR_WIRE_NO_TIMER, 0, NULL, 0, NULL);
    return NULL;
  }
  threads[index].stack.size = stack_size;
  return &threads[index];
}

CalorAgentThread *calor_threads_claim(const pthread_attr_t *attributes)
{
  pthread_attr_t defaults;
  size_t stack_size = 0;

  calor_agent_start();
  if (!calor_agent_is_active())
    return NULL;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(attributes ? attributes : &defaults, &stack_size);
  pthread_attr_destroy(&defaults);
  return claim_with_stack(stack_size);
}

void calor_threads_release(CalorAgentThread *thread)
{
  thread->tid = 0;
  thread->argument = NULL;
  calor_bitmap_release(claimed, thread - threads);
}

void calor_threads_start_main(void)
{
  struct rlimit limit = { 0 };
  calor_syscall(SYS_getrlimit, RLIMIT_STACK, &limit);
  size_t size = limit.rlim_cur > MAIN_STACK_GAP ? limit.rlim_cur : MAIN_STACK_GAP;
  /* With no limit, the heap and the mappings are still far below. */
  uintptr_t top = (uintptr_t)__libc_stack_end + 2 * sizeof(void *);

  pthread_key_create(&exit_key, on_thread_exit);
  start_below(claim_with_stack(size < top / 4 ? size : top / 4), top);
}

void calor_threads_restart(void)
{
  CALOR_FOR_EACH_CLAIMED (i, claimed, MAX_THREADS) {
    if (&threads[i] != self)
      calor_threads_release(&threads[i]);
  }
  calor_threads_send_own_clock(CALOR_WIRE_THREAD_START);
  if (self)
    start_profiling(self, self->trace.context);
}

void calor_threads_forget(void)
{
  if (self)
    self->trace = (CalorThreadTrace){ .has_asked_for_board = true };
}
