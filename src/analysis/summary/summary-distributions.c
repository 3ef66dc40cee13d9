/* The summary's histograms of request sizes and of frame times. */
#include "summary-private.h"
#include "tree-private.h"

#include <math.h>

#define MAX_DOMAINS 8

enum {
  /* Enough for any number of bytes, and for any stored time. */
  N_BINS = 170,
};

typedef struct {
  CalorDistribution model;
  CalorMetricFamily family;
  CalorSeries series;
  guint count_column;
  /* Returns FALSE for an event that is not counted. */
  gboolean (*place)(const CalorRunEvent *event, guint *bin, guint *part);
  double (*bound)(guint bin); /* the lower */
  char *(*name)(double bound);
} Kind;

static double size_bound(guint bin)
{
  return bin > 0 ? ldexp(1, (int)bin - 1) : 0;
}

static char *name_size(double n_bytes)
{
  static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
  int power = n_bytes > 0 ? ilogb(n_bytes) / 10 : 0;
  return g_strdup_printf("%.0f %s", ldexp(n_bytes, -10 * power), units[power]);
}

static gboolean place_request(const CalorRunEvent *event, guint *bin, guint *part)
{
  gint64 operation = calor_event_value(event, CALOR_IO_OPERATION);
  *bin = CLAMP(calor_event_value(event, CALOR_IO_SIZE_CLASS), 0, 64);
  *part = operation == CALOR_IO_WRITE;
  return operation == CALOR_IO_READ || operation == CALOR_IO_WRITE;
}

/* Ten round steps to a decade, from a microsecond on. */
static double time_bound(guint bin)
{
  static const double steps_ns[] = { 1000, 1250, 1600, 2000, 2500, 3200, 4000, 5000, 6400, 8000 };
  guint decade = (bin - 1) / 10;
  return bin > 0 ? steps_ns[(bin - 1) % 10] * pow(10, decade) / 1e9 : 0;
}

static char *name_time(double time_s)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];
  gboolean is_long = time_s >= 1;
  return g_strconcat(g_ascii_formatd(buffer, sizeof buffer, "%g", is_long ? time_s : 1e3 * time_s),
                     is_long ? " s" : " ms", NULL);
}

static gboolean place_frame(const CalorRunEvent *event, guint *bin, guint *part)
{
  double time_s = calor_frame_length_ns(event) / 1e9;
  *bin = (guint)CLAMP(10 * log10(time_s * 1e6), 0, N_BINS - 1);
  while (*bin + 1 < N_BINS && time_bound(*bin + 1) <= time_s)
    ++*bin;
  *part = calor_event_value(event, CALOR_FRAME_VALUE_IS_SLOW) != 0;
  return TRUE;
}

static const Kind requests = {
  { CALOR_SECTION_IO, N_("Request Size Histogram"),
    N_("How many calls asked for each number of bytes."), .parts = { N_("Reads"), N_("Writes") },
    CALOR_UNIT_BYTES },
  CALOR_METRICS_IO,
  CALOR_SERIES_IO,
  CALOR_IO_COUNT,
  place_request,
  size_bound,
  name_size,
};

static const Kind frames = {
  { CALOR_SECTION_FRAMES, N_("Frame Time Histogram"),
    N_("How many frames took each time. A slow one took over 1.5 times the median."),
    .parts = { N_("Usual Frames"), N_("Slow Frames") }, CALOR_UNIT_SECONDS, TRUE },
  CALOR_METRICS_FRAMES,
  CALOR_SERIES_FRAME,
  CALOR_FRAME_VALUE_COUNT,
  place_frame,
  time_bound,
  name_time,
};

typedef double Counts[CALOR_MAX_DISTRIBUTION_PARTS];

/* By bin and then by result. A call or a frame counts at its start, as it does in the metrics. */
static Counts *count_events(const CalorSieve *sieve, const Kind *kind, CalorGroup group)
{
  const CalorProfile *profile = sieve->profile;
  Counts *counts = g_new0(Counts, (gsize)N_BINS * profile->n_results);
  for (guint i = 0; i < profile->runs->len; i++) {
    const CalorRunData *run = &g_array_index(profile->runs, CalorRunData, i);
    CalorRunEvent event;
    guint bin, part;
    for (CalorEventIter iter = { run, 1U << kind->series }; calor_event_next(&iter, &event);) {
      if ((group.id != 0
           && calor_context_group(profile, run, &event.context, group.grouping) != group.id)
          || !kind->place(&event, &bin, &part))
        continue;
      double count = calor_event_amount(&event, kind->count_column);
      if (count == 1)
        event.span.end_ns = event.span.start_ns + 1;
      counts[bin * profile->n_results + run->result][part] +=
          count * calor_sieve_share(sieve, run, &event) / profile->sides[run->result].info.n_runs;
    }
  }
  return counts;
}

static void bin_clear(gpointer data)
{
  CalorDistributionBin *bin = data;
  g_free(bin->label);
  g_free(bin->low_label);
  g_free(bin->counts);
}

static CalorDistributionBin bin_new(const CalorProfile *profile, const Kind *kind, guint index,
                                    Counts *counts)
{
  g_autofree char *low = kind->name(kind->bound(index));
  g_autofree char *high = kind->name(kind->bound(index + 1));
  CalorDistributionBin bin = { kind->bound(index), kind->bound(index + 1),
                               g_strdup_printf(_("%s to %s"), low, high), g_strdup(low),
                               g_memdup2(counts, profile->n_results * sizeof(Counts)) };
  for (guint result = 0; result < profile->n_results; result++) {
    if (!(profile->sides[result].info.families & kind->family))
      bin.counts[result][0] = bin.counts[result][1] = NAN;
  }
  return bin;
}

static void add(GArray *distributions, const CalorSieve *sieve, const Kind *kind, CalorGroup group)
{
  guint n_results = sieve->profile->n_results, first = N_BINS, last = 0;
  g_autofree Counts *counts = count_events(sieve, kind, group);
  for (guint i = 0; i < N_BINS * n_results; i++) {
    if (counts[i][0] + counts[i][1] > 0) {
      last = i / n_results;
      first = MIN(first, last);
    }
  }
  if (first > last)
    return;
  CalorDistribution distribution = kind->model;
  distribution.group = group;
  distribution.bins = g_array_new(FALSE, FALSE, sizeof(CalorDistributionBin));
  g_array_set_clear_func(distribution.bins, bin_clear);
  for (guint i = first; i <= last; i++) {
    CalorDistributionBin bin = bin_new(sieve->profile, kind, i, counts + (gsize)i * n_results);
    g_array_append_val(distribution.bins, bin);
  }
  g_array_append_val(distributions, distribution);
}

static void add_frames(GArray *distributions, const CalorSummaryContext *context)
{
  g_autoptr(CalorFilter) filter = calor_filter_copy(context->filter);
  filter->frames = (CalorFrameCondition){ 0 };
  filter->metric = CALOR_METRIC_FRAME_TIME;
  g_autoptr(CalorSieve) sieve = calor_sieve_new(context->profile, filter);
  g_autoptr(CalorTree) tree = calor_query_bottom_up(
      context->profile, filter, &(CalorGrouping){ CALOR_BY_FRAME_DOMAIN }, 1, FALSE);
  const GPtrArray *rows = calor_tree_table(tree);
  Kind kind = frames;
  kind.model.chosen = context->filter->frames;
  for (guint i = 0; i < MIN(rows->len, MAX_DOMAINS); i++)
    add(distributions, sieve, &kind, calor_row_group(rows->pdata[i]));
  if (rows->len > MAX_DOMAINS && ((CalorRow *)rows->pdata[MAX_DOMAINS])->weight > 0)
    g_ptr_array_add(context->summary->notes,
                    g_strdup_printf(_("Only the %d frame domains with the most time have a "
                                      "histogram. Filter by another to see its own."),
                                    MAX_DOMAINS));
}

static void distribution_clear(gpointer data)
{
  g_array_unref(((CalorDistribution *)data)->bins);
}

void calor_summary_add_distributions(const CalorSummaryContext *context)
{
  GArray *distributions = g_array_new(FALSE, FALSE, sizeof(CalorDistribution));
  g_array_set_clear_func(distributions, distribution_clear);
  context->summary->distributions = distributions;
  if (context->profile->families & CALOR_METRICS_IO)
    add(distributions, context->sieve, &requests, (CalorGroup){ 0 });
  if (context->frames != NULL)
    add_frames(distributions, context);
}
