/* A Flatpak sandbox may not profile, and has neither the user's processes nor their programs. What
 * Calor starts from inside one runs on the host. */
#pragma once

#include <glib.h>

gboolean calor_is_sandboxed(void);

/* The words that run a command on the host, in the same folder and on the same standard streams.
 * Outside a sandbox they are a copy. */
GStrv calor_command_on_host(const char *const *command);
