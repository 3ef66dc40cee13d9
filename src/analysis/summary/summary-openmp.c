/* The summary's metrics of serial time and of parallel regions. Like Elapsed Time, those of regions
 * follow a filter's times and none of its other conditions. In a job they are means of its ranks.
 */
#include "code/master-lines.h"
#include "sample-sums.h"
#include "serial-time.h"
#include "summary-rule.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* Of the elapsed time. */
#define NOTABLE_SERIAL 0.15
#define NOTABLE_GAIN 0.1
#define NOTABLE_LONE_WORK 0.15
/* Of the CPU time in regions. */
#define NOTABLE_SOURCELESS 0.1
/* Of the time in regions: how far samples may be off in their work. */
#define WORK_BLUR 0.1

static double clipped_s(const CalorSubject *subject, const CalorRunEvent *event, double time_ns)
{
  return time_ns / 1e9 * (double)calor_sieve_overlap_ns(subject->context->sieve, event->span)
         / (double)(event->span.end_ns - event->span.start_ns);
}

static double serial(const CalorSubject *subject, const CalorRunData *run)
{
  double sum_s = 0;
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(SERIAL) }; calor_event_next(&iter, &event);)
    sum_s += clipped_s(subject, &event, event.amount_ns);
  return sum_s / run->n_openmp_ranks;
}

static double parallel(const CalorSubject *subject, const CalorRunData *run)
{
  guint64 watched_ns = calor_sieve_unpaused_ns(subject->context->sieve, run->run,
                                               (CalorTimeSpan){ 0, run->run->elapsed_ns });
  return fmax((double)watched_ns / 1e9 - serial(subject, run), 0);
}

/* The part of Parallel Region Time that some columns of the outermost segments come to. Regions of
 * several threads or processes can overlap, and then that is less than their sum. */
static double part_of_regions(const CalorSubject *subject, const CalorRunData *run, guint first,
                              guint last)
{
  double part_s = 0, all_s = 0;
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(SEGMENT) }; calor_event_next(&iter, &event);) {
    if (!calor_segment_is_outermost(run, &event))
      continue;
    all_s += clipped_s(subject, &event, event.amount_ns);
    for (guint column = first; column <= last; column++)
      part_s += clipped_s(subject, &event, (double)calor_event_value(&event, column));
  }
  return all_s > 0 ? fmin(part_s / all_s, 1) * parallel(subject, run) : 0;
}

static double gain(const CalorSubject *subject, const CalorRunData *run)
{
  return part_of_regions(subject, run, CALOR_SEGMENT_IMBALANCE, CALOR_SEGMENT_FORK);
}

static double ideal(const CalorSubject *subject, const CalorRunData *run)
{
  return parallel(subject, run) - gain(subject, run);
}

/* The segments' columns are in the order of their metrics. */
static double own_part(const CalorSubject *subject, const CalorRunData *run)
{
  guint column = CALOR_SEGMENT_IMBALANCE + subject->rule->metric - CALOR_METRIC_IMBALANCE;
  return part_of_regions(subject, run, column, column);
}
G_STATIC_ASSERT(CALOR_SEGMENT_SINGLE - CALOR_SEGMENT_IMBALANCE
                == CALOR_METRIC_SINGLE_TIME - CALOR_METRIC_IMBALANCE);

typedef struct {
  const CalorRunData *run;
  const guint8 *is_master; /* by stack */
  double all_s, part_s;
} Sums;

/* A request's classes, which leave out the samples in no region. */
static guint32 *select_regions(const CalorRunData *run)
{
  guint32 *classes = g_new(guint32, run->samples.contexts->len);
  for (guint32 i = 0; i < run->samples.contexts->len; i++)
    classes[i] = calor_sample_context(run, i).region > CALOR_REGION_UNKNOWN ? 0 : CALOR_NO_CLASS;
  return classes;
}

static void add_work(const CalorSampleSum *sum, gpointer data)
{
  Sums *sums = data;
  if (sums->run->stacks[sum->like_stack].activity == CALOR_ACTIVITY_EFFECTIVE)
    sums->part_s += sum->amount.cpu_ns / 1e9;
}

/* What the regions would take on one thread. */
static double parallel_work(const CalorSubject *subject, const CalorRunData *run)
{
  const CalorSieve *sieve = subject->context->sieve;
  const CalorSieve of_times = { sieve->profile, sieve->view, .spans = sieve->spans };
  Sums sums = { run };
  g_autofree guint32 *classes = select_regions(run);
  calor_sum_samples(&of_times, run, (CalorSumRequest){ classes, .take = add_work, .data = &sums });
  return sums.part_s / run->n_openmp_ranks;
}

/* Of each rank. */
static guint cpu_count(const CalorSubject *subject)
{
  guint n_ranks = calor_run_data(subject->context->profile, subject->index, 0)->n_openmp_ranks;
  return (subject->result->n_cpus + n_ranks - 1) / n_ranks;
}

static double amdahl_speedup(const CalorSubject *subject, double n_cpus)
{
  double serial_s = calor_subject_mean(subject, serial);
  double work_s = calor_subject_mean(subject, parallel_work);
  return (serial_s + work_s) / (serial_s + work_s / n_cpus);
}

static double amdahl(const CalorSubject *subject, const char **why_missing)
{
  double speedup = cpu_count(subject) > 0 ? amdahl_speedup(subject, cpu_count(subject)) : NAN;
  if (isnan(speedup))
    *why_missing = _("it has no time, or does not say how many CPUs there were");
  return speedup;
}

static char *format_amdahl(const CalorSubject *subject, double value)
{
  double limit = amdahl_speedup(subject, INFINITY);
  g_autofree char *here = calor_value_format(value, CALOR_UNIT_FACTOR);
  g_autofree char *most = calor_value_format(limit, CALOR_UNIT_FACTOR);
  if (!isfinite(limit))
    return g_steal_pointer(&here);
  return g_strdup_printf(ngettext("%s on %u CPU, at most %s on any number",
                                  "%s on %u CPUs, at most %s on any number", cpu_count(subject)),
                         here, cpu_count(subject), most);
}

/* By stack. */
static guint8 *find_master_stacks(const CalorProfile *profile, const CalorRunData *run,
                                  CalorMasterLines *lines)
{
  guint8 *is_master = g_new0(guint8, run->stream->stacks->len);
  for (guint32 stack = 1; stack < run->stream->stacks->len; stack++) {
    const CalorAddress *address = calor_address(profile, run->stacks[stack].address);
    is_master[stack] = is_master[g_array_index(run->stream->stacks, CalorStack, stack).parent];
    for (guint32 site = address->first_site; site < address->first_site + address->n_sites; site++)
      is_master[stack] |=
          calor_master_lines_find(lines, calor_site(profile, site)->line, run->result)
          == CALOR_MASTER_INSIDE;
  }
  return is_master;
}

static void add_master(const CalorSampleSum *sum, gpointer data)
{
  Sums *sums = data;
  sums->all_s += sum->amount.cpu_ns / 1e9;
  sums->part_s += sums->is_master[sum->stack] ? sum->amount.cpu_ns / 1e9 : 0;
}

static gboolean has_source(const CalorProfile *profile, const CalorRunData *run,
                           CalorMasterLines *lines, guint32 region)
{
  guint32 site = calor_object_group(profile, (CalorGroup){ CALOR_BY_REGION, region })->site;
  return site != 0
         && calor_master_lines_find(lines, calor_site(profile, site)->line, run->result)
                != CALOR_MASTER_UNKNOWN;
}

/* NAN when much of the regions' time has no source to tell by. */
static double master_time(const CalorSubject *subject, const CalorRunData *run)
{
  const CalorProfile *profile = subject->context->profile;
  g_autoptr(CalorMasterLines) lines = calor_master_lines_new(profile);
  g_autofree guint8 *is_master = find_master_stacks(profile, run, lines);
  Sums all = { run, is_master }, sourceless = all;
  g_autofree guint32 *classes = select_regions(run);
  CalorSumRequest request = { classes, .by_stack = TRUE, .take = add_master, .data = &all };
  calor_sum_samples(subject->context->sieve, run, request);
  for (guint32 i = 0; i < run->samples.contexts->len; i++) {
    if (classes[i] == 0 && has_source(profile, run, lines, calor_sample_context(run, i).region))
      classes[i] = CALOR_NO_CLASS;
  }
  request.data = &sourceless;
  calor_sum_samples(subject->context->sieve, run, request);
  return sourceless.all_s - sourceless.part_s > NOTABLE_SOURCELESS * all.all_s ? NAN : all.part_s;
}

static double master(const CalorSubject *subject, const char **why_missing)
{
  double master_s = calor_subject_mean(subject, master_time);
  if (isnan(master_s))
    *why_missing = _("it is found by source lines, so build the parallel regions with -g and let "
                     "the result keep their sources");
  return master_s;
}

static char *advise_on_serial(const CalorSubject *subject, double value)
{
  if (!calor_subject_is_notable(subject, value, NOTABLE_SERIAL))
    return NULL;
  if (calor_subject_sum(subject, CALOR_METRIC_SERIAL_CPU_TIME) < value / 2)
    return g_strdup(
        _("Much of the run is outside all parallel regions, and the program mostly waited there. "
          "Shorten its input, output and start-up, or overlap them with work."));
  return g_strdup(
      _("Much of the run is outside all parallel regions, which limits what more threads can give. "
        "Sort by Serial CPU Time to find that code; then make its loops parallel, or faster."));
}

/* The losses are those of threads that each have a CPU. Where they take turns, one that waits
 * leaves its CPU to the others, and the regions cannot take less than their work does. */
static double gain_within_cpus(const CalorSubject *subject, double gain_s)
{
  if (cpu_count(subject) == 0)
    return gain_s;
  double parallel_s = calor_subject_mean(subject, parallel);
  double room_s = parallel_s - calor_subject_mean(subject, parallel_work) / cpu_count(subject);
  return gain_s - room_s > WORK_BLUR * parallel_s ? fmax(room_s, 0) : gain_s;
}

double calor_summary_gain_within_cpus(const CalorSummaryContext *context, double gain_s)
{
  CalorSubject subject = { context, .result = calor_profile_result(context->profile, 0) };
  return gain_within_cpus(&subject, gain_s);
}

static char *advise_on_gain(const CalorSubject *subject, double value)
{
  double room_s = gain_within_cpus(subject, value);
  if (room_s < value && calor_subject_is_notable(subject, value, NOTABLE_GAIN)) {
    g_autofree char *room = calor_seconds_format(room_s);
    return g_strdup_printf(_("This much needs a CPU for each thread. Here the threads shared %u, "
                             "where their work leaves at most %s to gain. Run with "
                             "OMP_NUM_THREADS=%u, or on more CPUs."),
                           cpu_count(subject), room, cpu_count(subject));
  }
  return calor_subject_is_notable(subject, value, NOTABLE_GAIN)
             ? g_strdup(_("Parallel regions lose much time to imbalance, locks or overhead. The "
                          "top OpenMP regions show where, each with its cause."))
             : NULL;
}

static char *advise_on_master(const CalorSubject *subject, double value)
{
  return calor_subject_is_notable(subject, value, NOTABLE_LONE_WORK) ? g_strdup(
             _("One thread works alone in master blocks for much of the run. Unless it makes tasks "
               "there or the others have work meanwhile, this is serial time too."))
                                                                     : NULL;
}

#define REGION_PART(depth, part)                                                                   \
  CALOR_SUM_RULE(depth, part, REGION, .of_run = own_part, .is_judged = TRUE)

const CalorRule calor_openmp_rules[] = {
  { N_("Serial Time (outside parallel regions)"),
    N_("The elapsed time during which no OpenMP region ran."), 1, CALOR_UNIT_SECONDS,
    .of_run = serial, .advise = advise_on_serial, .format = calor_format_elapsed_part,
    .metric = CALOR_METRIC_SERIAL_CPU_TIME, .is_judged = TRUE },
  CALOR_SUM_RULE(2, SERIAL_CPU_TIME, FUNCTION),
  { N_("Amdahl Speedup"),
    N_("The most speed-up over one thread that this run's serial time allows, by Amdahl's law."), 2,
    CALOR_UNIT_FACTOR, .of_result = amdahl, .format = format_amdahl,
    .metric = CALOR_METRIC_SERIAL_CPU_TIME },
  { N_("Parallel Region Time"), N_("The elapsed time in OpenMP regions."), 1, CALOR_UNIT_SECONDS,
    .of_run = parallel, .format = calor_format_elapsed_part, .grouping = CALOR_BY_REGION,
    .is_judged = TRUE },
  { N_("Estimated Ideal Time"),
    N_("What the regions would take with no imbalance, lock contention or overhead."), 2,
    CALOR_UNIT_SECONDS, .of_run = ideal, .format = calor_format_elapsed_part,
    .grouping = CALOR_BY_REGION, .is_judged = TRUE },
  { N_("OpenMP Potential Gain"), NULL, 2, CALOR_UNIT_SECONDS, .of_run = gain,
    .advise = advise_on_gain, .format = calor_format_elapsed_part,
    .metric = CALOR_METRIC_POTENTIAL_GAIN, .grouping = CALOR_BY_REGION, .is_judged = TRUE },
  REGION_PART(3, IMBALANCE),
  REGION_PART(3, LOCK_CONTENTION),
  REGION_PART(3, SCHEDULING),
  REGION_PART(3, FORKING),
  REGION_PART(2, SINGLE_TIME),
  { N_("Master CPU Time"),
    N_("CPU Time in the blocks of master and masked directives, found by their source lines."), 2,
    CALOR_UNIT_SECONDS, .of_result = master, .advise = advise_on_master },
  { 0 },
};
