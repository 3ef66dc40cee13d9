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
  GtkStringList *choices;
  GtkBox *level_box;
  GtkCheckButton *callers_check;
  GtkDropDown *level_choosers[CALOR_MAX_GRID_LEVELS]; /* made when first shown */
  CalorSession *session;
  GArray *offers;    /* CalorGridLevels, by choice: the presets that apply, then a custom one */
  GArray *groupings; /* CalorGrouping: those that the profile has */
  guint n_presets;
  CalorGridLevels levels;
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE(CalorBottomUpView, calor_bottom_up_view, ADW_TYPE_BIN)

static const CalorGridLevels presets[] = {
  { { CALOR_BY_FUNCTION }, 1, TRUE },
  { { CALOR_BY_MODULE, CALOR_BY_FUNCTION }, 2, TRUE },
  { { CALOR_BY_SYNC_OBJECT, CALOR_BY_FUNCTION }, 2, TRUE },
  { { CALOR_BY_SYNC_OBJECT, CALOR_BY_THREAD }, 2, TRUE },
  { { CALOR_BY_REGION, CALOR_BY_FUNCTION }, 2, TRUE },
  { { CALOR_BY_REGION, CALOR_BY_THREAD }, 2, FALSE },
  { { CALOR_BY_REGION, CALOR_BY_BARRIER }, 2, FALSE },
  { { CALOR_BY_BARRIER }, 1, FALSE },
  { { CALOR_BY_RANK, CALOR_BY_FUNCTION }, 2, TRUE },
  { { CALOR_BY_FUNCTION, CALOR_BY_RANK }, 2, FALSE },
  { { CALOR_BY_HOST, CALOR_BY_RANK, CALOR_BY_FUNCTION }, 3, TRUE },
  { { CALOR_BY_MPI_FUNCTION, CALOR_BY_SOURCE_LINE }, 2, FALSE },
  { { CALOR_BY_MPI_FUNCTION, CALOR_BY_RANK }, 2, FALSE },
  { { CALOR_BY_FILE, CALOR_BY_FUNCTION }, 2, TRUE },
  { { CALOR_BY_FILE, CALOR_BY_SOURCE_LINE }, 2, FALSE },
  { { CALOR_BY_FUNCTION, CALOR_BY_FILE }, 2, FALSE },
  { { CALOR_BY_TASK, CALOR_BY_FUNCTION }, 2, TRUE },
  { { CALOR_BY_TASK, CALOR_BY_THREAD }, 2, FALSE },
  { { CALOR_BY_FRAME_DOMAIN, CALOR_BY_FUNCTION }, 2, TRUE },
  { { CALOR_BY_FRAME_DOMAIN, CALOR_BY_TASK, CALOR_BY_FUNCTION }, 3, TRUE },
  { { CALOR_BY_LOOP }, 1, TRUE },
  { { CALOR_BY_FUNCTION, CALOR_BY_LOOP }, 2, FALSE },
  { { CALOR_BY_SOURCE_FILE, CALOR_BY_FUNCTION }, 2, TRUE },
  { { CALOR_BY_SOURCE_LINE }, 1, FALSE },
  { { CALOR_BY_FUNCTION, CALOR_BY_SOURCE_LINE }, 2, FALSE },
  { { CALOR_BY_THREAD, CALOR_BY_FUNCTION }, 2, TRUE },
  { { CALOR_BY_THREAD, CALOR_BY_SYNC_OBJECT }, 2, TRUE },
  { { CALOR_BY_FUNCTION, CALOR_BY_THREAD }, 2, FALSE },
  { { CALOR_BY_PROCESS, CALOR_BY_MODULE, CALOR_BY_FUNCTION }, 3, TRUE },
  { { CALOR_BY_PROCESS_ID, CALOR_BY_THREAD, CALOR_BY_FUNCTION }, 3, TRUE },
  { { CALOR_BY_CORE, CALOR_BY_FUNCTION }, 2, TRUE },
  { { CALOR_BY_MEMORY_OBJECT, CALOR_BY_FUNCTION }, 2, TRUE },
  { { CALOR_BY_FUNCTION, CALOR_BY_MEMORY_OBJECT }, 2, FALSE },
};

static gboolean divides(const CalorGridLevels *levels, CalorMetric metric)
{
  return (calor_grid_levels_families(levels) & calor_metric_info(metric)->family) != 0;
}

/* Sync objects have no CPU Time, and cores no Wait Time. */
static void fit_metric(CalorBottomUpView *self)
{
  g_autoptr(GArray) metrics = calor_profile_metrics(calor_session_get_profile(self->session));

  for (guint i = 0;
       i < metrics->len && !divides(&self->levels, calor_session_get_metric(self->session)); i++) {
    CalorMetric metric = g_array_index(metrics, CalorMetric, i);
    if (divides(&self->levels, metric))
      calor_session_set_metric(self->session, metric);
  }
}

/* Regions are read for their own figures, which no other rows have. */
static gboolean lists_regions(const CalorGridLevels *levels)
{
  return calor_grouping_info(levels->groupings[0])->needs == CALOR_METRICS_REGIONS;
}

static void apply(CalorBottomUpView *self, const CalorGridLevels *levels)
{
  gboolean listed_regions = lists_regions(&self->levels);

  self->levels = *levels;
  fit_metric(self);
  if (lists_regions(levels) != listed_regions)
    calor_grid_sort_by_metric(self->grid, listed_regions ? calor_session_get_metric(self->session)
                                                         : CALOR_METRIC_REGION_TIME);
  calor_grid_set_levels(self->grid, levels);
}

static void on_choice_changed(CalorBottomUpView *self)
{
  guint choice = gtk_drop_down_get_selected(self->chooser);

  if (!self->is_updating && choice < self->offers->len)
    apply(self, &g_array_index(self->offers, CalorGridLevels, choice));
}

/* Takes the first choice that starts with the grouping and has the metric. */
static void group_by(CalorBottomUpView *self, CalorGrouping grouping, CalorMetric metric)
{
  for (guint i = 0; i < self->offers->len; i++) {
    const CalorGridLevels *levels = &g_array_index(self->offers, CalorGridLevels, i);

    if (levels->groupings[0] == grouping && divides(levels, metric)) {
      gtk_drop_down_set_selected(self->chooser, i);
      return;
    }
  }
}

static void on_metric_changed(CalorBottomUpView *self)
{
  CalorMetric metric = calor_session_get_metric(self->session);

  if (!divides(&self->levels, metric))
    group_by(self, CALOR_BY_FUNCTION, metric);
}

void calor_bottom_up_view_show(CalorBottomUpView *self, CalorGrouping grouping, CalorMetric metric)
{
  calor_session_set_metric(self->session, metric);
  if (self->levels.groupings[0] != grouping || !divides(&self->levels, metric))
    group_by(self, grouping, metric);
  calor_grid_sort_by_metric(self->grid, metric);
  calor_grid_start_over(self->grid);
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
    guint index = gtk_drop_down_get_selected(self->level_choosers[i]) - first_grouping_position(i);

    if (index < self->groupings->len && !(used & 1U << index)) {
      levels.groupings[levels.n_groupings++] = g_array_index(self->groupings, CalorGrouping, index);
      used |= 1U << index;
    }
  }

  g_autofree char *title = calor_grid_levels_describe(&levels);
  self->is_updating = TRUE;
  gtk_string_list_splice(self->choices, self->n_presets, self->offers->len - self->n_presets,
                         (const char *[]){ title, NULL });
  gtk_drop_down_set_selected(self->chooser, self->n_presets);
  self->is_updating = FALSE;
  g_array_append_val(g_array_set_size(self->offers, self->n_presets), levels);
  apply(self, &levels);
}

static GtkDropDown *add_level_chooser(CalorBottomUpView *self, guint level)
{
  GtkStringList *titles = gtk_string_list_new(NULL);
  g_autofree char *name = g_strdup_printf(_("Level %u"), level + 1);

  if (first_grouping_position(level))
    gtk_string_list_append(titles, _("Nothing"));
  for (guint i = 0; i < self->groupings->len; i++)
    gtk_string_list_append(
        titles, _(calor_grouping_info(g_array_index(self->groupings, CalorGrouping, i))->title));

  GtkWidget *chooser = gtk_drop_down_new(G_LIST_MODEL(titles), NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(chooser), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  g_signal_connect_swapped(chooser, "notify::selected", G_CALLBACK(on_custom_changed), self);
  gtk_box_append(self->level_box, chooser);
  return GTK_DROP_DOWN(chooser);
}

static guint position_of(CalorBottomUpView *self, guint level)
{
  for (guint i = 0; level < self->levels.n_groupings && i < self->groupings->len; i++) {
    if (g_array_index(self->groupings, CalorGrouping, i) == self->levels.groupings[level])
      return i + first_grouping_position(level);
  }
  return 0;
}

static void on_custom_shown(CalorBottomUpView *self)
{
  self->is_updating = TRUE;
  for (guint i = 0; i < CALOR_MAX_GRID_LEVELS; i++) {
    if (!self->level_choosers[i])
      self->level_choosers[i] = add_level_chooser(self, i);
    gtk_drop_down_set_selected(self->level_choosers[i], position_of(self, i));
  }
  gtk_check_button_set_active(self->callers_check, self->levels.with_callers);
  self->is_updating = FALSE;
}

static void on_row_changed(CalorBottomUpView *self)
{
  calor_stack_pane_show(self->stack_pane, calor_grid_get_row(self->grid));
}

/* A wide window starts with a wider pane than the least that it asks for. */
static void on_paned_sized(GtkPaned *paned, GParamSpec *spec, CalorBottomUpView *self)
{
  int most;

  g_object_get(paned, "max-position", &most, NULL);
  g_signal_handlers_disconnect_by_func(paned, on_paned_sized, self);
  gtk_paned_set_position(paned, MIN(most, gtk_widget_get_width(GTK_WIDGET(paned)) * 3 / 4));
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

static void list_choices(CalorBottomUpView *self, const CalorProfile *profile)
{
  for (CalorGrouping grouping = 0; grouping < CALOR_N_GROUPINGS; grouping++) {
    if (calor_profile_has_grouping(profile, grouping))
      g_array_append_val(self->groupings, grouping);
  }
  for (const CalorGridLevels *preset = presets; preset < presets + G_N_ELEMENTS(presets);
       preset++) {
    gboolean applies = TRUE;

    for (guint i = 0; i < preset->n_groupings; i++)
      applies &= calor_profile_has_grouping(profile, preset->groupings[i]);
    if (applies) {
      g_array_append_vals(self->offers, preset, 1);
      gtk_string_list_take(self->choices, calor_grid_levels_describe(preset));
    }
  }
  self->n_presets = self->offers->len;
}

/* That of the selection, or else what the analysis is about. */
static CalorGrouping first_grouping(CalorSession *session)
{
  CalorGroup selected = calor_session_get_selection(session).group;
  CalorMetric metric = calor_session_get_metric(session);

  if (selected.id)
    return selected.grouping;
  if (calor_metric_info(metric)->family == CALOR_METRICS_WAITS)
    return CALOR_BY_SYNC_OBJECT;
  if (calor_metric_info(metric)->family == CALOR_METRICS_IO)
    return CALOR_BY_FILE;
  if (calor_metric_info(metric)->family & CALOR_METRICS_ACCESSES)
    return CALOR_BY_MEMORY_OBJECT;
  return metric == CALOR_METRIC_CPU_TIME ? CALOR_BY_REGION : CALOR_BY_FUNCTION;
}

GtkWidget *calor_bottom_up_view_new(CalorSession *session)
{
  CalorBottomUpView *self = g_object_new(CALOR_TYPE_BOTTOM_UP_VIEW, NULL);

  self->session = g_object_ref(session);
  calor_grid_setup(self->grid, session, CALOR_GRID_BOTTOM_UP);
  calor_stack_pane_setup(self->stack_pane, session);
  list_choices(self, calor_session_get_profile(session));
  self->is_updating = FALSE;
  group_by(self, first_grouping(session), calor_session_get_metric(session));
  g_signal_connect_object(session, "metric-changed", G_CALLBACK(on_metric_changed), self,
                          G_CONNECT_SWAPPED);
  return GTK_WIDGET(self);
}

static void calor_bottom_up_view_finalize(GObject *object)
{
  CalorBottomUpView *self = CALOR_BOTTOM_UP_VIEW(object);

  g_array_unref(self->offers);
  g_array_unref(self->groupings);
  g_clear_object(&self->session);
  G_OBJECT_CLASS(calor_bottom_up_view_parent_class)->finalize(object);
}

static gboolean calor_bottom_up_view_grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(CALOR_BOTTOM_UP_VIEW(widget)->grid));
}

static void calor_bottom_up_view_class_init(CalorBottomUpViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->finalize = calor_bottom_up_view_finalize;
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
  gtk_widget_class_bind_template_callback(widget_class, on_paned_sized);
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
  self->offers = g_array_new(FALSE, FALSE, sizeof(CalorGridLevels));
  self->groupings = g_array_new(FALSE, FALSE, sizeof(CalorGrouping));
  gtk_widget_init_template(GTK_WIDGET(self));
  calor_grid_add_tool(self->grid, self->tools);
}
