#include "host-list.h"

#include "worker.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct {
  const char *title;
  gboolean needs_perf, needs_kernel;
  int paranoia; /* the highest kernel.perf_event_paranoid that allows it */
} abilities[] = {
  { N_("CPU time with whole call stacks (sw)") },
  { N_("Static programs and high sampling rates (hw)"), TRUE, FALSE, 2 },
  { N_("Time inside the kernel, by function (hw)"), TRUE, TRUE, 1 },
};

typedef struct {
  int errors[G_N_ELEMENTS(abilities)];
  gint64 paranoia;
} Findings;

struct _CalorHostList {
  AdwBin parent_instance;
  CalorWorker *job;
};

G_DEFINE_FINAL_TYPE(CalorHostList, calor_host_list, ADW_TYPE_BIN)

static int try_perf_event(gboolean with_kernel)
{
  struct perf_event_attr attributes = {
    .type = PERF_TYPE_SOFTWARE,
    .size = sizeof attributes,
    .config = PERF_COUNT_SW_CPU_CLOCK,
    .disabled = 1,
    .exclude_kernel = !with_kernel,
  };
  long fd = syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

  if (fd < 0)
    return errno;
  close((int)fd);
  return 0;
}

static gpointer probe(gpointer input, GCancellable *cancellable, GError **error)
{
  Findings *findings = g_new0(Findings, 1);
  g_autofree char *text = NULL;

  if (g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &text, NULL, NULL))
    findings->paranoia = g_ascii_strtoll(text, NULL, 10);
  for (guint i = 0; i < G_N_ELEMENTS(abilities); i++)
    findings->errors[i] = abilities[i].needs_perf ? try_perf_event(abilities[i].needs_kernel) : 0;
  return findings;
}

static char *find_remedy(const Findings *findings, guint ability)
{
  int code = findings->errors[ability];

  if (code == 0)
    return NULL;
  if (code == EACCES && findings->paranoia > abilities[ability].paranoia)
    return g_strdup_printf(_("To unlock: sudo sysctl kernel.perf_event_paranoid=%d"),
                           abilities[ability].paranoia);
  return g_strdup_printf(_("This kernel or container refuses perf_event_open (%s). To unlock it in "
                           "a container, add the capability PERFMON."),
                         g_strerror(code));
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
  g_autofree Findings *findings = output;
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 6);

  for (guint i = 0; i < G_N_ELEMENTS(abilities); i++) {
    g_autofree char *remedy = find_remedy(findings, i);

    gtk_box_append(GTK_BOX(box), build_row(_(abilities[i].title), remedy));
  }
  adw_bin_set_child(owner, box);
}

static const CalorWorkerClass probe_job = { probe, on_probed, NULL, g_free };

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
