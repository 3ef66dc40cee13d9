#include "noise.h"

#include "event.h"
#include "sorted-times.h"
#include "statistics.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* The chance that noise gets any row of a table flagged. */
#define FALSE_ALARM_RATE 0.02
#define MIN_DEGREES_OF_FREEDOM 4
#define MIN_YARDSTICKS 3
#define MIN_YARDSTICK_SAMPLES 10
/* More samples give a function no more say, so that the one that was tuned cannot be the median. */
#define FULL_WEIGHT_SAMPLES 50
/* What the machine may drift between two batches of runs, beyond what shows within them. */
#define BATCH_DRIFT 0.05
/* Starting a program varies by about this much, however short it is. */
#define START_UP_JITTER_S 0.002

/* Names, times and the environment change the sizes of a program's strings and its output a little.
 */
#define WORK_FLOOR 0.01
#define LEAST_FOLDED_SAMPLES 100

/* By whether noise is measured, and whether there is a yardstick. */
static const double floors[2][2] = { { 0.15, 0.10 }, { 0.05, 0.03 } };

static guint n_runs(const CalorProfile *profile, guint result)
{
  return profile->sides[result].info.n_runs;
}

/* A line of folded stacks is the sum of an unknown number of samples. Most lines of a real file
 * have one, and a few may be less than that, as is the time that no sample saw. */
static double find_folded_quantum(const CalorProfile *profile, guint result)
{
  const CalorRunData *run = calor_run_data(profile, result, 0);
  const CalorManifest *manifest = profile->sides[result].info.manifest;
  const CalorEventTable *lines =
      run->series[manifest->lacks_cpu_time ? CALOR_SERIES_EVENT : CALOR_SERIES_SAMPLED];
  if (!calor_result_is_folded(&profile->sides[result].info) || calor_table_length(lines) == 0)
    return 0;

  g_autoptr(GArray) amounts = g_array_copy(lines->values->pdata[0]);
  double total = 0;
  for (guint i = 0; i < lines->n_events; i++)
    total += calor_table_amount(lines, 0, i);
  calor_sort_by_time(amounts);
  guint64 lower_quartile = g_array_index(amounts, guint64, amounts->len / 4);
  double quantum = fmin((double)lower_quartile, total / LEAST_FOLDED_SAMPLES);
  return fmax(quantum, 1) / (manifest->lacks_cpu_time ? 1 : 1e9);
}

/* Sampled self time, by function and then by run. Inlined code counts for its host. */
static double *function_times(const CalorProfile *profile)
{
  guint width = profile->runs->len;
  double *times_s = g_new0(double, (gsize)profile->functions->len *width);
  for (guint i = 0; i < width; i++) {
    const CalorRunData *run = &g_array_index(profile->runs, CalorRunData, i);
    g_autofree double *stacks_ns = g_new0(double, run->samples.stacks->len);
    for (guint sample = 0; sample < run->run->n_samples; sample++)
      stacks_ns[run->samples.stack_indexes[sample]] += (double)calor_sample_cpu_ns(run, sample);
    for (guint32 index = 0; index < run->samples.stacks->len; index++) {
      const CalorStackInfo *stack = &run->stacks[calor_sample_stack(run, index)];
      guint32 site = calor_address(profile, stack->address)->first_site;
      times_s[(gsize)calor_site(profile, site)->function * width + i] += stacks_ns[index] / 1e9;
    }
  }
  return times_s;
}

typedef struct {
  const double *times_s; /* by run */
  double usual_s, weight;
} Yardstick;

static GArray *find_yardsticks(const CalorProfile *profile, const double *times_s,
                               CalorNoise *noise)
{
  GArray *yardsticks = g_array_new(FALSE, FALSE, sizeof(Yardstick));
  for (guint32 function = 1; function < profile->functions->len; function++) {
    const double *own_s = times_s + (gsize)function * profile->runs->len;
    double means_s[2];
    double n_samples = FULL_WEIGHT_SAMPLES;
    for (guint result = 0; result < 2; result++) {
      means_s[result] =
          calor_spread(own_s + profile->sides[result].first_run, NULL, n_runs(profile, result))
              .mean;
      double sample_s =
          noise->folded_quanta[result] ?: calor_run_data(profile, result, 0)->sample_s;
      n_samples = fmin(n_samples, means_s[result] / fmax(sample_s, 1e-9));
    }
    noise->n_functions += means_s[0] + means_s[1] > 0;
    Yardstick yardstick = { own_s, sqrt(means_s[0] * means_s[1]), floor(n_samples) };
    if (n_samples >= MIN_YARDSTICK_SAMPLES)
      g_array_append_val(yardsticks, yardstick);
  }
  return yardsticks;
}

static double run_slowness(GArray *yardsticks, guint run)
{
  if (yardsticks->len < MIN_YARDSTICKS)
    return 1;
  g_autofree CalorWeighted *ratios = g_new(CalorWeighted, yardsticks->len);
  for (guint i = 0; i < yardsticks->len; i++) {
    const Yardstick *yardstick = &g_array_index(yardsticks, Yardstick, i);
    ratios[i] = (CalorWeighted){ log(fmax(yardstick->times_s[run] / yardstick->usual_s, 0.01)),
                                 yardstick->weight };
  }
  return exp(calor_weighted_median(ratios, yardsticks->len));
}

/* Of the difference of the two means. The results are taken to vary alike, since a few runs on one
 * side say little about that side. */
static double standard_error(const CalorProfile *profile, const CalorSpread spreads[2])
{
  double n_first = n_runs(profile, 0);
  double n_second = n_runs(profile, 1);
  double squares = (n_first - 1) * spreads[0].variance + (n_second - 1) * spreads[1].variance;
  return sqrt(squares / fmax(n_first + n_second - 2, 1) * (1 / n_first + 1 / n_second));
}

/* When most code changed its speed by more than the machine can, the program is what changed. */
static void find_drift(const CalorProfile *profile, CalorNoise *noise)
{
  CalorSpread spreads[2];
  for (guint result = 0; result < 2; result++)
    spreads[result] = calor_spread(noise->slowness + profile->sides[result].first_run, NULL,
                                   n_runs(profile, result));
  double limit = CALOR_MACHINE_SWING;
  if (noise->is_measured)
    limit = fmin(limit, BATCH_DRIFT + noise->t_critical[0] * standard_error(profile, spreads));
  noise->shift = spreads[1].mean / spreads[0].mean;
  noise->drift = CLAMP(noise->shift, 1 / (1 + limit), 1 + limit);
}

CalorNoise *calor_noise_measure(CalorProfile *profile)
{
  CalorNoise *noise = calor_profile_alloc(profile, 1, sizeof *noise);
  guint degrees = profile->runs->len - 2;
  noise->is_measured = degrees >= MIN_DEGREES_OF_FREEDOM;
  for (int i = 0; i < (int)G_N_ELEMENTS(noise->t_critical); i++) {
    double rate = ldexp(FALSE_ALARM_RATE, -i);
    noise->normal_critical[i] = calor_normal_critical(rate);
    noise->t_critical[i] = noise->is_measured ? calor_t_critical(rate, degrees) : 0;
  }
  for (guint result = 0; result < 2; result++)
    noise->folded_quanta[result] = find_folded_quantum(profile, result);
  g_autofree double *times_s = function_times(profile);
  g_autoptr(GArray) yardsticks = find_yardsticks(profile, times_s, noise);
  noise->n_yardsticks = yardsticks->len >= MIN_YARDSTICKS ? yardsticks->len : 0;
  noise->slowness = calor_profile_alloc(profile, profile->runs->len, sizeof(double));
  for (guint run = 0; run < profile->runs->len; run++)
    noise->slowness[run] = run_slowness(yardsticks, run);
  find_drift(profile, noise);
  noise->floor = floors[noise->is_measured][noise->n_yardsticks > 0];
  return noise;
}

/* What chance alone may put between the two means. */
static double chance_margin(const CalorProfile *profile, const CalorMeasurement *measurement)
{
  const CalorNoise *noise = profile->noise;
  CalorSpread spreads[2];
  double sampling_variance = 0;
  for (guint result = 0; result < 2; result++) {
    guint first = profile->sides[result].first_run;
    const double *slowness =
        measurement->is_whole || measurement->is_work ? NULL : noise->slowness + first;
    spreads[result] = calor_spread(measurement->values + first, slowness, n_runs(profile, result));
    if (slowness != NULL)
      spreads[result].variance *=
          pow(calor_spread(slowness, NULL, n_runs(profile, result)).mean, 2);
    sampling_variance += measurement->sampling_variance[result] / n_runs(profile, result);
  }
  guint level = measurement->n_tested > 1 ? g_bit_storage(measurement->n_tested - 1) : 0;
  double margin = fmax(noise->normal_critical[level] * sqrt(sampling_variance),
                       noise->t_critical[level] * standard_error(profile, spreads));
  return measurement->is_whole && !measurement->is_work && !noise->is_measured
             ? hypot(margin, START_UP_JITTER_S)
             : margin;
}

static CalorVerdict verdict_of(const CalorChange *change)
{
  if (change->low > 0)
    return change->second != 0 ? CALOR_VERDICT_FASTER : CALOR_VERDICT_GONE;
  if (change->high < 0)
    return change->first != 0 ? CALOR_VERDICT_SLOWER : CALOR_VERDICT_NEW;
  return CALOR_VERDICT_SAME;
}

CalorChange calor_noise_judge(const CalorProfile *profile, const CalorMeasurement *measurement)
{
  const CalorNoise *noise = profile->noise;
  const double *values = measurement->values;
  CalorChange change = {
    .first = calor_spread(values, NULL, n_runs(profile, 0)).mean,
    .second = calor_spread(values + n_runs(profile, 0), NULL, n_runs(profile, 1)).mean,
  };
  change.difference = change.first - change.second;

  /* The spread of a whole run already holds the machine's, so the yardstick has nothing to add. */
  gboolean is_raw = measurement->is_whole && noise->is_measured;
  double drift = is_raw || measurement->is_work ? 1 : noise->drift;
  double least = fmin(fabs(change.first), fabs(change.second));
  double chance = chance_margin(profile, measurement);
  double time_floor = is_raw ? floors[TRUE][FALSE] : noise->floor;
  double margin = hypot(chance, (measurement->is_work ? WORK_FLOOR : time_floor) * least);
  double corrected = change.first * sqrt(drift) - change.second / sqrt(drift);
  change.low = fmin(change.difference, corrected) - margin;
  change.high = fmax(change.difference, corrected) + margin;
  change.verdict = verdict_of(&change);

  gboolean is_beyond_doubt = !measurement->is_elapsed && change.verdict != CALOR_VERDICT_SAME
                             && fabs(change.difference) > chance + CALOR_MACHINE_SWING * least;
  if (noise->is_measured || is_beyond_doubt)
    change.confidence = N_("high");
  else
    change.confidence = noise->n_yardsticks > 0 || measurement->is_work ? N_("medium") : N_("low");
  return change;
}

char *calor_noise_describe(const CalorProfile *profile)
{
  const CalorNoise *noise = profile->noise;
  GString *text = g_string_new(NULL);
  if (noise->is_measured)
    g_string_printf(text, _("Noise is measured from %u and %u runs, with a floor of %.0f%%."),
                    n_runs(profile, 0), n_runs(profile, 1), 100 * noise->floor);
  else
    g_string_printf(text,
                    _("With too few runs to measure noise, a change must pass sampling error and "
                      "a floor of %.0f%%."),
                    100 * noise->floor);
  g_string_append_c(text, ' ');
  if (noise->n_yardsticks == 0)
    g_string_append(text, _("Too few functions have enough samples to serve as a yardstick."));
  else
    g_string_append_printf(text,
                           _("The typical one of %u functions changed by %+.0f%%; a drift of "
                             "%+.0f%% in the machine is allowed for."),
                           noise->n_yardsticks, round(100 * (noise->shift - 1)) + 0.0,
                           round(100 * (noise->drift - 1)) + 0.0);
  if (profile->families & (CALOR_METRICS_IO | CALOR_METRICS_MEMORY))
    g_string_append_printf(
        text, " %s",
        /* xgettext:no-c-format */
        _("Bytes and counts have a floor of 1% and no drift; for them, slower means more."));
  if (noise->folded_quanta[0] > 0 || noise->folded_quanta[1] > 0)
    g_string_append_printf(text, " %s",
                           _("Folded stacks do not count their samples, so their sampling error is "
                             "estimated from their smaller lines."));
  else if (!noise->is_measured)
    g_string_append_printf(text, " %s", _("Collect with -repeat 5 or more to be sure."));
  return g_string_free(text, FALSE);
}
