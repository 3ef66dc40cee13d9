#include "matrix-scene.h"

#include "chart.h"
#include "metric.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  LEFT = CALOR_MATRIX_LEFT_PX,
  TOP = CALOR_MATRIX_TOP_PX,
  LEAST_DIVIDED_PX = 8,
  LEAST_LABELLED_PX = 44,
  N_SHADES = 64,
};

/* The places in sight. */
typedef struct {
  guint first_row, end_row, first_column, end_column;
} Sight;

double calor_matrix_scene_amount(const CalorMatrixScene *scene, const CalorMatrixCell *cell)
{
  return scene->counts_messages ? cell->n_messages : cell->n_bytes;
}

char *calor_matrix_scene_format(const CalorMatrixScene *scene, double amount)
{
  return scene->counts_messages ? calor_value_format(amount, CALOR_UNIT_COUNT)
                                : calor_value_format(amount, CALOR_UNIT_BYTES);
}

static int y_of(const CalorMatrixScene *scene, guint row)
{
  return TOP + (int)lround(row * scene->row_px) - calor_canvas_scroll_offset(scene->canvas);
}

static double row_at(const CalorMatrixScene *scene, int y)
{
  return (y - TOP + calor_canvas_scroll_offset(scene->canvas)) / scene->row_px;
}

GdkRectangle calor_matrix_scene_box(const CalorMatrixScene *scene, guint row, guint column)
{
  int x = calor_canvas_x_of(scene->canvas, column), y = y_of(scene, row);

  return (GdkRectangle){ x, y, MAX(calor_canvas_x_of(scene->canvas, column + 1) - x, 1),
                         MAX(y_of(scene, row + 1) - y, 1) };
}

gboolean calor_matrix_scene_locate(const CalorMatrixScene *scene, int x, int y, guint *row,
                                   guint *column)
{
  if (!scene->matrix || x < LEFT || y < TOP)
    return FALSE;
  *row = (guint)row_at(scene, y);
  *column = (guint)calor_canvas_position_at(scene->canvas, x);
  return MAX(*row, *column) < scene->matrix->ranks->len;
}

static char *name_place(const CalorMatrixScene *scene, guint place)
{
  int rank = g_array_index(scene->matrix->ranks, int, place);

  /* Translators: a process outside MPI_COMM_WORLD, in place of its rank. */
  return rank < 0 ? g_strdup(_("other")) : g_strdup_printf("%d", rank);
}

static char *describe_traffic(CalorMatrixCell sum)
{
  g_autofree char *count = calor_value_format(sum.n_messages, CALOR_UNIT_COUNT);
  g_autofree char *size = calor_value_format(sum.n_bytes, CALOR_UNIT_BYTES);

  if (sum.n_messages == 0)
    return g_strdup(_("no message"));
  return g_strdup_printf(ngettext("%s message, %s", "%s messages, %s", lround(sum.n_messages)),
                         count, size);
}

char *calor_matrix_scene_describe(const CalorMatrixScene *scene, guint row, guint column,
                                  const char *separator)
{
  const CalorMessageMatrix *matrix = scene->matrix;
  guint size = matrix->ranks->len;
  g_autofree char *sender = name_place(scene, row), *receiver = name_place(scene, column);
  g_autofree char *pair = describe_traffic(calor_message_matrix_sum(matrix, row, column, 1, 1));
  g_autofree char *sent = describe_traffic(calor_message_matrix_sum(matrix, row, 0, 1, size));
  g_autofree char *got = describe_traffic(calor_message_matrix_sum(matrix, 0, column, size, 1));
  g_autofree char *first = g_strdup_printf(_("Rank %s to %s: %s"), sender, receiver, pair);
  g_autofree char *second = g_strdup_printf(_("All from %s: %s"), sender, sent);
  g_autofree char *third = g_strdup_printf(_("All to %s: %s"), receiver, got);

  return g_strjoin(separator, first, second, third, NULL);
}

static Sight find_sight(const CalorMatrixScene *scene, const CalorPainter *painter)
{
  const CalorViewport *viewport = calor_canvas_viewport(scene->canvas);
  guint size = scene->matrix->ranks->len;

  return (Sight){ row_at(scene, TOP), MIN(ceil(row_at(scene, painter->height)), size),
                  viewport->start, MIN(ceil(viewport->start + viewport->span), size) };
}

/* From 1, for the least that is not nothing. */
static guint8 shade_of(const CalorMatrixScene *scene, const CalorMatrixCell *cell)
{
  double share = scene->largest > 0 ? calor_matrix_scene_amount(scene, cell) / scene->largest : 0;

  return 1 + lround(CLAMP(share, 0, 1) * (N_SHADES - 2));
}

/* Where pairs share a pixel, the largest shows. */
static void shade_box(guint8 *shades, GdkRectangle plot, GdkRectangle box, guint8 shade)
{
  if (MIN(box.width, box.height) >= LEAST_DIVIDED_PX) {
    box.width--;
    box.height--;
  }
  if (!gdk_rectangle_intersect(&box, &plot, &box))
    return;
  for (int y = box.y; y < box.y + box.height; y++) {
    guint8 *line = shades + (gsize)(y - plot.y) * plot.width + (box.x - plot.x);

    for (int x = 0; x < box.width; x++)
      line[x] = MAX(line[x], shade);
  }
}

static void fill_cells(const CalorMatrixScene *scene, CalorPainter *painter, Sight sight,
                       GdkRectangle plot)
{
  const CalorMessageMatrix *matrix = scene->matrix;
  gsize n_pixels = (gsize)plot.width * plot.height;
  g_autofree guint8 *shades = g_new0(guint8, n_pixels);
  g_autofree int *edges = g_new(int, sight.end_column - sight.first_column + 1);
  guint32 *pixels = g_new(guint32, n_pixels);
  guint32 colors[N_SHADES] = { 0 };

  for (guint column = sight.first_column; column <= sight.end_column; column++)
    edges[column - sight.first_column] = calor_canvas_x_of(scene->canvas, column);
  for (guint row = sight.first_row; row < sight.end_row; row++) {
    guint end = calor_message_matrix_seek(matrix, row, sight.end_column);
    GdkRectangle box = calor_matrix_scene_box(scene, row, 0);

    for (guint i = calor_message_matrix_seek(matrix, row, sight.first_column); i < end; i++) {
      const CalorMatrixCell *cell = &g_array_index(matrix->cells, CalorMatrixCell, i);
      const int *edge = &edges[cell->column - sight.first_column];

      box.x = edge[0];
      box.width = MAX(edge[1] - edge[0], 1);
      shade_box(shades, plot, box, shade_of(scene, cell));
    }
  }
  for (guint i = 1; i < N_SHADES; i++)
    colors[i] = calor_pixel_of(
        calor_palette_mix(CALOR_COLOR_BACKGROUND, CALOR_COLOR_MPI, 0.18 + 0.82 * i / N_SHADES));
  for (gsize i = 0; i < n_pixels; i++)
    pixels[i] = colors[shades[i]];
  calor_painter_take_pixels(painter, pixels, plot.height, plot);
}

static void label_cells(const CalorMatrixScene *scene, CalorPainter *painter, Sight sight)
{
  const CalorMessageMatrix *matrix = scene->matrix;

  for (guint row = sight.first_row; row < sight.end_row; row++) {
    guint end = calor_message_matrix_seek(matrix, row, sight.end_column);

    for (guint i = calor_message_matrix_seek(matrix, row, sight.first_column); i < end; i++) {
      const CalorMatrixCell *cell = &g_array_index(matrix->cells, CalorMatrixCell, i);
      GdkRectangle box = calor_matrix_scene_box(scene, row, cell->column);
      g_autofree char *text =
          calor_matrix_scene_format(scene, calor_matrix_scene_amount(scene, cell));

      if (calor_painter_measure(painter, text) < box.width)
        calor_painter_text(painter, text, CALOR_TEXT_CENTERED, box);
    }
  }
}

static void label_receivers(const CalorMatrixScene *scene, CalorPainter *painter, Sight sight,
                            double column_px)
{
  g_autofree char *last = name_place(scene, scene->matrix->ranks->len - 1);
  int room = calor_painter_measure(painter, last) + 14;
  guint step = calor_chart_round_step(MAX(room / column_px, 1));

  calor_painter_clip(painter, (GdkRectangle){ LEFT, 0, painter->width, TOP });
  for (guint at = sight.first_column / step * step; at < sight.end_column; at += step) {
    GdkRectangle box = calor_matrix_scene_box(scene, 0, at);
    g_autofree char *name = name_place(scene, at);

    calor_painter_text(painter, name, CALOR_TEXT_DIM | (step == 1 ? CALOR_TEXT_CENTERED : 0),
                       (GdkRectangle){ box.x, 0, MAX(box.width, room), TOP });
  }
  cairo_restore(painter->cr);
}

static void label_senders(const CalorMatrixScene *scene, CalorPainter *painter, Sight sight)
{
  int room = calor_canvas_line_height(scene->canvas);
  guint step = calor_chart_round_step(MAX(room / scene->row_px, 1));

  calor_painter_clip(painter, (GdkRectangle){ 0, TOP, LEFT, painter->height });
  for (guint at = sight.first_row / step * step; at < sight.end_row; at += step) {
    GdkRectangle box = calor_matrix_scene_box(scene, at, 0);
    g_autofree char *name = name_place(scene, at);

    calor_painter_text(painter, name, CALOR_TEXT_DIM | CALOR_TEXT_RIGHT,
                       (GdkRectangle){ 0, box.y, LEFT - 8, MAX(box.height, room) });
  }
  cairo_restore(painter->cr);
}

static void draw_cursor(const CalorMatrixScene *scene, CalorPainter *painter)
{
  GdkRectangle box = calor_matrix_scene_box(scene, scene->cursor_row, scene->cursor_column);
  int margin = MIN(box.width, box.height) < LEAST_DIVIDED_PX ? 3 : 0;

  calor_painter_outline(painter, calor_palette_color(CALOR_COLOR_TEXT),
                        (GdkRectangle){ box.x - margin, box.y - margin, box.width + 2 * margin,
                                        box.height + 2 * margin },
                        1);
}

void calor_matrix_scene_draw(const CalorMatrixScene *scene, CalorPainter *painter)
{
  GdkRectangle plot = { LEFT, TOP, painter->width - LEFT, painter->height - TOP };

  if (!scene->matrix || scene->matrix->ranks->len == 0 || plot.width <= 0 || plot.height <= 0)
    return;

  double column_px = plot.width / calor_canvas_viewport(scene->canvas)->span;
  Sight sight = find_sight(scene, painter);

  /* Translators: the corner of a matrix, with senders down and receivers across. Keep it short. */
  calor_painter_text(painter, _("from\\to"), CALOR_TEXT_DIM | CALOR_TEXT_CENTERED,
                     (GdkRectangle){ 0, 0, LEFT, TOP });
  label_receivers(scene, painter, sight, column_px);
  label_senders(scene, painter, sight);
  calor_painter_clip(painter, plot);
  calor_painter_fill(painter, calor_palette_color(CALOR_COLOR_OFF_CPU), plot);
  fill_cells(scene, painter, sight, plot);
  if (column_px >= LEAST_LABELLED_PX && scene->row_px >= calor_canvas_line_height(scene->canvas))
    label_cells(scene, painter, sight);
  draw_cursor(scene, painter);
  cairo_restore(painter->cr);
}
