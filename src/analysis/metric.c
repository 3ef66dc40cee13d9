#include "metric.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static const CalorMetricInfo metrics[CALOR_N_METRICS] = {
  [CALOR_METRIC_CPU_TIME] = { "CPU Time", N_("CPU Time"),
                              N_("The time that a CPU ran this code, also in the kernel, summed "
                                 "over all threads."),
                              CALOR_UNIT_SECONDS, .is_column = TRUE },
  [CALOR_METRIC_EFFECTIVE_TIME] = { "CPU Time:Effective Time", N_("Effective Time"),
                                    N_("CPU Time less Spin Time and Overhead Time."),
                                    CALOR_UNIT_SECONDS, .is_part = TRUE, .is_column = TRUE },
  [CALOR_METRIC_SPIN_TIME] = { "CPU Time:Spin Time", N_("Spin Time"),
                               N_("CPU Time spent in busy waiting: in spin locks, in yielding, and "
                                  "in loops around a pause instruction."),
                               CALOR_UNIT_SECONDS, .is_part = TRUE, .is_column = TRUE },
  [CALOR_METRIC_OVERHEAD_TIME] = { "CPU Time:Overhead Time", N_("Overhead Time"),
                                   N_("CPU Time spent in the OpenMP runtime and in the calls that "
                                      "start and synchronize threads."),
                                   CALOR_UNIT_SECONDS, .is_part = TRUE, .is_column = TRUE },
  [CALOR_METRIC_SAMPLES] = { "Samples", N_("Samples"),
                             N_("How often the program was seen here. A time that rests on 100 "
                                "samples is good to about 10%."),
                             CALOR_UNIT_COUNT },
  [CALOR_METRIC_ELAPSED_SHARE] = { "Elapsed Share", N_("Elapsed Share"),
                                   N_("Effective Time divided by the number of CPUs that were at "
                                      "work at that moment."),
                                   CALOR_UNIT_SECONDS },
};

const CalorMetricInfo *calor_metric_info(CalorMetric metric)
{
  return &metrics[metric];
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
