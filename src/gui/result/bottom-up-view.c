#include "bottom-up-view.h"

#include "grid.h"
#include "stack-pane.h"

#include <glib/gi18n.h>

struct _CalorBottomUpView {
  AdwBin parent_instance;
  CalorGrid *grid;
  CalorStackPane *stack_pane;
  GtkWidget *tools;
  GtkDropDown *chooser;
  GtkStringList *choices; /* the presets, then the custom grouping if there is one */
  GtkBox *level_box;
  GtkCheckButton *callers_check;
  GtkDropDown *level_choosers[CALOR_MAX_GRID_LEVELS]; /* made when first shown */
  CalorGridLevels levels, custom;
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE(CalorBottomUpView, calor_bottom_up_view, ADW_TYPE_BIN)

static const CalorGridLevels presets[] = {
  { { CALOR_BY_FUNCTION }, 1, TRUE },
  { { CALOR_BY_MODULE, CALOR_BY_FUNCTION }, 2, TRUE },
  { { CALOR_BY_SOURCE_FILE, CALOR_BY_FUNCTION }, 2, TRUE },
  { { CALOR_BY_SOURCE_LINE }, 1, FALSE },
  { { CALOR_BY_FUNCTION, CALOR_BY_SOURCE_LINE }, 2, FALSE },
  { { CALOR_BY_THREAD, CALOR_BY_FUNCTION }, 2, TRUE },
  { { CALOR_BY_FUNCTION, CALOR_BY_THREAD }, 2, FALSE },
  { { CALOR_BY_PROCESS, CALOR_BY_MODULE, CALOR_BY_FUNCTION }, 3, TRUE },
  { { CALOR_BY_PROCESS_ID, CALOR_BY_THREAD, CALOR_BY_FUNCTION }, 3, TRUE },
  { { CALOR_BY_CORE, CALOR_BY_FUNCTION }, 2, TRUE },
};

static void apply(CalorBottomUpView *self, const CalorGridLevels *levels)
{
  self->levels = *levels;
  calor_grid_set_levels(self->grid, levels);
}

static void on_choice_changed(CalorBottomUpView *self)
{
  guint choice = gtk_drop_down_get_selected(self->chooser);

  if (!self->is_updating && choice != GTK_INVALID_LIST_POSITION)
    apply(self, choice < G_N_ELEMENTS(presets) ? &presets[choice] : &self->custom);
}

/* Every level but the first may be left out, which is its first choice. */
static guint first_grouping_position(guint level)
{
  return level > 0;
}

static void on_custom_changed(CalorBottomUpView *self)
{
  CalorGridLevels levels = { .with_callers = gtk_check_button_get_active(self->callers_check) };
  guint used = 0;

  if (self->is_updating)
    return;
  for (guint i = 0; i < CALOR_MAX_GRID_LEVELS; i++) {
    guint grouping =
        gtk_drop_down_get_selected(self->level_choosers[i]) - first_grouping_position(i);

    if (grouping < CALOR_N_GROUPINGS && !(used & 1U << grouping)) {
      levels.groupings[levels.n_groupings++] = grouping;
      used |= 1U << grouping;
    }
  }

  g_autofree char *title = calor_grid_levels_describe(&levels);
  self->is_updating = TRUE;
  gtk_string_list_splice(self->choices, G_N_ELEMENTS(presets), self->custom.n_groupings > 0,
                         (const char *[]){ title, NULL });
  gtk_drop_down_set_selected(self->chooser, G_N_ELEMENTS(presets));
  self->is_updating = FALSE;
  self->custom = levels;
  apply(self, &levels);
}

static GtkDropDown *add_level_chooser(CalorBottomUpView *self, guint level)
{
  GtkStringList *titles = gtk_string_list_new(NULL);
  g_autofree char *name = g_strdup_printf(_("Level %u"), level + 1);

  if (first_grouping_position(level))
    gtk_string_list_append(titles, _("Nothing"));
  for (CalorGrouping grouping = 0; grouping < CALOR_N_GROUPINGS; grouping++)
    gtk_string_list_append(titles, _(calor_grouping_info(grouping)->title));

  GtkWidget *chooser = gtk_drop_down_new(G_LIST_MODEL(titles), NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(chooser), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  g_signal_connect_swapped(chooser, "notify::selected", G_CALLBACK(on_custom_changed), self);
  gtk_box_append(self->level_box, chooser);
  return GTK_DROP_DOWN(chooser);
}

static void on_custom_shown(CalorBottomUpView *self)
{
  self->is_updating = TRUE;
  for (guint i = 0; i < CALOR_MAX_GRID_LEVELS; i++) {
    if (!self->level_choosers[i])
      self->level_choosers[i] = add_level_chooser(self, i);
    gtk_drop_down_set_selected(
        self->level_choosers[i],
        i < self->levels.n_groupings ? self->levels.groupings[i] + first_grouping_position(i) : 0);
  }
  gtk_check_button_set_active(self->callers_check, self->levels.with_callers);
  self->is_updating = FALSE;
}

static void on_row_changed(CalorBottomUpView *self)
{
  calor_stack_pane_show(self->stack_pane, calor_grid_get_row(self->grid));
}

static void step_grouping(GtkWidget *widget, const char *name, GVariant *step)
{
  CalorBottomUpView *self = CALOR_BOTTOM_UP_VIEW(widget);
  guint n_choices = g_list_model_get_n_items(G_LIST_MODEL(self->choices));
  guint choice = gtk_drop_down_get_selected(self->chooser) + n_choices + g_variant_get_int32(step);

  gtk_drop_down_set_selected(self->chooser, choice % n_choices);
}

static void step_stack(GtkWidget *widget, const char *name, GVariant *step)
{
  calor_stack_pane_step(CALOR_BOTTOM_UP_VIEW(widget)->stack_pane, g_variant_get_int32(step));
}

GtkWidget *calor_bottom_up_view_new(CalorSession *session)
{
  CalorBottomUpView *self = g_object_new(CALOR_TYPE_BOTTOM_UP_VIEW, NULL);

  calor_grid_setup(self->grid, session, CALOR_GRID_BOTTOM_UP);
  calor_stack_pane_setup(self->stack_pane, session);
  return GTK_WIDGET(self);
}

static gboolean calor_bottom_up_view_grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(CALOR_BOTTOM_UP_VIEW(widget)->grid));
}

static void calor_bottom_up_view_class_init(CalorBottomUpViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  widget_class->grab_focus = calor_bottom_up_view_grab_focus;
  g_type_ensure(CALOR_TYPE_GRID);
  g_type_ensure(CALOR_TYPE_STACK_PANE);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/bottom-up-view.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorBottomUpView, grid);
  gtk_widget_class_bind_template_child(widget_class, CalorBottomUpView, stack_pane);
  gtk_widget_class_bind_template_child(widget_class, CalorBottomUpView, tools);
  gtk_widget_class_bind_template_child(widget_class, CalorBottomUpView, chooser);
  gtk_widget_class_bind_template_child(widget_class, CalorBottomUpView, choices);
  gtk_widget_class_bind_template_child(widget_class, CalorBottomUpView, level_box);
  gtk_widget_class_bind_template_child(widget_class, CalorBottomUpView, callers_check);
  gtk_widget_class_bind_template_callback(widget_class, on_choice_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_custom_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_custom_shown);
  gtk_widget_class_bind_template_callback(widget_class, on_row_changed);

  gtk_widget_class_install_action(widget_class, "bottom-up.step-grouping", "i", step_grouping);
  gtk_widget_class_install_action(widget_class, "bottom-up.step-stack", "i", step_stack);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_g, GDK_CONTROL_MASK,
                                      "bottom-up.step-grouping", "i", 1);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_g, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                      "bottom-up.step-grouping", "i", -1);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Down, GDK_ALT_MASK,
                                      "bottom-up.step-stack", "i", 1);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Up, GDK_ALT_MASK,
                                      "bottom-up.step-stack", "i", -1);
}

static void calor_bottom_up_view_init(CalorBottomUpView *self)
{
  self->is_updating = TRUE;
  self->levels = presets[0];
  gtk_widget_init_template(GTK_WIDGET(self));
  for (guint i = 0; i < G_N_ELEMENTS(presets); i++)
    gtk_string_list_take(self->choices, calor_grid_levels_describe(&presets[i]));
  calor_grid_add_tool(self->grid, self->tools);
  self->is_updating = FALSE;
}
