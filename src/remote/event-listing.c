#include "event-listing.h"

#include "shell.h"

#define LIST_SCRIPT "exec \"$1\" -collect-with runsa -knob 'event-config=?' 2>&1"

char *calor_event_listing_fetch(const char *system, CalorLogin login,
                                const CalorDeployment *deployment, GCancellable *cancellable,
                                GError **error)
{
  g_autoptr(CalorConnection) connection = calor_connection_open(system, login, cancellable, error);
  g_autofree char *collector =
      connection ? calor_deploy(connection, deployment, cancellable, error) : NULL;

  return collector
             ? calor_shell_run(connection, LIST_SCRIPT, CALOR_WORDS(collector), cancellable, error)
             : NULL;
}
