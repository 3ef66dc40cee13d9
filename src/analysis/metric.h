/* The table of metrics that a query sums, and how their values print. Names are the contract of
 * the reports; titles and help are marked for translation, and not yet translated. */
#pragma once

#include <glib.h>

typedef enum {
  CALOR_UNIT_TEXT,
  CALOR_UNIT_ID, /* a whole number that is no amount, such as a line or a PID */
  CALOR_UNIT_SECONDS,
  CALOR_UNIT_COUNT,
  CALOR_UNIT_PERCENT, /* 0 to 100 */
  CALOR_UNIT_FACTOR,
  CALOR_UNIT_BYTES,
  CALOR_UNIT_RATE, /* in a second */
  CALOR_UNIT_BYTE_RATE,
  CALOR_UNIT_NUMBER, /* of any size and no known unit */
  CALOR_UNIT_RATIO,
} CalorUnit;

typedef enum {
  CALOR_METRIC_CPU_TIME,
  CALOR_METRIC_EFFECTIVE_TIME,
  CALOR_METRIC_SPIN_TIME,
  CALOR_METRIC_OVERHEAD_TIME,
  CALOR_METRIC_REGION_TIME,
  CALOR_METRIC_REGION_COUNT,
  CALOR_METRIC_BARRIER_COUNT,
  CALOR_METRIC_POTENTIAL_GAIN,
  CALOR_METRIC_IMBALANCE,
  CALOR_METRIC_LOCK_CONTENTION,
  CALOR_METRIC_SCHEDULING,
  CALOR_METRIC_FORKING,
  CALOR_METRIC_SINGLE_TIME,
  CALOR_METRIC_TEAM_TIME,
  CALOR_METRIC_TEAM_SIZE,
  CALOR_METRIC_WAIT_TIME,
  CALOR_METRIC_WAIT_IDLE, /* and the next four, in the order of CalorUtilization */
  CALOR_METRIC_WAIT_POOR,
  CALOR_METRIC_WAIT_OK,
  CALOR_METRIC_WAIT_IDEAL,
  CALOR_METRIC_WAIT_OVER,
  CALOR_METRIC_WAIT_COUNT,
  CALOR_METRIC_BLAME_TIME,
  CALOR_METRIC_MPI_TIME,
  CALOR_METRIC_MPI_CALL_COUNT,
  CALOR_METRIC_MPI_IMBALANCE,
  CALOR_METRIC_LATE_SENDER,
  CALOR_METRIC_COLLECTIVE_WAIT,
  CALOR_METRIC_ESTIMATED_IMBALANCE,
  CALOR_METRIC_SERIAL_CPU_TIME,
  CALOR_METRIC_VECTORIZATION,
  CALOR_METRIC_VECTOR_WIDTH,
  CALOR_METRIC_SCALAR_TIME,
  CALOR_METRIC_PACKED_TIME,
  CALOR_METRIC_PACKED_128,
  CALOR_METRIC_PACKED_256,
  CALOR_METRIC_PACKED_512,
  CALOR_METRIC_IO_TIME,
  CALOR_METRIC_READ_TIME, /* and the next four, in the order of CalorIoOperation */
  CALOR_METRIC_WRITE_TIME,
  CALOR_METRIC_SYNC_TIME,
  CALOR_METRIC_POLL_TIME,
  CALOR_METRIC_OPEN_TIME,
  CALOR_METRIC_BYTES_READ,
  CALOR_METRIC_BYTES_WRITTEN,
  CALOR_METRIC_IO_COUNT,
  CALOR_METRIC_READ_COUNT, /* and the next two, likewise */
  CALOR_METRIC_WRITE_COUNT,
  CALOR_METRIC_SYNC_COUNT,
  CALOR_METRIC_TINY_WRITES,
  CALOR_METRIC_MAJOR_FAULTS,
  CALOR_METRIC_UNATTRIBUTED_BYTES,
  CALOR_METRIC_ALLOCATED_BYTES,
  CALOR_METRIC_ALLOCATIONS,
  CALOR_METRIC_KEPT_BYTES,
  CALOR_METRIC_PEAK_BYTES,
  CALOR_METRIC_PEAK_BLOCKS,
  CALOR_METRIC_FREED_BYTES,
  CALOR_METRIC_DEALLOCATIONS,
  CALOR_METRIC_KEPT_BLOCKS,
  CALOR_METRIC_MEAN_BLOCK,
  CALOR_METRIC_ESTIMATED_BYTES,
  CALOR_METRIC_MAPPED_BYTES,
  CALOR_METRIC_UNMAPPED_BYTES,
  CALOR_METRIC_TASK_TIME,
  CALOR_METRIC_TASK_TYPE_TIME, /* what that is in a row of one type of task */
  CALOR_METRIC_INSTANCE_TIME,  /* of every task, however it is nested */
  CALOR_METRIC_TASK_COUNT,
  CALOR_METRIC_MEAN_TASK_TIME,
  CALOR_METRIC_FRAME_TIME,
  CALOR_METRIC_FRAME_COUNT,
  CALOR_METRIC_FRAME_RATE,
  CALOR_METRIC_SLOW_FRAMES,
  CALOR_METRIC_SLOW_FRAME_TIME,
  CALOR_METRIC_CPI, /* from here to FLOPS, in the order of CalorFigure */
  CALOR_METRIC_RETIRING,
  CALOR_METRIC_LIGHT_OPERATIONS,
  CALOR_METRIC_HEAVY_OPERATIONS,
  CALOR_METRIC_FRONT_END_BOUND,
  CALOR_METRIC_FETCH_LATENCY,
  CALOR_METRIC_FETCH_BANDWIDTH,
  CALOR_METRIC_BAD_SPECULATION,
  CALOR_METRIC_BRANCH_MISPREDICT,
  CALOR_METRIC_MACHINE_CLEARS,
  CALOR_METRIC_BACK_END_BOUND,
  CALOR_METRIC_MEMORY_BOUND,
  CALOR_METRIC_CORE_BOUND,
  CALOR_METRIC_SMT_CONTENTION,
  CALOR_METRIC_BRANCH_MISS_RATE,
  CALOR_METRIC_CACHE_MISS_RATE,
  CALOR_METRIC_LOADS,
  CALOR_METRIC_STORES,
  CALOR_METRIC_L1_MISSES,
  CALOR_METRIC_L2_MISSES,
  CALOR_METRIC_LLC_MISSES,
  CALOR_METRIC_REMOTE_SHARE,
  CALOR_METRIC_FLOPS,
  CALOR_METRIC_ACCESS_TIME,
  CALOR_METRIC_FAULTS,
  CALOR_METRIC_SAMPLED_LOADS,
  CALOR_METRIC_SAMPLED_STORES,
  CALOR_METRIC_SAMPLED_DRAM_LOADS,
  CALOR_METRIC_LOAD_CYCLES,
  CALOR_METRIC_TIMED_LOADS,
  CALOR_METRIC_LOAD_LATENCY,
  CALOR_METRIC_PLACED_LOADS,
  CALOR_METRIC_REMOTE_LOADS,
  CALOR_METRIC_REMOTE_LOAD_SHARE,
  CALOR_METRIC_SAMPLES,
  CALOR_METRIC_ELAPSED_SHARE,
  CALOR_N_METRICS,
  CALOR_FIRST_NAMED_METRIC, /* results name the rest; see calor_profile_metrics() */
} CalorMetric;

/* Metrics come in families: a result, or a tree, has all of one or none. Each is a bit. */
typedef enum {
  CALOR_METRICS_CPU = 1 << 0,
  CALOR_METRICS_WAITS = 1 << 1,
  CALOR_METRICS_SERIAL = 1 << 2,
  CALOR_METRICS_REGIONS = 1 << 3, /* only in rows of regions and barriers */
  CALOR_METRICS_ARITHMETIC = 1 << 4,
  CALOR_METRICS_SCALING = 1 << 5,
  CALOR_METRICS_RANKS = 1 << 6, /* the spread of any metric across several ranks */
  CALOR_METRICS_MPI = 1 << 7,
  CALOR_METRICS_MPI_WAITS = 1 << 8, /* these need the partners of the calls */
  CALOR_METRICS_IO = 1 << 9,
  CALOR_METRICS_MEMORY = 1 << 10,
  CALOR_METRICS_PEAK = 1 << 11, /* what was live at the heap's peak; it is not known by task */
  /* These two only in a tree that is grouped by them, or that one of them leads. */
  CALOR_METRICS_TASKS = 1 << 12,
  CALOR_METRICS_FRAMES = 1 << 13,
  /* These have figures in the summary alone. */
  CALOR_METRICS_IO_ACCOUNT = 1 << 14,
  CALOR_METRICS_LEVELS = 1 << 15,
  /* Counts of events, and figures from them. A result may have some of these and not others. */
  CALOR_METRICS_EVENTS = 1 << 20,
  CALOR_METRICS_INSTRUCTIONS = 1 << 21,
  /* These two are samples with an address. */
  CALOR_METRICS_FAULTS = 1 << 22,
  CALOR_METRICS_LOADS = 1 << 23,
} CalorMetricFamily;

#define CALOR_METRICS_ACCESSES (CALOR_METRICS_FAULTS | CALOR_METRICS_LOADS)
#define CALOR_METRICS_HARDWARE (CALOR_METRICS_EVENTS | CALOR_METRICS_ACCESSES)

/* A write of fewer bytes is tiny. It is a power of two, as stored sizes are. */
#define CALOR_TINY_WRITE_BYTES 512
/* A frame is slow when it takes this many times the median of its domain. */
#define CALOR_SLOW_FRAME_FACTOR 1.5

#define CALOR_METRICS_ALL_MPI (CALOR_METRICS_MPI | CALOR_METRICS_MPI_WAITS)

/* With one of these, a result needs no samples to say something. */
#define CALOR_METRICS_TRACED                                                                       \
  (CALOR_METRICS_WAITS | CALOR_METRICS_MPI | CALOR_METRICS_IO | CALOR_METRICS_MEMORY)

#define CALOR_METRICS_SAMPLED                                                                      \
  (CALOR_METRICS_CPU | CALOR_METRICS_SERIAL | CALOR_METRICS_ARITHMETIC | CALOR_METRICS_SCALING     \
   | CALOR_METRICS_INSTRUCTIONS)

typedef enum {
  CALOR_RANK_HIDDEN,  /* it only serves to derive another */
  CALOR_RANK_EXTRA,   /* a table has it when asked */
  CALOR_RANK_USUAL,   /* a report has it */
  CALOR_RANK_PRIMARY, /* so do a window and a narrow terminal */
} CalorMetricRank;

/* What a metric that is no sum is derived from: the sums of one row in one result. */
typedef struct {
  CalorMetric metric;
  const double *of;        /* by metric */
  const double *of_events; /* by the profile's events */
  const struct CalorProfile *profile;
  guint result;
  gboolean is_whole; /* the row holds all of the result */
} CalorSums;

typedef struct {
  const char *column; /* "CPU Time:Spin Time" */
  const char *title;  /* "Spin Time" */
  const char *help;
  CalorUnit unit;
  CalorMetricFamily family;
  CalorMetricRank rank;
  gboolean is_part;  /* of the metric before it that is no part */
  gboolean can_lead; /* it makes sense as a filter's metric */
  /* For one that is no sum. It returns NAN where it has no meaning. */
  double (*derive)(const CalorSums *sums);
  gboolean is_work;        /* it counts what the program did, whatever the machine's speed */
  gboolean may_be_sampled; /* it is an estimate where CALOR_METRIC_ESTIMATED_BYTES is not 0 */
} CalorMetricInfo;

const CalorMetricInfo *calor_metric_info(CalorMetric metric);
/* How to get a result that has it: "collect it with io". */
const char *calor_metric_remedy(CalorMetric metric);

/* How well the CPUs that a program may use were used at some moment. */
typedef enum {
  CALOR_UTILIZATION_IDLE,
  CALOR_UTILIZATION_POOR,
  CALOR_UTILIZATION_OK,
  CALOR_UTILIZATION_IDEAL,
  CALOR_UTILIZATION_OVER, /* more threads were ready to run */
  CALOR_N_UTILIZATIONS,
} CalorUtilization;

CalorUtilization calor_utilization_of(guint n_busy, guint n_cpus);
/* "Idle", "Poor", "Ok", "Ideal" or "Over". Marked for translation. */
const char *calor_utilization_name(CalorUtilization utilization);

/* NAN, which is a missing figure, where there is no whole. */
double calor_ratio(double part, double whole);

/* For people, with a decimal point in every locale: "0.560s", "74.9%", "1.93x", "12.3 MB". NAN
 * is "n/a". */
char *calor_value_format(double value, CalorUnit unit);
