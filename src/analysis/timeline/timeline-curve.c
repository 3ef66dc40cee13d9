#include "timeline-curve.h"

#include "sorted-times.h"

#define EDGES_PER_CHECKPOINT 8

static void advance(CalorCurveState *state, guint64 time_ns)
{
  for (guint channel = 0; channel < CALOR_N_CHANNELS; channel++)
    state->cpu_ns[channel] += state->n_cpus[channel] * (double)(time_ns - state->time_ns);
  state->time_ns = time_ns;
}

static void apply(CalorCurveState *state, const CalorCurveEdge *edge)
{
  advance(state, edge->time_ns);
  for (guint channel = 0; channel < CALOR_N_CHANNELS; channel++)
    state->n_cpus[channel] += edge->channels & 1U << channel ? edge->n_cpus : 0;
}

void calor_curve_finish(CalorCurve *curve)
{
  curve->checkpoints = g_new0(CalorCurveState, curve->edges->len / EDGES_PER_CHECKPOINT + 1);
  CalorCurveState state = { 0 };
  for (guint i = 0; i < curve->edges->len; i++) {
    apply(&state, &g_array_index(curve->edges, CalorCurveEdge, i));
    if ((i + 1) % EDGES_PER_CHECKPOINT == 0)
      curve->checkpoints[(i + 1) / EDGES_PER_CHECKPOINT] = state;
  }
}

CalorCurveState calor_curve_at(const CalorCurve *curve, guint64 time_ns)
{
  guint n_edges = calor_count_before(curve->edges, time_ns);
  CalorCurveState state = curve->checkpoints[n_edges / EDGES_PER_CHECKPOINT];
  for (guint i = n_edges - n_edges % EDGES_PER_CHECKPOINT; i < n_edges; i++)
    apply(&state, &g_array_index(curve->edges, CalorCurveEdge, i));
  advance(&state, time_ns);
  return state;
}

void calor_curve_clear(CalorCurve *curve)
{
  g_clear_pointer(&curve->edges, g_array_unref);
  g_free(curve->checkpoints);
}

float calor_curve_mean(const CalorCurveState *before, const CalorCurveState *after, guint channel)
{
  double n_cpus = after->time_ns > before->time_ns
                      ? (after->cpu_ns[channel] - before->cpu_ns[channel])
                            / (double)(after->time_ns - before->time_ns)
                      : after->n_cpus[channel];
  /* Rounding leaves a trace where nothing ran. */
  return n_cpus > 1e-6 ? (float)n_cpus : 0;
}
