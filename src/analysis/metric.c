#include "metric.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static double team_size(const double *sums)
{
  double elapsed_s = sums[CALOR_METRIC_REGION_TIME];
  return sums[CALOR_METRIC_TEAM_TIME] > 0 ? sums[CALOR_METRIC_TEAM_TIME] / elapsed_s : NAN;
}

static double vectorization(const double *sums)
{
  double all_s = sums[CALOR_METRIC_SCALAR_TIME] + sums[CALOR_METRIC_PACKED_TIME];
  return all_s > 0 ? 100 * sums[CALOR_METRIC_PACKED_TIME] / all_s : NAN;
}

static double vector_width(const double *sums)
{
  CalorMetric most = CALOR_METRIC_PACKED_128;
  for (CalorMetric metric = most; metric <= CALOR_METRIC_PACKED_512; metric++)
    most = sums[metric] > sums[most] ? metric : most;
  return sums[most] > 0 ? ldexp(128, (int)most - CALOR_METRIC_PACKED_128) : NAN;
}

#define WHOLE(name, help, unit, family, rank, ...)                                                 \
  {                                                                                                \
    name, name, help, CALOR_UNIT_##unit, CALOR_METRICS_##family, CALOR_RANK_##rank, __VA_ARGS__    \
  }
#define PART(column, title, help, family, rank, ...)                                               \
  {                                                                                                \
    column, title, help, CALOR_UNIT_SECONDS, CALOR_METRICS_##family, CALOR_RANK_##rank, TRUE,      \
        __VA_ARGS__                                                                                \
  }

static const CalorMetricInfo metrics[CALOR_N_METRICS] = {
  [CALOR_METRIC_CPU_TIME] =
      WHOLE(N_("CPU Time"),
            N_("The time that a CPU ran this code, also in the kernel, summed over all threads."),
            SECONDS, CPU, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_EFFECTIVE_TIME] =
      PART("CPU Time:Effective Time", N_("Effective Time"),
           N_("CPU Time less Spin Time and Overhead Time."), CPU, USUAL, .can_lead = TRUE),
  [CALOR_METRIC_SPIN_TIME] =
      PART("CPU Time:Spin Time", N_("Spin Time"),
           N_("CPU Time spent in busy waiting: in spin locks, in yielding, "
              "in MPI calls that wait, and in loops around a pause instruction."),
           CPU, USUAL, .can_lead = TRUE),
  [CALOR_METRIC_OVERHEAD_TIME] =
      PART("CPU Time:Overhead Time", N_("Overhead Time"),
           N_("CPU Time spent in threading runtimes, in the calls "
              "that start and synchronize threads, and in MPI calls that do not wait."),
           CPU, USUAL, .can_lead = TRUE),

  [CALOR_METRIC_REGION_TIME] = WHOLE(N_("Elapsed Time"),
                                     N_("The wall-clock time in a region. A barrier has the time "
                                        "since the barrier or the fork before it."),
                                     SECONDS, REGIONS, PRIMARY),
  [CALOR_METRIC_REGION_COUNT] =
      WHOLE(N_("Instance Count"), N_("How often a region ran."), COUNT, REGIONS, PRIMARY),
  [CALOR_METRIC_BARRIER_COUNT] = WHOLE(
      N_("Instance Count"), N_("How often a team passed a barrier."), COUNT, REGIONS, PRIMARY),
  [CALOR_METRIC_POTENTIAL_GAIN] = WHOLE(
      N_("Potential Gain"),
      N_("The elapsed time that would be saved with no imbalance, lock contention or overhead."),
      SECONDS, REGIONS, PRIMARY),
  [CALOR_METRIC_IMBALANCE] =
      WHOLE(N_("Imbalance"),
            N_("The time that threads spent at barriers, divided by the size of the team."),
            SECONDS, REGIONS, PRIMARY),
  [CALOR_METRIC_LOCK_CONTENTION] =
      WHOLE(N_("Lock Contention"),
            N_("The time that threads waited for critical sections, OpenMP locks and ordered "
               "turns, divided by the size of the team."),
            SECONDS, REGIONS, USUAL),
  [CALOR_METRIC_SCHEDULING] = WHOLE(N_("Scheduling Overhead"),
                                    N_("The time that the runtime took to hand out iterations, "
                                       "sections and tasks, divided by the size of the team."),
                                    SECONDS, REGIONS, USUAL),
  [CALOR_METRIC_FORKING] =
      WHOLE(N_("Fork Overhead"),
            N_("The mean time from a region's fork until a thread starts on its work."), SECONDS,
            REGIONS, USUAL),
  [CALOR_METRIC_SINGLE_TIME] =
      WHOLE(N_("Single Time"),
            N_("The elapsed time in single constructs, which one thread of the team runs."),
            SECONDS, REGIONS, USUAL),
  [CALOR_METRIC_TEAM_TIME] = WHOLE("", NULL, SECONDS, REGIONS, HIDDEN),
  [CALOR_METRIC_TEAM_SIZE] =
      WHOLE(N_("Team Size"), N_("The number of threads in a region, as a mean over its time."),
            COUNT, REGIONS, USUAL, .derive = team_size),

  [CALOR_METRIC_WAIT_TIME] =
      WHOLE(N_("Wait Time"),
            N_("The time that threads waited, asleep or spinning, summed over all threads."),
            SECONDS, WAITS, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_WAIT_IDLE] =
      PART("Wait Time:Idle", N_("Idle Wait"),
           N_("Wait Time while less than half a CPU did effective work."), WAITS, USUAL),
  [CALOR_METRIC_WAIT_POOR] =
      PART("Wait Time:Poor", N_("Poor Wait"),
           N_("Wait Time while up to half of the CPUs did effective work."), WAITS, USUAL),
  [CALOR_METRIC_WAIT_OK] =
      PART("Wait Time:Ok", N_("Ok Wait"),
           N_("Wait Time while up to 85% of the CPUs did effective work."), WAITS, USUAL),
  [CALOR_METRIC_WAIT_IDEAL] =
      PART("Wait Time:Ideal", N_("Ideal Wait"),
           N_("Wait Time while nearly all CPUs did effective work, so that it cost little."), WAITS,
           USUAL),
  [CALOR_METRIC_WAIT_OVER] =
      PART("Wait Time:Over", N_("Over Wait"),
           N_("Wait Time while more threads were ready to run than there are CPUs."), WAITS, USUAL),
  [CALOR_METRIC_WAIT_COUNT] = WHOLE(
      N_("Wait Count"), N_("The calls that had to wait. A lock that was free is not counted."),
      COUNT, WAITS, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_BLAME_TIME] =
      WHOLE(N_("Blame Time"),
            N_("The time that other threads waited for a lock, charged to the call that held it."),
            SECONDS, WAITS, PRIMARY, .can_lead = TRUE),

  [CALOR_METRIC_MPI_TIME] =
      WHOLE(N_("MPI Time"), N_("The wall-clock time in MPI calls, summed over all ranks."), SECONDS,
            MPI, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_MPI_CALL_COUNT] = WHOLE(N_("MPI Call Count"), N_("The traced calls of MPI."), COUNT,
                                        MPI, USUAL, .can_lead = TRUE),
  [CALOR_METRIC_MPI_IMBALANCE] =
      WHOLE(N_("MPI Imbalance"),
            N_("The MPI Time in which a rank waited for a late sender, or for others to reach a "
               "collective."),
            SECONDS, MPI_WAITS, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_LATE_SENDER] =
      PART("MPI Imbalance:Late Sender", N_("Late Sender"),
           N_("The time that a receive waited before its message was even sent."), MPI_WAITS, USUAL,
           .can_lead = TRUE),
  [CALOR_METRIC_COLLECTIVE_WAIT] =
      PART("MPI Imbalance:Wait at Collective", N_("Wait at Collective"),
           N_("The time in a collective before the last rank that it waited for arrived."),
           MPI_WAITS, USUAL, .can_lead = TRUE),
  [CALOR_METRIC_ESTIMATED_IMBALANCE] =
      WHOLE(N_("Estimated Imbalance"),
            N_("The part of MPI Imbalance that is estimated from a sample of the calls, since not "
               "all were logged on both sides."),
            SECONDS, MPI_WAITS, EXTRA),

  [CALOR_METRIC_SERIAL_CPU_TIME] =
      WHOLE(N_("Serial CPU Time"),
            N_("CPU Time outside all OpenMP regions, without that of idle workers."), SECONDS,
            SERIAL, PRIMARY, .can_lead = TRUE),

  [CALOR_METRIC_VECTORIZATION] =
      WHOLE(N_("Vectorization"),
            N_("The share of the time in floating-point code that went to packed instructions. It "
               "is a share of time, and not of operations."),
            PERCENT, ARITHMETIC, PRIMARY, .derive = vectorization),
  [CALOR_METRIC_VECTOR_WIDTH] =
      WHOLE(N_("Vector Width"),
            N_("The width in bits of the packed instructions that took the most time."), ID,
            ARITHMETIC, USUAL, .derive = vector_width),
  [CALOR_METRIC_SCALAR_TIME] =
      WHOLE(N_("Scalar FP Time"),
            N_("CPU Time in floating-point code that works on one number at a time."), SECONDS,
            ARITHMETIC, USUAL, .can_lead = TRUE),
  [CALOR_METRIC_PACKED_TIME] =
      WHOLE(N_("Packed FP Time"),
            N_("CPU Time in floating-point code that works on several numbers at once."), SECONDS,
            ARITHMETIC, USUAL),
  [CALOR_METRIC_PACKED_128] =
      PART("Packed FP Time:128-bit", N_("128-bit FP Time"),
           N_("Packed FP Time in vectors of 128 bits, as with SSE."), ARITHMETIC, EXTRA),
  [CALOR_METRIC_PACKED_256] =
      PART("Packed FP Time:256-bit", N_("256-bit FP Time"),
           N_("Packed FP Time in vectors of 256 bits, as with AVX."), ARITHMETIC, EXTRA),
  [CALOR_METRIC_PACKED_512] =
      PART("Packed FP Time:512-bit", N_("512-bit FP Time"),
           N_("Packed FP Time in vectors of 512 bits, as with AVX-512."), ARITHMETIC, EXTRA),

  [CALOR_METRIC_SAMPLES] = WHOLE(N_("Samples"),
                                 N_("How often the program was seen here. A time that rests on 100 "
                                    "samples is good to about 10%."),
                                 COUNT, CPU, EXTRA),
  [CALOR_METRIC_ELAPSED_SHARE] =
      WHOLE(N_("Elapsed Share"),
            N_("Effective Time divided by the number of CPUs that were at work at that moment."),
            SECONDS, SCALING, EXTRA),
};

const CalorMetricInfo *calor_metric_info(CalorMetric metric)
{
  return &metrics[metric];
}

CalorUtilization calor_utilization_of(guint n_busy, guint n_cpus)
{
  if (n_busy == 0)
    return CALOR_UTILIZATION_IDLE;
  if (n_busy > n_cpus)
    return CALOR_UTILIZATION_OVER;
  if (100 * n_busy <= 50 * n_cpus)
    return CALOR_UTILIZATION_POOR;
  return 100 * n_busy <= 85 * n_cpus ? CALOR_UTILIZATION_OK : CALOR_UTILIZATION_IDEAL;
}

const char *calor_utilization_name(CalorUtilization utilization)
{
  static const char *const names[] = { N_("Idle"), N_("Poor"), N_("Ok"), N_("Ideal"), N_("Over") };
  return names[utilization];
}

char *calor_value_format(double value, CalorUnit unit)
{
  static const struct {
    const char *format, *suffix;
  } styles[] = {
    [CALOR_UNIT_TEXT] = { "%g", "" },       [CALOR_UNIT_ID] = { "%.0f", "" },
    [CALOR_UNIT_SECONDS] = { "%.3f", "s" }, [CALOR_UNIT_COUNT] = { "%.0f", "" },
    [CALOR_UNIT_PERCENT] = { "%.1f", "%" }, [CALOR_UNIT_FACTOR] = { "%.2f", "x" },
  };
  if (isnan(value))
    return g_strdup("n/a");
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];
  const char *digits = g_ascii_formatd(buffer, sizeof buffer, styles[unit].format, value);
  gboolean is_negative_zero = digits[0] == '-' && strpbrk(digits, "123456789") == NULL;
  return g_strconcat(digits + is_negative_zero, styles[unit].suffix, NULL);
}
