/* -knob event-config=?: one line for each event, for grep and for the window. */
#include "actions.h"

#include "event-listing.h"
#include "events/event-catalog.h"
#include "terminal-text.h"

#define STATUS_PREFIX "calor: "

static void print_event(const char *name, const char *help, gpointer user_data)
{
  g_autofree char *line = g_strdelimit(g_strdup(help ?: ""), "\n", ' ');

  printf("%-36s  %s\n", name, line);
}

static void list_here(void)
{
  g_autoptr(CalorEventCatalog) catalog = calor_event_catalog_new_for_host();
  g_autofree char *shortfall = calor_event_catalog_shortfall(catalog);

  if (shortfall)
    calor_console_say("%s", shortfall);
  calor_event_catalog_list(catalog, TRUE, print_event, NULL);
}

static gboolean list_there(const CalorRequest *request, GError **error)
{
  g_autofree char *own_program = g_file_read_link("/proc/self/exe", NULL);
  const CalorDeployment deployment = { own_program ?: "calor", request->target_install_dir };
  g_autofree char *text = calor_event_listing_fetch(request->target_system, CALOR_LOGIN_ON_TERMINAL,
                                                    &deployment, NULL, error);
  g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);

  for (char **line = lines; *line; line++) {
    if (g_str_has_prefix(*line, STATUS_PREFIX))
      calor_console_say("%s", *line + strlen(STATUS_PREFIX));
    else
      calor_terminal_write(stdout, "", "", *line, 0);
  }
  return text != NULL;
}

CalorExit calor_action_list_events(const CalorRequest *request)
{
  g_autoptr(GError) error = NULL;

  if (!request->target_system)
    list_here();
  else if (!list_there(request, &error))
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  return calor_console_close(stdout, "the events");
}
