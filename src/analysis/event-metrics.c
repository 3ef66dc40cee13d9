#include "event-metrics.h"

#include "code-map.h"
#include "load-curve.h"
#include "utilization-curve.h"

guint calor_series_of(CalorMetricFamily families)
{
  guint waits = CALOR_SERIES_BIT(WAIT) | CALOR_SERIES_BIT(BLAME);
  guint regions = CALOR_SERIES_BIT(SEGMENT) | CALOR_SERIES_BIT(SERIAL);
  return (families & CALOR_METRICS_SAMPLED ? CALOR_CPU_SERIES : 0)
         | (families & CALOR_METRICS_WAITS ? waits : 0)
         | (families & CALOR_METRICS_REGIONS ? regions : 0)
         | (families & CALOR_METRICS_MPI ? CALOR_SERIES_BIT(MPI_CALL) : 0)
         | (families & CALOR_METRICS_MPI_WAITS ? CALOR_SERIES_BIT(MPI_IMBALANCE) : 0);
}

static void add(const CalorMetricSums *to, CalorMetric metric, double value)
{
  to->sums[to->slots[metric]] += value;
}

/* A sample or a call counts whole at one moment, though its time is divided. */
static double share_at(const CalorMetricSums *to, guint64 time_ns)
{
  return (double)calor_sieve_overlap_ns(to->sieve, (CalorTimeSpan){ time_ns, time_ns + 1 });
}

static void add_count(const CalorMetricSums *to, CalorMetric metric, const CalorRunEvent *event,
                      guint column, double share)
{
  gint64 count = MAX(calor_event_value(event, column), 0);
  add(to, metric, count == 1 ? share_at(to, event->span.start_ns) : (double)count * share);
}

static void add_arithmetic(const CalorMetricSums *to, const CalorRunData *run,
                           const CalorRunEvent *event, double cpu_s)
{
  const float *shares =
      calor_address_arithmetics(to->sieve->profile)[run->stacks[event->stack].address].shares;
  add(to, CALOR_METRIC_SCALAR_TIME, cpu_s * shares[CALOR_ARITHMETIC_SCALAR]);
  for (guint i = 0; i <= CALOR_METRIC_PACKED_512 - CALOR_METRIC_PACKED_128; i++) {
    add(to, CALOR_METRIC_PACKED_TIME, cpu_s * shares[CALOR_ARITHMETIC_PACKED_128 + i]);
    add(to, CALOR_METRIC_PACKED_128 + i, cpu_s * shares[CALOR_ARITHMETIC_PACKED_128 + i]);
  }
}

static void add_cpu_time(const CalorMetricSums *to, const CalorRunData *run,
                         const CalorRunEvent *event, double cpu_s)
{
  static const CalorMetric metric_of_activity[] = {
    [CALOR_ACTIVITY_EFFECTIVE] = CALOR_METRIC_EFFECTIVE_TIME,
    [CALOR_ACTIVITY_SPIN] = CALOR_METRIC_SPIN_TIME,
    [CALOR_ACTIVITY_OVERHEAD] = CALOR_METRIC_OVERHEAD_TIME,
  };
  CalorActivity activity = run->stacks[event->stack].activity;
  add(to, CALOR_METRIC_CPU_TIME, cpu_s);
  add(to, metric_of_activity[activity], cpu_s);
  if (run->load != NULL && activity == CALOR_ACTIVITY_EFFECTIVE)
    add(to, CALOR_METRIC_ELAPSED_SHARE,
        cpu_s / MAX(1, calor_load_curve_at(run->load, event->span)));
  if (event->series != CALOR_SERIES_SAMPLED)
    return;
  add(to, CALOR_METRIC_SAMPLES, share_at(to, event->span.end_ns - 1));
  if (event->context.region == CALOR_REGION_SERIAL)
    add(to, CALOR_METRIC_SERIAL_CPU_TIME, cpu_s);
  if (to->families & CALOR_METRICS_ARITHMETIC)
    add_arithmetic(to, run, event, cpu_s);
}

static void divide_wait(const CalorMetricSums *to, const CalorRunData *run,
                        const CalorRunEvent *event)
{
  const GArray *spans = to->sieve->spans;
  double times_ns[CALOR_N_UTILIZATIONS] = { 0 };
  for (guint i = 0; i < (spans != NULL ? spans->len : 1); i++) {
    CalorTimeSpan span = spans != NULL
                             ? calor_span_clip(event->span, g_array_index(spans, CalorTimeSpan, i))
                             : event->span;
    if (span.start_ns < span.end_ns)
      calor_utilization_curve_divide(run->utilization, span, times_ns);
  }
  for (guint i = 0; i < CALOR_N_UTILIZATIONS; i++)
    add(to, CALOR_METRIC_WAIT_IDLE + i, times_ns[i] * calor_event_rate(event) / 1e9);
}

static void add_segment(const CalorMetricSums *to, const CalorRunData *run,
                        const CalorRunEvent *event, double share)
{
  static const struct {
    guint column;
    CalorMetric metric;
    gboolean is_loss;
  } times[] = {
    { CALOR_SEGMENT_ELAPSED, CALOR_METRIC_REGION_TIME },
    { CALOR_SEGMENT_IMBALANCE, CALOR_METRIC_IMBALANCE, TRUE },
    { CALOR_SEGMENT_LOCK, CALOR_METRIC_LOCK_CONTENTION, TRUE },
    { CALOR_SEGMENT_SCHEDULING, CALOR_METRIC_SCHEDULING, TRUE },
    { CALOR_SEGMENT_FORK, CALOR_METRIC_FORKING, TRUE },
    { CALOR_SEGMENT_SINGLE, CALOR_METRIC_SINGLE_TIME },
  };
  for (guint i = 0; i < G_N_ELEMENTS(times); i++) {
    double time_s = (double)calor_event_value(event, times[i].column) * share / 1e9;
    add(to, times[i].metric, time_s);
    add(to, CALOR_METRIC_POTENTIAL_GAIN, times[i].is_loss ? time_s : 0);
  }
  gint64 n_threads = MAX(calor_event_value(event, CALOR_SEGMENT_TEAM_SIZE), 0);
  add(to, CALOR_METRIC_TEAM_TIME, event->amount_ns * share / 1e9 * (double)n_threads);
  add_count(to, CALOR_METRIC_BARRIER_COUNT, event, CALOR_SEGMENT_COUNT, share);
  if (calor_event_type(run, event) == CALOR_OBJECT_OMP_JOIN)
    add_count(to, CALOR_METRIC_REGION_COUNT, event, CALOR_SEGMENT_COUNT, share);
}

static void add_imbalance(const CalorMetricSums *to, const CalorRunEvent *event, double time_s)
{
  add(to, CALOR_METRIC_MPI_IMBALANCE, time_s);
  add(to,
      calor_event_value(event, CALOR_IMBALANCE_SIZE) > 0 ? CALOR_METRIC_COLLECTIVE_WAIT
                                                         : CALOR_METRIC_LATE_SENDER,
      time_s);
  if (calor_event_value(event, CALOR_IMBALANCE_IS_ESTIMATED))
    add(to, CALOR_METRIC_ESTIMATED_IMBALANCE, time_s);
}

void calor_event_add(const CalorMetricSums *to, const CalorRunData *run, const CalorRunEvent *event,
                     double share)
{
  double time_s = event->amount_ns * share / 1e9;
  switch (event->series) {
  case CALOR_SERIES_WAIT:
    add(to, CALOR_METRIC_WAIT_TIME, time_s);
    add_count(to, CALOR_METRIC_WAIT_COUNT, event, CALOR_WAIT_COUNT, share);
    divide_wait(to, run, event);
    break;
  case CALOR_SERIES_BLAME:
    add(to, CALOR_METRIC_BLAME_TIME, time_s);
    break;
  case CALOR_SERIES_SEGMENT:
    add_segment(to, run, event, share);
    break;
  case CALOR_SERIES_SERIAL:
    add(to, CALOR_METRIC_REGION_TIME, time_s);
    break;
  case CALOR_SERIES_MPI_CALL:
    add(to, CALOR_METRIC_MPI_TIME, time_s);
    add_count(to, CALOR_METRIC_MPI_CALL_COUNT, event, CALOR_MPI_COUNT, share);
    break;
  case CALOR_SERIES_MPI_IMBALANCE:
    add_imbalance(to, event, time_s);
    break;
  default:
    add_cpu_time(to, run, event, time_s);
  }
}
