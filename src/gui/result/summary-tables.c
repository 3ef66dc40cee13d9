/* The sections of the summary that list functions, objects, regions and loops, as links. */
#include "summary-sections.h"

#include "legend.h"
#include "row-amount.h"
#include "row-cells.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  MAX_ROWS = 8,
  NAME_CHARS = 18,
};

static GtkWidget *add_link(CalorCard *card, const CalorProfile *profile, CalorGroup group,
                           CalorMetric metric)
{
  gboolean is_function = group.grouping == CALOR_BY_FUNCTION;
  g_autofree char *name = calor_group_label(profile, group);
  g_autofree char *short_name = is_function ? calor_name_shorten(name) : NULL;
  g_autofree char *tooltip = is_function ? calor_function_tooltip(profile, group.id) : NULL;
  GtkWidget *link = calor_link_new(short_name ?: name, NAME_CHARS);

  if (is_function) {
    gtk_widget_set_tooltip_text(link, tooltip);
    gtk_accessible_update_property(GTK_ACCESSIBLE(link), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  }
  /* Paths differ at their end. */
  if (group.grouping == CALOR_BY_FILE)
    gtk_label_set_ellipsize(GTK_LABEL(gtk_button_get_child(GTK_BUTTON(link))),
                            PANGO_ELLIPSIZE_START);
  calor_link_to_rows(link, group, metric);
  calor_card_add(card, link);
  return link;
}

static gboolean is_wanted(const CalorSummary *summary, const CalorColumn *column)
{
  if (column->kind == CALOR_COLUMN_ATTRIBUTE)
    return column->is_key
           || (column->attribute == CALOR_ATTRIBUTE_MODULE && summary->n_results == 1);
  if (column->metric != CALOR_METRIC_CPU_TIME)
    return FALSE;
  return column->kind == CALOR_COLUMN_VALUE || column->kind == CALOR_COLUMN_DIFFERENCE
         || column->kind == CALOR_COLUMN_VERDICT
         || (column->kind == CALOR_COLUMN_SHARE && summary->n_results == 1);
}

static void add_cell(CalorCard *card, const CalorRow *row, const CalorColumn *column,
                     CalorBarScale scale)
{
  g_auto(CalorCellContent) content = { 0 };
  g_autofree char *tooltip = calor_row_tooltip(row, column);
  gboolean has_bar = column->kind == CALOR_COLUMN_VALUE
                     && column->metric == calor_tree_metric(calor_row_tree(row));

  calor_row_describe_cell(row, column, has_bar ? scale : (CalorBarScale){ 0 }, &content);
  if (content.has_bar || column->kind == CALOR_COLUMN_VERDICT) {
    calor_card_add_cell(card, &content, tooltip);
    return;
  }

  GtkWidget *label =
      calor_card_add_text(card, content.text ?: "",
                          (content.is_figure ? CALOR_LABEL_FIGURE : CALOR_LABEL_FAINT)
                              | (content.is_faint ? CALOR_LABEL_FAINT : 0));
  if (tooltip)
    gtk_widget_set_tooltip_text(label, tooltip);
  if (!content.is_figure)
    gtk_label_set_max_width_chars(GTK_LABEL(label), NAME_CHARS * 2 / 3);
}

/* One link stands for all the keys, which come first. */
static GPtrArray *with_one_key(GPtrArray *all)
{
  GPtrArray *columns = g_ptr_array_new();

  for (guint i = 0; i < all->len; i++) {
    if (i + 1 == all->len || !((const CalorColumn *)all->pdata[i + 1])->is_key)
      g_ptr_array_add(columns, all->pdata[i]);
  }
  return columns;
}

/* `advice` has a text or NULL for each row, or is NULL. */
static void fill_table(CalorCard *card, GPtrArray *rows, GPtrArray *all_columns, GPtrArray *advice,
                       gboolean is_by_caller)
{
  g_autoptr(GPtrArray) columns = with_one_key(all_columns);
  CalorTree *tree = calor_row_tree(rows->pdata[0]);
  CalorProfile *profile = calor_tree_profile(tree);
  CalorBarScale scale = { 0 };

  if (calor_profile_n_results(profile) == 1)
    scale.value = calor_row_weight(rows->pdata[0], 0, CALOR_SCOPE_SELF);
  for (guint i = 0; i < columns->len; i++) {
    const CalorColumn *column = columns->pdata[i];
    GtkWidget *title = calor_card_add_text(
        card, column->title,
        CALOR_LABEL_FAINT
            | (column->is_key || column->unit == CALOR_UNIT_TEXT ? 0 : CALOR_LABEL_FIGURE));

    gtk_widget_set_tooltip_text(title, column->help);
  }
  calor_card_end_row(card);
  for (guint i = 0; i < MIN(rows->len, MAX_ROWS); i++) {
    GtkWidget *link =
        add_link(card, profile, calor_row_group(rows->pdata[i]), calor_tree_metric(tree));
    CalorPlace place = calor_row_place(rows->pdata[i]);

    /* Bottom-up may charge this to the library's function, and have no such row. */
    if (is_by_caller && calor_row_group(rows->pdata[i]).grouping != CALOR_BY_LOOP
        && !calor_profile_function(profile, place.function)->is_stand_in)
      calor_link_to_source(link, place, calor_tree_metric(tree));
    for (guint j = 1; j < columns->len; j++)
      add_cell(card, rows->pdata[i], columns->pdata[j], scale);
    if (advice && advice->pdata[i])
      gtk_widget_add_css_class(calor_card_add_text(card, "⚑", CALOR_LABEL_FIGURE), "warning");
    calor_card_end_row(card);
    /* Neighbours with the same advice share it. */
    if (advice && advice->pdata[i]
        && (i + 1 == rows->len || g_strcmp0(advice->pdata[i], advice->pdata[i + 1]) != 0))
      gtk_widget_add_css_class(
          GTK_WIDGET(calor_card_add_remark(card, TRUE, NULL, advice->pdata[i])), "of-row");
  }
}

static CalorCard make_function_card(const CalorSummary *summary, const char *title, GPtrArray *rows)
{
  GPtrArray *all = calor_tree_columns(summary->functions);
  g_autoptr(GPtrArray) columns = g_ptr_array_new();
  CalorCard card = calor_card_new(title);

  for (guint i = 0; i < all->len; i++) {
    if (is_wanted(summary, all->pdata[i]))
      g_ptr_array_add(columns, all->pdata[i]);
  }
  if (rows->len)
    fill_table(&card, rows, columns, NULL, FALSE);
  else
    calor_card_add_remark(&card, FALSE, NULL, _("No function has any time."));
  return card;
}

static GtkWidget *make_hotspots(const CalorSummary *summary)
{
  if (summary->n_results != 2)
    return make_function_card(summary, _("Top Hotspots"), summary->hotspots).section;

  /* After the changes come the hotspots that stayed as they were. */
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  g_ptr_array_extend(rows, summary->changes, NULL, NULL);
  for (guint i = 0; i < summary->hotspots->len; i++) {
    if (!g_ptr_array_find(rows, summary->hotspots->pdata[i], NULL))
      g_ptr_array_add(rows, summary->hotspots->pdata[i]);
  }

  CalorCard card = make_function_card(summary, _("What Changed Most"), rows);
  if (rows->len && !summary->changes->len)
    calor_card_add_remark(&card, FALSE, NULL, _("No function changed by more than the noise."));
  return card.section;
}

typedef enum {
  PLACE_ABOVE_METRICS,
  PLACE_BESIDE_METRICS,
  PLACE_BELOW_METRICS,
} Place;

static Place place_of(const CalorRanking *ranking)
{
  if (ranking->grouping == CALOR_BY_SYNC_OBJECT)
    return PLACE_ABOVE_METRICS;
  /* These have one metric, and so need no more width than the hotspots. */
  if (ranking->grouping == CALOR_BY_FUNCTION || ranking->metric == CALOR_METRIC_SERIAL_CPU_TIME)
    return PLACE_BESIDE_METRICS;
  return PLACE_BELOW_METRICS;
}

GtkWidget *calor_ranking_card_new(const CalorSummary *summary, const CalorRanking *ranking)
{
  /* The columns of several results are named after those alone. */
  g_autofree char *title = summary->n_results > 1
                               ? g_strdup_printf(_("%s, by %s"), _(ranking->title),
                                                 _(calor_metric_info(ranking->metric)->title))
                               : NULL;
  CalorCard card = calor_card_new(title ?: _(ranking->title));

  gtk_widget_set_tooltip_text(gtk_widget_get_first_child(card.section), _(ranking->help));
  fill_table(&card, ranking->rows, ranking->columns, ranking->advice, ranking->is_by_caller);
  if (ranking->metric == CALOR_METRIC_WAIT_TIME && summary->n_results == 1) {
    GtkWidget *legend = g_object_new(GTK_TYPE_BOX, "spacing", 12, "halign", GTK_ALIGN_END, NULL);

    calor_legend_add_utilizations(GTK_BOX(legend));
    gtk_box_append(GTK_BOX(card.section), legend);
  }
  return card.section;
}

/* One above the other, and then `last` if there is one. */
static GtkWidget *make_rankings(const CalorSummary *summary, Place place, GtkWidget *last)
{
  GtkWidget *pile = NULL;

  for (guint i = 0; i < summary->rankings->len; i++) {
    const CalorRanking *ranking = &g_array_index(summary->rankings, CalorRanking, i);

    if (ranking->section || place_of(ranking) != place)
      continue;
    pile = pile ?: gtk_box_new(GTK_ORIENTATION_VERTICAL, CALOR_SECTION_SPACING_PX);
    gtk_box_append(GTK_BOX(pile), calor_ranking_card_new(summary, ranking));
  }
  if (pile && last)
    gtk_box_append(GTK_BOX(pile), last);
  return pile ?: last;
}

GtkWidget *calor_wait_section_new(const CalorSummary *summary)
{
  return make_rankings(summary, PLACE_ABOVE_METRICS, NULL);
}

GtkWidget *calor_hotspot_section_new(const CalorSummary *summary)
{
  const CalorProfile *profile = calor_tree_profile(summary->functions);

  if (calor_profile_is_check(profile))
    return NULL;
  return make_rankings(
      summary, PLACE_BESIDE_METRICS,
      calor_profile_has_metric(profile, CALOR_METRIC_CPU_TIME) ? make_hotspots(summary) : NULL);
}

GtkWidget *calor_ranking_section_new(const CalorSummary *summary)
{
  return make_rankings(summary, PLACE_BELOW_METRICS, NULL);
}

static void add_open_wait(CalorCard *card, const CalorOpenWait *wait)
{
  g_autofree char *waited = calor_value_format(wait->waited_s, CALOR_UNIT_SECONDS);

  calor_card_add_text(card, wait->thread, CALOR_LABEL_PLAIN);
  calor_card_add_text(card, wait->object, CALOR_LABEL_WIDE);
  calor_card_add_text(card, wait->peer ?: "", CALOR_LABEL_PLAIN);
  if (wait->place.line) {
    GtkWidget *link = calor_link_new(wait->location, 2 * NAME_CHARS);

    calor_link_to_source(link, wait->place, CALOR_METRIC_WAIT_TIME);
    calor_card_add(card, link);
  } else {
    calor_card_add_text(card, wait->location ?: "", CALOR_LABEL_WIDE);
  }
  calor_card_add_text(card, waited, CALOR_LABEL_FIGURE);
  gtk_widget_add_css_class(
      calor_card_add_text(card, wait->is_deadlocked ? _("⚑ Deadlock") : "", CALOR_LABEL_FIGURE),
      "error");
  calor_card_end_row(card);
}

GtkWidget *calor_open_wait_section_new(const CalorSummary *summary)
{
  static const char *const titles[] = { N_("Thread"), N_("Waits For"), N_("Held By"), N_("In") };
  /* A pool may have thousands of threads; those in a deadlock come first. */
  const guint max_waits = 32;
  const GArray *waits = summary->open_waits;

  if (!waits->len)
    return NULL;

  CalorCard card = calor_card_new(_("Still Waiting at the End"));
  for (guint i = 0; i < G_N_ELEMENTS(titles); i++)
    calor_card_add_text(&card, _(titles[i]), CALOR_LABEL_FAINT);
  calor_card_add_text(&card, _("For"), CALOR_LABEL_FAINT | CALOR_LABEL_FIGURE);
  calor_card_end_row(&card);
  for (guint i = 0; i < MIN(waits->len, max_waits); i++)
    add_open_wait(&card, &g_array_index(waits, CalorOpenWait, i));
  if (waits->len > max_waits)
    calor_card_add_remark(&card, FALSE, NULL,
                          _("More threads were waiting. The Timeline has them all."));
  return card.section;
}

GtkWidget *calor_scaling_loss_section_new(const CalorSummary *summary)
{
  if (!summary->scaling)
    return NULL;

  GArray *losses = summary->scaling->losses;
  CalorCard card = calor_card_new(_("Functions That Do Not Scale"));

  if (!losses->len) {
    calor_card_add_remark(&card, FALSE, NULL, _("Every function scales well."));
    return card.section;
  }
  calor_card_add_text(&card, _("Function"), CALOR_LABEL_FAINT);
  calor_card_add_text(&card, _("Speed-up"), CALOR_LABEL_FAINT | CALOR_LABEL_FIGURE);
  gtk_widget_set_tooltip_text(
      calor_card_add_text(&card, _("Time Lost"), CALOR_LABEL_FAINT | CALOR_LABEL_FIGURE),
      _("Its share of the elapsed time with the most threads, less what perfect scaling would "
        "leave"));
  calor_card_end_row(&card);
  for (guint i = 0; i < MIN(losses->len, MAX_ROWS); i++) {
    CalorScalingLoss loss = g_array_index(losses, CalorScalingLoss, i);
    g_autofree char *speedup = calor_value_format(loss.speedup, CALOR_UNIT_FACTOR);
    CalorCellContent lost = {
      .text = calor_value_format(loss.lost_s, CALOR_UNIT_SECONDS),
      .is_figure = TRUE,
      .has_bar = TRUE,
      .bar_end = loss.lost_s / g_array_index(losses, CalorScalingLoss, 0).lost_s,
      .color = CALOR_COLOR_SLOWER,
    };

    add_link(&card, calor_tree_profile(summary->functions),
             (CalorGroup){ CALOR_BY_FUNCTION, loss.function }, CALOR_METRIC_CPU_TIME);
    calor_card_add_text(&card, speedup, CALOR_LABEL_FIGURE);
    calor_card_add_cell(&card, &lost, NULL);
    calor_card_end_row(&card);
  }
  return card.section;
}
