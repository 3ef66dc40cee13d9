#include "application.h"

#include "click-guard.h"
#include "settings.h"
#include "window.h"

#include <glib/gi18n.h>
#include <gtksourceview/gtksource.h>

void calor_start_request_clear(CalorStartRequest *request)
{
  g_strfreev(request->paths);
  g_free(request->view);
  g_free(request->function);
}

static void load_style_sheets(void)
{
  static const char *const sheets[] = {
    "/org/calor/Calor/shell.css",
    "/org/calor/Calor/views.css",
    "/org/calor/Calor/canvas.css",
    "/org/calor/Calor/problems.css",
  };

  for (guint i = 0; i < G_N_ELEMENTS(sheets); i++) {
    g_autoptr(GtkCssProvider) provider = gtk_css_provider_new();

    gtk_css_provider_load_from_resource(provider, sheets[i]);
    gtk_style_context_add_provider_for_display(gdk_display_get_default(),
                                               GTK_STYLE_PROVIDER(provider),
                                               GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  }
}

static void apply_style(GSettings *settings)
{
  g_autofree char *style = g_settings_get_string(settings, "style");

  adw_style_manager_set_color_scheme(adw_style_manager_get_default(),
                                     g_str_equal(style, "dark")    ? ADW_COLOR_SCHEME_FORCE_DARK
                                     : g_str_equal(style, "light") ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                                   : ADW_COLOR_SCHEME_DEFAULT);
}

static void about_action(GSimpleAction *action, GVariant *unused, gpointer application)
{
  adw_show_about_window(gtk_application_get_active_window(application), "application-name", "Calor",
                        "application-icon", CALOR_APP_ID, "version", CALOR_VERSION, "comments",
                        _("Finds where a program spends its time, down to the line and the "
                          "instruction, and whether a change made it faster."),
                        "license-type", GTK_LICENSE_GPL_3_0, NULL);
}

static void on_startup(GApplication *application)
{
  static const GActionEntry actions[] = { { "about", about_action } };
  GSettings *settings = calor_settings_get();
  g_autoptr(GAction) style = g_settings_create_action(settings, "style");

  gtk_source_init();
  calor_click_guard_install();
  load_style_sheets();
  /* Lines of code would stand between pixels, where GTK cuts the tops off their letters. */
  g_object_set(gtk_settings_get_default(), "gtk-hint-font-metrics", TRUE, NULL);
  g_signal_connect(settings, "changed::style", G_CALLBACK(apply_style), NULL);
  apply_style(settings);
  gtk_window_set_default_icon_name(CALOR_APP_ID);
  g_action_map_add_action(G_ACTION_MAP(application), style);
  g_action_map_add_action_entries(G_ACTION_MAP(application), actions, G_N_ELEMENTS(actions),
                                  application);
}

static void on_activate(GtkApplication *application, const CalorStartRequest *request)
{
  CalorWindow *window = calor_window_new(application);

  if (request->paths)
    calor_window_open(window, (const char *const *)request->paths, request->view,
                      request->function);
  else
    calor_window_restore(window);
  gtk_window_present(GTK_WINDOW(window));
}

GApplication *calor_application_new(const CalorStartRequest *request)
{
  AdwApplication *application = adw_application_new(CALOR_APP_ID, G_APPLICATION_NON_UNIQUE);

  g_signal_connect_after(application, "startup", G_CALLBACK(on_startup), NULL);
  g_signal_connect(application, "activate", G_CALLBACK(on_activate), (gpointer)request);
  return G_APPLICATION(application);
}
