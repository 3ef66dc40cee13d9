#include "window-private.h"

#include "dialogs.h"
#include "result-name.h"
#include "settings.h"
#include "welcome-page.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE(CalorWindow, calor_window, ADW_TYPE_APPLICATION_WINDOW)

GtkWidget *calor_window_nth_tab(CalorWindow *self, int position)
{
  if (position >= adw_tab_view_get_n_pages(self->tabs))
    return NULL;
  return adw_tab_page_get_child(adw_tab_view_get_nth_page(self->tabs, position));
}

GtkWidget *calor_window_current_tab(CalorWindow *self)
{
  AdwTabPage *page = adw_tab_view_get_selected_page(self->tabs);

  return page ? adw_tab_page_get_child(page) : NULL;
}

CalorResultTab *calor_window_current_results(CalorWindow *self)
{
  GtkWidget *tab = calor_window_current_tab(self);

  return CALOR_IS_RESULT_TAB(tab) ? CALOR_RESULT_TAB(tab) : NULL;
}

CalorProject *calor_window_current_project(CalorWindow *self)
{
  GtkWidget *tab = calor_window_current_tab(self);

  if (CALOR_IS_RESULT_TAB(tab))
    return calor_workspace_find_owner(self->workspace,
                                      calor_result_tab_get_dirs(CALOR_RESULT_TAB(tab))[0]);
  return tab ? calor_configure_page_get_project(CALOR_CONFIGURE_PAGE(tab)) : NULL;
}

static char *name_results(const char *const *dirs)
{
  guint n_dirs = g_strv_length((char **)dirs);
  g_autofree char *first = calor_result_short_name(dirs[0]);
  g_autofree char *last = calor_result_short_name(dirs[n_dirs - 1]);

  if (n_dirs == 1)
    return g_steal_pointer(&first);
  if (n_dirs == 2)
    return g_strdup_printf(_("%s vs %s"), first, last);
  return g_strdup_printf(_("%s to %s (%u results)"), first, last, n_dirs);
}

static void label_tab(AdwTabPage *page, const char *title, const char *icon_name, const char *place)
{
  g_autoptr(GIcon) icon = g_themed_icon_new(icon_name);
  g_autofree char *tooltip = g_markup_escape_text(place, -1);

  adw_tab_page_set_title(page, title);
  adw_tab_page_set_icon(page, icon);
  adw_tab_page_set_tooltip(page, tooltip);
}

static void update_tab(CalorWindow *self, GtkWidget *child)
{
  AdwTabPage *page = adw_tab_view_get_page(self->tabs, child);

  if (CALOR_IS_CONFIGURE_PAGE(child)) {
    CalorProject *project = calor_configure_page_get_project(CALOR_CONFIGURE_PAGE(child));

    label_tab(page, _("Configure Analysis"), "emblem-system-symbolic",
              calor_project_get_dir(project));
    return;
  }

  if (adw_tab_page_get_selected(page))
    adw_tab_page_set_needs_attention(page, FALSE);

  CalorResultTab *tab = CALOR_RESULT_TAB(child);
  const char *const *dirs = calor_result_tab_get_dirs(tab);
  g_autofree char *title = name_results(dirs);
  g_autofree char *places = g_strjoinv("\n", (char **)dirs);
  if (calor_result_tab_has_failed(tab))
    label_tab(page, _("Failed Run"), "dialog-error-symbolic", "");
  else if (calor_result_tab_get_batch(tab))
    label_tab(page, title, "network-server-symbolic", places);
  else if (calor_result_tab_is_running(tab))
    label_tab(page, title, "media-record-symbolic", places);
  else
    label_tab(page, title, dirs[1] ? "view-dual-symbolic" : CALOR_APP_ID "-symbolic", places);
}

static void update_title(CalorWindow *self)
{
  AdwTabPage *page = adw_tab_view_get_selected_page(self->tabs);
  CalorProject *project = calor_window_current_project(self);
  CalorResultTab *results = calor_window_current_results(self);
  g_autofree char *place = project   ? g_strdup(calor_project_get_name(project))
                           : results ? calor_result_place(calor_result_tab_get_dirs(results)[0])
                                     : NULL;
  const char *name = page ? adw_tab_page_get_title(page) : "Calor";
  g_autofree char *title = g_strjoin(" – ", name, place, "Calor", NULL);

  adw_window_title_set_title(self->title, name);
  adw_window_title_set_subtitle(self->title, place);
  gtk_window_set_title(GTK_WINDOW(self), title);
}

/* In a narrow window it lies over the tabs, so there it shows only until something is chosen. */
static void place_navigator(CalorWindow *self)
{
  adw_flap_set_reveal_flap(self->flap, self->wants_navigator && !adw_flap_get_folded(self->flap));
}

static void on_navigator_toggled(CalorWindow *self)
{
  if (!adw_flap_get_folded(self->flap))
    self->wants_navigator = adw_flap_get_reveal_flap(self->flap);
}

static void update_navigator(CalorWindow *self)
{
  CalorProject *project = calor_window_current_project(self);
  CalorResultTab *results = calor_window_current_results(self);
  const char *const *dirs = results ? calor_result_tab_get_dirs(results) : NULL;
  const char *project_dir = project ? calor_project_get_dir(project) : NULL;
  g_autofree char *last = g_settings_get_string(calor_settings_get(), "last-project");
  /* A result that is all there is to list has the whole width. */
  gboolean has_choice = calor_workspace_get_projects(self->workspace)->len > 0
                        || calor_workspace_get_other_results(self->workspace)->len
                               > (dirs ? g_strv_length((char **)dirs) : 0);

  calor_navigator_set_current(self->navigator, !dirs ? project_dir : dirs[1] ? NULL : dirs[0]);
  if (has_choice && !self->has_offered_navigator) {
    self->has_offered_navigator = TRUE;
    self->wants_navigator = g_settings_get_boolean(calor_settings_get(), "show-navigator");
    place_navigator(self);
  }
  if (project_dir && !g_str_equal(project_dir, last))
    g_settings_set_string(calor_settings_get(), "last-project", project_dir);
}

void calor_window_update(CalorWindow *self)
{
  GtkWidget *tab;

  if (!self->workspace)
    return;
  for (int i = 0; (tab = calor_window_nth_tab(self, i)); i++)
    update_tab(self, tab);
  gtk_stack_set_visible_child(self->stack,
                              calor_window_current_tab(self) ? self->tab_box : self->welcome_page);
  update_title(self);
  update_navigator(self);
  calor_window_update_actions(self);
}

void calor_window_select_tab(CalorWindow *self, GtkWidget *child)
{
  adw_tab_view_set_selected_page(self->tabs, adw_tab_view_get_page(self->tabs, child));
  place_navigator(self);
  gtk_widget_grab_focus(child);
}

void calor_window_append_tab(CalorWindow *self, GtkWidget *child)
{
  adw_tab_view_append(self->tabs, child);
  if (CALOR_IS_RESULT_TAB(child))
    g_signal_connect_object(child, "changed", G_CALLBACK(calor_window_update), self,
                            G_CONNECT_SWAPPED);
  update_tab(self, child);
}

void calor_window_add_tab(CalorWindow *self, GtkWidget *child)
{
  calor_window_append_tab(self, child);
  calor_window_select_tab(self, child);
}

void calor_window_close_tab(CalorWindow *self, GtkWidget *child)
{
  adw_tab_view_close_page(self->tabs, adw_tab_view_get_page(self->tabs, child));
}

static gboolean on_close_page(CalorWindow *self, AdwTabPage *page)
{
  CalorResultTab *running = calor_window_running_tab(self);
  gboolean is_running = adw_tab_page_get_child(page) == (GtkWidget *)running;

  adw_tab_view_close_page_finish(self->tabs, page, !is_running);
  if (is_running)
    calor_window_close_running(self, running, FALSE);
  return GDK_EVENT_STOP;
}

static gboolean on_drop(CalorWindow *self, const GValue *value)
{
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

  for (GSList *file = g_value_get_boxed(value); file; file = file->next) {
    if (!g_file_peek_path(file->data)) {
      calor_show_toast(GTK_WIDGET(self), _("Copy it to this machine first"));
      return FALSE;
    }
    g_strv_builder_add(builder, g_file_peek_path(file->data));
  }

  g_auto(GStrv) paths = g_strv_builder_end(builder);
  if (paths[0])
    calor_window_open_chosen(self, (const char *const *)paths);
  return paths[0] != NULL;
}

static void save_state(CalorWindow *self)
{
  GSettings *settings = calor_settings_get();
  int width, height;

  gtk_window_get_default_size(GTK_WINDOW(self), &width, &height);
  g_settings_set_int(settings, "window-width", width);
  g_settings_set_int(settings, "window-height", height);
  g_settings_set_boolean(settings, "window-maximized", gtk_window_is_maximized(GTK_WINDOW(self)));
  if (self->has_offered_navigator)
    g_settings_set_boolean(settings, "show-navigator", self->wants_navigator);
}

static void restore_state(CalorWindow *self)
{
  GSettings *settings = calor_settings_get();

  gtk_window_set_default_size(GTK_WINDOW(self), g_settings_get_int(settings, "window-width"),
                              g_settings_get_int(settings, "window-height"));
  if (g_settings_get_boolean(settings, "window-maximized"))
    gtk_window_maximize(GTK_WINDOW(self));
}

static gboolean calor_window_close_request(GtkWindow *window)
{
  CalorWindow *self = CALOR_WINDOW(window);
  CalorResultTab *running = calor_window_running_tab(self);

  if (running) {
    calor_window_close_running(self, running, TRUE);
    return GDK_EVENT_STOP;
  }
  if (calor_window_refuse_while_saving(self))
    return GDK_EVENT_STOP;
  save_state(self);
  return GTK_WINDOW_CLASS(calor_window_parent_class)->close_request(window);
}

CalorWindow *calor_window_new(GtkApplication *application)
{
  return g_object_new(CALOR_TYPE_WINDOW, "application", application, NULL);
}

static void calor_window_dispose(GObject *object)
{
  CalorWindow *self = CALOR_WINDOW(object);

  calor_window_cancel_saving(self);
  g_clear_object(&self->workspace);
  g_clear_pointer(&self->followed_jobs, g_hash_table_unref);
  G_OBJECT_CLASS(calor_window_parent_class)->dispose(object);
}

static void calor_window_class_init(CalorWindowClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_window_dispose;
  GTK_WINDOW_CLASS(class)->close_request = calor_window_close_request;
  calor_window_install_actions(widget_class);

  g_type_ensure(CALOR_TYPE_NAVIGATOR);
  g_type_ensure(CALOR_TYPE_WELCOME_PAGE);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/window.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorWindow, title);
  gtk_widget_class_bind_template_child(widget_class, CalorWindow, toasts);
  gtk_widget_class_bind_template_child(widget_class, CalorWindow, flap);
  gtk_widget_class_bind_template_child(widget_class, CalorWindow, navigator);
  gtk_widget_class_bind_template_child(widget_class, CalorWindow, stack);
  gtk_widget_class_bind_template_child(widget_class, CalorWindow, welcome_page);
  gtk_widget_class_bind_template_child(widget_class, CalorWindow, tab_box);
  gtk_widget_class_bind_template_child(widget_class, CalorWindow, tabs);
  gtk_widget_class_bind_template_child(widget_class, CalorWindow, run_again_button);
  gtk_widget_class_bind_template_child(widget_class, CalorWindow, output_button);
  gtk_widget_class_bind_template_callback(widget_class, calor_window_update);
  gtk_widget_class_bind_template_callback(widget_class, on_close_page);
  gtk_widget_class_bind_template_callback(widget_class, on_navigator_toggled);
  gtk_widget_class_bind_template_callback(widget_class, place_navigator);
}

static void calor_window_init(CalorWindow *self)
{
  GtkDropTarget *drop = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  gtk_widget_init_template(GTK_WIDGET(self));
  /* The others are for the views. */
  adw_tab_view_set_shortcuts(self->tabs, ADW_TAB_VIEW_SHORTCUT_CONTROL_TAB
                                             | ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_TAB
                                             | ADW_TAB_VIEW_SHORTCUT_CONTROL_PAGE_UP
                                             | ADW_TAB_VIEW_SHORTCUT_CONTROL_PAGE_DOWN);
  g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), self);
  gtk_widget_add_controller(GTK_WIDGET(self->toasts), GTK_EVENT_CONTROLLER(drop));
  restore_state(self);

  self->workspace = calor_workspace_new();
  g_signal_connect_object(self->workspace, "changed", G_CALLBACK(calor_window_update), self,
                          G_CONNECT_SWAPPED);
  self->followed_jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_signal_connect_object(self->workspace, "changed", G_CALLBACK(calor_window_follow_jobs), self,
                          G_CONNECT_SWAPPED);
  calor_navigator_set_workspace(self->navigator, self->workspace);
  calor_window_update(self);
}
