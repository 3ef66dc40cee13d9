#include "flame-svg.h"

#include "export-text.h"
#include "flame-data.h"
#include "html-page.h"
#include "markup.h"
#include "report-types.h"
#include "row-amount.h"
#include "terminal-text.h"

enum {
  MAX_FRAMES = 20000,
  MAX_LEVELS = 500,
  MAX_NAME_WIDTH = 200,
  FINEST_PART = 20000, /* no frame is narrower than the root divided by this */

  /* In pixels. A script lays the graph out again for the width that it has. */
  WIDTH = 1200,
  MARGIN = 12,
  LEVEL_HEIGHT = 20,
  LINE_HEIGHT = 18,
  HEADING_HEIGHT = 52,
  TOOLS_HEIGHT = 36,
  CHARACTER_WIDTH = 7,
  MIN_LABEL_LENGTH = 3,
};

typedef struct {
  CalorFlameData *data;
  guint n_levels;
  double too_narrow; /* frames of this width and less are left out */
  gboolean is_whole;
} Flame;

static int compare_falling(gconstpointer a, gconstpointer b)
{
  return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

static guint count_frames(const Flame *flame)
{
  return g_array_index(flame->data->graph->level_starts, guint, flame->n_levels);
}

static double width_of(const Flame *flame, guint index)
{
  const CalorFrameBox *frame = calor_flame_graph_frame(flame->data->graph, index);
  return frame->end - frame->start;
}

static double find_too_narrow(const Flame *flame)
{
  /* A child that fills its parent may come out wider by rounding, and has to go with it. */
  const double rounding = 1e-12;
  g_autoptr(GArray) widths = g_array_new(FALSE, FALSE, sizeof(double));

  for (guint i = 0; i < count_frames(flame); i++)
    g_array_append_vals(widths, &(double){ width_of(flame, i) }, 1);
  g_array_sort(widths, compare_falling);
  return widths->len > MAX_FRAMES ? g_array_index(widths, double, MAX_FRAMES) + rounding : 0;
}

static gboolean has_every_frame(const Flame *flame)
{
  guint n_wanted = count_frames(flame) > 0;

  for (guint i = 0; i < count_frames(flame); i++) {
    const GPtrArray *children =
        calor_row_children(calor_flame_graph_frame(flame->data->graph, i)->node);
    for (guint child = 0; child < children->len; child++)
      n_wanted += calor_flame_weight(flame->data, children->pdata[child]) > 0;
  }
  return n_wanted == count_frames(flame) && flame->too_narrow == 0;
}

static Flame *flame_new(const CalorReport *report)
{
  CalorProfile *profile = report->request->profile;
  guint n_results = calor_profile_n_results(profile);
  g_autoptr(CalorFilter) filter = calor_filter_copy(report->request->filter);
  CalorFlameRequest request = {
    profile,
    filter,
    .result = n_results == 2 ? CALOR_FLAME_ALL_RESULTS : n_results - 1,
    .width = FINEST_PART,
  };
  Flame *flame = g_new(Flame, 1);

  flame->data = calor_flame_data_load(&request, NULL, NULL);
  flame->n_levels = MIN(calor_flame_graph_n_levels(flame->data->graph), MAX_LEVELS);
  flame->too_narrow = find_too_narrow(flame);
  flame->is_whole = has_every_frame(flame);
  return flame;
}

static void flame_free(gpointer data)
{
  Flame *flame = data;
  calor_flame_data_free(flame->data);
  g_free(flame);
}

/* NULL when it has all its levels. */
static char *describe_cut(const Flame *flame)
{
  guint n_levels = calor_flame_graph_n_levels(flame->data->graph);

  return n_levels > flame->n_levels
             ? g_strdup_printf("The flame graph ends after %u of its %u levels; deeper calls count "
                               "in their callers. The top-down report has them all.",
                               flame->n_levels, n_levels)
             : NULL;
}

static void write_fill(FILE *stream, CalorBlend blend)
{
  fprintf(stream, " fill='#%06x' style='--dark:#%06x'", calor_blend_rgb(blend, FALSE),
          calor_blend_rgb(blend, TRUE));
}

/* The script does the same, with the real widths of the letters. */
static void write_label(FILE *stream, const char *name, const char *figure, double width)
{
  guint room = (guint)fmax(width * (WIDTH - 2 * MARGIN) / CHARACTER_WIDTH - 1, 0);
  g_autoptr(GString) label = g_string_new(NULL);
  const char *scope_end;

  if (room < MIN_LABEL_LENGTH)
    return;
  calor_terminal_append(label, name);
  while (calor_terminal_width(label->str) > room && (scope_end = strstr(label->str, "::")))
    g_string_erase(label, 0, scope_end + strlen("::") - label->str);
  calor_terminal_cut(label, room, FALSE);
  calor_markup_write(stream, label->str);
  if (figure && calor_terminal_width(label->str) + 1 + strlen(figure) <= room) {
    fputs("<tspan dx='7'>", stream);
    calor_markup_write(stream, figure);
    fputs("</tspan>", stream);
  }
}

/* An element of its own clips each label. */
static void write_frame(const Flame *flame, guint index, FILE *stream)
{
  const CalorFrameBox *frame = calor_flame_graph_frame(flame->data->graph, index);
  g_autofree char *name = calor_flame_name(frame->node);
  g_autofree char *figure = calor_flame_figure(flame->data, index);
  g_autofree char *description = calor_flame_describe(flame->data, frame->node, "\n");
  g_auto(GStrv) lines = g_strsplit(description, "\n", -1);

  fprintf(stream, "<svg x='%s%%' y='%u' width='%s%%' height='%d' data-name='",
          calor_number_format(100 * frame->start, CALOR_UNIT_PERCENT).text,
          (flame->n_levels - 1 - frame->depth) * LEVEL_HEIGHT,
          calor_number_format(100 * width_of(flame, index), CALOR_UNIT_PERCENT).text,
          LEVEL_HEIGHT - 1);
  calor_markup_write_cut(stream, name, MAX_NAME_WIDTH);
  fputs("' data-figure='", stream);
  calor_markup_write(stream, figure ?: "");
  fputs("'><title>", stream);
  for (guint i = 0; lines[i]; i++) {
    fputs(i ? "\n" : "", stream);
    calor_markup_write_cut(stream, lines[i], MAX_NAME_WIDTH);
  }
  fputs("</title><rect width='100%' height='100%'", stream);
  write_fill(stream, calor_flame_color(flame->data, index));
  fputs("/><text x='4' y='14'>", stream);
  write_label(stream, name, figure, width_of(flame, index));
  fputs("</text></svg>\n", stream);
}

static void write_text(FILE *stream, const char *style, guint x, guint y, const char *text)
{
  g_autofree char *tag = g_strdup_printf("text class='%s' x='%u' y='%u'", style, x, y);
  calor_markup_write_element(stream, tag, text);
}

static void write_legend(const Flame *flame, FILE *stream, guint y)
{
  static const struct {
    gboolean is_of_change;
    const char *text;
    CalorBlend blend;
  } keys[] = {
    { FALSE, "Your code", { CALOR_COLOR_USER_CODE } },
    { FALSE, "Mostly self", { CALOR_COLOR_USER_SELF_TIME } },
    { FALSE, "System code", { CALOR_COLOR_SYSTEM_CODE } },
    { TRUE, "Slower or new", { CALOR_COLOR_BACKGROUND, CALOR_COLOR_SLOWER, 0.6 } },
    { TRUE, "Faster or gone", { CALOR_COLOR_BACKGROUND, CALOR_COLOR_FASTER, 0.6 } },
    { TRUE, "Within noise", { CALOR_COLOR_STAND_IN } },
  };
  const guint swatch = 12, gap = 6;
  guint x = MARGIN;

  for (guint i = 0; i < G_N_ELEMENTS(keys); i++) {
    if (keys[i].is_of_change != (flame->data->changes != NULL))
      continue;
    fprintf(stream, "<rect x='%u' y='%u' width='%u' height='%u' rx='3'", x, y - 10, swatch, swatch);
    write_fill(stream, keys[i].blend);
    fputs("/>", stream);
    write_text(stream, "dim", x + swatch + gap, y, keys[i].text);
    x += swatch + 3 * gap + CHARACTER_WIDTH * strlen(keys[i].text);
  }
}

static char *describe_widths(const Flame *flame)
{
  const CalorProfile *profile = calor_tree_profile(flame->data->tree);
  const char *metric = calor_row_metric(calor_tree_root(flame->data->tree))->title;

  if (flame->n_levels == 0)
    return g_strdup_printf("There is no %s to draw.", metric);
  return g_strdup_printf("Width is %s in %s; callers are below their callees.%s", metric,
                         flame->data->changes
                             ? "both results together"
                             : calor_profile_result(profile, flame->data->result)->name,
                         flame->is_whole ? "" : " Frames that are too small to draw are left out.");
}

static void write_heading(const CalorReport *report, const char *title, FILE *stream)
{
  const CalorProfile *profile = report->request->profile;
  g_autofree char *command = calor_export_command(profile);
  g_autofree char *filter = calor_export_describe_filter(profile, report->request->filter);
  g_autofree char *line = g_strconcat(filter ?: "", filter && *command ? " · " : "", command, NULL);

  write_text(stream, "heading", MARGIN, 28, title);
  write_text(stream, "dim", MARGIN, 47, line);
}

/* As lines that fit. */
static char **wrap_warnings(const GPtrArray *warnings)
{
  g_autofree char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);

  if (!stream)
    g_error("out of memory");
  for (guint i = 0; i < warnings->len; i++)
    calor_terminal_write(stream, "Warning: ", "", warnings->pdata[i], WIDTH / CHARACTER_WIDTH);
  fclose(stream);
  return g_strsplit(g_strchomp(text), "\n", -1);
}

/* With no title it is a part of a page, which has the heading and the warnings. */
static void write_svg(const Flame *flame, const CalorReport *report, const char *title,
                      FILE *stream)
{
  g_auto(GStrv) warnings = title ? wrap_warnings(report->warnings) : g_new0(char *, 1);
  g_autofree char *caption = describe_widths(flame);
  guint tools_y = title ? HEADING_HEIGHT : 0, plot_y = tools_y + TOOLS_HEIGHT;
  guint caption_y = plot_y + flame->n_levels * LEVEL_HEIGHT + LINE_HEIGHT;
  guint height = caption_y + g_strv_length(warnings) * LINE_HEIGHT + MARGIN;

  fprintf(stream,
          "<svg xmlns='http://www.w3.org/2000/svg' class='flame' width='%d' height='%u' "
          "viewBox='0 0 %d %u' font-family='sans-serif' font-size='12' data-whole='%d'>\n",
          WIDTH, height, WIDTH, height, flame->is_whole);
  if (title)
    calor_markup_write_element(stream, "title", title);
  fputs("<style>\n", stream);
  if (title)
    calor_markup_write_colors(stream);
  calor_markup_write_asset(stream, "flame.css");
  fputs("</style>\n<rect class='paper' width='100%' height='100%' fill='#fff'/>\n", stream);
  if (title)
    write_heading(report, title, stream);
  write_legend(flame, stream, tools_y + 22);

  fprintf(stream, "<svg class='frames edged' x='%d' y='%u' width='%d' height='%u'>\n", MARGIN,
          plot_y, WIDTH - 2 * MARGIN, flame->n_levels * LEVEL_HEIGHT);
  for (guint i = 0; i < count_frames(flame) && !ferror(stream); i++) {
    if (width_of(flame, i) > flame->too_narrow)
      write_frame(flame, i, stream);
  }
  fputs("</svg>\n", stream);

  write_text(stream, "dim caption", MARGIN, caption_y, caption);
  for (guint i = 0; warnings[i]; i++)
    write_text(stream, "warning", MARGIN, caption_y + (i + 1) * LINE_HEIGHT, warnings[i]);
  fputs("<script><![CDATA[\n", stream);
  calor_markup_write_asset(stream, "flame.js");
  fputs("]]></script>\n</svg>\n", stream);
}

void calor_flame_svg_embed(const CalorReport *report, FILE *stream)
{
  Flame *flame = flame_new(report);
  g_autofree char *cut = describe_cut(flame);

  if (flame->n_levels > 0) {
    calor_html_begin_section(stream, "Flame Graph", "wide", cut);
    write_svg(flame, report, NULL, stream);
    calor_html_end_section(stream);
  }
  flame_free(flame);
}

static void write_file(const CalorReport *report, const CalorOutput *output)
{
  const Flame *flame = report->data;
  g_autofree char *results = calor_export_name_results(report->request->profile);
  g_autofree char *title = g_strdup_printf(
      "%s: %s", calor_row_metric(calor_tree_root(flame->data->tree))->title, results);

  fputs("<?xml version='1.0' encoding='UTF-8'?>\n", output->stream);
  write_svg(flame, report, title, output->stream);
}

static void write_page(const CalorReport *report, const CalorOutput *output)
{
  calor_html_begin_page(output->stream, report);
  calor_html_write_warnings(output->stream, report);
  calor_html_begin_section(output->stream, "Flame Graph", "wide", NULL);
  write_svg(report->data, report, NULL, output->stream);
  calor_html_end_section(output->stream);
  calor_html_end_page(output->stream);
}

gboolean calor_flame_graph_report_prepare(CalorReport *report, GError **error)
{
  if (!calor_export_check_results(report, 2, "draw one, or the difference of two", error))
    return FALSE;

  Flame *flame = flame_new(report);
  g_autofree char *cut = describe_cut(flame);
  if (cut)
    calor_report_warn(report, "%s", cut);
  if (flame->n_levels == 0)
    calor_report_warn(report, "the flame graph is empty: there is no %s%s",
                      calor_row_metric(calor_tree_root(flame->data->tree))->title,
                      calor_filter_is_narrowing(report->request->filter) ? " that passes the filter"
                                                                         : "");
  report->data = flame;
  report->free_data = flame_free;
  report->write = report->request->format == CALOR_FORMAT_HTML ? write_page : write_file;
  return TRUE;
}
