/* calor(1): the pages of -help, in roff. */
#include "manual.h"

#include "help-text.h"

#include <stdio.h>

static const char *const variables[][2] = {
  { "DEBUGINFOD_URLS", "Servers to ask for the debug files that this machine lacks" },
  { "PERF_BUILDID_DIR", "Where perf keeps programs by their build id; by default ~/.debug" },
  { "TMPDIR", "Holds the files of a check for threading errors while it runs" },
  { "XDG_CACHE_HOME",
    "Its folder calor/results holds unpacked archives, fetched results, and the symbols of results "
    "that are read-only or another user's. They are removed after a month. By default ~/.cache" },
  { "XDG_DATA_HOME", "Its folder calor may hold the portable tarball, which -target-system then "
                     "sends to hosts. By default ~/.local/share" },
};

static void print_line(const char *macro, const char *text)
{
  g_autoptr(GString) line = g_string_new(text);

  g_string_replace(line, "\\", "\\e", 0);
  g_string_replace(line, "-", "\\-", 0);
  g_string_replace(line, "\"", "\\(dq", 0);
  g_string_replace(line, "'", "\\(aq", 0);
  g_string_replace(line, "~", "\\(ti", 0);
  printf("%s\\&%s\n", macro, line->str);
}

static void print_part(const char *title)
{
  g_autofree char *capitals = g_ascii_strup(title, -1);
  print_line(".SH ", capitals);
}

static void print_heading(const char *title)
{
  print_line(".SS ", title);
}

static void print_prose(const char *text)
{
  print_line(".PP\n", text);
}

static void print_entry(const char *term, const char *text)
{
  print_line(".TP\n.B ", term);
  print_line("", text ?: "");
}

static void print_command(const char *command)
{
  print_line(".TP\n.B ", command);
  puts("\\&");
}

void calor_manual_write_page(void)
{
  static const CalorHelpStyle roff = { print_heading, print_prose, print_entry, print_command,
                                       print_part };

  puts(".TH CALOR 1 \"\" \"Calor " CALOR_VERSION "\" \"User Commands\"\n.ad l\n.nh\n"
       ".SH NAME\ncalor \\- find where a program spends its time");
  calor_help_write_all(&roff);
  print_part("Environment");
  for (gsize i = 0; i < G_N_ELEMENTS(variables); i++)
    print_entry(variables[i][0], variables[i][1]);
  puts(".SH SEE ALSO\n.BR calor\\-gui (1)");
}
