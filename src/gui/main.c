#include "application.h"
#include "environment.h"
#include "install-paths.h"
#include "result-page.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>

#define VIEWS                                                                                      \
  "summary, bottom-up, caller-callee, top-down, flame-graph, timeline, ranks, source, log, "       \
  "problems"

enum {
  EXIT_USAGE = 1,
  EXIT_NO_DISPLAY = 2,
};

static void set_up_translations(void)
{
  g_autofree char *dir = calor_install_path(CALOR_PATH_LOCALES);

  (void)setlocale(LC_ALL, "");
  bindtextdomain(GETTEXT_PACKAGE, dir);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
}

/* Each query of a large result takes tens of megabytes, on any thread of a pool. With one heap that
 * keeps some room, it reuses what the last one freed, and does not fault all of it in again. */
static void set_up_heap(void)
{
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

static gboolean parse_arguments(int argc, char **argv, CalorStartRequest *request,
                                gboolean *wants_version, GError **error)
{
  const GOptionEntry entries[] = {
    { "view", 0, 0, G_OPTION_ARG_FILENAME, &request->view, N_("Show this view of the result"),
      N_("NAME") },
    { "function", 0, 0, G_OPTION_ARG_FILENAME, &request->function, N_("Select this function"),
      N_("NAME") },
    { "version", 0, 0, G_OPTION_ARG_NONE, wants_version, N_("Print the version") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->paths, NULL,
      N_("[RESULT [RESULT2...] | PROJECT]") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_autofree char *views = g_strdup_printf(_("Views: %s"), VIEWS);

  g_option_context_set_summary(
      context,
      _("Profiles programs, and shows and compares results. A RESULT is a "
        "result’s folder, a job’s name, an archive, ssh:HOST:PATH, a perf.data or folded stacks."));
  g_option_context_set_description(context, views);
  g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse(context, &argc, &argv, error))
    return FALSE;
  if (request->view && !calor_result_page_is_view(request->view))
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, _("there is no view \"%s\""),
                request->view);
  else if ((request->view || request->function) && !request->paths)
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                _("--view and --function need a result"));
  return !*error;
}

int main(int argc, char **argv)
{
  g_auto(CalorStartRequest) request = { 0 };
  g_autoptr(GError) error = NULL;
  gboolean wants_version = FALSE;

  set_up_heap();
  calor_environment_prepare();
  /* A connection that drops is an error to report. */
  (void)signal(SIGPIPE, SIG_IGN);
  set_up_translations();
  if (!parse_arguments(argc, argv, &request, &wants_version, &error)) {
    g_printerr(_("calor-gui: %s; see calor-gui --help\n"), error->message);
    return EXIT_USAGE;
  }
  if (wants_version) {
    g_print("calor-gui %s\n", CALOR_VERSION);
    return 0;
  }
  g_set_application_name("Calor");
  if (!gtk_init_check()) {
    g_printerr(_("calor-gui: cannot open a display; connect with ssh -X, or read the result with "
                 "calor -report summary\n"));
    return EXIT_NO_DISPLAY;
  }

  g_autoptr(GApplication) application = calor_application_new(&request);
  return g_application_run(application, 0, NULL);
}
