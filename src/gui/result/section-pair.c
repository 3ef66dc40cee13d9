/* Two sections of the summary, side by side where they fit. The flow box is there for its layout
 * alone, so it is no grid to a screen reader or to Tab. */
#include "summary-sections.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(CalorSectionPair, calor_section_pair, CALOR, SECTION_PAIR, AdwBin)

struct _CalorSectionPair {
  AdwBin parent_instance;
  GtkWidget *sections[2];
};

G_DEFINE_FINAL_TYPE(CalorSectionPair, calor_section_pair, ADW_TYPE_BIN)

/* The flow box would keep the focus for ever in front of a section with nothing to take it. */
static gboolean calor_section_pair_focus(GtkWidget *widget, GtkDirectionType direction)
{
  gboolean is_forward =
      direction == GTK_DIR_TAB_FORWARD || direction == GTK_DIR_DOWN || direction == GTK_DIR_RIGHT;
  GtkWidget *early = CALOR_SECTION_PAIR(widget)->sections[!is_forward];
  GtkWidget *late = CALOR_SECTION_PAIR(widget)->sections[is_forward];

  return (!gtk_widget_get_focus_child(late) && gtk_widget_child_focus(early, direction))
         || gtk_widget_child_focus(late, direction);
}

static void calor_section_pair_class_init(CalorSectionPairClass *class)
{
  GTK_WIDGET_CLASS(class)->focus = calor_section_pair_focus;
}

static void calor_section_pair_init(CalorSectionPair *self)
{
  adw_bin_set_child(ADW_BIN(self),
                    g_object_new(GTK_TYPE_FLOW_BOX, "accessible-role", GTK_ACCESSIBLE_ROLE_GROUP,
                                 "selection-mode", GTK_SELECTION_NONE, "column-spacing", 18,
                                 "row-spacing", CALOR_SECTION_SPACING_PX, "max-children-per-line",
                                 2, NULL));
}

GtkWidget *calor_section_pair_new(GtkWidget *first, GtkWidget *second)
{
  CalorSectionPair *self = g_object_new(calor_section_pair_get_type(), NULL);
  g_autoptr(GtkSizeGroup) halves = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);

  self->sections[0] = first;
  self->sections[1] = second;
  for (guint i = 0; i < G_N_ELEMENTS(self->sections); i++) {
    gtk_size_group_add_widget(halves, self->sections[i]);
    gtk_flow_box_append(GTK_FLOW_BOX(adw_bin_get_child(ADW_BIN(self))),
                        g_object_new(GTK_TYPE_FLOW_BOX_CHILD, "accessible-role",
                                     GTK_ACCESSIBLE_ROLE_GROUP, "focusable", FALSE, "child",
                                     self->sections[i], NULL));
  }
  return GTK_WIDGET(self);
}
