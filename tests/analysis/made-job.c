#include "made-job.h"

#include <math.h>

/* So that a clock may be behind. */
#define EPOCH_NS 100e9

/* The ranks share a build, so each must give its functions the same addresses. */
#define ALL_STACKS                                                                                 \
  "0 " AT_SEND "\n0 " AT_RECV "\n0 " AT_WAITALL "\n0 " AT_ALLREDUCE "\n0 " AT_IBARRIER             \
  "\n0 " AT_BCAST "\n0 " AT_PROBE "\n0 main:8\n"

static int host_of(const MadeJob *job, int rank)
{
  return rank % MAX(job->n_hosts, 1);
}

static CalorTimeSpan read_clock(const MadeJob *job, int rank, CalorTimeSpan span)
{
  const MadeClock *clock = &job->clocks[host_of(job, rank)];
  guint64 *times_ns[] = { &span.start_ns, &span.end_ns };
  for (guint i = 0; i < G_N_ELEMENTS(times_ns); i++) {
    double time_ns = (double)*times_ns[i];
    *times_ns[i] += clock->offset_ns
                    + (gint64)(EPOCH_NS + clock->drift * time_ns
                               + clock->wander_ns * sin(2 * G_PI * time_ns / 1e9));
  }
  return span;
}

static gint64 *add(MadeJob *job, const CalorEventKind *kind, MadeCall call)
{
  GArray **events = &job->events[call.rank];
  CalorTimeSpan span = read_clock(job, call.rank, call.span);
  MadeMpiEvent event = { kind,
                         call.stack,
                         span,
                         { (gint64)(call.time_ns > 0 ? call.time_ns : span.end_ns - span.start_ns),
                           call.count != 0 ? MAX(call.count, 0) : 1, call.state } };
  job->end_ns = MAX(job->end_ns, call.span.end_ns);
  *events = *events != NULL ? *events : g_array_new(FALSE, FALSE, sizeof event);
  g_array_append_val(*events, event);
  return g_array_index(*events, MadeMpiEvent, (*events)->len - 1).values;
}

void made_call(MadeJob *job, MadeCall call)
{
  call.state = call.state == CALOR_MPI_DRAWN ? CALOR_MPI_LOGGED : call.state;
  add(job, &calor_event_mpi_call, call);
}

void made_message(MadeJob *job, const CalorEventKind *kind, MadeCall call, MadeMessage message)
{
  gint64 *values = add(job, kind, call);
  values[CALOR_MPI_MESSAGE_BYTES] = message.n_bytes;
  values[CALOR_MPI_MESSAGE_PEER] = message.peer;
  values[CALOR_MPI_MESSAGE_COMMUNICATOR] = message.communicator;
  values[CALOR_MPI_MESSAGE_SEQUENCE] = message.sequence;
  values[CALOR_MPI_MESSAGE_TAG] = message.tag;
}

void made_collective(MadeJob *job, MadeCall call, gint64 sequence, CalorMpiFlow flow)
{
  gint64 *values = add(job, &calor_event_mpi_collective, call);
  values[CALOR_MPI_COLLECTIVE_SENT] = values[CALOR_MPI_COLLECTIVE_RECEIVED] =
      8 * values[CALOR_MPI_COUNT];
  values[CALOR_MPI_COLLECTIVE_SIZE] = job->n_ranks;
  values[CALOR_MPI_COLLECTIVE_COMMUNICATOR] = CALOR_MPI_WORLD;
  values[CALOR_MPI_COLLECTIVE_SEQUENCE] = sequence;
  values[CALOR_MPI_COLLECTIVE_FLOW] = flow;
}

void made_send(MadeJob *job, MadeCall call, MadeMessage message)
{
  made_call(job, call);
  made_message(job, &calor_event_mpi_send, call, message);
}

void made_receive(MadeJob *job, MadeCall call, MadeMessage message)
{
  made_call(job, call);
  made_message(job, &calor_event_mpi_receive, call, message);
}

void made_meet(MadeJob *job, MadeCall call, gint64 sequence, CalorMpiFlow flow)
{
  made_call(job, call);
  made_collective(job, call, sequence, flow);
}

char *made_job_write(MadeJob *job)
{
  static guint count = 0;
  char *name = g_strdup_printf("job%u", count++);
  for (int rank = 0; rank < job->n_ranks; rank++) {
    g_autoptr(GArray) events = g_steal_pointer(&job->events[rank]);
    g_autofree char *host = g_strdup_printf("node%d", host_of(job, rank));
    g_autofree char *stacks = g_strconcat(ALL_STACKS, job->samples[rank], NULL);
    CalorTimeSpan life = read_clock(job, rank, (CalorTimeSpan){ 0, job->end_ns });
    if (rank >= 32 || !(job->absent & 1U << rank))
      g_free(made_result_write(
          (MadeResult){ stacks, .rank = { name, host, rank, job->n_ranks, life, events } }));
  }
  return name;
}

CalorProfile *made_job_open(MadeJob *job)
{
  g_autofree char *name = made_job_write(job);
  g_autoptr(GError) error = NULL;
  CalorProfile *profile = calor_profile_open((const char *const[]){ name, NULL }, NULL, &error);
  g_assert_no_error(error);
  return profile;
}

char *made_warnings(const CalorProfile *profile)
{
  return g_strjoinv("\n", (char **)calor_profile_warnings(profile));
}
