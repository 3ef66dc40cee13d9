#include "host-list.h"

#include "host-probe.h"
#include "worker.h"

#include <glib/gi18n.h>

struct _CalorHostList {
  AdwBin parent_instance;
  CalorWorker *job;
};

G_DEFINE_FINAL_TYPE(CalorHostList, calor_host_list, ADW_TYPE_BIN)

static gpointer probe(gpointer input, GCancellable *cancellable, GError **error)
{
  GPtrArray *remedies = g_ptr_array_new_with_free_func(g_free);

  for (guint i = 0; i < CALOR_N_ABILITIES; i++)
    g_ptr_array_add(remedies, calor_ability_find_remedy(i));
  return remedies;
}

static GtkWidget *build_row(const char *title, const char *remedy)
{
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 8, NULL);
  GtkWidget *icon =
      gtk_image_new_from_icon_name(remedy ? "changes-prevent-symbolic" : "emblem-ok-symbolic");

  gtk_widget_add_css_class(icon, remedy ? "dim-label" : "success");
  gtk_accessible_update_property(GTK_ACCESSIBLE(icon), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 remedy ? _("Locked") : _("Available"), -1);
  gtk_grid_attach(grid, icon, 0, 0, 1, 1);
  gtk_grid_attach(grid,
                  g_object_new(GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "wrap", TRUE, NULL),
                  1, 0, 1, 1);
  if (remedy)
    gtk_grid_attach(grid,
                    g_object_new(GTK_TYPE_LABEL, "label", remedy, "xalign", 0.0, "wrap", TRUE,
                                 "selectable", TRUE, "css-classes",
                                 (const char *[]){ "caption", "dim-label", NULL }, NULL),
                    1, 1, 1, 1);
  return GTK_WIDGET(grid);
}

static void on_probed(gpointer owner, gpointer output, const GError *error)
{
  g_autoptr(GPtrArray) remedies = output;
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 6);

  for (guint i = 0; i < CALOR_N_ABILITIES; i++)
    gtk_box_append(GTK_BOX(box), build_row(calor_ability_title(i), remedies->pdata[i]));
  adw_bin_set_child(owner, box);
}

static const CalorWorkerClass probe_job = { probe, on_probed, NULL,
                                            (GDestroyNotify)g_ptr_array_unref };

static void calor_host_list_map(GtkWidget *widget)
{
  GTK_WIDGET_CLASS(calor_host_list_parent_class)->map(widget);
  calor_worker_start(CALOR_HOST_LIST(widget)->job, NULL);
}

static void calor_host_list_dispose(GObject *object)
{
  g_clear_pointer(&CALOR_HOST_LIST(object)->job, calor_worker_free);
  G_OBJECT_CLASS(calor_host_list_parent_class)->dispose(object);
}

static void calor_host_list_class_init(CalorHostListClass *class)
{
  G_OBJECT_CLASS(class)->dispose = calor_host_list_dispose;
  GTK_WIDGET_CLASS(class)->map = calor_host_list_map;
}

static void calor_host_list_init(CalorHostList *self)
{
  self->job = calor_worker_new(&probe_job, self);
}
