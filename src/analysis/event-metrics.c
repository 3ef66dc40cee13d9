#include "event-metrics.h"

#include "code/code-map.h"
#include "hardware-events.h"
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
         | (families & CALOR_METRICS_MPI_WAITS ? CALOR_SERIES_BIT(MPI_IMBALANCE) : 0)
         | (families & CALOR_METRICS_IO ? CALOR_SERIES_BIT(IO) : 0)
         | (families & CALOR_METRICS_MEMORY ? CALOR_SERIES_BIT(ALLOCATION) : 0)
         | (families & CALOR_METRICS_PEAK ? CALOR_SERIES_BIT(PEAK) : 0)
         | (families & CALOR_METRICS_TASKS ? CALOR_SERIES_BIT(TASK) : 0)
         | (families & CALOR_METRICS_FRAMES ? CALOR_SERIES_BIT(FRAME) : 0)
         | (families & CALOR_METRICS_EVENTS ? CALOR_SERIES_BIT(EVENT) : 0)
         | (families & CALOR_METRICS_ACCESSES ? CALOR_SERIES_BIT(ACCESS) : 0);
}

static void add(const CalorMetricSums *to, CalorMetric metric, double value)
{
  to->sums[to->slots[metric]] += value;
}

/* A sample or a call counts whole at one moment, though its time is divided. */
static double share_at(const CalorMetricSums *to, guint64 time_ns)
{
  return to->frame_share
         * (double)calor_sieve_overlap_ns(to->sieve, (CalorTimeSpan){ time_ns, time_ns + 1 });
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
                         const CalorRunEvent *event, double cpu_s, double n_samples)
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
  add(to, CALOR_METRIC_SAMPLES, n_samples);
  if (event->context.region == CALOR_REGION_SERIAL)
    add(to, CALOR_METRIC_SERIAL_CPU_TIME, cpu_s);
  if (to->families & CALOR_METRICS_ARITHMETIC)
    add_arithmetic(to, run, event, cpu_s);
  if (to->families & CALOR_METRICS_INSTRUCTIONS
      && calor_address_arithmetics(to->sieve->profile)[run->stacks[event->stack].address]
             .follows_access)
    add(to, CALOR_METRIC_ACCESS_TIME, cpu_s);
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
    add(to, CALOR_METRIC_WAIT_IDLE + i,
        times_ns[i] * calor_event_rate(event) * to->frame_share / 1e9);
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

static void add_io(const CalorMetricSums *to, const CalorRunData *run, const CalorRunEvent *event,
                   double share)
{
  guint64 operation = (guint64)calor_event_value(event, CALOR_IO_OPERATION);
  double time_s = event->amount_ns * share / 1e9;
  double n_bytes = calor_event_amount(event, CALOR_IO_BYTES) * share;
  if (operation == CALOR_IO_FAULT) {
    add_count(to, CALOR_METRIC_MAJOR_FAULTS, event, CALOR_IO_COUNT, share);
    return;
  }
  add(to, CALOR_METRIC_IO_TIME, time_s);
  add(to, CALOR_METRIC_READ_TIME + MIN(operation, CALOR_IO_OPEN), time_s);
  add_count(to, CALOR_METRIC_IO_COUNT, event, CALOR_IO_COUNT, share);
  if (operation <= CALOR_IO_SYNC)
    add_count(to, CALOR_METRIC_READ_COUNT + operation, event, CALOR_IO_COUNT, share);
  if (operation > CALOR_IO_WRITE)
    return;
  add(to, operation == CALOR_IO_READ ? CALOR_METRIC_BYTES_READ : CALOR_METRIC_BYTES_WRITTEN,
      n_bytes);
  if (calor_event_type(run, event) == CALOR_OBJECT_UNATTRIBUTED)
    add(to, CALOR_METRIC_UNATTRIBUTED_BYTES, n_bytes);
  if (operation == CALOR_IO_WRITE
      && calor_event_value(event, CALOR_IO_SIZE_CLASS) < calor_size_class(CALOR_TINY_WRITE_BYTES))
    add_count(to, CALOR_METRIC_TINY_WRITES, event, CALOR_IO_COUNT, share);
}

static void add_allocation(const CalorMetricSums *to, const CalorRunEvent *event, double share)
{
  static const struct {
    guint column;
    CalorMetric metric;
    int sign;
  } sums[] = {
    { CALOR_ALLOCATION_BYTES, CALOR_METRIC_ALLOCATED_BYTES, 1 },
    { CALOR_ALLOCATION_BYTES, CALOR_METRIC_KEPT_BYTES, 1 },
    { CALOR_ALLOCATION_COUNT, CALOR_METRIC_ALLOCATIONS, 1 },
    { CALOR_ALLOCATION_COUNT, CALOR_METRIC_KEPT_BLOCKS, 1 },
    { CALOR_ALLOCATION_FREED_BYTES, CALOR_METRIC_FREED_BYTES, 1 },
    { CALOR_ALLOCATION_FREED_BYTES, CALOR_METRIC_KEPT_BYTES, -1 },
    { CALOR_ALLOCATION_FREED_COUNT, CALOR_METRIC_DEALLOCATIONS, 1 },
    { CALOR_ALLOCATION_FREED_COUNT, CALOR_METRIC_KEPT_BLOCKS, -1 },
    { CALOR_ALLOCATION_ESTIMATED_BYTES, CALOR_METRIC_ESTIMATED_BYTES, 1 },
    { CALOR_ALLOCATION_MAPPED_BYTES, CALOR_METRIC_MAPPED_BYTES, 1 },
    { CALOR_ALLOCATION_UNMAPPED_BYTES, CALOR_METRIC_UNMAPPED_BYTES, 1 },
  };
  for (guint i = 0; i < G_N_ELEMENTS(sums); i++)
    add(to, sums[i].metric, sums[i].sign * calor_event_amount(event, sums[i].column) * share);
}

static void add_task(const CalorMetricSums *to, const CalorRunData *run, const CalorRunEvent *event,
                     double share)
{
  const CalorRunObject *task = &run->objects[event->context.object];
  double time_s = event->amount_ns * share / 1e9;
  add(to, CALOR_METRIC_INSTANCE_TIME, time_s);
  add_count(to, CALOR_METRIC_TASK_COUNT, event, CALOR_TASK_COUNT, share);
  if (!calor_sieve_is_inner_task(to->sieve, run, event))
    add(to, CALOR_METRIC_TASK_TIME, time_s);
  if (!task->is_recursive || calor_event_value(event, CALOR_TASK_DEPTH) == 0)
    add(to, CALOR_METRIC_TASK_TYPE_TIME, time_s);
}

static void add_frame(const CalorMetricSums *to, const CalorRunEvent *event, double share)
{
  add(to, CALOR_METRIC_FRAME_TIME, event->amount_ns * share / 1e9);
  add_count(to, CALOR_METRIC_FRAME_COUNT, event, CALOR_FRAME_VALUE_COUNT, share);
  if (!calor_event_value(event, CALOR_FRAME_VALUE_IS_SLOW))
    return;
  add(to, CALOR_METRIC_SLOW_FRAME_TIME, event->amount_ns * share / 1e9);
  add_count(to, CALOR_METRIC_SLOW_FRAMES, event, CALOR_FRAME_VALUE_COUNT, share);
}

static void add_counted(const CalorMetricSums *to, const CalorRunData *run,
                        const CalorRunEvent *event, double share)
{
  const CalorRunObject *object = &run->objects[event->context.object];
  if (object->event != 0)
    to->sums[to->first_event_slot + object->event - 1] +=
        calor_event_amount(event, CALOR_EVENT_SAMPLE_COUNT) * object->scale * share;
}

static void add_access(const CalorMetricSums *to, const CalorRunEvent *event, double share)
{
  static const CalorMetric counts[CALOR_N_ACCESSES] = {
    [CALOR_ACCESS_FAULT] = CALOR_METRIC_FAULTS,
    [CALOR_ACCESS_LOAD] = CALOR_METRIC_SAMPLED_LOADS,
    [CALOR_ACCESS_STORE] = CALOR_METRIC_SAMPLED_STORES,
  };
  guint64 access = calor_event_value(event, CALOR_MEMORY_SAMPLE_ACCESS);
  gint64 locality = calor_event_value(event, CALOR_MEMORY_SAMPLE_LOCALITY);
  double count = calor_event_amount(event, CALOR_MEMORY_SAMPLE_COUNT) * share;
  double latency = calor_event_amount(event, CALOR_MEMORY_SAMPLE_LATENCY);
  if (access < CALOR_N_ACCESSES)
    add(to, counts[access], count);
  if (access != CALOR_ACCESS_LOAD)
    return;
  add(to, CALOR_METRIC_LOAD_CYCLES, count * latency);
  add(to, CALOR_METRIC_TIMED_LOADS, latency > 0 ? count : 0);
  if (calor_event_value(event, CALOR_MEMORY_SAMPLE_SOURCE) != CALOR_MEMORY_SOURCE_DRAM)
    return;
  add(to, CALOR_METRIC_SAMPLED_DRAM_LOADS, count);
  add(to, CALOR_METRIC_PLACED_LOADS, locality != CALOR_LOCALITY_UNKNOWN ? count : 0);
  add(to, CALOR_METRIC_REMOTE_LOADS, locality == CALOR_LOCALITY_REMOTE ? count : 0);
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
  case CALOR_SERIES_IO:
    add_io(to, run, event, share);
    break;
  case CALOR_SERIES_ALLOCATION:
    add_allocation(to, event, share);
    break;
  case CALOR_SERIES_PEAK:
    add(to, CALOR_METRIC_PEAK_BYTES, calor_event_amount(event, CALOR_PEAK_BYTES) * share);
    add(to, CALOR_METRIC_PEAK_BLOCKS, calor_event_amount(event, CALOR_PEAK_COUNT) * share);
    break;
  case CALOR_SERIES_TASK:
    add_task(to, run, event, share);
    break;
  case CALOR_SERIES_FRAME:
    add_frame(to, event, share);
    break;
  case CALOR_SERIES_EVENT:
    add_counted(to, run, event, share);
    break;
  case CALOR_SERIES_ACCESS:
    add_access(to, event, share);
    break;
  default:
    add_cpu_time(to, run, event, time_s, share_at(to, event->span.end_ns - 1));
  }
}

void calor_sample_sum_add(const CalorMetricSums *to, const CalorRunData *run,
                          const CalorSampleSum *sum)
{
  CalorRunEvent event = { CALOR_SERIES_SAMPLED, .stack = sum->like_stack, .context = sum->context };
  add_cpu_time(to, run, &event, sum->amount.cpu_ns / 1e9, sum->amount.n_samples);
}
