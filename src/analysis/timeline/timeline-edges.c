#include "timeline-edges.h"

static guint32 running_channels(const CalorStackInfo *stack)
{
  guint32 wasted = 1 << CALOR_CHANNEL_WASTED | stack->is_in_mpi << CALOR_CHANNEL_WASTED_IN_MPI;
  return 1 << CALOR_CHANNEL_ALL | 1 << CALOR_CHANNEL_RUNNING | 1 << CALOR_CHANNEL_HIGHLIGHTED
         | (stack->activity != CALOR_ACTIVITY_EFFECTIVE ? wasted : 0);
}

static guint32 allowed_channels(gboolean passes, gboolean is_lit)
{
  return passes ? ~((guint32)!is_lit << CALOR_CHANNEL_HIGHLIGHTED) : 1 << CALOR_CHANNEL_ALL;
}

CalorCurveEdge calor_rising_edge(const CalorEdgeMaker *maker, const CalorRunEvent *event)
{
  const CalorSieve *sieve = maker->sieve, *highlight = maker->highlight;
  const CalorRunData *run = maker->run;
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
  edge.channels = running_channels(&run->stacks[event->stack]) & allowed_channels(TRUE, is_lit);
  return edge;
}

static guint32 *judge_contexts(const CalorSieve *sieve, const CalorSieve *highlight,
                               const CalorRunData *run)
{
  guint32 *channels = g_new(guint32, run->samples.contexts->len);
  for (guint32 i = 0; i < run->samples.contexts->len; i++) {
    CalorContext context = calor_sample_context(run, i);
    channels[i] =
        allowed_channels(calor_sieve_passes_context(sieve, run, &context),
                         highlight != NULL && calor_sieve_passes_context(highlight, run, &context));
  }
  return channels;
}

static CalorSampleLook *judge_stacks(const CalorSieve *sieve, const CalorSieve *highlight,
                                     const CalorRunData *run)
{
  CalorSampleLook *looks = g_new(CalorSampleLook, run->samples.stacks->len);
  const CalorLeaf *order = calor_sieve_order(sieve, run);
  for (guint32 i = 0, n = run->samples.stacks->len; i < n; i++) {
    CalorLeaf leaf = order[i];
    __builtin_prefetch(&run->stacks[order[MIN(i + CALOR_LOOK_AHEAD, n - 1)].stack]);
    guint32 allowed =
        allowed_channels(sieve->node_fails == NULL || !sieve->node_fails[leaf.node],
                         highlight != NULL && !calor_sieve_fails_stack(highlight, run, leaf.stack));
    looks[leaf.index] = (CalorSampleLook){
      running_channels(&run->stacks[leaf.stack]) & allowed,
      calor_site(sieve->profile, sieve->view->nodes[leaf.node].site)->function
    };
  }
  return looks;
}

CalorEdgeMaker calor_edge_maker(const CalorSieve *sieve, const CalorSieve *highlight,
                                const CalorRunData *run)
{
  return (CalorEdgeMaker){ sieve,
                           highlight,
                           run,
                           judge_stacks(sieve, highlight, run),
                           judge_contexts(sieve, highlight, run),
                           sieve->frames != NULL
                               || (highlight != NULL && highlight->frames != NULL) };
}

void calor_edge_maker_clear(CalorEdgeMaker *maker)
{
  g_free(maker->of_stacks);
  g_free(maker->of_contexts);
}

guint32 calor_frame_channels(const CalorEdgeMaker *maker, guint sample)
{
  CalorRunEvent event;
  calor_event_read(maker->run, CALOR_SERIES_SAMPLED, sample, &event);
  return allowed_channels(calor_sieve_passes_frames(maker->sieve, maker->run, &event),
                          maker->highlight != NULL
                              && calor_sieve_passes_frames(maker->highlight, maker->run, &event));
}
