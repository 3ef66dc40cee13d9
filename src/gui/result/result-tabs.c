/* The view switcher of a result: its fixed views, its source tabs, and Back and Forward. */
#include "result-page-private.h"

#include "bottom-up-view.h"
#include "call-views.h"
#include "flame-view.h"
#include "log-view.h"
#include "problems-view.h"
#include "ranks-view.h"
#include "source-view.h"
#include "summary-view.h"
#include "timeline-view.h"
#include "trace.h"
#include "widgets.h"

#include <glib/gi18n.h>

static GtkWidget *make_timeline(CalorSession *session)
{
  return calor_timeline_view_new(session, FALSE);
}

static const struct {
  const char *name, *title;
  guint key; /* with Alt */
  GtkWidget *(*make)(CalorSession *session);
  gboolean has_timeline;
} views[CALOR_N_VIEWS] = {
  [CALOR_VIEW_SUMMARY] = { "summary", N_("Summary"), GDK_KEY_1, calor_summary_view_new },
  [CALOR_VIEW_PROBLEMS] = { "problems", N_("Problems"), GDK_KEY_0, calor_problems_view_new },
  [CALOR_VIEW_BOTTOM_UP] = { "bottom-up", N_("Bottom-up"), GDK_KEY_2, calor_bottom_up_view_new,
                             TRUE },
  [CALOR_VIEW_CALLER_CALLEE] = { "caller-callee", N_("Caller/Callee"), GDK_KEY_3,
                                 calor_caller_callee_view_new, TRUE },
  [CALOR_VIEW_TOP_DOWN] = { "top-down", N_("Top-down"), GDK_KEY_4, calor_top_down_view_new, TRUE },
  [CALOR_VIEW_FLAME_GRAPH] = { "flame-graph", N_("Flame Graph"), GDK_KEY_5, calor_flame_view_new },
  [CALOR_VIEW_TIMELINE] = { "timeline", N_("Timeline"), GDK_KEY_6, make_timeline },
  [CALOR_VIEW_RANKS] = { "ranks", N_("Ranks"), GDK_KEY_9, calor_ranks_view_new },
  [CALOR_VIEW_LOG] = { "log", N_("Log"), GDK_KEY_7, calor_log_view_new },
  [CALOR_VIEW_SOURCE] = { "source", N_("Source"), GDK_KEY_8, calor_source_view_new },
};

CalorView calor_view_find(const char *name)
{
  CalorView view = 0;

  while (view < CALOR_N_VIEWS && !g_str_equal(views[view].name, name))
    view++;
  return view;
}

/* A check for threading errors has no times, and a profile has no problems. */
static gboolean has_view(CalorResultPage *self, CalorView view)
{
  return view == CALOR_VIEW_SUMMARY || view == CALOR_VIEW_LOG
         || (view == CALOR_VIEW_PROBLEMS)
                == calor_profile_is_check(calor_session_get_profile(self->session));
}

static CalorViewTab *tab_of(CalorResultPage *self, GtkWidget *button)
{
  for (guint i = 0; i < self->tabs->len; i++) {
    if (((CalorViewTab *)self->tabs->pdata[i])->box == gtk_widget_get_parent(button))
      return self->tabs->pdata[i];
  }
  g_assert_not_reached();
}

static void visit_tab(CalorResultPage *self, const CalorViewTab *tab)
{
  CalorVisit visit = tab->shown;

  visit.selection = calor_session_get_selection(self->session);
  calor_result_page_visit(self, visit);
}

static void on_tab_toggled(GtkToggleButton *button, CalorResultPage *self)
{
  CalorViewTab *tab = tab_of(self, GTK_WIDGET(button));
  gboolean is_active = gtk_toggle_button_get_active(button);

  gtk_accessible_update_state(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_STATE_SELECTED, is_active, -1);
  calor_widget_set_css_class(tab->box, "current", is_active);
  if (is_active && tab != self->current)
    visit_tab(self, tab);
}

static CalorViewTab *find_tab_before(CalorResultPage *self)
{
  for (guint i = self->history.current; i-- > 0;) {
    if (self->history.visits[i].view != CALOR_VIEW_SOURCE)
      return self->tabs->pdata[self->history.visits[i].view];
  }
  return self->tabs->pdata[CALOR_VIEW_SUMMARY];
}

static void close_tab(CalorResultPage *self, CalorViewTab *tab)
{
  if (tab == self->current)
    visit_tab(self, find_tab_before(self));
  gtk_toggle_button_set_group(tab->button, NULL);
  gtk_box_remove(self->tab_box, tab->box);
  gtk_stack_remove(self->views, tab->content);
  g_ptr_array_remove(self->tabs, tab);
}

static void on_close_clicked(GtkWidget *button, CalorResultPage *self)
{
  close_tab(self, tab_of(self, button));
}

static CalorViewTab *add_tab(CalorResultPage *self, CalorView view)
{
  CalorViewTab *tab = g_new0(CalorViewTab, 1);

  tab->shown.view = view;
  tab->box = g_object_new(GTK_TYPE_BOX, "css-name", "viewtab", NULL);
  tab->button = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "accessible-role", GTK_ACCESSIBLE_ROLE_TAB,
                             "label", _(views[view].title), "focus-on-click", FALSE, NULL);
  if (self->tabs->len)
    gtk_toggle_button_set_group(tab->button, ((CalorViewTab *)self->tabs->pdata[0])->button);
  g_signal_connect(tab->button, "toggled", G_CALLBACK(on_tab_toggled), self);
  gtk_box_append(GTK_BOX(tab->box), GTK_WIDGET(tab->button));
  gtk_box_append(self->tab_box, tab->box);
  g_ptr_array_add(self->tabs, tab);
  return tab;
}

static void make_content(CalorResultPage *self, CalorViewTab *tab)
{
  tab->content = views[tab->shown.view].make(self->session);
  gtk_stack_add_child(self->views, tab->content);
}

static CalorViewTab *add_source_tab(CalorResultPage *self)
{
  CalorViewTab *tab = add_tab(self, CALOR_VIEW_SOURCE);
  GtkWidget *close = gtk_button_new_from_icon_name("window-close-symbolic");
  GtkLabel *label = GTK_LABEL(gtk_button_get_child(GTK_BUTTON(tab->button)));

  gtk_widget_set_tooltip_text(close, _("Close Source"));
  gtk_widget_set_valign(close, GTK_ALIGN_CENTER);
  gtk_accessible_update_property(GTK_ACCESSIBLE(close), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Close Source"), -1);
  g_signal_connect(close, "clicked", G_CALLBACK(on_close_clicked), self);
  gtk_box_append(GTK_BOX(tab->box), close);
  gtk_label_set_ellipsize(label, PANGO_ELLIPSIZE_MIDDLE);
  gtk_label_set_width_chars(label, 8);
  gtk_label_set_max_width_chars(label, 24);
  make_content(self, tab);
  g_object_bind_property(tab->content, "title", tab->button, "label", G_BINDING_DEFAULT);
  g_object_bind_property(tab->content, "title", tab->button, "tooltip-text", G_BINDING_DEFAULT);
  return tab;
}

static guint32 file_of(CalorResultPage *self, const CalorVisit *visit)
{
  CalorProfile *profile = calor_session_get_profile(self->session);
  guint32 file = visit->file;

  if (!file && visit->line)
    file = calor_profile_line_file(profile, visit->line);
  if (!file && visit->function)
    file = calor_profile_function(profile, visit->function)->file;
  return file;
}

/* There is one tab for each file, and one for each function that has none. */
static CalorViewTab *find_source_tab(CalorResultPage *self, const CalorVisit *visit)
{
  guint32 file = file_of(self, visit);

  for (guint i = CALOR_VIEW_SOURCE; i < self->tabs->len; i++) {
    CalorViewTab *tab = self->tabs->pdata[i];

    if (file == file_of(self, &tab->shown) && (file || tab->shown.function == visit->function))
      return tab;
  }
  return NULL;
}

/* A tab that is at this place already keeps its scroll position, unless `moves_source`. */
static CalorViewTab *prepare_tab(CalorResultPage *self, const CalorVisit *visit,
                                 gboolean moves_source)
{
  if (visit->view != CALOR_VIEW_SOURCE)
    return self->tabs->pdata[visit->view];

  CalorViewTab *tab = find_source_tab(self, visit) ?: add_source_tab(self);
  if (moves_source || tab->shown.function != visit->function || tab->shown.file != visit->file
      || tab->shown.line != visit->line)
    calor_source_view_show(CALOR_SOURCE_VIEW(tab->content), visit->function, visit->file,
                           visit->line);
  tab->shown = *visit;
  return tab;
}

static void show_timeline(CalorResultPage *self, gboolean is_shown)
{
  if (is_shown && !adw_bin_get_child(self->timeline_bin))
    adw_bin_set_child(self->timeline_bin, calor_timeline_view_new(self->session, TRUE));
  gtk_widget_set_visible(GTK_WIDGET(self->timeline_bin), is_shown);
}

static int least_width(GtkWidget *widget)
{
  int width;

  gtk_widget_measure(widget, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
  return width;
}

/* Tabs scroll only when each has its least width, so that gives their places before a layout. */
static gboolean scroll_to_current(GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
  CalorResultPage *self = CALOR_RESULT_PAGE(widget);
  int end = 0;

  for (GtkWidget *box = self->current->box; box; box = gtk_widget_get_prev_sibling(box))
    end += least_width(box);
  gtk_adjustment_clamp_page(self->tab_scroll, end - least_width(self->current->box), end);
  return G_SOURCE_REMOVE;
}

/* Not at once, as what scrolls during an allocation stays where it was. */
void calor_result_page_reveal_tab(CalorResultPage *self)
{
  if (self->current)
    gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll_to_current, NULL, NULL);
}

void calor_result_page_show_current(CalorResultPage *self)
{
  CalorVisit visit = *calor_history_current(&self->history);
  GtkWidget *widget = GTK_WIDGET(self);

  calor_trace("view-asked %s", views[visit.view].name);
  if (visit.selection.group.id)
    calor_session_select(self->session, visit.selection);
  self->current = prepare_tab(self, &visit, FALSE);
  if (!self->current->content)
    make_content(self, self->current);
  /* A view that was asked for has its tab, if only to say why it is empty. */
  gtk_widget_show(self->current->box);
  gtk_toggle_button_set_active(self->current->button, TRUE);
  calor_result_page_reveal_tab(self);
  gtk_stack_set_visible_child(self->views, self->current->content);
  show_timeline(self, views[visit.view].has_timeline);
  if (!gtk_widget_grab_focus(self->current->content))
    gtk_widget_child_focus(self->current->content, GTK_DIR_TAB_FORWARD);

  gtk_widget_action_set_enabled(widget, "result.back", calor_history_can_go(&self->history, -1));
  gtk_widget_action_set_enabled(widget, "result.forward", calor_history_can_go(&self->history, 1));
  gtk_widget_action_set_enabled(widget, "result.close-source", visit.view == CALOR_VIEW_SOURCE);
}

static void remember_selection(CalorResultPage *self)
{
  calor_history_current(&self->history)->selection = calor_session_get_selection(self->session);
}

void calor_result_page_visit(CalorResultPage *self, CalorVisit visit)
{
  if (!has_view(self, visit.view) && visit.view == CALOR_VIEW_PROBLEMS)
    calor_banner_show(self->search_banner, CALOR_BANNER_INFO,
                      _("This is a profile. The Threading Errors analysis finds problems."));
  if (!has_view(self, visit.view))
    visit = (CalorVisit){ has_view(self, CALOR_VIEW_PROBLEMS) ? CALOR_VIEW_PROBLEMS
                                                              : CALOR_VIEW_SUMMARY };
  remember_selection(self);
  calor_history_visit(&self->history, visit);
  calor_result_page_show_current(self);
}

static void on_open_source(CalorResultPage *self, guint function, guint file, guint line)
{
  CalorVisit visit = { CALOR_VIEW_SOURCE, calor_session_get_selection(self->session), function,
                       file, line };

  prepare_tab(self, &visit, TRUE);
  calor_result_page_visit(self, visit);
}

static void go(GtkWidget *widget, const char *name, GVariant *parameter)
{
  CalorResultPage *self = CALOR_RESULT_PAGE(widget);

  if (!self->session)
    return;
  remember_selection(self);
  calor_history_go(&self->history, g_str_equal(name, "result.back") ? -1 : 1);
  calor_result_page_show_current(self);
}

/* Of the selected function, or else of the hottest. */
static void open_first_source(CalorResultPage *self)
{
  CalorGroup group = calor_session_get_selection(self->session).group;

  if (group.id && group.grouping == CALOR_BY_FUNCTION
      && !calor_profile_function(calor_session_get_profile(self->session), group.id)->is_stand_in)
    calor_session_open_source(self->session, group.id, 0, 0);
  else
    calor_result_page_show(self, views[CALOR_VIEW_SOURCE].name, NULL);
}

static void show_view(GtkWidget *widget, const char *name, GVariant *view_name)
{
  CalorResultPage *self = CALOR_RESULT_PAGE(widget);
  CalorView view = calor_view_find(g_variant_get_string(view_name, NULL));
  guint index = view;

  /* Asked for again, it goes on to the next source tab. */
  if (view == CALOR_VIEW_SOURCE && g_ptr_array_find(self->tabs, self->current, &index))
    index = index >= view && index + 1 < self->tabs->len ? index + 1 : view;
  if (index < self->tabs->len)
    visit_tab(self, self->tabs->pdata[index]);
  else if (self->session)
    open_first_source(self);
}

static void show_bottom_up(GtkWidget *widget, const char *name, GVariant *target)
{
  CalorResultPage *self = CALOR_RESULT_PAGE(widget);
  CalorCondition selection = { 0 };
  CalorMetric metric;

  g_variant_get(target, "(uuu)", &selection.group.grouping, &selection.group.id, &metric);
  calor_result_page_visit(self, (CalorVisit){ CALOR_VIEW_BOTTOM_UP, selection });
  calor_session_select(self->session, selection);
  calor_bottom_up_view_show(CALOR_BOTTOM_UP_VIEW(self->current->content), selection.group.grouping,
                            metric);
}

static void show_source(GtkWidget *widget, const char *name, GVariant *target)
{
  CalorSession *session = CALOR_RESULT_PAGE(widget)->session;
  guint32 function, line, metric;

  g_variant_get(target, "(uuu)", &function, &line, &metric);
  calor_session_set_metric(session, metric);
  calor_session_select(session, (CalorCondition){ { CALOR_BY_FUNCTION, function } });
  calor_session_open_source(session, function, 0, line);
}

static void show_caller_callee(GtkWidget *widget, const char *name, GVariant *function)
{
  CalorCondition selection = { .group = { CALOR_BY_FUNCTION, g_variant_get_uint32(function) },
                               .with_callees = TRUE };

  calor_result_page_visit(CALOR_RESULT_PAGE(widget),
                          (CalorVisit){ CALOR_VIEW_CALLER_CALLEE, selection });
}

static void close_source(GtkWidget *widget, const char *name, GVariant *parameter)
{
  CalorResultPage *self = CALOR_RESULT_PAGE(widget);

  if (self->current && self->current->shown.view == CALOR_VIEW_SOURCE)
    close_tab(self, self->current);
}

void calor_result_page_install_view_actions(GtkWidgetClass *class)
{
  gtk_widget_class_install_action(class, "result.back", NULL, go);
  gtk_widget_class_install_action(class, "result.forward", NULL, go);
  gtk_widget_class_install_action(class, "result.show-view", "s", show_view);
  /* A grouping, a group of it or 0 for the first, and the metric to sort by. */
  gtk_widget_class_install_action(class, "result.show-bottom-up", "(uuu)", show_bottom_up);
  /* A function, a line or 0 for the hottest, and the metric to show. */
  gtk_widget_class_install_action(class, "result.show-source", "(uuu)", show_source);
  gtk_widget_class_install_action(class, "result.show-caller-callee", "u", show_caller_callee);
  gtk_widget_class_install_action(class, "result.close-source", NULL, close_source);
}

void calor_result_page_make_tabs(CalorResultPage *self)
{
  GtkEventController *keys = gtk_shortcut_controller_new();

  for (CalorView view = 0; view < CALOR_N_VIEWS; view++) {
    if (view != CALOR_VIEW_SOURCE)
      gtk_widget_set_visible(add_tab(self, view)->box, has_view(self, view));
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys),
        gtk_shortcut_new_with_arguments(gtk_keyval_trigger_new(views[view].key, GDK_ALT_MASK),
                                        gtk_named_action_new("result.show-view"), "s",
                                        views[view].name));
  }
  gtk_widget_set_visible(
      ((CalorViewTab *)self->tabs->pdata[CALOR_VIEW_RANKS])->box,
      has_view(self, CALOR_VIEW_RANKS)
          && calor_profile_has_grouping(calor_session_get_profile(self->session), CALOR_BY_RANK));
  if (has_view(self, CALOR_VIEW_PROBLEMS))
    calor_history_current(&self->history)->view = CALOR_VIEW_PROBLEMS;
  gtk_shortcut_controller_set_scope(GTK_SHORTCUT_CONTROLLER(keys), GTK_SHORTCUT_SCOPE_MANAGED);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
  g_signal_connect_object(self->session, "open-source", G_CALLBACK(on_open_source), self,
                          G_CONNECT_SWAPPED);
}
