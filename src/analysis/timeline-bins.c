#include "timeline-bins.h"

enum {
  MAX_PARTS = 8
};

/* The samples of a bin that have the same channels. */
typedef struct {
  guint32 channels;
  double cpu_ns;
  guint32 function; /* that of most of them, if one has most */
  guint lead;       /* how many more of them it has than the others */
} Part;

typedef struct {
  guint64 start_ns, end_ns, limit_ns;
  guint n_parts;
  Part parts[MAX_PARTS];
} Bin;

struct CalorTimelineBins {
  GArray *edges;
  guint64 width_ns;
  guint n_tracks;
  Bin *open; /* by track */
};

void calor_edges_add(GArray *edges, CalorTrackEdge rising, guint64 end_ns)
{
  CalorTrackEdge both[] = { rising, rising };
  both[1].edge.time_ns = end_ns;
  both[1].edge.n_cpus = -rising.edge.n_cpus;
  g_array_append_vals(edges, both, 2);
}

CalorTimelineBins *calor_timeline_bins_new(GArray *edges, guint n_tracks, guint64 width_ns)
{
  CalorTimelineBins bins = { edges, width_ns, n_tracks, g_new0(Bin, n_tracks) };
  return g_memdup2(&bins, sizeof bins);
}

/* Only the largest part names its function, so that each bin has one vote. */
static void close_bin(CalorTimelineBins *bins, guint32 track)
{
  Bin *bin = &bins->open[track];
  const Part *largest = bin->parts;
  for (const Part *part = bin->parts; part < bin->parts + bin->n_parts; part++)
    largest = part->cpu_ns > largest->cpu_ns ? part : largest;
  for (const Part *part = bin->parts; part < bin->parts + bin->n_parts; part++) {
    CalorCurveEdge edge = { bin->start_ns,
                            (float)(part->cpu_ns / (double)(bin->end_ns - bin->start_ns)),
                            part->channels, part == largest ? part->function : 0 };
    calor_edges_add(bins->edges, (CalorTrackEdge){ edge, track }, bin->end_ns);
  }
  bin->n_parts = 0;
}

void calor_timeline_bins_add(CalorTimelineBins *bins, CalorTrackEdge rising, guint64 end_ns)
{
  Bin *bin = &bins->open[rising.track];
  guint64 start_ns = rising.edge.time_ns;
  if (end_ns > bin->limit_ns || end_ns < bin->start_ns || bin->n_parts == MAX_PARTS)
    close_bin(bins, rising.track);
  if (bin->n_parts == 0)
    *bin = (Bin){ start_ns, end_ns, start_ns + bins->width_ns };
  bin->start_ns = MIN(bin->start_ns, start_ns);
  bin->end_ns = MAX(bin->end_ns, end_ns);

  Part *part = bin->parts;
  while (part < bin->parts + bin->n_parts && part->channels != rising.edge.channels)
    part++;
  bin->n_parts += part == bin->parts + bin->n_parts;
  part->channels = rising.edge.channels;
  part->cpu_ns += (double)rising.edge.n_cpus * (double)(end_ns - start_ns);
  part->function = part->lead == 0 ? rising.edge.function : part->function;
  part->lead += part->function == rising.edge.function ? 1 : -1;
}

void calor_timeline_bins_finish(CalorTimelineBins *bins)
{
  for (guint track = 0; track < bins->n_tracks; track++)
    close_bin(bins, track);
  g_free(bins->open);
  g_free(bins);
}
