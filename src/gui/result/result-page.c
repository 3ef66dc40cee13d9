#include "result-page-private.h"

#include "filter-bar.h"
#include "problems-view.h"
#include "trace.h"
#include "tree.h"
#include "wording.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE(CalorResultPage, calor_result_page, ADW_TYPE_BIN)

typedef struct {
  CalorProfile *profile;
  char *name; /* NULL for the hottest function that has code */
  CalorView view;
  CalorMetric metric;
} FindRequest;

typedef struct {
  char *name;
  CalorView view;
  guint32 function; /* 0 when there is none */
} Found;

static void find_request_free(gpointer data)
{
  FindRequest *request = data;

  calor_profile_unref(request->profile);
  g_free(request->name);
  g_free(request);
}

static void found_free(gpointer data)
{
  g_free(((Found *)data)->name);
  g_free(data);
}

static gboolean holds_id(GArray *ids, guint32 id)
{
  for (guint i = 0; i < ids->len; i++) {
    if (g_array_index(ids, guint32, i) == id)
      return TRUE;
  }
  return FALSE;
}

/* Of these functions, or of all when `ids` is NULL. */
static guint32 find_hottest(CalorProfile *profile, CalorMetric metric, GArray *ids)
{
  const CalorGrouping grouping = CALOR_BY_FUNCTION;
  g_autoptr(CalorFilter) filter = calor_filter_new();
  filter->metric = metric;
  /* What waits or does I/O is a library's function, whose code says nothing. */
  if (!ids && calor_metric_info(metric)->family & (CALOR_METRICS_WAITS | CALOR_METRICS_IO))
    filter->call_stack_mode = CALOR_STACKS_USER_ONLY;

  g_autoptr(CalorTree) tree = calor_query_bottom_up(profile, filter, &grouping, 1, FALSE);
  GPtrArray *rows = calor_row_children(calor_tree_root(tree));

  for (guint i = 0; i < rows->len; i++) {
    guint32 id = calor_row_group(rows->pdata[i]).id;

    if (ids ? holds_id(ids, id) : !calor_profile_function(profile, id)->is_stand_in)
      return id;
  }
  return ids && ids->len ? g_array_index(ids, guint32, 0) : 0;
}

static gpointer find_function(gpointer input, GCancellable *cancellable, GError **error)
{
  FindRequest *request = input;
  g_autoptr(GArray) ids =
      request->name ? calor_groups_find(request->profile, CALOR_BY_FUNCTION, request->name) : NULL;
  Found found = { g_strdup(request->name), request->view,
                  find_hottest(request->profile, request->metric, ids) };

  return g_memdup2(&found, sizeof found);
}

static void on_function_found(gpointer owner, gpointer output, const GError *error)
{
  CalorResultPage *self = owner;
  Found *found = output;
  CalorVisit visit = { found->view, { .group = { CALOR_BY_FUNCTION, found->function } } };

  if (found->view == CALOR_VIEW_SOURCE) {
    visit.function = found->function;
    visit.view = found->function ? CALOR_VIEW_SOURCE : CALOR_VIEW_BOTTOM_UP;
  }
  if (!found->function && found->name) {
    g_autofree char *text = g_strdup_printf(
        _("No function called “%s” was sampled. Search for a part of its name in Bottom-up."),
        found->name);

    calor_banner_show(self->search_banner, CALOR_BANNER_WARNING, text);
  }
  calor_result_page_visit(self, visit);
  found_free(found);
}

static const CalorWorkerClass find_job_class = { find_function, on_function_found,
                                                 find_request_free, found_free };

void calor_result_page_show(CalorResultPage *self, const char *view_name, const char *function)
{
  CalorView view = view_name ? calor_view_find(view_name) : CALOR_VIEW_BOTTOM_UP;

  g_return_if_fail(view != CALOR_N_VIEWS);
  if (!view_name && !function)
    return;
  if (!self->session) {
    g_free(self->wanted_view);
    g_free(self->wanted_function);
    self->wanted_view = g_strdup(view_name);
    self->wanted_function = g_strdup(function);
  } else if (calor_profile_is_check(calor_session_get_profile(self->session))) {
    calor_result_page_visit(self, (CalorVisit){ view });
    if (function && CALOR_IS_PROBLEMS_VIEW(self->current->content))
      calor_problems_view_search(CALOR_PROBLEMS_VIEW(self->current->content), function);
  } else if (function || view == CALOR_VIEW_SOURCE) {
    FindRequest request = { calor_profile_ref(calor_session_get_profile(self->session)),
                            g_strdup(function), view, calor_session_get_metric(self->session) };

    calor_worker_start(self->find_job, g_memdup2(&request, sizeof request));
  } else {
    calor_result_page_visit(self, (CalorVisit){ view, calor_session_get_selection(self->session) });
  }
}

gboolean calor_result_page_is_view(const char *name)
{
  return calor_view_find(name) != CALOR_N_VIEWS;
}

static gpointer open_profile(gpointer dirs, GCancellable *cancellable, GError **error)
{
  return calor_profile_open(dirs, cancellable, error);
}

static void show_error(CalorResultPage *self, const char *title, const char *message)
{
  g_autofree char *text = calor_sentence_new(message);

  adw_status_page_set_title(self->error_page, title);
  gtk_label_set_text(self->error_label, text);
  gtk_stack_set_visible_child_name(self->states, "error");
}

static void on_loaded(gpointer owner, gpointer output, const GError *error)
{
  CalorResultPage *self = owner;
  g_autoptr(CalorProfile) profile = output;

  if (!profile) {
    show_error(self, self->dirs[1] ? _("Cannot Compare the Results") : _("Cannot Open the Result"),
               error->message);
    return;
  }
  calor_trace("loaded");
  self->session = calor_session_new(profile);
  if (!calor_profile_is_check(profile))
    adw_bin_set_child(self->filter_bin, calor_filter_bar_new(self->session));
  calor_result_page_make_tabs(self);
  calor_result_page_show_notices(self);
  gtk_stack_set_visible_child_name(self->states, "content");
  if (self->wanted_view || self->wanted_function)
    calor_result_page_show(self, self->wanted_view, self->wanted_function);
  else
    calor_result_page_show_current(self);
}

static const CalorWorkerClass load_job_class = { open_profile, on_loaded,
                                                 (GDestroyNotify)g_strfreev,
                                                 (GDestroyNotify)calor_profile_unref };

static void load(CalorResultPage *self)
{
  gtk_stack_set_visible_child_name(self->states, "loading");
  calor_worker_start(self->load_job, g_strdupv(self->dirs));
}

static void on_cancel_clicked(CalorResultPage *self)
{
  calor_worker_cancel(self->load_job);
  show_error(self, _("Opening Was Cancelled"), _("Nothing was changed."));
}

GtkWidget *calor_result_page_new(const char *const *result_dirs)
{
  CalorResultPage *self = g_object_new(CALOR_TYPE_RESULT_PAGE, NULL);

  self->dirs = g_strdupv((char **)result_dirs);
  if (g_strv_length(self->dirs) == 2) {
    const char *swapped[] = { result_dirs[1], result_dirs[0] };

    gtk_actionable_set_action_target_value(GTK_ACTIONABLE(self->swap_button),
                                           g_variant_new_strv(swapped, 2));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(self->swap_button), "win.compare");
    gtk_widget_show(self->swap_button);
  }
  load(self);
  return GTK_WIDGET(self);
}

CalorSession *calor_result_page_get_session(CalorResultPage *self)
{
  return self->session;
}

/* The bar has the same actions, but is not above the focus. */
static void ask_filter_bar(GtkWidget *widget, const char *name, GVariant *parameter)
{
  CalorResultPage *self = CALOR_RESULT_PAGE(widget);

  if (adw_bin_get_child(self->filter_bin))
    gtk_widget_activate_action(
        adw_bin_get_child(self->filter_bin),
        g_str_equal(name, "result.clear-filter") ? "filter.clear" : "filter.next-metric", NULL);
}

static void on_side_button_pressed(GtkGestureSingle *click, int n_presses, double x, double y,
                                   GtkWidget *self)
{
  const guint back = 8, forward = 9;
  guint button = gtk_gesture_single_get_current_button(click);

  if (button == back || button == forward)
    gtk_widget_activate_action(self, button == back ? "result.back" : "result.forward", NULL);
  gtk_gesture_set_state(GTK_GESTURE(click), GTK_EVENT_SEQUENCE_DENIED);
}

static void calor_result_page_realize(GtkWidget *widget)
{
  GTK_WIDGET_CLASS(calor_result_page_parent_class)->realize(widget);
  calor_trace_watch(widget);
}

static void calor_result_page_dispose(GObject *object)
{
  CalorResultPage *self = CALOR_RESULT_PAGE(object);

  g_clear_pointer(&self->load_job, calor_worker_free);
  g_clear_pointer(&self->find_job, calor_worker_free);
  G_OBJECT_CLASS(calor_result_page_parent_class)->dispose(object);
}

static void calor_result_page_finalize(GObject *object)
{
  CalorResultPage *self = CALOR_RESULT_PAGE(object);

  g_strfreev(self->dirs);
  g_free(self->wanted_view);
  g_free(self->wanted_function);
  g_ptr_array_unref(self->tabs);
  g_clear_object(&self->session);
  G_OBJECT_CLASS(calor_result_page_parent_class)->finalize(object);
}

static void calor_result_page_class_init(CalorResultPageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_result_page_dispose;
  G_OBJECT_CLASS(class)->finalize = calor_result_page_finalize;
  widget_class->realize = calor_result_page_realize;

  g_type_ensure(CALOR_TYPE_BANNER);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/result-page.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorResultPage, states);
  gtk_widget_class_bind_template_child(widget_class, CalorResultPage, views);
  gtk_widget_class_bind_template_child(widget_class, CalorResultPage, error_page);
  gtk_widget_class_bind_template_child(widget_class, CalorResultPage, error_label);
  gtk_widget_class_bind_template_child(widget_class, CalorResultPage, tab_box);
  gtk_widget_class_bind_template_child(widget_class, CalorResultPage, tab_scroll);
  gtk_widget_class_bind_template_child(widget_class, CalorResultPage, swap_button);
  gtk_widget_class_bind_template_child(widget_class, CalorResultPage, check_button);
  gtk_widget_class_bind_template_child(widget_class, CalorResultPage, offer_banner);
  gtk_widget_class_bind_template_child(widget_class, CalorResultPage, failure_banner);
  gtk_widget_class_bind_template_child(widget_class, CalorResultPage, warning_banner);
  gtk_widget_class_bind_template_child(widget_class, CalorResultPage, search_banner);
  gtk_widget_class_bind_template_child(widget_class, CalorResultPage, paned);
  gtk_widget_class_bind_template_child(widget_class, CalorResultPage, timeline_bin);
  gtk_widget_class_bind_template_child(widget_class, CalorResultPage, filter_bin);
  gtk_widget_class_bind_template_callback(widget_class, calor_result_page_reveal_tab);
  gtk_widget_class_bind_template_callback(widget_class, load);
  gtk_widget_class_bind_template_callback(widget_class, on_cancel_clicked);
  gtk_widget_class_bind_template_callback(widget_class, on_side_button_pressed);
  gtk_widget_class_install_action(widget_class, "result.clear-filter", NULL, ask_filter_bar);
  gtk_widget_class_install_action(widget_class, "result.next-metric", NULL, ask_filter_bar);
  calor_result_page_install_view_actions(widget_class);
}

static void calor_result_page_init(CalorResultPage *self)
{
  self->load_job = calor_worker_new(&load_job_class, self);
  self->find_job = calor_worker_new(&find_job_class, self);
  self->tabs = g_ptr_array_new_with_free_func(g_free);
  gtk_widget_init_template(GTK_WIDGET(self));
  calor_banner_set_dismissable(self->offer_banner, TRUE);
  calor_banner_set_dismissable(self->failure_banner, TRUE);
  calor_banner_set_dismissable(self->warning_banner, TRUE);
  calor_banner_set_dismissable(self->search_banner, TRUE);
}
