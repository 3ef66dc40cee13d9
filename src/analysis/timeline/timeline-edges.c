#include "timeline-edges.h"

#include "sample-sums.h"

/* How many samples ahead the edge of a stack is fetched. */
#define LOOK_AHEAD 16

struct CalorStackEdge {
  guint32 channels : CALOR_N_CHANNELS;
  guint32 function : 32 - CALOR_N_CHANNELS;
};

static CalorCurveEdge judge(const CalorSieve *sieve, const CalorSieve *highlight,
                            const CalorRunData *run, const CalorRunEvent *event)
{
  gboolean is_wait = event->series == CALOR_SERIES_WAIT;
  gboolean is_mpi = (CALOR_MPI_SERIES & 1U << event->series) != 0;
  CalorCurveEdge edge = { event->span.start_ns, (float)calor_event_rate(event),
                          !(is_wait || is_mpi) << CALOR_CHANNEL_ALL };
  if (!calor_sieve_passes(sieve, run, event))
    return edge;
  if (is_mpi) {
    edge.channels = 1 << (event->series == CALOR_SERIES_MPI_CALL ? CALOR_CHANNEL_IN_MPI
                                                                 : CALOR_CHANNEL_MPI_IMBALANCE);
    return edge;
  }
  gboolean is_lit = highlight != NULL && calor_sieve_passes(highlight, run, event);
  if (is_wait) {
    edge.channels = 1 << CALOR_CHANNEL_WAITING | is_lit << CALOR_CHANNEL_WAITING_HIGHLIGHTED;
    return edge;
  }
  edge.channels |= 1 << CALOR_CHANNEL_RUNNING;
  if (run->stacks[event->stack].activity != CALOR_ACTIVITY_EFFECTIVE)
    edge.channels |= 1 << CALOR_CHANNEL_WASTED
                     | run->stacks[event->stack].is_in_mpi << CALOR_CHANNEL_WASTED_IN_MPI;
  edge.channels |= is_lit << CALOR_CHANNEL_HIGHLIGHTED;
  guint32 site = sieve->view->nodes[calor_sieve_leaf(sieve, run, event->stack)].site;
  edge.function =
      event->series == CALOR_SERIES_SAMPLED ? calor_site(sieve->profile, site)->function : 0;
  return edge;
}

CalorEdgeMaker calor_edge_maker(const CalorSieve *sieve, const CalorSieve *highlight,
                                const CalorRunData *run)
{
  CalorEdgeMaker maker = { sieve, highlight, run };
  if (!calor_sieve_is_plain(sieve) || (highlight != NULL && !calor_sieve_is_plain(highlight)))
    return maker;
  maker.failing_threads = calor_sieve_failing_threads(sieve, run);
  maker.unlit_threads = calor_sieve_failing_threads(highlight != NULL ? highlight : sieve, run);
  maker.of_stacks = g_new0(struct CalorStackEdge, run->stream->stacks->len);
  CalorSieve of_code = { sieve->profile, sieve->view, sieve->node_fails };
  CalorSieve lit = { sieve->profile, highlight != NULL ? highlight->view : NULL,
                     highlight != NULL ? highlight->node_fails : NULL };
  g_autoptr(GArray) sums = calor_samples_by_stack(&of_code, run);
  for (guint i = 0; i < sums->len; i++) {
    CalorRunEvent event = { CALOR_SERIES_SAMPLED, .span = { 0, 1 },
                            .stack = g_array_index(sums, CalorSampleSum, i).stack };
    CalorCurveEdge edge = judge(&of_code, highlight != NULL ? &lit : NULL, run, &event);
    maker.of_stacks[event.stack] = (struct CalorStackEdge){ edge.channels, edge.function };
  }
  return maker;
}

void calor_edge_maker_clear(CalorEdgeMaker *maker)
{
  g_free(maker->of_stacks);
  g_free(maker->failing_threads);
  g_free(maker->unlit_threads);
}

CalorCurveEdge calor_rising_edge(const CalorEdgeMaker *maker, const CalorRunEvent *event)
{
  if (maker->of_stacks == NULL || event->series != CALOR_SERIES_SAMPLED)
    return judge(maker->sieve, maker->highlight, maker->run, event);
  guint ahead = MIN(event->index + LOOK_AHEAD, event->table->n_events - 1);
  __builtin_prefetch(&maker->of_stacks[g_array_index(event->table->stack, guint32, ahead)]);
  guint32 thread = event->context.thread;
  struct CalorStackEdge own = maker->failing_threads[thread]
                                  ? (struct CalorStackEdge){ 1 << CALOR_CHANNEL_ALL }
                                  : maker->of_stacks[event->stack];
  return (CalorCurveEdge){ event->span.start_ns, (float)calor_event_rate(event),
                           own.channels
                               & ~(maker->unlit_threads[thread] << CALOR_CHANNEL_HIGHLIGHTED),
                           own.function };
}
