#include "welcome-page.h"

#include "project-file.h"
#include "result-name.h"
#include "settings.h"
#include "widgets.h"

enum {
  MAX_RECENT_ROWS = 5
};

struct _CalorWelcomePage {
  AdwBin parent_instance;
  GtkWidget *recent, *new_project;
  GtkListBox *recent_list;
};

G_DEFINE_FINAL_TYPE(CalorWelcomePage, calor_welcome_page, ADW_TYPE_BIN)

static GtkWidget *build_row(const char *path, gboolean is_project)
{
  g_autofree char *name = calor_result_short_name(path);
  g_autofree char *place = calor_result_place(path);
  g_autofree char *title = g_markup_escape_text(name, -1);
  g_autofree char *subtitle = g_markup_escape_text(place, -1);
  GtkWidget *row =
      g_object_new(ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle, "title-lines", 1,
                   "subtitle-lines", 1, "activatable", TRUE, "icon-name",
                   is_project ? "folder-symbolic" : CALOR_APP_ID "-symbolic", NULL);

  gtk_actionable_set_action_target(GTK_ACTIONABLE(row), "s", path);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.open");
  return row;
}

static void list_recent_items(CalorWelcomePage *self)
{
  g_auto(GStrv) paths = g_settings_get_strv(calor_settings_get(), "recent-items");
  guint n_rows = 0;

  calor_list_box_clear(self->recent_list);
  for (char **path = paths; *path && n_rows < MAX_RECENT_ROWS; path++) {
    gboolean is_project = calor_project_file_exists(*path);

    if (is_project || calor_result_exists(*path)) {
      gtk_list_box_append(self->recent_list, build_row(*path, is_project));
      n_rows++;
    }
  }
  gtk_widget_set_visible(self->recent, n_rows > 0);
}

static gboolean calor_welcome_page_grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(CALOR_WELCOME_PAGE(widget)->new_project);
}

static void calor_welcome_page_map(GtkWidget *widget)
{
  list_recent_items(CALOR_WELCOME_PAGE(widget));
  GTK_WIDGET_CLASS(calor_welcome_page_parent_class)->map(widget);
}

static void calor_welcome_page_class_init(CalorWelcomePageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  widget_class->grab_focus = calor_welcome_page_grab_focus;
  widget_class->map = calor_welcome_page_map;
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/welcome-page.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorWelcomePage, new_project);
  gtk_widget_class_bind_template_child(widget_class, CalorWelcomePage, recent);
  gtk_widget_class_bind_template_child(widget_class, CalorWelcomePage, recent_list);
}

static void calor_welcome_page_init(CalorWelcomePage *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
