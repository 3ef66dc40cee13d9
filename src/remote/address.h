/* Names a host, and a path on it: ssh:[USER@]HOST[:PORT] and ssh:[USER@]HOST[:PORT]:PATH. HOST may
 * be an alias of the user's ssh configuration, or an IPv6 address in brackets. */
#pragma once

#include <gio/gio.h>

#define CALOR_ADDRESS_PREFIX "ssh:"

typedef struct {
  char *user; /* or NULL */
  char *host;
  guint port; /* or 0 */
  char *path; /* or NULL; a relative one counts from the home folder */
} CalorAddress;

/* Both refuse a user or a host that ssh or a shell could take for anything else. */
CalorAddress *calor_address_parse_host(const char *text, GError **error);
CalorAddress *calor_address_parse_path(const char *text, GError **error);
void calor_address_free(CalorAddress *address);

/* The text for its host, with `path` unless that is NULL. */
char *calor_address_format(const CalorAddress *address, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorAddress, calor_address_free)
