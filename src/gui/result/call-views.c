#include "call-views.h"

#include "grid.h"

#include <glib/gi18n.h>

G_DECLARE_FINAL_TYPE(CalorCallerCalleeView, calor_caller_callee_view, CALOR, CALLER_CALLEE_VIEW,
                     AdwBin)

struct _CalorCallerCalleeView {
  AdwBin parent_instance;
  CalorGrid *functions, *callers, *callees;
};

G_DEFINE_FINAL_TYPE(CalorCallerCalleeView, calor_caller_callee_view, ADW_TYPE_BIN)

GtkWidget *calor_top_down_view_new(CalorSession *session)
{
  CalorGrid *grid = g_object_new(CALOR_TYPE_GRID, NULL);

  calor_grid_setup(grid, session, CALOR_GRID_TOP_DOWN);
  calor_grid_add_tool(grid, g_object_new(GTK_TYPE_BUTTON, "label", _("Collapse All"), "action-name",
                                         "grid.collapse-all", "focus-on-click", FALSE, NULL));
  calor_grid_add_tool(
      grid, g_object_new(GTK_TYPE_BUTTON, "label", _("Expand Hot Path"), "tooltip-text",
                         _("Follow the hottest callee from the selected row"), "action-name",
                         "grid.expand-hot-path", "focus-on-click", FALSE, NULL));
  return GTK_WIDGET(grid);
}

GtkWidget *calor_caller_callee_view_new(CalorSession *session)
{
  CalorCallerCalleeView *self = g_object_new(calor_caller_callee_view_get_type(), NULL);

  calor_grid_setup(self->functions, session, CALOR_GRID_TOTALS);
  /* The columns of several results are named after those alone. */
  if (calor_profile_n_results(calor_session_get_profile(session)) > 1)
    calor_grid_add_tool(self->functions,
                        g_object_new(GTK_TYPE_LABEL, "label", _("With callees"), "ellipsize",
                                     PANGO_ELLIPSIZE_END, "css-classes",
                                     (const char *[]){ "dim-label", NULL }, NULL));
  calor_grid_setup(self->callers, session, CALOR_GRID_CALLERS);
  calor_grid_setup(self->callees, session, CALOR_GRID_CALLEES);
  return GTK_WIDGET(self);
}

static gboolean calor_caller_callee_view_grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(CALOR_CALLER_CALLEE_VIEW(widget)->functions));
}

static void calor_caller_callee_view_class_init(CalorCallerCalleeViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  widget_class->grab_focus = calor_caller_callee_view_grab_focus;
  g_type_ensure(CALOR_TYPE_GRID);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/calor/Calor/caller-callee-view.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorCallerCalleeView, functions);
  gtk_widget_class_bind_template_child(widget_class, CalorCallerCalleeView, callers);
  gtk_widget_class_bind_template_child(widget_class, CalorCallerCalleeView, callees);
}

static void calor_caller_callee_view_init(CalorCallerCalleeView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
