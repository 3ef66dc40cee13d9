#include "agent-link.h"

#include "agent-location.h"
#include "clocks.h"
#include "fd.h"
#include "io/fault-rings.h"
#include "wire-launch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each OpenMP thread has a history, and programs seldom run many more threads than CPUs. */
enum {
  SPARE_HISTORIES = 192,
  HISTORIES_PER_CPU = 2,
};

static char *find_agent(const char *file_name)
{
  static const char *const folders[] = { CALOR_AGENT_BUILT_FOLDER, CALOR_AGENT_INSTALLED_FOLDER };
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *program_folder = program ? g_path_get_dirname(program) : NULL;

  for (gsize i = 0; program && i < G_N_ELEMENTS(folders); i++) {
    g_autofree char *relative = g_build_filename(folders[i], file_name, NULL);
    g_autofree char *path = g_canonicalize_filename(relative, program_folder);
    if (access(path, R_OK) == 0)
      return g_steal_pointer(&path);
  }
  return NULL;
}

static const char *way_round(const CalorAgentLink *link)
{
  return link->settings.features & CALOR_TRACE_EVENTS || link->settings.interval_ns == 0
             ? ""
             : ", or use -knob sampling-mode=hw";
}

static const char *variant_of(CalorTraceFeatures features)
{
  static const struct {
    CalorTraceFeatures feature;
    const char *suffix;
  } variants[] = {
    { CALOR_TRACE_WAITS, "-waits" },
    { CALOR_TRACE_IO, "-io" },
    { CALOR_TRACE_MEMORY | CALOR_TRACE_BLOCKS, "-memory" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS(variants); i++) {
    if (features & variants[i].feature)
      return variants[i].suffix;
  }
  return "";
}

char *calor_agent_find_preload(const char *file_name, int *alias_fd, const char *other_remedy,
                               GError **error)
{
  g_autofree char *path = find_agent(file_name);
  gboolean needs_alias = path && strpbrk(path, " :$");

  /* LD_PRELOAD has no way to quote these characters. */
  if (needs_alias)
    *alias_fd = open(path, O_RDONLY | O_CLOEXEC);
  if (!path || (needs_alias && *alias_fd < 0)) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                "cannot find %s in " CALOR_AGENT_INSTALLED_FOLDER
                " beside calor; install Calor again%s",
                file_name, other_remedy);
    return NULL;
  }
  return needs_alias ? g_strdup_printf("/proc/%d/fd/%d", getpid(), *alias_fd)
                     : g_steal_pointer(&path);
}

static gboolean locate_agent(CalorAgentLink *link, GError **error)
{
  g_autofree char *file_name =
      g_strconcat(CALOR_AGENT_STEM, variant_of(link->settings.features), ".so", NULL);

  link->preload_path = calor_agent_find_preload(file_name, &link->agent_fd, way_round(link), error);
  /* The target would otherwise fetch it from storage, in major faults that count as its own. */
  if (link->preload_path && link->settings.features & CALOR_TRACE_IO) {
    g_autofree char *contents = NULL;
    g_file_get_contents(link->preload_path, &contents, NULL, NULL);
  }
  return link->preload_path != NULL;
}

/* Linux lets processes attach to a segment that is marked for removal, and frees it with the last
 * of them, however they end. */
static gboolean create_channel(CalorAgentLink *link, GError **error)
{
  gsize size = calor_shared_size(&link->settings);

  link->segment = shmget(IPC_PRIVATE, size, IPC_CREAT | SHM_NORESERVE | 0600);
  void *memory = link->segment < 0 ? (void *)-1 : shmat(link->segment, NULL, 0);
  int code = errno;

  if (link->segment >= 0)
    shmctl(link->segment, IPC_RMID, NULL);
  if (memory == (void *)-1) {
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code),
                "cannot share %zu MiB of memory with the target: %s; raise ulimit -v and the "
                "limits that ipcs -l shows%s",
                size >> 20, g_strerror(code), way_round(link));
    return FALSE;
  }
  link->channel = memory;
  link->channel->settings = link->settings;
  calor_channel_boards(link->channel)->log_gap_ns = CALOR_LEAST_LOG_GAP_NS;
  return TRUE;
}

static guint32 own_pid_namespace(void)
{
  struct stat link;
  return stat("/proc/self/ns/pid", &link) == 0 ? link.st_ino : 0;
}

CalorAgentLink *calor_agent_link_new(const CalorSamplerSettings *settings, guint64 interval_ns,
                                     GError **error)
{
  CalorAgentLink *link = g_new0(CalorAgentLink, 1);
  guint n_histories = SPARE_HISTORIES + HISTORIES_PER_CPU * g_get_num_processors();

  link->agent_fd = -1;
  link->settings = (CalorChannelSettings){
    .interval_ns = interval_ns,
    .collector_pid = getpid(),
    .pid_namespace = own_pid_namespace(),
    .with_stacks = settings->with_stacks,
    .features = settings->features,
    .n_histories =
        interval_ns == 0 || settings->has_event_samples ? MIN(n_histories, CALOR_MAX_HISTORIES) : 0,
    .exact_block_size = settings->exact_block_size,
    .part_size = calor_tracer_parts_size(settings->features),
  };
  link->settings.token = (guint64)g_random_int() << 32 | calor_launch_checksum(&link->settings);
  if (!locate_agent(link, error) || !create_channel(link, error))
    g_clear_pointer(&link, calor_agent_link_free);
  else
    calor_channel_set_paused(link->channel, settings->start_paused, calor_monotonic_ns(), FALSE);
  return link;
}

gboolean calor_agent_link_is_intact(const CalorAgentLink *link)
{
  const CalorChannelSettings found = link->channel->settings;

  return found.token == link->settings.token && found.only_pid == link->settings.only_pid
         && calor_launch_checksum(&found) == (guint32)found.token
         && link->channel->state <= CALOR_CHANNEL_FINISHED;
}

void calor_agent_link_free(CalorAgentLink *link)
{
  if (link->channel) {
    link->channel->state = CALOR_CHANNEL_FINISHED;
    shmdt(link->channel);
  }
  calor_fd_clear(&link->agent_fd);
  g_clear_pointer(&link->fault_rings, calor_fault_rings_free);
  g_free(link->preload_path);
  g_free(link);
}

char **calor_agent_link_prepare_environment(const CalorAgentLink *link, char **environment)
{
  g_autofree char *channel = g_strdup_printf("%d,%" G_GUINT64_FORMAT ",%s", link->segment,
                                             link->settings.token, link->preload_path);
  const char *values[CALOR_N_VARIABLES] = {
    [CALOR_VARIABLE_CHANNEL] = channel,
    [CALOR_VARIABLE_PRELOAD] = link->preload_path,
    [CALOR_VARIABLE_ASAN] = CALOR_LAUNCH_ASAN_OPTIONS,
  };

  for (int i = 0; i < CALOR_N_VARIABLES; i++) {
    const char *name = calor_launch_variables[i];
    g_autofree char *value = g_strjoin(":", values[i], g_environ_getenv(environment, name), NULL);
    environment = g_environ_setenv(environment, name, value, TRUE);
  }
  return environment;
}

void calor_agent_link_confine(CalorAgentLink *link, pid_t pid)
{
  link->channel->settings.only_pid = link->settings.only_pid = pid;
}
