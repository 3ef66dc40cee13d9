/* Draws the instances of OpenMP regions along a lane. */
#include "timeline-scene.h"

enum {
  LEAST_DIVIDED_PX = 4,
  LEAST_LABELLED_PX = 60,
  PADDING = 4,
};

static guint32 region_of(const CalorBand *band)
{
  return band->segment ? band->segment->group.id : 0;
}

/* Neighbours are often different regions, which get different shades. */
static GdkRGBA color_of(const CalorTimelineScene *scene, const CalorBand *band)
{
  static const double shades[] = { 0.5, 0.75, 0.3 };
  gboolean is_selected = calor_group_equal(band->segment->group, scene->data->highlight.group);
  double shade = is_selected ? 0.6 : shades[region_of(band) % G_N_ELEMENTS(shades)];

  return calor_palette_tint(is_selected ? CALOR_COLOR_HIGHLIGHT : CALOR_COLOR_REGION,
                            shade * CLAMP(band->share, 0.25, 1));
}

static void fill_bands(const CalorTimelineScene *scene, CalorPainter *painter,
                       const CalorBand *bands, GdkRectangle box)
{
  guint32 *pixels = g_new0(guint32, box.width);

  for (int x = 0, start = 0; x < box.width; x++) {
    if (bands[x].segment != bands[start].segment) {
      if (x - start >= LEAST_DIVIDED_PX)
        pixels[x - 1] = 0;
      start = x;
    }
    if (bands[x].segment)
      pixels[x] = calor_pixel_of(color_of(scene, &bands[x]));
  }
  calor_painter_take_pixels(painter, pixels, 1, box);
}

static void label_bands(const CalorTimelineScene *scene, CalorPainter *painter,
                        const CalorBand *bands, GdkRectangle box)
{
  for (int start = 0, end = 0; start < box.width; start = end) {
    while (end < box.width && region_of(&bands[end]) == region_of(&bands[start]))
      end++;
    if (!bands[start].segment || end - start < LEAST_LABELLED_PX)
      continue;

    g_autofree char *label = calor_group_label(scene->data->profile, bands[start].segment->group);
    calor_painter_text(
        painter, label, CALOR_TEXT_PLAIN,
        (GdkRectangle){ box.x + start + PADDING, box.y, end - start - 2 * PADDING, box.height });
  }
}

void calor_region_bands_draw(const CalorTimelineScene *scene, CalorPainter *painter,
                             const CalorLane *lane, GdkRectangle box)
{
  g_autofree CalorBand *bands = g_new(CalorBand, box.width);

  calor_timeline_read_bands(scene->data->timelines->pdata[lane->result],
                            calor_timeline_scene_pixels(scene, box.x, box.width), bands, box.width);
  fill_bands(scene, painter, bands, box);
  label_bands(scene, painter, bands, box);
}
