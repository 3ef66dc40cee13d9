#include "actions.h"
#include "command-line.h"
#include "resource-limits.h"

#include <locale.h>

static int run(const CalorRequest *request)
{
  if (request->action == CALOR_ACTION_COLLECT && !request->target_system)
    return calor_action_collect(request);

  calor_console_survive_closed_pipes();
  if (request->knob_topic && g_str_equal(request->knob_topic->name, "event-config"))
    return calor_action_list_events(request);
  switch (request->action) {
  case CALOR_ACTION_COLLECT:
    return calor_action_collect_remotely(request);
  case CALOR_ACTION_ARCHIVE:
    return calor_action_archive(request);
  case CALOR_ACTION_REPORT:
    return calor_action_report(request);
  case CALOR_ACTION_COMMAND:
    return calor_action_command(request);
  case CALOR_ACTION_IMPORT:
    return calor_action_import(request);
  case CALOR_ACTION_FINALIZE:
    return calor_action_finalize(request);
  case CALOR_ACTION_VERSION:
    puts("calor " CALOR_VERSION);
    return calor_console_close(stdout, "the version");
  default:
    return calor_action_help(request);
  }
}

int main(int argc, char **argv)
{
  g_autoptr(GError) error = NULL;

  /* Scripts read the reports, so their words and numbers are the same in every locale. */
  setlocale(LC_CTYPE, "");
  calor_console_init(argv[0]);
  calor_adapt_to_resource_limits();

  g_autoptr(CalorRequest) request =
      calor_command_line_parse((const char *const *)argv + MIN(argc, 1), &error);
  if (!request)
    return calor_action_refuse(CALOR_EXIT_USAGE, error);
  return run(request);
}
