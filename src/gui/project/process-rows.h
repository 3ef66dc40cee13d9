/* The processes of this machine or of a host, as the picker lists them. */
#pragma once

#include <gio/gio.h>

/* Its texts are UTF-8. */
typedef struct {
  guint pid;
  char *name, *user, *command;
  double cpu_time_s;
  gboolean is_own;
} CalorProcessRow;

/* CalorProcessRow: the user's own first, then by CPU time. `system` is ssh:HOST or NULL. Call it in
 * a worker. */
GArray *calor_process_rows_list(const char *system, GCancellable *cancellable, GError **error);

/* Whether each word of the search is in one of its texts, in any letter case, or is its PID. */
gboolean calor_process_row_matches(const CalorProcessRow *row, const char *search);
