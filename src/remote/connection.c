#include "connection-private.h"

#include "result-dir.h"
#include "sandbox.h"
#include "shell.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The path of a socket must be short, which TMPDIR need not be. */
#define SOCKET_DIR_PREFIX "/tmp/calor-ssh-"
#define LOCKING_TIME_S 60

struct CalorConnection {
  CalorAddress *address;
  char *socket_dir; /* of the shared login; NULL where the user has one open already */
  int lock_fd;      /* on that folder, which marks it as in use */
  GStrv defaults;   /* options for what the user's configuration leaves open; or NULL */
  CalorHostFacts facts;
  char **fact_lines;
};

/* One line for each fact. */
#define FACTS_SCRIPT                                                                               \
  "printf '%s\\n' \"$(uname -n)\" \"$(. /etc/os-release && echo \"$PRETTY_NAME\")\" "              \
  "\"$(uname -sm)\" \"$(getconf GNU_LIBC_VERSION)\" \"$(pwd)\" "                                   \
  "\"$(getconf _NPROCESSORS_ONLN)\" \"$(command -v sbatch)\""

enum {
  FACT_NAME,
  FACT_OS,
  FACT_MACHINE,
  FACT_LIBC,
  FACT_HOME,
  FACT_CPUS,
  FACT_SBATCH,
  N_FACTS
};

GStrvBuilder *calor_connection_ssh(const CalorConnection *connection, const char *const *options)
{
  const CalorAddress *address = connection->address;
  GStrvBuilder *words = g_strv_builder_new();

  /* What a configuration sets up for working at a prompt would be in the way, as it is for scp. */
  g_strv_builder_add_many(words, "ssh", "-T", "-oRemoteCommand=none", "-oClearAllForwardings=yes",
                          NULL);
  if (connection->socket_dir) {
    g_autofree char *socket = g_strdup_printf("-oControlPath=%s/login", connection->socket_dir);
    g_strv_builder_add_many(words, socket, "-oControlMaster=auto", "-oControlPersist=60", NULL);
  }
  if (connection->defaults)
    g_strv_builder_addv(words, (const char **)connection->defaults);
  if (address->port) {
    g_autofree char *port = g_strdup_printf("-p%u", address->port);
    g_strv_builder_add(words, port);
  }
  if (address->user)
    g_strv_builder_add_many(words, "-l", address->user, NULL);
  if (options)
    g_strv_builder_addv(words, (const char **)options);
  g_strv_builder_add_many(words, "--", address->host, NULL);
  return words;
}

/* Runs an ssh that does not log in. Returns what it has printed, or NULL if it fails. */
static char *ask_ssh(const CalorConnection *connection, const char *const *options)
{
  g_autoptr(GStrvBuilder) words = calor_connection_ssh(connection, options);
  g_auto(GStrv) wanted = g_strv_builder_end(words);
  g_auto(GStrv) command = calor_command_on_host((const char *const *)wanted);
  g_autofree char *output = NULL;
  int status = -1;

  g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
               &output, NULL, &status, NULL);
  return status == 0 ? g_steal_pointer(&output) : NULL;
}

/* By itself ssh waits minutes for a host that is not there, and for ever for one that has gone. A
 * proxy may ask for a password, and that time would count. */
static GStrv choose_defaults(const CalorConnection *connection)
{
  g_autofree char *settings = ask_ssh(connection, CALOR_WORDS("-G")) ?: g_strdup("");
  g_autoptr(GStrvBuilder) options = g_strv_builder_new();

  if (strstr(settings, "\nserveraliveinterval 0\n"))
    g_strv_builder_add(options, "-oServerAliveInterval=15");
  if (strstr(settings, "\nconnecttimeout none\n") && !strstr(settings, "\nproxyjump ")
      && !strstr(settings, "\nproxycommand "))
    g_strv_builder_add(options, "-oConnectTimeout=20");
  return g_strv_builder_end(options);
}

static int lock_dir(const char *path)
{
  int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

  if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0)
    return fd;
  close(fd);
  return -1;
}

/* A calor that is killed leaves its folder, which is empty once the shared login has timed out. */
static void remove_abandoned_dirs(void)
{
  glob_t found = { 0 };

  glob(SOCKET_DIR_PREFIX "??????", GLOB_NOSORT, NULL, &found);
  for (gsize i = 0; i < found.gl_pathc; i++) {
    const char *path = found.gl_pathv[i];
    struct stat status;
    gboolean is_old = lstat(path, &status) == 0 && status.st_uid == geteuid()
                      && time(NULL) - status.st_mtime > LOCKING_TIME_S;
    int fd = is_old ? lock_dir(path) : -1;

    if (fd >= 0) {
      rmdir(path);
      close(fd);
    }
  }
  globfree(&found);
}

static void make_socket_dir(CalorConnection *connection)
{
  g_autofree char *path = g_strdup(SOCKET_DIR_PREFIX "XXXXXX");

  remove_abandoned_dirs();
  if (!g_mkdtemp(path))
    return;
  connection->lock_fd = lock_dir(path);
  connection->socket_dir = g_steal_pointer(&path);
}

static gboolean read_facts(CalorConnection *connection, CalorLogin login, GCancellable *cancellable,
                           GError **error)
{
  CalorShellMode mode =
      login == CALOR_LOGIN_ON_TERMINAL ? CALOR_SHELL_ON_TERMINAL : CALOR_SHELL_PLAIN;
  g_autoptr(CalorShell) shell =
      calor_shell_start(connection, mode, FACTS_SCRIPT, NULL, cancellable, error);
  g_autofree char *output = shell ? calor_shell_finish(shell, cancellable, error) : NULL;

  if (!output)
    return FALSE;

  char **lines = connection->fact_lines = g_strsplit(output, "\n", N_FACTS);
  if (g_strv_length(lines) < N_FACTS || !g_path_is_absolute(lines[FACT_HOME])) {
    g_set_error(error, CALOR_REMOTE_ERROR, CALOR_REMOTE_ERROR_FAILED,
                "%s does not answer as a Linux system does; name another host",
                calor_connection_name(connection));
    return FALSE;
  }
  for (int i = 0; i < FACT_HOME; i++) {
    g_autofree char *bytes = lines[i];
    lines[i] = g_utf8_make_valid(bytes, -1);
  }
  connection->facts = (CalorHostFacts){
    .name = lines[FACT_NAME],
    .os = lines[FACT_OS],
    .machine = lines[FACT_MACHINE],
    .libc = lines[FACT_LIBC],
    .home = lines[FACT_HOME],
    .n_cpus = (guint)g_ascii_strtoull(lines[FACT_CPUS], NULL, 10),
    .has_slurm = *lines[FACT_SBATCH] != '\0',
  };
  return TRUE;
}

CalorConnection *calor_connection_open(const char *system, CalorLogin login,
                                       GCancellable *cancellable, GError **error)
{
  g_autoptr(CalorConnection) connection = g_new0(CalorConnection, 1);

  if (system) {
    connection->address = calor_address_parse_host(system, error);
    if (!connection->address)
      return NULL;
    connection->defaults = choose_defaults(connection);
    g_autofree char *own_login = ask_ssh(connection, CALOR_WORDS("-O", "check"));
    if (!own_login)
      make_socket_dir(connection);
  }
  return read_facts(connection, login, cancellable, error) ? g_steal_pointer(&connection) : NULL;
}

void calor_connection_free(CalorConnection *connection)
{
  if (connection->socket_dir) {
    g_free(ask_ssh(connection, CALOR_WORDS("-O", "exit")));
    calor_result_dir_discard(connection->socket_dir);
    if (connection->lock_fd >= 0)
      close(connection->lock_fd);
  }
  g_clear_pointer(&connection->address, calor_address_free);
  g_strfreev(connection->defaults);
  g_strfreev(connection->fact_lines);
  g_free(connection->socket_dir);
  g_free(connection);
}

const CalorHostFacts *calor_connection_facts(const CalorConnection *connection)
{
  return &connection->facts;
}

const CalorAddress *calor_connection_address(const CalorConnection *connection)
{
  return connection->address;
}

const char *calor_connection_name(const CalorConnection *connection)
{
  return connection->address ? connection->address->host : "this machine";
}
