#include "timeline-bins.h"

/* Those that samples have. */
static const guint8 channels[] = { CALOR_CHANNEL_ALL, CALOR_CHANNEL_RUNNING, CALOR_CHANNEL_WASTED,
                                   CALOR_CHANNEL_HIGHLIGHTED, CALOR_CHANNEL_WASTED_IN_MPI };

typedef struct {
  float cpu_ns[G_N_ELEMENTS(channels)];
  guint32 function; /* that of most of its samples, if one has most */
  guint32 lead;     /* how many more of them it has than the others */
} Bin;

struct CalorTimelineBins {
  CalorTimeSpan span;
  guint64 width_ns;
  guint64 first; /* the multiple of the width at which the first bin starts */
  guint n_bins;
  guint last_used; /* samples mostly come by time, so this saves a division */
  Bin bins[];
};

static guint index_at(const CalorTimelineBins *bins, guint64 time_ns)
{
  return (guint)(CLAMP(time_ns, bins->span.start_ns, bins->span.end_ns - 1) / bins->width_ns
                 - bins->first);
}

static guint64 start_of(const CalorTimelineBins *bins, guint index)
{
  return (bins->first + index) * bins->width_ns;
}

CalorTimelineBins *calor_timeline_bins_new(CalorTimeSpan span, guint64 width_ns)
{
  span.end_ns = MAX(span.end_ns, span.start_ns + 1);
  CalorTimelineBins head = { span, width_ns, span.start_ns / width_ns };
  head.n_bins = index_at(&head, span.end_ns) + 1;
  return memcpy(g_malloc0(sizeof head + head.n_bins * sizeof(Bin)), &head, sizeof head);
}

/* With no branch, as samples change their function at random. */
static inline void vote(Bin *bin, guint32 function, guint32 n_votes)
{
  gint64 lead = (gint64)bin->lead + (function == bin->function ? 1 : -1) * (gint64)n_votes;
  guint32 is_ousted = (guint32)(lead >> 63);
  bin->function ^= (bin->function ^ function) & is_ousted;
  bin->lead = ((guint32)lead ^ is_ousted) - is_ousted;
}

void calor_timeline_bins_add(CalorTimelineBins *bins, CalorTimeSpan span, float n_cpus,
                             guint32 sample_channels, guint32 function)
{
  static const float factors[] = { 0, 1 };
  guint64 time_ns = span.start_ns;
  guint index = bins->last_used;
  if (time_ns - start_of(bins, index) >= bins->width_ns)
    index = index_at(bins, time_ns);
  for (;; index++) {
    guint64 until_ns =
        index + 1 < bins->n_bins ? MIN(span.end_ns, start_of(bins, index + 1)) : span.end_ns;
    float cpu_ns = n_cpus * (float)(gint64)(until_ns - time_ns);
    Bin *bin = &bins->bins[index];
    __builtin_prefetch(bin + 4, 1);
#pragma GCC unroll 8
    for (guint i = 0; i < G_N_ELEMENTS(channels); i++)
      bin->cpu_ns[i] += cpu_ns * factors[sample_channels >> channels[i] & 1];
    vote(bin, function, function != 0);
    if ((time_ns = until_ns) == span.end_ns)
      break;
  }
  bins->last_used = index;
}

void calor_timeline_bins_absorb(CalorTimelineBins *bins, const CalorTimelineBins *part)
{
  for (guint index = 0; index < part->n_bins; index++) {
    Bin *bin = &bins->bins[MIN(part->first - bins->first + index, bins->n_bins - 1)];
    for (guint i = 0; i < G_N_ELEMENTS(channels); i++)
      bin->cpu_ns[i] += part->bins[index].cpu_ns[i];
    vote(bin, part->bins[index].function, part->bins[index].lead);
  }
}

void calor_timeline_bins_read(const CalorTimelineBins *bins, CalorTimeSpan span,
                              float n_cpus[CALOR_N_CHANNELS])
{
  span.end_ns = MAX(span.end_ns, span.start_ns + 1);
  double sums_ns[G_N_ELEMENTS(channels)] = { 0 };
  for (guint index = index_at(bins, span.start_ns);
       index < bins->n_bins && start_of(bins, index) < span.end_ns; index++) {
    CalorTimeSpan own = calor_span_clip(
        bins->span, (CalorTimeSpan){ start_of(bins, index), start_of(bins, index + 1) });
    CalorTimeSpan both = calor_span_clip(own, span);
    double share = (double)MAX((gint64)(both.end_ns - both.start_ns), 0)
                   / (double)(gint64)(own.end_ns - own.start_ns);
    for (guint i = 0; i < G_N_ELEMENTS(channels); i++)
      sums_ns[i] += bins->bins[index].cpu_ns[i] * share;
  }
  double per_ns = 1 / (double)(span.end_ns - span.start_ns);
  for (guint i = 0; i < G_N_ELEMENTS(channels); i++)
    n_cpus[channels[i]] += (float)(sums_ns[i] * per_ns);
}

void calor_timeline_bins_list_functions(const CalorTimelineBins *bins, CalorTimeSpan span,
                                        guint most, GArray *functions)
{
  span.end_ns = MAX(span.end_ns, span.start_ns + 1);
  span = calor_span_clip(span, bins->span);
  if (span.start_ns >= span.end_ns)
    return;
  guint begin = index_at(bins, span.start_ns), end = index_at(bins, span.end_ns - 1) + 1;
  for (guint index = begin; index < end; index += (end - begin) / most + 1)
    g_array_append_vals(functions, &bins->bins[index].function, 1);
}
