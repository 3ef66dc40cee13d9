#include "failure.h"

enum {
  MAX_QUOTED_LINES = 3
};

G_DEFINE_QUARK(calor - remote - error, calor_remote_error)

/* The first that ssh has said counts. In a remedy, SSH stands for the user's own command. */
static const struct {
  const char *sign;
  CalorRemoteError code;
  const char *cause; /* NULL to quote ssh */
  const char *remedy;
} login_failures[] = {
  { "IDENTIFICATION HAS CHANGED", CALOR_REMOTE_ERROR_HOST_KEY,
    "its host key has changed, or another machine answers in its name",
    "ask its administrator for the fingerprint, and run SSH to compare" },
  { "Host key verification failed", CALOR_REMOTE_ERROR_HOST_KEY, "its host key is unknown",
    "run SSH once in a terminal, and accept the key if its fingerprint is right" },
  { "Permission denied (", CALOR_REMOTE_ERROR_LOGIN, "the login was refused",
    "check the user's name, and load a key with ssh-add, until SSH logs in" },
  { "Too many authentication failures", CALOR_REMOTE_ERROR_LOGIN, "the login was refused",
    "name the right key with IdentityFile in ssh's configuration, until SSH logs in" },
  { "Could not resolve hostname", CALOR_REMOTE_ERROR_UNREACHABLE, NULL,
    "check the name, and whether it needs a VPN or a ProxyJump" },
  { "connect to host", CALOR_REMOTE_ERROR_UNREACHABLE, NULL,
    "check the name and the port, and whether it needs a VPN or a ProxyJump" },
  { "timed out", CALOR_REMOTE_ERROR_UNREACHABLE, NULL,
    "check the port, or give the host a longer ConnectTimeout in ssh's configuration" },
  { "", CALOR_REMOTE_ERROR_FAILED, NULL, "check that SSH gives a shell" },
};

/* A banner and the login's own complaints come first, so the reason is at the end. */
static char *last_lines(const char *said)
{
  g_autofree char *text = g_strstrip(g_utf8_make_valid(said, -1));
  g_auto(GStrv) lines = g_regex_split_simple("[.\\s]*(?:\\n\\s*|\\z)", text, 0, 0);
  guint n_lines = g_strv_length(lines);

  for (; n_lines > 0 && !*lines[n_lines - 1]; n_lines--)
    g_clear_pointer(&lines[n_lines - 1], g_free);
  if (n_lines == 0)
    return g_strdup("it ended and gave no reason");
  return g_strjoinv(" / ", lines + n_lines - MIN(n_lines, MAX_QUOTED_LINES));
}

static char *own_command(const CalorAddress *address)
{
  GString *command = g_string_new("'ssh ");

  if (address->port)
    g_string_append_printf(command, "-p %u ", address->port);
  if (address->user)
    g_string_append_printf(command, "%s@", address->user);
  g_string_append_printf(command, "%s'", address->host);
  return g_string_free(command, FALSE);
}

void calor_failure_of_ssh(const CalorAddress *address, gboolean has_logged_in, const char *said,
                          GError **error)
{
  if (has_logged_in) {
    g_set_error(error, CALOR_REMOTE_ERROR, CALOR_REMOTE_ERROR_DROPPED,
                "the connection to %s was lost", address->host);
    return;
  }

  gsize i = 0;
  while (!strstr(said, login_failures[i].sign))
    i++;
  g_autofree char *quote = last_lines(said);
  g_autofree char *command = own_command(address);
  g_autoptr(GString) remedy = g_string_new(login_failures[i].remedy);
  g_string_replace(remedy, "SSH", command, 1);
  g_set_error(error, CALOR_REMOTE_ERROR, login_failures[i].code, "cannot log in to %s: %s; %s",
              address->host, login_failures[i].cause ?: quote, remedy->str);
}

gboolean calor_tells_of_full_disk(const char *said)
{
  return strstr(said, "No space left on device") || strstr(said, "Disk quota exceeded");
}

void calor_failure_of_script(const char *said, GError **error)
{
  g_autofree char *quote = last_lines(said);

  if (calor_tells_of_full_disk(said))
    g_set_error(error, CALOR_REMOTE_ERROR, CALOR_REMOTE_ERROR_DISK_FULL,
                "the disk is full, or the quota used up");
  else
    g_set_error_literal(error, CALOR_REMOTE_ERROR, CALOR_REMOTE_ERROR_FAILED, quote);
}

void calor_failure_add_remedy(GError **error, CalorRemoteError code, const char *remedy)
{
  if (!error || !g_error_matches(*error, CALOR_REMOTE_ERROR, code))
    return;

  g_autofree char *cause = (*error)->message;
  (*error)->message = g_strconcat(cause, "; ", remedy, NULL);
}
