/* system() and popen() start their shell with the program's environment, past every wrapper.
 * Changing that environment would show in other threads, so the command is changed instead: the
 * first shell only sets Calor's variables and replaces itself with one that runs the original. */
#include "environment.h"
#include "next.h"
#include "program.h"
#include "system-calls.h"
#include "text.h"

#include <fcntl.h>
#include <paths.h>
#include <string.h>

enum {
  /* The kernel's limit for one argument. */
  MAX_COMMAND_SIZE = 128 << 10,
  QUOTING_GROWTH = sizeof "'\\''" - 1,
  SYNTAX_SIZE = 256,
};

typedef struct {
  char *text; /* NULL when the command is to run as it is */
  size_t size;
} Command;

static char *append_quoted(char *end, const char *text)
{
  *end++ = '\'';
  for (; *text; text++) {
    if (*text == '\'')
      end = calor_text_append(end, "'\\'");
    *end++ = *text;
  }
  return calor_text_append(end, "'");
}

static char *write_command(char *end, const char *original)
{
  end = calor_text_append(end, "export");
  for (int variable = 0; variable < CALOR_N_VARIABLES; variable++) {
    const char *name = calor_launch_variables[variable];
    const char *own = calor_environment_find(environ, name);
    end = calor_text_append(calor_text_append(end, " "), name);
    end = append_quoted(calor_text_append(end, "="), calor_environment_value(variable));
    if (own)
      end = append_quoted(calor_text_append(end, ":"), own);
  }
  end = append_quoted(calor_text_append(end, "; exec " _PATH_BSHELL " -c "), original);
  return calor_text_append(end, " sh");
}

static Command carry_agent(const char *original)
{
  CalorProgram shell = { AT_FDCWD, _PATH_BSHELL, .is_child = true };
  if (!original || !calor_program_takes_agent(&shell, environ))
    return (Command){ 0 };

  size_t size =
      QUOTING_GROWTH * (strlen(original) + calor_environment_extended_size(environ)) + SYNTAX_SIZE;
  char *text = calor_map_zeros(size);
  if (!text)
    return (Command){ 0 };

  if (write_command(text, original) - text >= MAX_COMMAND_SIZE)
    calor_text_append(text, original);
  return (Command){ text, size };
}

static void free_command(Command *command)
{
  if (command->text)
    calor_syscall(SYS_munmap, command->text, command->size);
}

CALOR_EXPORT int system(const char *command)
{
  Command carrying __attribute__((cleanup(free_command))) = carry_agent(command);
  return CALOR_NEXT(system)(carrying.text ? carrying.text : command);
}

CALOR_EXPORT FILE *popen(const char *command, const char *modes)
{
  Command carrying __attribute__((cleanup(free_command))) = carry_agent(command);
  return CALOR_NEXT(popen)(carrying.text ? carrying.text : command, modes);
}
