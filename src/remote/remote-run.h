/* A collection on a host, whose result grows on this machine too. Its target has this process's
 * standard streams. */
#pragma once

#include "connection.h"

/* Tells the collector there that its result will be moved, so that it does not say where it is. */
#define CALOR_RELAYED_VARIABLE "CALOR_RELAYED"

typedef struct CalorRemoteRun CalorRemoteRun;

typedef struct {
  const char *program;          /* see calor_deploy() */
  const char *const *arguments; /* all but -r */
  const char *tmp_dir;          /* on the host, or NULL */
  const char *result_dir;       /* on this machine; it exists */
} CalorRemoteOptions;

typedef struct {
  int status;   /* the collector's */
  char **lines; /* its status lines; the caller frees them */
  gboolean is_disk_full;
  gboolean is_here; /* all that it wrote, and the host keeps nothing */
} CalorRemoteOutcome;

CalorRemoteRun *calor_remote_run_start(const CalorConnection *connection,
                                       const CalorRemoteOptions *options, GError **error);
void calor_remote_run_free(CalorRemoteRun *run);

/* Returns when the collector has ended; it fails if that was killed, or the connection is lost.
 * Unless the result is here, the collection is stopped and stays at calor_remote_run_source(). */
gboolean calor_remote_run_follow(CalorRemoteRun *run, CalorRemoteOutcome *outcome,
                                 GCancellable *cancellable, GError **error);
/* ssh:[USER@]HOST[:PORT]:PATH */
char *calor_remote_run_source(const CalorRemoteRun *run);

/* Another thread may call these two meanwhile. `signal_name` is as for kill -s. */
gboolean calor_remote_run_signal(const CalorRemoteRun *run, const char *signal_name);
char *calor_remote_run_command(const CalorRemoteRun *run, const char *command, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorRemoteRun, calor_remote_run_free)
