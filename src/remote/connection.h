/* One login on a host through the user's own ssh, which all that is run there shares. Every call
 * of this layer blocks, and a connection serves one thread at a time. */
#pragma once

#include "address.h"

typedef struct CalorConnection CalorConnection;

typedef enum {
  CALOR_LOGIN_IN_BACKGROUND, /* ssh can ask questions only through SSH_ASKPASS */
  CALOR_LOGIN_ON_TERMINAL,
} CalorLogin;

/* What a user has to mend. Each message has the cause and the remedy. */
#define CALOR_REMOTE_ERROR calor_remote_error_quark()
GQuark calor_remote_error_quark(void);

typedef enum {
  CALOR_REMOTE_ERROR_FAILED,
  CALOR_REMOTE_ERROR_UNREACHABLE,
  CALOR_REMOTE_ERROR_HOST_KEY,
  CALOR_REMOTE_ERROR_LOGIN,
  CALOR_REMOTE_ERROR_DROPPED,
  CALOR_REMOTE_ERROR_DISK_FULL,
} CalorRemoteError;

/* `system` is ssh:[USER@]HOST[:PORT], or NULL for this machine. It logs in. */
CalorConnection *calor_connection_open(const char *system, CalorLogin login,
                                       GCancellable *cancellable, GError **error);
void calor_connection_free(CalorConnection *connection);

typedef struct {
  char *name;    /* as the host calls itself */
  char *os;      /* "Rocky Linux 8.10"; may be empty */
  char *machine; /* "Linux x86_64" */
  char *libc;    /* "glibc 2.28"; may be empty */
  char *home;
  guint n_cpus;
  gboolean has_slurm; /* sbatch is on its PATH */
} CalorHostFacts;

const CalorHostFacts *calor_connection_facts(const CalorConnection *connection);
/* NULL for this machine. */
const CalorAddress *calor_connection_address(const CalorConnection *connection);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorConnection, calor_connection_free)
