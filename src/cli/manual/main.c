/* Usage: make-manual page, or make-manual completion SCRIPT, which follows the lists. */
#include "manual.h"

#include "console.h"

int main(int argc, char **argv)
{
  g_autofree char *script = NULL;

  if (argc == 2 && g_str_equal(argv[1], "page")) {
    calor_manual_write_page();
  } else if (argc == 3 && g_file_get_contents(argv[2], &script, NULL, NULL)) {
    calor_manual_write_completions();
    printf("\n%s", script);
  } else {
    return CALOR_EXIT_USAGE;
  }
  return calor_console_close(stdout, "the manual");
}
