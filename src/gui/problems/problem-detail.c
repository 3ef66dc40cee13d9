#include "problem-detail.h"

#include "dialogs.h"
#include "location-pane.h"
#include "problem-report.h"
#include "problems/problem-text.h"
#include "widgets.h"

#include <glib/gi18n.h>

struct _CalorProblemDetail {
  AdwBin parent_instance;
  GtkLabel *title, *extent, *explanation, *cycle, *allocation_label;
  GtkButton *toggle;
  GtkWidget *allocation;
  CalorLocationPane *first, *second;

  CalorProblemSet *set;
  const CalorProblem *problem;
};

G_DEFINE_FINAL_TYPE(CalorProblemDetail, calor_problem_detail, ADW_TYPE_BIN)

/* NULL hides the label. */
static void show_text(GtkLabel *label, const char *text)
{
  calor_label_show(label, text);
  gtk_widget_set_tooltip_text(GTK_WIDGET(label), text);
}

static char *describe_extent(const CalorProblemSet *set, const CalorProblem *problem)
{
  g_autofree char *extent = calor_problem_extent(problem);

  if (set->n_checks == 1)
    return g_steal_pointer(&extent);
  return g_strdup_printf("%s: %s", calor_profile_result(set->profile, problem->result)->name,
                         extent);
}

static void show_heading(CalorProblemDetail *self, const CalorProblem *problem)
{
  const CalorProblemLocation *block = calor_problem_context(problem, CALOR_ROLE_ALLOCATION);
  g_autofree char *title = calor_problem_title(problem);
  g_autofree char *extent = describe_extent(self->set, problem);
  g_autofree char *explanation = problem->suppression ? calor_problem_suppressor(problem)
                                                      : calor_problem_explain(self->set, problem);
  g_autofree char *steps = calor_problem_cycle(problem);
  g_autofree char *cycle = steps ? g_strdup_printf(_("Cycle: %s"), steps) : NULL;
  g_autofree char *place = block ? calor_frame_describe(calor_location_site(block)) : NULL;
  g_autofree char *allocation = place ? g_strdup_printf(_("Allocated in %s"), place) : NULL;

  show_text(self->title, title);
  show_text(self->extent, extent);
  show_text(self->explanation, explanation);
  show_text(self->cycle, cycle);
  show_text(self->allocation_label, allocation);
  gtk_widget_set_visible(self->allocation, block != NULL);
  gtk_button_set_label(self->toggle,
                       problem->suppression ? _("Report It Again") : _("Not a Problem"));
}

/* What best faces a problem's first location, or NULL. */
static const CalorProblemLocation *find_counterpart(const CalorProblem *problem)
{
  const CalorProblemLocation *first = problem->parts->pdata[0];

  if (problem->parts->len > 1)
    return problem->parts->pdata[1];
  if (first->locks->len > 0)
    return first->locks->pdata[0];
  return problem->context->len > 0 ? problem->context->pdata[0] : NULL;
}

void calor_problem_detail_show(CalorProblemDetail *self, CalorProblemSet *set,
                               const CalorProblem *problem)
{
  const CalorProblemLocation *counterpart = find_counterpart(problem);

  if (problem == self->problem)
    return;

  G_GNUC_UNUSED g_autoptr(CalorProblemSet) old = self->set;
  self->set = calor_problem_set_ref(set);
  self->problem = problem;
  show_heading(self, problem);
  calor_location_pane_show(self->first, set, problem, problem->parts->pdata[0]);
  if (counterpart)
    calor_location_pane_show(self->second, set, problem, counterpart);
  gtk_widget_set_visible(GTK_WIDGET(self->second), counterpart != NULL);
}

void calor_problem_detail_enter(CalorProblemDetail *self)
{
  gtk_widget_child_focus(GTK_WIDGET(self->first), GTK_DIR_TAB_FORWARD);
}

static void show_allocation(CalorProblemDetail *self)
{
  calor_location_pane_show(self->second, self->set, self->problem,
                           calor_problem_context(self->problem, CALOR_ROLE_ALLOCATION));
}

static void copy(CalorProblemDetail *self)
{
  g_autofree char *text = NULL;
  size_t size;
  CalorOutput output = { open_memstream(&text, &size) };

  calor_problem_write_text(&output, self->set, self->problem, TRUE);
  fclose(output.stream);
  gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), text);
  calor_show_toast(GTK_WIDGET(self), "%s", _("Copied the problem as text"));
}

static void calor_problem_detail_finalize(GObject *object)
{
  g_clear_pointer(&CALOR_PROBLEM_DETAIL(object)->set, calor_problem_set_unref);
  G_OBJECT_CLASS(calor_problem_detail_parent_class)->finalize(object);
}

static void calor_problem_detail_class_init(CalorProblemDetailClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->finalize = calor_problem_detail_finalize;
  g_type_ensure(CALOR_TYPE_LOCATION_PANE);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/problem-detail.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorProblemDetail, allocation);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemDetail, allocation_label);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemDetail, cycle);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemDetail, explanation);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemDetail, extent);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemDetail, first);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemDetail, second);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemDetail, title);
  gtk_widget_class_bind_template_child(widget_class, CalorProblemDetail, toggle);
  gtk_widget_class_bind_template_callback(widget_class, copy);
  gtk_widget_class_bind_template_callback(widget_class, show_allocation);
}

static void calor_problem_detail_init(CalorProblemDetail *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  calor_location_pane_setup(self->first, _("First Source"), _("First Call Stack"));
  calor_location_pane_setup(self->second, _("Second Source"), _("Second Call Stack"));
}
