#include "simulation.h"

static guint64 after_transfer(Simulation *simulation, guint64 time_ns)
{
  return time_ns + LATENCY_NS + g_rand_int_range(simulation->rand, 0, 3 * US);
}

static void pass_round(Simulation *simulation, int step)
{
  int n_ranks = simulation->job.n_ranks, distance = g_rand_int_range(simulation->rand, 1, n_ranks);
  guint64 sent_ns[MADE_MAX_RANKS];
  for (int rank = 0; rank < n_ranks; rank++) {
    sent_ns[rank] = simulation->now_ns[rank];
    made_send(&simulation->job, (MadeCall){ rank, AT_SEND, { sent_ns[rank], sent_ns[rank] + US } },
              (MadeMessage){ (rank + distance) % n_ranks, step });
  }
  for (int from = 0; from < n_ranks; from++) {
    int rank = (from + distance) % n_ranks;
    guint64 start_ns = sent_ns[rank] + US, ready_ns = MAX(start_ns, sent_ns[from]);
    simulation->now_ns[rank] = after_transfer(simulation, ready_ns);
    simulation->waited_ns += ready_ns - start_ns;
    made_receive(&simulation->job,
                 (MadeCall){ rank, AT_RECV, { start_ns, simulation->now_ns[rank] } },
                 (MadeMessage){ from, step });
  }
}

void simulate_collective(Simulation *simulation, int step)
{
  guint64 last_ns = 0;
  for (int rank = 0; rank < simulation->job.n_ranks; rank++)
    last_ns = MAX(last_ns, simulation->now_ns[rank]);
  for (int rank = 0; rank < simulation->job.n_ranks; rank++) {
    CalorTimeSpan span = { simulation->now_ns[rank], after_transfer(simulation, last_ns) };
    simulation->now_ns[rank] = span.end_ns;
    simulation->waited_ns += last_ns - span.start_ns;
    made_meet(&simulation->job, (MadeCall){ rank, AT_ALLREDUCE, span }, step, CALOR_MPI_FLOW_ALL);
  }
}

void simulate(Simulation *simulation, double share_of_collectives)
{
  for (int step = 0; step < 400; step++) {
    for (int rank = 0; rank < simulation->job.n_ranks; rank++)
      simulation->now_ns[rank] += g_rand_int_range(simulation->rand, 3 * MS, 4 * MS);
    if (g_rand_double(simulation->rand) < share_of_collectives)
      simulate_collective(simulation, step);
    else
      pass_round(simulation, step);
    simulation->n_waits += simulation->job.n_ranks;
  }
}
