#include "address.h"

/* Nothing in a user or a host is special to a shell, since ssh puts both into the commands of its
 * configuration. Neither starts with a dash. */
#define PATTERN                                                                                    \
  "^" CALOR_ADDRESS_PREFIX "(?:(?<user>\\w[\\w.+@-]*)@)?"                                          \
  "(?|(?<host>\\w[\\w.+-]*)|\\[(?<host>[[:xdigit:]:.]+(?:%\\w+)?)\\])"                             \
  "(?::(?<port>\\d+))?(?::(?<path>.+))?\\z"

static char *fetch_part(const GMatchInfo *match, const char *name)
{
  g_autofree char *part = g_match_info_fetch_named(match, name);
  return part && *part ? g_steal_pointer(&part) : NULL;
}

static CalorAddress *parse(const char *text)
{
  g_autoptr(GRegex) regex = g_regex_new(PATTERN, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;

  if (!g_regex_match(regex, text, 0, &match))
    return NULL;

  g_autofree char *digits = fetch_part(match, "port");
  guint64 port = 0;
  if (digits && !g_ascii_string_to_unsigned(digits, 10, 1, G_MAXUINT16, &port, NULL))
    return NULL;

  CalorAddress address = { fetch_part(match, "user"), fetch_part(match, "host"), (guint)port,
                           fetch_part(match, "path") };
  CalorAddress *copy = g_memdup2(&address, sizeof address);
  if (!g_str_is_ascii(address.host) || (address.user && !g_str_is_ascii(address.user)))
    g_clear_pointer(&copy, calor_address_free);
  return copy;
}

static CalorAddress *parse_as(const char *text, gboolean has_path, GError **error)
{
  g_autoptr(CalorAddress) address = parse(text);

  if (address && (address->path != NULL) == has_path)
    return g_steal_pointer(&address);
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
              "'%s' names no %s; write ssh:[USER@]HOST[:PORT]%s, with letters, digits, dots and "
              "inner dashes in USER and HOST",
              text, has_path ? "result on a host" : "host", has_path ? ":PATH" : "");
  return NULL;
}

CalorAddress *calor_address_parse_host(const char *text, GError **error)
{
  return parse_as(text, FALSE, error);
}

CalorAddress *calor_address_parse_path(const char *text, GError **error)
{
  return parse_as(text, TRUE, error);
}

void calor_address_free(CalorAddress *address)
{
  g_free(address->user);
  g_free(address->host);
  g_free(address->path);
  g_free(address);
}

char *calor_address_format(const CalorAddress *address, const char *path)
{
  GString *text = g_string_new(CALOR_ADDRESS_PREFIX);

  if (address->user)
    g_string_append_printf(text, "%s@", address->user);
  g_string_append_printf(text, strchr(address->host, ':') ? "[%s]" : "%s", address->host);
  if (address->port)
    g_string_append_printf(text, ":%u", address->port);
  if (path)
    g_string_append_printf(text, ":%s", path);
  return g_string_free(text, FALSE);
}
