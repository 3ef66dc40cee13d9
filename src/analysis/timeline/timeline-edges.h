/* What an event adds to the channels of a timeline, under a filter and a highlight. */
#pragma once

#include "sieve.h"
#include "timeline-curve.h"

/* How many samples or stacks ahead one is fetched; they lie all over memory. */
#define CALOR_LOOK_AHEAD 16

/* As in an edge. */
typedef struct {
  guint32 channels : CALOR_N_CHANNELS;
  guint32 function : 32 - CALOR_N_CHANNELS;
} CalorSampleLook;

typedef struct {
  const CalorSieve *sieve, *highlight; /* the second may be NULL */
  const CalorRunData *run;
  /* But for frames, a sample's look follows from its stack and its context. */
  CalorSampleLook *of_stacks;
  guint32 *of_contexts; /* the channels that each allows */
  gboolean has_frames;
} CalorEdgeMaker;

CalorEdgeMaker calor_edge_maker(const CalorSieve *sieve, const CalorSieve *highlight,
                                const CalorRunData *run);
void calor_edge_maker_clear(CalorEdgeMaker *maker);
/* The edge at the start of an event that is no sample. */
CalorCurveEdge calor_rising_edge(const CalorEdgeMaker *maker, const CalorRunEvent *event);

/* The channels that conditions on frames allow a sample. */
guint32 calor_frame_channels(const CalorEdgeMaker *maker, guint sample);

static inline CalorSampleLook calor_sample_look(const CalorEdgeMaker *maker, guint sample)
{
  const CalorSamples *samples = &maker->run->samples;
  guint ahead = MIN(sample + CALOR_LOOK_AHEAD, maker->run->run->n_samples - 1);
  __builtin_prefetch(&maker->of_stacks[samples->stack_indexes[ahead]]);
  CalorSampleLook look = maker->of_stacks[samples->stack_indexes[sample]];
  look.channels &= maker->of_contexts[samples->context_indexes[sample]];
  if (maker->has_frames)
    look.channels &= calor_frame_channels(maker, sample);
  look.function *= look.channels >> CALOR_CHANNEL_RUNNING & 1;
  return look;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CalorEdgeMaker, calor_edge_maker_clear)
