#include "timeline-edges.h"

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

static guint8 *find_failing_contexts(const CalorSieve *sieve, const CalorRunData *run)
{
  guint8 *failing = g_new(guint8, run->samples.contexts->len);
  for (guint32 i = 0; i < run->samples.contexts->len; i++) {
    CalorContext context = calor_sample_context(run, i);
    failing[i] = !calor_sieve_passes_context(sieve, run, &context);
  }
  return failing;
}

static CalorSieve code_alone(const CalorSieve *sieve)
{
  return (CalorSieve){ sieve->profile, sieve->view, sieve->node_fails };
}

CalorEdgeMaker calor_edge_maker(const CalorSieve *sieve, const CalorSieve *highlight,
                                const CalorRunData *run)
{
  CalorEdgeMaker maker = { sieve, highlight, run };
  maker.failing_contexts = find_failing_contexts(sieve, run);
  maker.unlit_contexts = find_failing_contexts(highlight ?: sieve, run);
  maker.of_stacks = g_new(struct CalorStackEdge, run->stream->stacks->len);
  CalorSieve of_code = code_alone(sieve), lit = code_alone(highlight ?: sieve);
  for (guint32 stack = 0; stack < run->stream->stacks->len; stack++) {
    CalorRunEvent event = { CALOR_SERIES_SAMPLED, .span = { 0, 1 }, .stack = stack };
    CalorCurveEdge edge = judge(&of_code, highlight != NULL ? &lit : NULL, run, &event);
    maker.of_stacks[stack] = (struct CalorStackEdge){ edge.channels, edge.function };
  }
  return maker;
}

void calor_edge_maker_clear(CalorEdgeMaker *maker)
{
  g_free(maker->of_stacks);
  g_free(maker->failing_contexts);
  g_free(maker->unlit_contexts);
}

static inline gboolean fails_frames(const CalorEdgeMaker *maker, const CalorSieve *sieve,
                                    const CalorRunEvent *event)
{
  return sieve != NULL && sieve->frames != NULL
         && !calor_sieve_passes_frames(sieve, maker->run, event);
}

CalorCurveEdge calor_rising_edge(const CalorEdgeMaker *maker, const CalorRunEvent *event)
{
  if (event->series != CALOR_SERIES_SAMPLED)
    return judge(maker->sieve, maker->highlight, maker->run, event);
  guint ahead = MIN(event->index + LOOK_AHEAD, event->table->n_events - 1);
  __builtin_prefetch(&maker->of_stacks[g_array_index(event->table->stack, guint32, ahead)]);
  guint32 context = maker->run->samples.context_indexes[event->index];
  struct CalorStackEdge own =
      maker->failing_contexts[context] || fails_frames(maker, maker->sieve, event)
          ? (struct CalorStackEdge){ 1 << CALOR_CHANNEL_ALL }
          : maker->of_stacks[event->stack];
  gboolean is_unlit =
      maker->unlit_contexts[context] || fails_frames(maker, maker->highlight, event);
  return (CalorCurveEdge){ event->span.start_ns, (float)calor_event_rate(event),
                           own.channels & ~(is_unlit << CALOR_CHANNEL_HIGHLIGHTED), own.function };
}
