/* The parts of the summary that have a heading: input and output, memory, Python, tasks, frames. */
#include "summary-sections.h"

#include <glib/gi18n.h>

enum {
  /* A table with more does not fit half a window. */
  MAX_NARROW_COLUMNS = 4,
  MAX_LIST_ROWS = 64,
};

static GtkWidget *make_list(const CalorSummaryList *list)
{
  CalorCard card = calor_card_new(_(list->title));
  guint n_cells = MIN(list->cells->len, MAX_LIST_ROWS * list->n_columns);

  gtk_widget_set_tooltip_text(gtk_widget_get_first_child(card.section), _(list->help));
  for (guint i = 0; i < list->n_columns; i++)
    calor_card_add_text(&card, _(list->columns[i].column),
                        CALOR_LABEL_FAINT
                            | (list->columns[i].unit == CALOR_UNIT_TEXT ? 0 : CALOR_LABEL_FIGURE));
  for (guint i = 0; i < n_cells; i++) {
    CalorCell cell = g_array_index(list->cells, CalorCell, i);
    guint column = i % list->n_columns;
    g_autofree char *figure = calor_cell_format(cell, list->columns[column].unit);

    if (column == 0)
      calor_card_end_row(&card);
    calor_card_add_text(&card, cell.text ?: figure,
                        column == 0 ? CALOR_LABEL_WIDE
                        : cell.text ? CALOR_LABEL_PLAIN
                                    : CALOR_LABEL_FIGURE);
  }
  calor_card_end_row(&card);
  if (n_cells < list->cells->len)
    calor_card_add_remark(&card, FALSE, NULL, _("There are more. The Timeline has them all."));
  return card.section;
}

static GtkWidget *pile_new(void)
{
  return gtk_box_new(GTK_ORIENTATION_VERTICAL, CALOR_SECTION_SPACING_PX);
}

static void pile_on(GtkWidget **pile, GtkWidget *section)
{
  *pile = *pile ?: pile_new();
  gtk_box_append(GTK_BOX(*pile), section);
}

/* Wide tables come first, and all else stands beside the metrics. */
static GtkWidget *make_topic(const CalorSummary *summary, const char *name)
{
  if (g_str_equal(name, CALOR_SECTION_NEXT))
    return calor_next_step_section_new(summary);

  GtkWidget *topic = pile_new();
  GtkWidget *pile =
      g_str_equal(name, CALOR_SECTION_PIPELINE) ? calor_pipeline_card_new(summary) : NULL;

  gtk_box_append(GTK_BOX(topic),
                 g_object_new(GTK_TYPE_LABEL, "label", _(name), "xalign", 0.0, "css-classes",
                              (const char *[]){ "topic", NULL }, NULL));
  if (pile)
    gtk_box_append(GTK_BOX(topic), g_steal_pointer(&pile));
  for (guint i = 0; i < summary->rankings->len; i++) {
    const CalorRanking *ranking = &g_array_index(summary->rankings, CalorRanking, i);

    if (g_strcmp0(ranking->section, name) == 0)
      pile_on(ranking->columns->len > MAX_NARROW_COLUMNS ? &topic : &pile,
              calor_ranking_card_new(summary, ranking));
  }
  for (guint i = 0; i < summary->distributions->len; i++) {
    const CalorDistribution *each = &g_array_index(summary->distributions, CalorDistribution, i);

    if (g_strcmp0(each->section, name) == 0)
      pile_on(&pile, calor_distribution_card_new(summary, each));
  }
  for (guint i = 0; i < summary->lists->len; i++) {
    const CalorSummaryList *list = &g_array_index(summary->lists, CalorSummaryList, i);

    if (g_strcmp0(list->section, name) == 0)
      pile_on(&pile, make_list(list));
  }

  GtkWidget *metrics = calor_topic_metric_card_new(summary, name);
  if (pile)
    gtk_widget_set_vexpand(pile, FALSE);
  if (pile || metrics)
    pile_on(&topic, pile && metrics ? calor_section_pair_new(pile, metrics) : pile ?: metrics);
  return topic;
}

/* The others add to the hotspots, and these take their place. */
static gboolean leads(const CalorSummary *summary, const char *name)
{
  const CalorResult *result = calor_profile_result(calor_tree_profile(summary->functions), 0);

  if (g_str_equal(name, CALOR_SECTION_PIPELINE))
    return (result->features & CALOR_SHOWS_PIPELINE) != 0;
  if (g_str_equal(name, CALOR_SECTION_ACCESS))
    return (result->features & CALOR_SAMPLES_ADDRESSES) != 0;
  return g_str_equal(name, CALOR_SECTION_NEXT) || g_str_equal(name, CALOR_SECTION_IO)
         || g_str_equal(name, CALOR_SECTION_MEMORY) || g_str_equal(name, CALOR_SECTION_PYTHON);
}

static void add_name(GPtrArray *names, const char *name)
{
  if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
    g_ptr_array_add(names, (gpointer)name);
}

static GtkWidget *make_topics(const CalorSummary *summary, gboolean are_leading)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  GtkWidget *pile = NULL;

  for (guint i = 0; i < summary->items->len; i++)
    add_name(names, g_array_index(summary->items, CalorSummaryItem, i).section);
  for (guint i = 0; i < summary->lists->len; i++)
    add_name(names, g_array_index(summary->lists, CalorSummaryList, i).section);
  for (guint i = 0; i < names->len; i++) {
    if (leads(summary, names->pdata[i]) == are_leading)
      pile_on(&pile, make_topic(summary, names->pdata[i]));
  }
  if (pile)
    pile_on(&pile, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL));
  return pile;
}

GtkWidget *calor_leading_topics_new(const CalorSummary *summary)
{
  return make_topics(summary, TRUE);
}

GtkWidget *calor_other_topics_new(const CalorSummary *summary)
{
  return make_topics(summary, FALSE);
}
