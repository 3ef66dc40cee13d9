/* What an event adds to the channels of a timeline, under a filter and a highlight. */
#pragma once

#include "sieve.h"
#include "timeline-curve.h"

typedef struct {
  const CalorSieve *sieve, *highlight; /* the second may be NULL */
  const CalorRunData *run;
  /* But for frames, a sample's edge follows from its stack and its context. */
  struct CalorStackEdge *of_stacks;
  guint8 *failing_contexts, *unlit_contexts;
} CalorEdgeMaker;

CalorEdgeMaker calor_edge_maker(const CalorSieve *sieve, const CalorSieve *highlight,
                                const CalorRunData *run);
void calor_edge_maker_clear(CalorEdgeMaker *maker);
/* The edge at the event's start. */
CalorCurveEdge calor_rising_edge(const CalorEdgeMaker *maker, const CalorRunEvent *event);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CalorEdgeMaker, calor_edge_maker_clear)
