/* Brings a result, a whole job or an archive from a host. The host needs tar, and no Calor. */
#pragma once

#include "connection.h"

/* Copies `path`, with the directories of a job of that name, into `local_folder`, and returns the
 * name to open. They replace earlier copies of themselves once all have arrived, and nothing else.
 * With no `local_folder`, they go to the user's cache. On this machine nothing is copied. */
char *calor_fetch(CalorConnection *connection, const char *path, const char *local_folder,
                  GCancellable *cancellable, GError **error);

/* The same into the cache, for ssh:[USER@]HOST[:PORT]:PATH. */
char *calor_fetch_address(const char *text, CalorLogin login, GCancellable *cancellable,
                          GError **error);
