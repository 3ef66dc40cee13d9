#include "environment.h"

#include "system-calls.h"
#include "text.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

/* A copy, since programs overwrite the original strings to set their title. */
static char channel_value[PATH_MAX + 64];
static const char *values[CALOR_N_VARIABLES];

static const char *value_of(const char *entry, const char *name)
{
  for (; *name && *name == *entry; name++)
    entry++;
  return *name == '\0' && *entry == '=' ? entry + 1 : NULL;
}

/* Of several, the loader heeds the last. */
static char **find_entry(char *const *environment, const char *name)
{
  char *const *found = NULL;
  for (; environment && *environment; environment++)
    if (value_of(*environment, name))
      found = environment;
  return (char **)found;
}

const char *calor_environment_find(char *const *environment, const char *name)
{
  char **entry = find_entry(environment, name);
  return entry ? value_of(*entry, name) : NULL;
}

const char *calor_environment_value(CalorLaunchVariable variable)
{
  return values[variable];
}

static char *append_name(char *end, const char *name)
{
  return calor_text_append(calor_text_append(end, name), "=");
}

/* Closing the gap from the front keeps the auxiliary vector right behind the last entry, where
 * some runtimes look for it. */
static void remove_entry(char **entry)
{
  char *removed = *entry;
  for (; entry > environ; entry--)
    entry[0] = entry[-1];
  *environ++ = removed;
}

static void replace_entry(char **entry, const char *name, const char *value)
{
  char *text = calor_map_zeros(strlen(*entry));
  if (!text)
    return;
  calor_text_append(append_name(text, name), value);
  *entry = text;
}

static void restore(CalorLaunchVariable variable)
{
  const char *name = calor_launch_variables[variable];
  char **entry = find_entry(environ, name);
  size_t length = strlen(values[variable]);
  const char *value = entry ? value_of(*entry, name) : "";

  if (!entry || strncmp(value, values[variable], length) != 0)
    return;
  if (value[length] == '\0')
    remove_entry(entry);
  else if (value[length] == ':')
    replace_entry(entry, name, value + length + 1);
}

/* Returns what follows its comma, or NULL. */
static const char *parse_number(const char *text, uint64_t *number)
{
  for (*number = 0; text && *text >= '0' && *text <= '9'; text++)
    *number = *number * 10 + (*text - '0');
  return text && *text == ',' ? text + 1 : NULL;
}

bool calor_environment_take(int *segment, uint64_t *token)
{
  const char *value =
      calor_environment_find(environ, calor_launch_variables[CALOR_VARIABLE_CHANNEL]);
  size_t length = value ? strcspn(value, ":") : 0;
  uint64_t id;
  if (length >= sizeof channel_value)
    return false;

  calor_machine_copy(channel_value, value, length);
  values[CALOR_VARIABLE_CHANNEL] = channel_value;
  values[CALOR_VARIABLE_PRELOAD] = parse_number(parse_number(channel_value, &id), token);
  values[CALOR_VARIABLE_ASAN] = CALOR_LAUNCH_ASAN_OPTIONS;
  if (!values[CALOR_VARIABLE_PRELOAD])
    return false;

  for (int variable = 0; variable < CALOR_N_VARIABLES; variable++)
    restore(variable);
  *segment = (int)id;
  return true;
}

static size_t count_entries(char *const *environment)
{
  size_t n = 0;
  while (environment && environment[n])
    n++;
  return n;
}

size_t calor_environment_extended_size(char *const *environment)
{
  size_t size = (count_entries(environment) + CALOR_N_VARIABLES + 1) * sizeof(char *);
  for (int variable = 0; variable < CALOR_N_VARIABLES; variable++) {
    const char *name = calor_launch_variables[variable];
    const char *own = calor_environment_find(environment, name);
    size += strlen(name) + strlen(values[variable]) + (own ? strlen(own) : 0) + sizeof "=:";
  }
  return size;
}

char **calor_environment_extend(char *const *environment, void *memory)
{
  size_t n = count_entries(environment);
  char **extended = memory, *text = (char *)(extended + n + CALOR_N_VARIABLES + 1);

  calor_machine_copy(extended, environment, n * sizeof *extended);
  for (int variable = 0; variable < CALOR_N_VARIABLES; variable++) {
    const char *name = calor_launch_variables[variable];
    char **own = find_entry(environment, name);
    extended[own ? (size_t)(own - environment) : n++] = text;
    text = calor_text_append(append_name(text, name), values[variable]);
    if (own)
      text = calor_text_append(calor_text_append(text, ":"), value_of(*own, name));
    text++;
  }
  extended[n] = NULL;
  return extended;
}
