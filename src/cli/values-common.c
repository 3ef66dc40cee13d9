#include "option-values.h"

#include "address.h"

#include <string.h>

#define FIELD(type) G_STRUCT_MEMBER(type, request, option->field)

gboolean calor_parse_switch(CalorRequest *request, const CalorOption *option, const char *value,
                            GError **error)
{
  if (option->field)
    FIELD(gboolean) = value != NULL;
  return TRUE;
}

gboolean calor_parse_choice(CalorRequest *request, const CalorOption *option, const char *value,
                            GError **error)
{
  int unused;
  return calor_option_pick(option, request, value, option->field ? &FIELD(int) : &unused, error);
}

static gboolean refuse_number(const CalorOption *option, const char *kind, const char *text,
                              GError **error)
{
  return calor_usage_error(error, "-%s cannot be '%s'; give a %s from %g to %.0f", option->name,
                           text, kind, option->minimum, option->maximum);
}

gboolean calor_parse_integer(CalorRequest *request, const CalorOption *option, const char *value,
                             GError **error)
{
  gint64 number;
  if (!g_ascii_string_to_signed(value, 10, (gint64)option->minimum, (gint64)option->maximum,
                                &number, NULL))
    return refuse_number(option, "whole number", value, error);
  FIELD(int) = (int)number;
  return TRUE;
}

gboolean calor_read_decimal(const CalorOption *option, const char *text, double *number,
                            GError **error)
{
  char *end;
  *number = g_ascii_strtod(text, &end);
  return (end != text && !*end && *number >= option->minimum && *number <= option->maximum)
         || refuse_number(option, "number", text, error);
}

gboolean calor_parse_decimal(CalorRequest *request, const CalorOption *option, const char *value,
                             GError **error)
{
  return calor_read_decimal(option, value, &FIELD(double), error);
}

gboolean calor_parse_path(CalorRequest *request, const CalorOption *option, const char *value,
                          GError **error)
{
  FIELD(const char *) = value;
  return TRUE;
}

gboolean calor_parse_variable(CalorRequest *request, const CalorOption *option, const char *value,
                              GError **error)
{
  if (value[0] == '=' || !strchr(value, '='))
    return calor_usage_error(error, "-%s cannot be \"%s\"; give NAME=VALUE", option->name, value);
  g_ptr_array_add(request->variables, (gpointer)value);
  return TRUE;
}

void calor_apply_idle_rule(CalorRequest *request, const CalorIdleRule *rule, const char *setting,
                           const char *value)
{
  g_autofree char *plain = g_ascii_strdown(value, -1);
  if (!rule->needless || !g_strv_contains(rule->needless, plain))
    calor_request_notice(request, "%s=%s has no effect: %s", setting, value, rule->shortfall);
}

gboolean calor_parse_idle(CalorRequest *request, const CalorOption *option, const char *value,
                          GError **error)
{
  g_autofree char *setting = g_strconcat("-", option->name, NULL);
  calor_apply_idle_rule(request, &option->idle, setting,
                        option->value_name ? value
                        : value            ? "true"
                                           : "false");
  return TRUE;
}

static gboolean check_remote_result(const CalorRequest *request, const char *name, GError **error)
{
  if (request->action & (CALOR_ACTION_COLLECT | CALOR_ACTION_COMMAND | CALOR_ACTION_IMPORT))
    return calor_usage_error(error,
                             "-%s takes a result on this machine, not '%s'; collect on a host "
                             "with -target-system",
                             calor_option_of_action(request->action)->name, name);

  g_autoptr(CalorAddress) address = calor_address_parse_path(name, error);
  return address != NULL;
}

gboolean calor_parse_result_dir(CalorRequest *request, const CalorOption *option, const char *value,
                                GError **error)
{
  guint most = request->action == CALOR_ACTION_REPORT ? CALOR_MAX_RESULTS : 1;
  if (request->result_dirs->len == most)
    return calor_usage_error(error, "-%s takes at most %u result%s; leave out '%s'",
                             calor_option_of_action(request->action)->name, most,
                             most == 1 ? "" : "s", value);
  if (g_str_has_prefix(value, CALOR_ADDRESS_PREFIX) && !check_remote_result(request, value, error))
    return FALSE;
  g_ptr_array_add(request->result_dirs, (gpointer)value);
  return TRUE;
}

/* Older VTune writes KIND[:FLAGS]=DIR, as in src:rp=DIR. Returns the kind, or NULL. */
static const char *strip_prefix(const char **value)
{
  static const char *const kinds[] = { "all", "bin", "sym", "src" };

  for (guint i = 0; i < G_N_ELEMENTS(kinds); i++) {
    if (!g_str_has_prefix(*value, kinds[i]))
      continue;
    const char *rest = *value + strlen(kinds[i]);
    if (*rest == ':')
      rest += 1 + strspn(rest + 1, "rp");
    if (*rest == '=') {
      *value = rest + 1;
      return kinds[i];
    }
  }
  return NULL;
}

static void add_search_dir(CalorRequest *request, const char *value, const char *default_kind)
{
  const char *kind = strip_prefix(&value) ?: default_kind;
  gboolean is_all = g_str_equal(kind, "all"), is_source = g_str_equal(kind, "src");

  if (!g_file_test(value, G_FILE_TEST_IS_DIR)) {
    calor_request_notice(request, "cannot search '%s': it is no folder", value);
    return;
  }
  if (is_all || is_source)
    g_ptr_array_add(request->source_search_dirs, (gpointer)value);
  if (!is_source)
    g_ptr_array_add(request->search_dirs, (gpointer)value);
}

gboolean calor_parse_search_dir(CalorRequest *request, const CalorOption *option, const char *value,
                                GError **error)
{
  add_search_dir(request, value, "sym");
  return TRUE;
}

gboolean calor_parse_source_search_dir(CalorRequest *request, const CalorOption *option,
                                       const char *value, GError **error)
{
  add_search_dir(request, value, "src");
  return TRUE;
}

gboolean calor_parse_command(CalorRequest *request, const CalorOption *option, const char *value,
                             GError **error)
{
  int id;
  if (!calor_option_pick(option, request, value, &id, error))
    return FALSE;
  request->command = option->choices[id].name;
  return TRUE;
}
