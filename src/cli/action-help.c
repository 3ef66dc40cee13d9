#include "actions.h"
#include "help-text.h"
#include "terminal-text.h"

#include <string.h>

enum {
  TERM_WIDTH = 32,
  USUAL_WIDTH = 100,
  MIN_WIDTH = 60,
};

static guint page_width(void)
{
  guint width = calor_console_output(stdout).width;
  return width ? CLAMP(width, MIN_WIDTH, USUAL_WIDTH) : USUAL_WIDTH;
}

static gboolean has_begun;

static void start_block(void)
{
  if (has_begun)
    putchar('\n');
  has_begun = TRUE;
}

static void print_heading(const char *title)
{
  start_block();
  printf("%s:\n", title);
}

static void print_prose(const char *text)
{
  start_block();
  calor_terminal_write(stdout, "", "", text, page_width());
}

static void print_entry(const char *term, const char *text)
{
  g_autofree char *indent = g_strnfill(TERM_WIDTH, ' ');
  g_autofree char *start = g_strdup_printf("  %-*s  ", TERM_WIDTH - 4, term);
  gboolean is_on_own_line = !text || strlen(start) > TERM_WIDTH;

  has_begun = TRUE;
  if (is_on_own_line)
    printf("  %s\n", term);
  if (text)
    calor_terminal_write(stdout, is_on_own_line ? indent : start, indent, text, page_width());
}

static void print_command(const char *command)
{
  print_entry(command, NULL);
}

CalorExit calor_action_help(const CalorRequest *request)
{
  static const CalorHelpStyle plain = { print_heading, print_prose, print_entry, print_command };

  calor_help_write(&plain, request);
  return calor_console_close(stdout, "the help");
}
