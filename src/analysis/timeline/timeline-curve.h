/* Several loads over time, whose mean over any span costs two searches. */
#pragma once

#include <glib.h>

/* As the fields of CalorBucket. */
enum {
  CALOR_CHANNEL_ALL,
  CALOR_CHANNEL_RUNNING,
  CALOR_CHANNEL_WASTED,
  CALOR_CHANNEL_HIGHLIGHTED,
  CALOR_CHANNEL_WAITING,
  CALOR_CHANNEL_WAITING_HIGHLIGHTED,
  CALOR_CHANNEL_IN_MPI,
  CALOR_CHANNEL_MPI_IMBALANCE,
  CALOR_CHANNEL_WASTED_IN_MPI,
  CALOR_N_CHANNELS,
};

/* An event raises the load at its start, and lowers it again at its end. */
typedef struct {
  guint64 time_ns;
  float n_cpus;
  guint32 channels : CALOR_N_CHANNELS;
  guint32 function : 32 - CALOR_N_CHANNELS; /* 0 unless it is a sample that passes the filter */
} CalorCurveEdge;

/* The load at a moment, and the CPU time up to it. */
typedef struct {
  guint64 time_ns;
  double n_cpus[CALOR_N_CHANNELS], cpu_ns[CALOR_N_CHANNELS];
} CalorCurveState;

typedef struct {
  GArray *edges;
  CalorCurveState *checkpoints; /* before every few edges */
} CalorCurve;

/* Once its edges are there, by time. */
void calor_curve_finish(CalorCurve *curve);
void calor_curve_clear(CalorCurve *curve);

CalorCurveState calor_curve_at(const CalorCurve *curve, guint64 time_ns);
float calor_curve_mean(const CalorCurveState *before, const CalorCurveState *after, guint channel);
