#include "metric.h"

#include "events/figures.h"
#include "events/named-metrics.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static double team_size(const CalorSums *sums)
{
  double elapsed_s = sums->of[CALOR_METRIC_REGION_TIME];
  return sums->of[CALOR_METRIC_TEAM_TIME] > 0 ? sums->of[CALOR_METRIC_TEAM_TIME] / elapsed_s : NAN;
}

static double vectorization(const CalorSums *sums)
{
  double all_s = sums->of[CALOR_METRIC_SCALAR_TIME] + sums->of[CALOR_METRIC_PACKED_TIME];
  return all_s > 0 ? 100 * sums->of[CALOR_METRIC_PACKED_TIME] / all_s : NAN;
}

static double vector_width(const CalorSums *sums)
{
  CalorMetric most = CALOR_METRIC_PACKED_128;
  for (CalorMetric metric = most; metric <= CALOR_METRIC_PACKED_512; metric++)
    most = sums->of[metric] > sums->of[most] ? metric : most;
  return sums->of[most] > 0 ? ldexp(128, (int)most - CALOR_METRIC_PACKED_128) : NAN;
}

double calor_ratio(double part, double whole)
{
  return whole > 0 ? part / whole : NAN;
}

static double mean_block(const CalorSums *sums)
{
  return calor_ratio(sums->of[CALOR_METRIC_ALLOCATED_BYTES], sums->of[CALOR_METRIC_ALLOCATIONS]);
}

static double mean_task_time(const CalorSums *sums)
{
  return calor_ratio(sums->of[CALOR_METRIC_INSTANCE_TIME], sums->of[CALOR_METRIC_TASK_COUNT]);
}

static double frame_rate(const CalorSums *sums)
{
  return calor_ratio(sums->of[CALOR_METRIC_FRAME_COUNT], sums->of[CALOR_METRIC_FRAME_TIME]);
}

static double load_latency(const CalorSums *sums)
{
  return calor_ratio(sums->of[CALOR_METRIC_LOAD_CYCLES], sums->of[CALOR_METRIC_TIMED_LOADS]);
}

static double remote_load_share(const CalorSums *sums)
{
  return 100
         * calor_ratio(sums->of[CALOR_METRIC_REMOTE_LOADS], sums->of[CALOR_METRIC_PLACED_LOADS]);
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

#define WORK(...) WHOLE(__VA_ARGS__, .is_work = TRUE)
#define HEAP(...) WORK(__VA_ARGS__, .may_be_sampled = TRUE)
#define FIGURE(name, help, unit, rank, ...)                                                        \
  WHOLE(name, help, unit, EVENTS, rank, .derive = calor_figure_derive, __VA_ARGS__)
#define SLOTS(column, name, help, rank)                                                            \
  {                                                                                                \
    column, name, help, CALOR_UNIT_PERCENT, CALOR_METRICS_EVENTS, CALOR_RANK_##rank, TRUE,         \
        .derive = calor_figure_derive                                                              \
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
           /* xgettext:no-c-format */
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

  [CALOR_METRIC_IO_TIME] =
      WHOLE(N_("I/O Wait Time"),
            N_("The wall-clock time in calls on files, sockets and pipes, summed over all threads. "
               "It includes the CPU time of those calls."),
            SECONDS, IO, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_READ_TIME] = PART("I/O Wait Time:Read", N_("Read Time"),
                                  N_("I/O Wait Time in calls that read or receive."), IO, EXTRA),
  [CALOR_METRIC_WRITE_TIME] = PART("I/O Wait Time:Write", N_("Write Time"),
                                   N_("I/O Wait Time in calls that write or send."), IO, EXTRA),
  [CALOR_METRIC_SYNC_TIME] = PART("I/O Wait Time:Sync", N_("Sync Time"),
                                  N_("I/O Wait Time in fsync and its kin."), IO, EXTRA),
  [CALOR_METRIC_POLL_TIME] =
      PART("I/O Wait Time:Poll", N_("Poll Time"),
           N_("I/O Wait Time in poll and its kin, accept and connect."), IO, EXTRA),
  [CALOR_METRIC_OPEN_TIME] =
      PART("I/O Wait Time:Open", N_("Open Time"),
           N_("I/O Wait Time in calls that open, close or move no bytes."), IO, EXTRA),
  [CALOR_METRIC_BYTES_READ] =
      WORK(N_("Bytes Read"), N_("What calls read or received, also from the page cache."), BYTES,
           IO, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_BYTES_WRITTEN] = WORK(N_("Bytes Written"), N_("What calls wrote or sent."), BYTES,
                                      IO, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_IO_COUNT] = WORK(N_("I/O Count"), N_("The calls on files, sockets and pipes."),
                                 COUNT, IO, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_READ_COUNT] =
      WORK(N_("Reads"), N_("The calls that read or receive."), COUNT, IO, EXTRA),
  [CALOR_METRIC_WRITE_COUNT] =
      WORK(N_("Writes"), N_("The calls that write or send."), COUNT, IO, EXTRA),
  [CALOR_METRIC_SYNC_COUNT] =
      WORK(N_("Syncs"), N_("The calls of fsync and its kin."), COUNT, IO, EXTRA, .can_lead = TRUE),
  [CALOR_METRIC_TINY_WRITES] = WORK(N_("Tiny Writes"), N_("The writes of less than 512 bytes."),
                                    COUNT, IO, EXTRA, .can_lead = TRUE),
  [CALOR_METRIC_MAJOR_FAULTS] = WHOLE(N_("Major Faults"),
                                      N_("How often a page of a mapped file had to be fetched from "
                                         "storage. Their time is not measured."),
                                      COUNT, IO, USUAL, .can_lead = TRUE),
  [CALOR_METRIC_UNATTRIBUTED_BYTES] = WORK(N_("Unattributed Bytes"),
                                           N_("The part of Bytes Read and Bytes Written that the "
                                              "kernel counted and no traced call explains."),
                                           BYTES, IO, EXTRA),

  [CALOR_METRIC_ALLOCATED_BYTES] =
      HEAP(N_("Allocation Size"),
           N_("The bytes that were asked of the heap, whether or not they were freed."), BYTES,
           MEMORY, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_ALLOCATIONS] =
      HEAP(N_("Allocations"), N_("The blocks that were asked of the heap."), COUNT, MEMORY, PRIMARY,
           .can_lead = TRUE),
  [CALOR_METRIC_KEPT_BYTES] = HEAP(
      N_("Allocation/Deallocation Delta"),
      N_("Allocation Size less Deallocation Size. Over a whole run, it is what was never freed."),
      BYTES, MEMORY, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_PEAK_BYTES] =
      HEAP(N_("Bytes at Peak"),
           N_("What was allocated here and still live when the heap of its process was largest."),
           BYTES, PEAK, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_PEAK_BLOCKS] = HEAP(N_("Blocks at Peak"), N_("The blocks that hold Bytes at Peak."),
                                    COUNT, PEAK, USUAL, .can_lead = TRUE),
  [CALOR_METRIC_FREED_BYTES] =
      HEAP(N_("Deallocation Size"),
           N_("The bytes that were freed, charged to the code that allocated them."), BYTES, MEMORY,
           USUAL, .can_lead = TRUE),
  [CALOR_METRIC_DEALLOCATIONS] =
      HEAP(N_("Deallocations"),
           N_("The blocks that were freed, charged to the code that allocated them."), COUNT,
           MEMORY, USUAL, .can_lead = TRUE),
  [CALOR_METRIC_KEPT_BLOCKS] =
      HEAP(N_("Unfreed Blocks"), N_("Allocations less Deallocations."), COUNT, MEMORY, EXTRA),
  [CALOR_METRIC_MEAN_BLOCK] =
      HEAP(N_("Average Block Size"), N_("Allocation Size divided by Allocations."), BYTES, MEMORY,
           EXTRA, .derive = mean_block),
  [CALOR_METRIC_ESTIMATED_BYTES] =
      WHOLE(N_("Estimated Size"),
            N_("The part of Allocation Size that is scaled up from a sample of small blocks. Where "
               "it is not 0, the figures of the heap are estimates."),
            BYTES, MEMORY, USUAL),
  [CALOR_METRIC_MAPPED_BYTES] =
      WORK(N_("Mapped Size"),
           N_("The anonymous memory that the program mapped by itself. It is no part of the heap."),
           BYTES, MEMORY, USUAL, .can_lead = TRUE),
  [CALOR_METRIC_UNMAPPED_BYTES] =
      WORK(N_("Unmapped Size"), N_("The part of Mapped Size that was unmapped again."), BYTES,
           MEMORY, EXTRA),

  [CALOR_METRIC_TASK_TIME] =
      WHOLE(N_("Task Time"),
            N_("The wall-clock time in tasks, with those within them, summed over all threads. No "
               "moment of a thread counts twice in one row."),
            SECONDS, TASKS, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_TASK_TYPE_TIME] = WHOLE("", NULL, SECONDS, TASKS, HIDDEN),
  [CALOR_METRIC_INSTANCE_TIME] = WHOLE("", NULL, SECONDS, TASKS, HIDDEN),
  [CALOR_METRIC_TASK_COUNT] = WORK(N_("Task Count"), N_("How often a task began."), COUNT, TASKS,
                                   PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_MEAN_TASK_TIME] =
      WHOLE(N_("Average Task Time"), N_("The mean time from the beginning of a task to its end."),
            SECONDS, TASKS, USUAL, .derive = mean_task_time),

  [CALOR_METRIC_FRAME_TIME] = WHOLE(N_("Frame Time"), N_("The wall-clock time in frames."), SECONDS,
                                    FRAMES, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_FRAME_COUNT] = WORK(N_("Frame Count"), N_("How often a frame began."), COUNT,
                                    FRAMES, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_FRAME_RATE] = WHOLE(N_("Frame Rate"), N_("Frame Count divided by Frame Time."),
                                    RATE, FRAMES, USUAL, .derive = frame_rate),
  [CALOR_METRIC_SLOW_FRAMES] = WHOLE(
      N_("Slow Frames"), N_("The frames that took over 1.5 times the median of their domain."),
      COUNT, FRAMES, USUAL),
  [CALOR_METRIC_SLOW_FRAME_TIME] = WHOLE(
      N_("Slow Frame Time"), N_("The Frame Time of the slow frames."), SECONDS, FRAMES, EXTRA),

  [CALOR_METRIC_CPI] =
      FIGURE(N_("CPI Rate"),
             N_("Cycles for each instruction that retired. A core can reach 0.25 or less."), RATIO,
             PRIMARY),
  [CALOR_METRIC_RETIRING] =
      FIGURE(N_("Retiring"), N_("The pipeline slots that did useful work. More is better."),
             PERCENT, PRIMARY),
  [CALOR_METRIC_LIGHT_OPERATIONS] = SLOTS("Retiring:Light Operations", N_("Light Operations"),
                                          N_("The slots that retired simple instructions."), USUAL),
  [CALOR_METRIC_HEAVY_OPERATIONS] =
      SLOTS("Retiring:Heavy Operations", N_("Heavy Operations"),
            N_("The slots that retired instructions of several operations; on AMD, of microcode."),
            USUAL),
  [CALOR_METRIC_FRONT_END_BOUND] = FIGURE(N_("Front-End Bound"),
                                          N_("The pipeline slots that stayed empty as instructions "
                                             "were not fetched and decoded in time."),
                                          PERCENT, PRIMARY),
  [CALOR_METRIC_FETCH_LATENCY] =
      SLOTS("Front-End Bound:Front-End Latency", N_("Front-End Latency"),
            N_("The slots of cycles in which the front end delivered nothing."), USUAL),
  [CALOR_METRIC_FETCH_BANDWIDTH] =
      SLOTS("Front-End Bound:Front-End Bandwidth", N_("Front-End Bandwidth"),
            N_("The empty slots of cycles in which it delivered too little."), USUAL),
  [CALOR_METRIC_BAD_SPECULATION] =
      FIGURE(N_("Bad Speculation"), N_("The pipeline slots whose work was thrown away."), PERCENT,
             PRIMARY),
  [CALOR_METRIC_BRANCH_MISPREDICT] =
      SLOTS("Bad Speculation:Branch Mispredict", N_("Branch Mispredict"),
            N_("The slots that were lost to mispredicted branches."), USUAL),
  [CALOR_METRIC_MACHINE_CLEARS] = SLOTS("Bad Speculation:Machine Clears", N_("Machine Clears"),
                                        N_("The slots that were lost to restarts of the pipeline, "
                                           "as after a conflict in memory ordering."),
                                        USUAL),
  [CALOR_METRIC_BACK_END_BOUND] =
      FIGURE(N_("Back-End Bound"),
             N_("The pipeline slots that stayed empty as earlier operations had not finished."),
             PERCENT, PRIMARY),
  [CALOR_METRIC_MEMORY_BOUND] =
      SLOTS("Back-End Bound:Memory Bound", N_("Memory Bound"),
            N_("The pipeline slots that were lost in waiting for caches and memory."), PRIMARY),
  [CALOR_METRIC_CORE_BOUND] = SLOTS(
      "Back-End Bound:Core Bound", N_("Core Bound"),
      N_("The slots that were lost in waiting for execution units and for their results."), USUAL),
  [CALOR_METRIC_SMT_CONTENTION] =
      FIGURE(N_("SMT Contention"), N_("The pipeline slots that went to the core's other thread."),
             PERCENT, USUAL),
  [CALOR_METRIC_BRANCH_MISS_RATE] = FIGURE(
      N_("Branch Miss Rate"), N_("The share of branches that were mispredicted."), PERCENT, USUAL),
  [CALOR_METRIC_CACHE_MISS_RATE] =
      FIGURE(N_("Cache Miss Rate"),
             N_("The kernel's cache-misses, in percent of its cache-references. On most processors "
                "they are of the last level."),
             PERCENT, USUAL),
  [CALOR_METRIC_LOADS] = FIGURE(N_("Loads"), N_("The reads of memory."), COUNT, USUAL),
  [CALOR_METRIC_STORES] = FIGURE(N_("Stores"), N_("The writes to memory."), COUNT, USUAL),
  [CALOR_METRIC_L1_MISSES] =
      FIGURE(N_("L1 Miss Count"),
             N_("The loads that missed the first cache; on AMD, the stores too."), COUNT, USUAL),
  [CALOR_METRIC_L2_MISSES] =
      FIGURE(N_("L2 Miss Count"), N_("Those that missed the second cache as well."), COUNT, USUAL),
  [CALOR_METRIC_LLC_MISSES] =
      FIGURE(N_("LLC Miss Count"), N_("Those that missed the last cache as well."), COUNT, PRIMARY),
  [CALOR_METRIC_REMOTE_SHARE] = FIGURE(
      N_("NUMA Remote Accesses"),
      N_("The share of the loads from DRAM that went to another NUMA node."), PERCENT, USUAL),
  [CALOR_METRIC_FLOPS] = FIGURE(N_("FP Operations"),
                                N_("The floating-point operations, in single and in double "
                                   "precision. A fused multiply-add is two."),
                                COUNT, USUAL),

  [CALOR_METRIC_ACCESS_TIME] = WHOLE(
      N_("Load and Store Time"),
      N_("The CPU Time of samples that came right after an instruction with an operand in memory. "
         "It needs no counters, and shows where the CPU may wait for memory, not that it does."),
      SECONDS, INSTRUCTIONS, USUAL, .can_lead = TRUE),
  [CALOR_METRIC_FAULTS] = WHOLE(
      N_("Page Faults"),
      N_("How often a page had to be mapped in, mostly as it was touched for the first time."),
      COUNT, FAULTS, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_SAMPLED_LOADS] = WHOLE(N_("Sampled Loads"),
                                       N_("The loads that samples with an address stand for. "
                                          "Intel's processors time only some loads, chosen at "
                                          "random, so compare rows and not totals."),
                                       COUNT, LOADS, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_SAMPLED_STORES] =
      WHOLE(N_("Sampled Stores"), N_("The stores that samples with an address stand for."), COUNT,
            LOADS, USUAL, .can_lead = TRUE),
  [CALOR_METRIC_SAMPLED_DRAM_LOADS] =
      WHOLE(N_("Sampled DRAM Loads"), N_("The Sampled Loads that missed every cache."), COUNT,
            LOADS, PRIMARY, .can_lead = TRUE),
  [CALOR_METRIC_LOAD_CYCLES] = WHOLE(N_("Total Latency"),
                                     N_("The cycles that the Sampled Loads took. Loads overlap, so "
                                        "this is not the time that they cost."),
                                     COUNT, LOADS, EXTRA, .can_lead = TRUE),
  [CALOR_METRIC_TIMED_LOADS] = WHOLE("", NULL, COUNT, LOADS, HIDDEN),
  [CALOR_METRIC_LOAD_LATENCY] =
      WHOLE(N_("Average Latency (cycles)"),
            N_("How long one of the Sampled Loads took, where the processor timed it."), COUNT,
            LOADS, PRIMARY, .derive = load_latency),
  [CALOR_METRIC_PLACED_LOADS] = WHOLE("", NULL, COUNT, LOADS, HIDDEN),
  [CALOR_METRIC_REMOTE_LOADS] = WHOLE("", NULL, COUNT, LOADS, HIDDEN),
  [CALOR_METRIC_REMOTE_LOAD_SHARE] =
      WHOLE(N_("Remote Load Share"),
            N_("The share of the Sampled DRAM Loads that went to another NUMA node."), PERCENT,
            LOADS, USUAL, .derive = remote_load_share),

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
  return metric < CALOR_N_METRICS ? &metrics[metric] : calor_named_metric_info(metric);
}

const char *calor_metric_remedy(CalorMetric metric)
{
  static const struct {
    CalorMetricFamily families;
    const char *remedy;
  } remedies[] = {
    { CALOR_METRICS_IO, "collect it with io" },
    { CALOR_METRICS_MEMORY | CALOR_METRICS_PEAK, "collect it with memory-consumption" },
    { CALOR_METRICS_TASKS, "mark some with the ITT API or calor.h" },
    { CALOR_METRICS_FRAMES, "mark some with the ITT API" },
    { CALOR_METRICS_EVENTS, "collect it with -collect-with runsa -knob event-config=EVENT" },
    { CALOR_METRICS_ACCESSES | CALOR_METRICS_INSTRUCTIONS, "collect it with memory-access" },
    { ~0U, "collect it with threading or hpc-performance" },
  };
  guint i = 0;
  while (!(remedies[i].families & calor_metric_info(metric)->family))
    i++;
  return remedies[i].remedy;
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
