/* The histograms of request sizes and of frame times. The latter chooses frames for the filter. */
#include "summary-sections.h"

#include "chart.h"
#include "legend.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  N_PARTS = CALOR_MAX_DISTRIBUTION_PARTS,
  MAX_BAR_PX = 72,
  LEAST_BAR_PX = 2,
  LEAST_LABEL_STEP_PX = 54,
};

/* The charts of several results share their scales. */
typedef struct {
  CalorDistribution distribution; /* with a reference to its bins */
  guint result;
  double largest;
  guint32 domain; /* to filter by; 0 where there is no other */
  gboolean is_dragged;
  guint anchor, cursor; /* bins */
} Histogram;

static void histogram_free(gpointer data)
{
  g_array_unref(((Histogram *)data)->distribution.bins);
  g_free(data);
}

static const CalorDistributionBin *bin_of(const Histogram *histogram, guint index)
{
  return &g_array_index(histogram->distribution.bins, CalorDistributionBin, index);
}

static double total_of(const CalorDistributionBin *bin, guint result)
{
  return bin->counts[result][0] + bin->counts[result][1];
}

static CalorColor color_of(const CalorDistribution *distribution, guint part)
{
  static const CalorColor colors[][N_PARTS] = { { CALOR_COLOR_READ, CALOR_COLOR_WRITTEN },
                                                { CALOR_COLOR_TASK, CALOR_COLOR_SLOWER } };

  return colors[distribution->selects_frames][part];
}

static double slot_width(GtkWidget *widget, const Histogram *histogram)
{
  return (double)(gtk_widget_get_width(widget) - CALOR_CHART_LEFT_PX - CALOR_CHART_RIGHT_PX)
         / histogram->distribution.bins->len;
}

static guint bin_at(GtkWidget *widget, const Histogram *histogram, double x)
{
  double index = (x - CALOR_CHART_LEFT_PX) / slot_width(widget, histogram);

  return (guint)CLAMP(index, 0, histogram->distribution.bins->len - 1);
}

static guint64 nanoseconds(double time_s)
{
  return (guint64)round(time_s * 1e9);
}

static gboolean passes(CalorFrameCondition wanted, const CalorDistributionBin *bin, guint part)
{
  return nanoseconds(bin->high) > wanted.shortest_ns && (!wanted.only_slow || part == 1)
         && (wanted.longest_ns == 0 || nanoseconds(bin->low) < wanted.longest_ns);
}

/* Whatever was counted at all stays in sight. Returns the top of the bar. */
static double draw_bar(const CalorChart *chart, const Histogram *histogram, guint index,
                       double divisor, double centre, double width)
{
  const CalorDistributionBin *bin = bin_of(histogram, index);
  double top = chart->bottom;

  for (guint part = 0; part < N_PARTS; part++) {
    double count = bin->counts[histogram->result][part];
    double height =
        fmax(round(chart->bottom - calor_chart_y(chart, count / divisor)), LEAST_BAR_PX);

    if (!(count > 0))
      continue;
    top -= height;
    calor_chart_set_color(chart, color_of(&histogram->distribution, part),
                          passes(histogram->distribution.chosen, bin, part) ? 1 : 0.25);
    cairo_rectangle(chart->cr, round(centre - width / 2), top, round(width), height);
    cairo_fill(chart->cr);
  }
  return top;
}

static void draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const Histogram *histogram = data;
  double divisor = histogram->largest >= 1e6 ? 1e6 : 1;
  CalorChart chart =
      calor_chart_begin(area, cr, histogram->largest / divisor, divisor > 1 ? "M" : "", 1);
  double slot = slot_width(GTK_WIDGET(area), histogram);
  guint label_step = (guint)ceil(LEAST_LABEL_STEP_PX / fmax(slot, 1));
  guint n_bins = histogram->distribution.bins->len;

  if (histogram->is_dragged || gtk_widget_has_visible_focus(GTK_WIDGET(area))) {
    guint first = MIN(histogram->anchor, histogram->cursor);

    calor_chart_set_color(&chart, CALOR_COLOR_ACCENT, 0.22);
    cairo_rectangle(cr, round(chart.left + first * slot), 0,
                    round((MAX(histogram->anchor, histogram->cursor) - first + 1) * slot),
                    chart.bottom);
    cairo_fill(cr);
  }
  for (guint i = 0; i < n_bins; i++) {
    double left = chart.left + i * slot, total = total_of(bin_of(histogram, i), histogram->result);
    double top =
        draw_bar(&chart, histogram, i, divisor, left + slot / 2, CLAMP(slot * 0.86, 1, MAX_BAR_PX));
    g_autofree char *count = calor_value_format(total, CALOR_UNIT_COUNT);

    if (total > 0)
      calor_chart_label(&chart, count, left + slot / 2, top - CALOR_CHART_LINE_PX / 2.0, 0.5,
                        slot * 1.15);
    if (i % label_step != 0)
      continue;
    calor_chart_set_color(&chart, CALOR_COLOR_TEXT, 0.3);
    cairo_rectangle(cr, round(left), chart.bottom, 1, 4);
    cairo_fill(cr);
    calor_chart_label(&chart,
                      n_bins == 1 ? bin_of(histogram, i)->label : bin_of(histogram, i)->low_label,
                      n_bins == 1 ? left + slot / 2 : left,
                      chart.bottom + CALOR_CHART_LINE_PX / 2.0 + 3, 0.5, INFINITY);
  }
}

/* "4 KiB to 8 KiB: Reads 12, Writes 3" */
static char *describe_bin(const Histogram *histogram, guint index)
{
  const CalorDistributionBin *bin = bin_of(histogram, index);
  GString *text = g_string_new(bin->label);

  for (guint part = 0; part < N_PARTS; part++) {
    g_autofree char *count =
        calor_value_format(bin->counts[histogram->result][part], CALOR_UNIT_COUNT);

    g_string_append_printf(text, "%s%s %s", part ? ", " : ": ",
                           _(histogram->distribution.parts[part]), count);
  }
  return g_string_free(text, FALSE);
}

static gboolean on_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                 GtkTooltip *tooltip, const Histogram *histogram)
{
  g_autofree char *text =
      describe_bin(histogram, by_keyboard ? histogram->cursor : bin_at(widget, histogram, x));

  gtk_tooltip_set_text(tooltip, text);
  return !histogram->is_dragged;
}

static void choose(GtkWidget *widget, const Histogram *histogram)
{
  guint first = MIN(histogram->anchor, histogram->cursor);
  guint last = MAX(histogram->anchor, histogram->cursor);
  double count = 0;

  for (guint i = first; i <= last; i++)
    count += total_of(bin_of(histogram, i), histogram->result);
  if (count == 0) {
    gtk_widget_error_bell(widget);
    return;
  }
  gtk_widget_activate_action(widget, "summary.filter-frames", "(uttb)", histogram->domain,
                             nanoseconds(bin_of(histogram, first)->low),
                             nanoseconds(bin_of(histogram, last)->high), FALSE);
}

static void on_drag_update(GtkGestureDrag *drag, double dx, double dy, Histogram *histogram)
{
  GtkWidget *widget = gtk_event_controller_get_widget(GTK_EVENT_CONTROLLER(drag));
  double x = 0;

  gtk_gesture_drag_get_start_point(drag, &x, NULL);
  histogram->is_dragged = TRUE;
  histogram->anchor = bin_at(widget, histogram, x);
  histogram->cursor = bin_at(widget, histogram, x + dx);
  gtk_widget_queue_draw(widget);
}

static void on_drag_end(GtkGestureDrag *drag, double dx, double dy, Histogram *histogram)
{
  GtkWidget *widget = gtk_event_controller_get_widget(GTK_EVENT_CONTROLLER(drag));

  on_drag_update(drag, dx, dy, histogram);
  histogram->is_dragged = FALSE;
  gtk_widget_grab_focus(widget);
  choose(widget, histogram);
}

/* Past the empty bins between two bars. */
static guint next_bar(const Histogram *histogram, int step)
{
  for (guint i = histogram->cursor + step; i < histogram->distribution.bins->len; i += step) {
    if (total_of(bin_of(histogram, i), histogram->result) > 0)
      return i;
  }
  return histogram->cursor;
}

static gboolean on_key(GtkEventController *keys, guint key, guint code, GdkModifierType state,
                       Histogram *histogram)
{
  GtkWidget *widget = gtk_event_controller_get_widget(keys);
  guint last = histogram->distribution.bins->len - 1;

  if (state & GDK_ALT_MASK)
    return FALSE;
  if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) {
    choose(widget, histogram);
    return TRUE;
  }
  if (key == GDK_KEY_Left || key == GDK_KEY_Home)
    histogram->cursor = key == GDK_KEY_Home ? 0 : next_bar(histogram, -1);
  else if (key == GDK_KEY_Right || key == GDK_KEY_End)
    histogram->cursor = key == GDK_KEY_End ? last : next_bar(histogram, 1);
  else
    return FALSE;
  if (!(state & GDK_SHIFT_MASK))
    histogram->anchor = histogram->cursor;
  gtk_widget_queue_draw(widget);
  return TRUE;
}

/* The keys go on from the bars that the filter has. */
static void start_at_choice(Histogram *histogram)
{
  CalorFrameCondition chosen = histogram->distribution.chosen;

  for (guint i = 0; chosen.longest_ns > 0 && i < histogram->distribution.bins->len; i++) {
    guint64 low_ns = nanoseconds(bin_of(histogram, i)->low);

    histogram->anchor = low_ns <= chosen.shortest_ns ? i : histogram->anchor;
    histogram->cursor = low_ns < chosen.longest_ns ? i : histogram->cursor;
  }
}

static void let_choose(GtkWidget *chart, Histogram *histogram)
{
  GtkGesture *drag = gtk_gesture_drag_new();
  GtkEventController *keys = gtk_event_controller_key_new();
  g_autofree char *name =
      g_strdup_printf("frames-%u-%u", histogram->distribution.group.id, histogram->result);

  start_at_choice(histogram);
  /* The summary gives the focus back by this name. */
  gtk_widget_set_name(chart, name);
  g_signal_connect(drag, "drag-update", G_CALLBACK(on_drag_update), histogram);
  g_signal_connect(drag, "drag-end", G_CALLBACK(on_drag_end), histogram);
  g_signal_connect(keys, "key-pressed", G_CALLBACK(on_key), histogram);
  g_signal_connect(chart, "notify::has-focus", G_CALLBACK(gtk_widget_queue_draw), NULL);
  gtk_widget_add_controller(chart, GTK_EVENT_CONTROLLER(drag));
  gtk_widget_add_controller(chart, keys);
  gtk_widget_set_focusable(chart, TRUE);
  gtk_widget_set_cursor_from_name(chart, "pointer");
}

static GtkWidget *make_chart(const Histogram *model, const char *title, int height)
{
  Histogram *histogram = g_memdup2(model, sizeof *model);
  g_autoptr(GString) description = g_string_new(NULL);

  g_array_ref(histogram->distribution.bins);
  for (guint i = 0; i < histogram->distribution.bins->len; i++) {
    g_autofree char *text = describe_bin(histogram, i);

    if (total_of(bin_of(histogram, i), histogram->result) > 0)
      g_string_append_printf(description, "%s%s", description->len ? "; " : "", text);
  }

  GtkWidget *chart =
      calor_chart_widget_new(title, description->str, height, draw, histogram, histogram_free);
  gtk_widget_set_has_tooltip(chart, TRUE);
  gtk_widget_set_vexpand(chart, TRUE);
  g_signal_connect(chart, "query-tooltip", G_CALLBACK(on_query_tooltip), histogram);
  if (histogram->distribution.selects_frames)
    let_choose(chart, histogram);
  return chart;
}

static GtkWidget *make_footer(const Histogram *model, gboolean has_slow)
{
  const CalorDistribution *distribution = &model->distribution;
  GtkBox *footer =
      g_object_new(GTK_TYPE_BOX, "spacing", 12, "margin-start", 10, "margin-end", 6, NULL);

  for (guint part = 0; part < N_PARTS; part++)
    calor_legend_add(footer, color_of(distribution, part), _(distribution->parts[part]));
  if (!distribution->selects_frames)
    return GTK_WIDGET(footer);
  gtk_box_append(footer,
                 g_object_new(GTK_TYPE_LABEL, "label", _("Drag over bars to filter"), "hexpand",
                              TRUE, "xalign", 1.0, "ellipsize", PANGO_ELLIPSIZE_END, "css-classes",
                              (const char *[]){ "caption", "dim-label", NULL }, NULL));
  if (has_slow) {
    GtkWidget *link = calor_link_new(_("Filter In Slow Frames"), 0);

    gtk_actionable_set_action_target(GTK_ACTIONABLE(link), "(uttb)", model->domain, (guint64)0,
                                     (guint64)0, TRUE);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(link), "summary.filter-frames");
    gtk_box_append(footer, link);
  }
  return GTK_WIDGET(footer);
}

static gboolean has_other_domains(const CalorSummary *summary, const CalorDistribution *own)
{
  for (guint i = 0; i < summary->distributions->len; i++) {
    const CalorDistribution *other = &g_array_index(summary->distributions, CalorDistribution, i);

    if (other != own && other->selects_frames)
      return TRUE;
  }
  return FALSE;
}

GtkWidget *calor_distribution_card_new(const CalorSummary *summary,
                                       const CalorDistribution *distribution)
{
  Histogram model = { *distribution, .domain = has_other_domains(summary, distribution)
                                                   ? distribution->group.id
                                                   : 0 };
  g_autofree char *name =
      calor_group_label(calor_tree_profile(summary->functions), distribution->group);
  g_autofree char *title = distribution->group.id
                               ? g_strdup_printf(_("%s: %s"), _(distribution->title), name)
                               : g_strdup(_(distribution->title));
  CalorCard card = calor_card_new(title);
  gboolean has_slow = FALSE;

  gtk_widget_set_tooltip_text(gtk_widget_get_first_child(card.section), _(distribution->help));
  for (guint i = 0; i < distribution->bins->len; i++) {
    for (guint result = 0; result < summary->n_results; result++) {
      model.largest = fmax(model.largest, total_of(bin_of(&model, i), result));
      has_slow |= bin_of(&model, i)->counts[result][1] > 0;
    }
  }
  for (; model.result < summary->n_results; model.result++) {
    if (summary->n_results > 1) {
      calor_card_add_text(&card, calor_summary_result_name(summary, model.result),
                          CALOR_LABEL_FAINT);
      calor_card_end_row(&card);
    }
    if (isnan(total_of(bin_of(&model, 0), model.result)))
      calor_card_add_text(&card, _("Not measured"), CALOR_LABEL_PLAIN);
    else
      calor_card_add(&card, make_chart(&model, title, summary->n_results > 1 ? 116 : 160));
    calor_card_end_row(&card);
  }
  calor_card_add(&card, make_footer(&model, has_slow));
  gtk_widget_set_vexpand(card.section, TRUE);
  return card.section;
}
