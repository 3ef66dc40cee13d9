#include "handler.h"

#include "agent.h"
#include "python/python-frames.h"
#include "stack-copy.h"
#include "thread-table.h"

#include <sys/resource.h>

enum {
  LARGE_STACK_SIZE = 1 << 20,
  LARGE_STACKS_PER_COPY = 4,
  MANY_PYTHON_FRAMES = 512,
  PYTHON_NS_PER_SAMPLE = 200000,
  MAX_PYTHON_SKIPS = 24,
};

static CalorSignalAction next_action;

static bool is_function(const CalorSignalAction *action)
{
  return (void *)action->handler != (void *)SIG_DFL && (void *)action->handler != (void *)SIG_IGN;
}

static void forward(int number, siginfo_t *info, void *context)
{
  if (is_function(&next_action)) {
    next_action.handler(number, info, context);
  } else if ((void *)next_action.handler == (void *)SIG_DFL) {
    calor_signal_action(number, &next_action, NULL);
    calor_syscall(SYS_kill, calor_syscall(SYS_getpid), number);
  }
}

/* When a signal of the program's ends a blocking call while a sample is due, the kernel delivers
 * the sample first and takes SA_RESTART from it. The program's signal has to decide. */
static void keep_interruption(ucontext_t *context)
{
  uint64_t pending = 0;
  CalorSignalAction action;
  if (!calor_machine_is_restarting(context))
    return;

  calor_syscall(SYS_rt_sigpending, &pending, sizeof pending);
  pending &= ~context->uc_sigmask.__val[0];
  if (pending != 0 && calor_signal_action(__builtin_ctzll(pending) + 1, NULL, &action) == 0
      && is_function(&action) && !(action.flags & SA_RESTART))
    calor_machine_cancel_restart(context);
}

static CalorWireHeader *claim_sample(const CalorAgentThread *thread, const CalorStackPlan *plan,
                                     size_t n_python_frames)
{
  return calor_agent_claim(CALOR_WIRE_SAMPLE, thread->tid,
                           sizeof(CalorWireSample) + n_python_frames * sizeof(CalorWirePythonFrame)
                               + calor_stack_plan_size(plan));
}

static CalorWireArrival arrival_of(CalorAgentThread *thread, const ucontext_t *context)
{
  struct rusage usage;
  long n_earlier_sleeps = thread->n_sleeps;
  if (calor_syscall(SYS_getrusage, RUSAGE_THREAD, &usage) == 0)
    thread->n_sleeps = usage.ru_nvcsw;

  if (thread->has_dropped)
    return CALOR_WIRE_AFTER_DROP;
  if (calor_machine_has_unblocked(context))
    return CALOR_WIRE_AFTER_BLOCK;
  return thread->n_sleeps == n_earlier_sleeps ? CALOR_WIRE_ON_TIME : CALOR_WIRE_AFTER_SLEEP;
}

static CalorWireBulk bulk_of(CalorAgentThread *thread, const CalorStackPlan *plan)
{
  if (calor_stack_plan_size(plan) < LARGE_STACK_SIZE)
    return CALOR_WIRE_ORDINARY;
  return thread->n_large_stacks++ % LARGE_STACKS_PER_COPY == 0 ? CALOR_WIRE_LARGE
                                                               : CALOR_WIRE_LARGE_SKIPPED;
}

/* Reading a deep stack can take longer than a tick, and the thread would then never run again. So
 * such a stack counts as large, and one reading pays for as many samples as it was long. */
static CalorWireBulk bulk_of_deep_python(CalorAgentThread *thread)
{
  if (thread->n_python_skips == 0)
    return CALOR_WIRE_LARGE;
  thread->n_python_skips--;
  return CALOR_WIRE_LARGE_SKIPPED;
}

static size_t read_python(CalorAgentThread *thread, CalorWirePythonFrame *frames, size_t capacity,
                          uint64_t start_cpu_ns)
{
  size_t n_frames = calor_python_read(frames, capacity, true, thread->tid).n_frames;

  if (capacity >= MANY_PYTHON_FRAMES) {
    uint64_t n_skips =
        (calor_agent_read_clock(CLOCK_THREAD_CPUTIME_ID) - start_cpu_ns) / PYTHON_NS_PER_SAMPLE;
    thread->n_python_skips = n_skips < MAX_PYTHON_SKIPS ? n_skips : MAX_PYTHON_SKIPS;
  }
  return n_frames;
}

static void take_sample(CalorAgentThread *thread, const ucontext_t *context)
{
  CalorStackPlan plan;
  calor_stack_plan(&plan, &thread->stack, context, calor_agent.settings.with_stacks);
  CalorWireBulk bulk = bulk_of(thread, &plan);
  size_t n_python_frames = bulk == CALOR_WIRE_LARGE_SKIPPED ? 0 : calor_python_count();
  if (n_python_frames >= MANY_PYTHON_FRAMES)
    bulk = bulk_of_deep_python(thread);
  if (bulk == CALOR_WIRE_LARGE_SKIPPED) {
    plan = (CalorStackPlan){ 0 };
    n_python_frames = 0;
  }

  CalorWireHeader *header = claim_sample(thread, &plan, n_python_frames);
  if (!header && calor_stack_plan_shorten(&plan))
    header = claim_sample(thread, &plan, n_python_frames);
  if (!header) {
    thread->has_dropped = true;
    calor_agent_count_lost(CALOR_WIRE_SAMPLE);
    return;
  }

  CalorWireSample *sample = (CalorWireSample *)(header + 1);
  calor_threads_read_own_clock(&sample->clock);
  calor_syscall(SYS_getcpu, &sample->cpu);
  sample->arrival = arrival_of(thread, context);
  sample->bulk = bulk;
  sample->state =
      thread->trace.board ? calor_board_state(thread->trace.board) : (CalorWireState){ 0 };
  calor_machine_read_registers(context, sample->registers);
  CalorWirePythonFrame *frames = (CalorWirePythonFrame *)(sample + 1);
  if (n_python_frames > 0)
    n_python_frames = read_python(thread, frames, n_python_frames, sample->clock.cpu_ns);
  sample->n_python_frames = n_python_frames;
  calor_stack_copy(&plan, sample->pieces, (uint8_t *)(frames + n_python_frames));
  calor_channel_push(calor_agent.channel, header);
  thread->has_dropped = false;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
  CalorAgentThread *thread = info->si_value.sival_ptr;
  if (info->si_code != SI_TIMER || !calor_threads_holds(thread)) {
    forward(number, info, context);
    return;
  }

  keep_interruption(context);
  switch (atomic_load(&calor_agent.channel->state)) {
  case CALOR_CHANNEL_RUNNING:
    take_sample(thread, context);
    break;
  case CALOR_CHANNEL_PAUSED:
    /* These tell the collector which of the thread's time fell into the pause. */
    calor_threads_send_own_clock(CALOR_WIRE_THREAD_CLOCK);
    break;
  default:
    calor_threads_stop_timer(thread);
  }
}

void calor_handler_install(void)
{
  CalorSignalAction action;
  if (!calor_agent_samples() || calor_signal_action(CALOR_SAMPLE_SIGNAL, NULL, &action) < 0
      || action.handler == on_signal)
    return;

  next_action = action;
  action = (CalorSignalAction){
    .handler = on_signal,
    .flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK,
    .mask = UINT64_MAX,
  };
  calor_machine_complete_action(&action);
  calor_signal_action(CALOR_SAMPLE_SIGNAL, &action, NULL);
}

void calor_handler_swap_next(const CalorSignalAction *action, CalorSignalAction *old)
{
  CalorSignalAction previous = next_action;
  if (action)
    next_action = *action;
  if (old)
    *old = previous;
}
