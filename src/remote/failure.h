/* Turns what ssh or a script has printed into an error with a remedy. */
#pragma once

#include "connection.h"

enum {
  CALOR_SSH_FAILED = 255 /* its exit status */
};

void calor_failure_of_ssh(const CalorAddress *address, gboolean has_logged_in, const char *said,
                          GError **error);
void calor_failure_of_script(const char *said, GError **error);

gboolean calor_tells_of_full_disk(const char *said);

/* Ends the message with "; REMEDY" if the error has this code. */
void calor_failure_add_remedy(GError **error, CalorRemoteError code, const char *remedy);
