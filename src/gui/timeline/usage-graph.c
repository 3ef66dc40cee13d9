#include "usage-graph.h"

#include <math.h>

/* Heights in pixels, each from the base line. */
typedef struct {
  gint16 effective, running, all, mpi, late, io, waiting;
} Column;

/* Whatever ran at all gets a pixel. */
static gint16 height_of(float cpus, float pixels_per_cpu, int max_height)
{
  float height = MIN(cpus * pixels_per_cpu, max_height);

  return cpus < 1e-4f ? 0 : MAX((int)(height + 0.5f), 1);
}

static const CalorBucket *bucket_at(const CalorUsageGraph *graph, int x)
{
  return &graph->buckets[(x + graph->first_offset) / graph->bucket_width];
}

static void fill_columns(const CalorUsageGraph *graph, guint32 *pixels, int width, int height)
{
  guint32 running = calor_pixel_of(calor_palette_color(CALOR_COLOR_RUNNING));
  guint32 wasted[] = { calor_pixel_of(calor_palette_color(CALOR_COLOR_WASTED)),
                       calor_pixel_of(calor_palette_stripe(CALOR_COLOR_WASTED)) };
  guint32 left_out = calor_pixel_of(calor_palette_color(CALOR_COLOR_FILTERED_OUT));
  guint32 waiting = calor_pixel_of(calor_palette_color(CALOR_COLOR_WAITING));
  guint32 mpi = calor_pixel_of(calor_palette_color(CALOR_COLOR_MPI));
  guint32 late = calor_pixel_of(calor_palette_color(CALOR_COLOR_MPI_WAIT));
  guint32 io = calor_pixel_of(calor_palette_color(CALOR_COLOR_IO));
  g_autofree Column *columns = g_new(Column, width);
  float scale = height / graph->full_cpus;

  for (int x = 0; x < width; x++) {
    const CalorBucket *bucket = bucket_at(graph, x);
    /* A bucket that overflows keeps its proportions. */
    float fit = bucket->all > graph->full_cpus ? height / bucket->all : scale;
    float asleep = graph->shows_waits ? MAX(bucket->waiting - bucket->wasted, 0) : 0;
    float active = bucket->all + (graph->shows_calls ? bucket->mpi : 0);
    float busy = active + (graph->shows_calls ? bucket->io : 0);

    columns[x] = (Column){ height_of(bucket->running - bucket->wasted, fit, height),
                           height_of(bucket->running, fit, height),
                           height_of(bucket->all, fit, height),
                           height_of(MAX(active - bucket->mpi_imbalance, 0), fit, height),
                           height_of(active, fit, height),
                           height_of(busy, fit, height),
                           height_of(busy + asleep, fit, height) };
  }
  for (int level = height - 1; level >= 0; level--) {
    for (int x = 0; x < width; x++) {
      const Column *column = &columns[x];
      guint32 pixel = level < column->waiting ? waiting : 0;

      pixel = level < column->io ? io : pixel;
      pixel = level < column->late ? late : pixel;
      pixel = level < column->mpi ? mpi : pixel;
      pixel = level < column->all ? left_out : pixel;
      pixel = level < column->running ? wasted[calor_is_stripe(x, level)] : pixel;
      *pixels++ = level < column->effective ? running : pixel;
    }
  }
}

static void fill_band(const CalorUsageGraph *graph, guint32 *pixels, int width, int height)
{
  GdkRGBA color = calor_palette_color(CALOR_COLOR_HIGHLIGHT);

  if (height <= 0)
    return;
  for (int x = 0; x < width; x++) {
    const CalorBucket *bucket = bucket_at(graph, x);
    float share = MIN(bucket->highlighted / MAX(bucket->all, 1)
                          + bucket->waiting_highlighted / MAX(bucket->waiting, 1)
                          + bucket->io_highlighted / MAX(bucket->io, 1),
                      1);

    color.alpha = share > 1e-4f ? 0.15f + 0.85f * share : 0;
    pixels[x] = calor_pixel_of(color);
  }
  for (int y = 1; y < height; y++)
    memcpy(pixels + (gsize)y * width, pixels, width * sizeof *pixels);
}

void calor_usage_graph_draw(const CalorUsageGraph *graph, CalorPainter *painter)
{
  int width = graph->box.width, height = graph->box.height, band_height = graph->band_height;
  guint32 *pixels = g_new(guint32, (gsize)width * height);

  fill_columns(graph, pixels, width, height - band_height);
  fill_band(graph, pixels + (gsize)(height - band_height) * width, width, band_height);
  calor_painter_take_pixels(painter, pixels, height, graph->box);
}
