/* The analyses that a snapshot recommends, each with a button that sets it up. */
#include "summary-sections.h"

#include <glib/gi18n.h>

static GtkWidget *make_steps(const CalorSummaryList *list, const char *result_dir)
{
  CalorCard card = calor_card_new(_(list->title));

  for (guint i = 0; i < list->cells->len; i += list->n_columns) {
    const CalorCell *cells = &g_array_index(list->cells, CalorCell, i);
    const CalorAnalysisType *type = calor_analysis_type_find(cells[0].text);
    g_autofree char *label = g_strdup_printf(_("Set Up %s"), _(type->title));
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", _("Set Up"), "valign",
                                     GTK_ALIGN_CENTER, "tooltip-text", label, NULL);

    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                   -1);
    gtk_accessible_reset_relation(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "(ss)", result_dir, type->name);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.set-up-analysis");
    if (i == 0)
      gtk_widget_add_css_class(button, "suggested-action");
    gtk_box_append(calor_card_add_remark(&card, FALSE, _(type->title), cells[1].text), button);
  }
  return card.section;
}

GtkWidget *calor_next_step_section_new(const CalorSummary *summary)
{
  const char *path = calor_profile_result(calor_tree_profile(summary->functions), 0)->path;
  g_autofree char *result_dir = g_utf8_make_valid(path, -1);

  for (guint i = 0; i < summary->lists->len; i++) {
    const CalorSummaryList *list = &g_array_index(summary->lists, CalorSummaryList, i);

    if (g_strcmp0(list->section, CALOR_SECTION_NEXT) == 0)
      return make_steps(list, result_dir);
  }
  return NULL;
}
