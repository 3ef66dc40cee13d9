#include "agent-source.h"

#include "agent-location.h"
#include "agent-reader.h"
#include "clocks.h"
#include "wire-launch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

/* Agents have no descriptor to wake the collector with, so it paces itself by what it finds. */
enum {
  SHORTEST_WAIT_MS = 1,
  USUAL_WAIT_MS = 20,
  IDLE_WAIT_MS = 50,
};
#define COMFORTABLE_LOAD 0.25

/* A timer this short is due at any tick that finds its thread running, even a very young one. */
#define EVERY_TICK_NS (50 * CALOR_NS_PER_US)

typedef struct {
  CalorEventSource source;
  CalorChannel *channel;
  CalorAgentReader *reader;
  int segment;
  int agent_fd; /* or -1 */
  char *preload_path;
  gboolean follow_child;
  guint wait_ms;
} AgentSource;

char *calor_agent_find(void)
{
  static const char *const folders[] = { CALOR_AGENT_BUILT_FOLDER, CALOR_AGENT_INSTALLED_FOLDER };
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *program_folder = program ? g_path_get_dirname(program) : NULL;

  for (gsize i = 0; program && i < G_N_ELEMENTS(folders); i++) {
    g_autofree char *relative = g_build_filename(folders[i], CALOR_AGENT_FILE_NAME, NULL);
    g_autofree char *path = g_canonicalize_filename(relative, program_folder);
    if (access(path, R_OK) == 0)
      return g_steal_pointer(&path);
  }
  return NULL;
}

static char **prepare_environment(CalorEventSource *source, char **environment)
{
  const AgentSource *self = (AgentSource *)source;
  g_autofree char *channel = g_strdup_printf("%d,%" G_GUINT64_FORMAT ",%s", self->segment,
                                             self->channel->settings.token, self->preload_path);
  const char *values[CALOR_N_VARIABLES] = {
    [CALOR_VARIABLE_CHANNEL] = channel,
    [CALOR_VARIABLE_PRELOAD] = self->preload_path,
    [CALOR_VARIABLE_ASAN] = CALOR_LAUNCH_ASAN_OPTIONS,
  };

  for (int i = 0; i < CALOR_N_VARIABLES; i++) {
    const char *name = calor_launch_variables[i];
    g_autofree char *value = g_strjoin(":", values[i], g_environ_getenv(environment, name), NULL);
    environment = g_environ_setenv(environment, name, value, TRUE);
  }
  return environment;
}

static gboolean attach(CalorEventSource *source, pid_t pid, GError **error)
{
  AgentSource *self = (AgentSource *)source;
  self->channel->settings.only_pid = self->follow_child ? 0 : pid;
  return TRUE;
}

static guint drain(CalorEventSource *source, CalorRecorder *recorder)
{
  AgentSource *self = (AgentSource *)source;
  double load = calor_agent_reader_drain(self->reader, recorder);

  if (load > COMFORTABLE_LOAD)
    self->wait_ms = MAX(self->wait_ms / 4, SHORTEST_WAIT_MS);
  else
    self->wait_ms = MIN(self->wait_ms + 1, load > 0 ? USUAL_WAIT_MS : IDLE_WAIT_MS);
  return self->wait_ms;
}

static void set_paused(CalorEventSource *source, CalorRecorder *recorder, gboolean paused)
{
  calor_agent_reader_set_paused(((AgentSource *)source)->reader, paused);
}

static void finish(CalorEventSource *source, CalorRecorder *recorder)
{
  calor_agent_reader_finish(((AgentSource *)source)->reader, recorder);
}

static void free_source(CalorEventSource *source)
{
  AgentSource *self = (AgentSource *)source;

  g_clear_pointer(&self->reader, calor_agent_reader_free);
  if (self->channel) {
    self->channel->state = CALOR_CHANNEL_FINISHED;
    shmdt(self->channel);
  }
  if (self->agent_fd >= 0)
    close(self->agent_fd);
  g_free(self->preload_path);
  g_free(self);
}

static gboolean locate_agent(AgentSource *self, GError **error)
{
  g_autofree char *path = calor_agent_find();
  gboolean needs_alias = path && strpbrk(path, " :$");

  /* LD_PRELOAD has no way to quote these characters. */
  if (needs_alias)
    self->agent_fd = open(path, O_RDONLY | O_CLOEXEC);
  if (!path || (needs_alias && self->agent_fd < 0)) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                "cannot find " CALOR_AGENT_FILE_NAME " in " CALOR_AGENT_INSTALLED_FOLDER
                " beside calor; install Calor again, or use -knob sampling-mode=hw");
    return FALSE;
  }
  self->preload_path = needs_alias ? g_strdup_printf("/proc/%d/fd/%d", getpid(), self->agent_fd)
                                   : g_steal_pointer(&path);
  return TRUE;
}

/* Linux lets processes attach to a segment that is marked for removal, and frees it with the last
 * of them, however they end. */
static gboolean create_channel(AgentSource *self, GError **error)
{
  self->segment = shmget(IPC_PRIVATE, calor_channel_size(), IPC_CREAT | SHM_NORESERVE | 0600);
  void *memory = self->segment < 0 ? (void *)-1 : shmat(self->segment, NULL, 0);
  int code = errno;

  if (self->segment >= 0)
    shmctl(self->segment, IPC_RMID, NULL);
  if (memory == (void *)-1) {
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code),
                "cannot share %zu MiB of memory with the target: %s; raise ulimit -v and the "
                "limits that ipcs -l shows, or use -knob sampling-mode=hw",
                calor_channel_size() >> 20, g_strerror(code));
    return FALSE;
  }
  self->channel = memory;
  return TRUE;
}

static guint32 own_pid_namespace(void)
{
  struct stat link;
  return stat("/proc/self/ns/pid", &link) == 0 ? link.st_ino : 0;
}

CalorEventSource *calor_agent_source_new(const CalorSamplerSettings *settings, GError **error)
{
  static const CalorEventSourceClass class = {
    prepare_environment, attach, drain, set_paused, finish, free_source,
  };
  AgentSource *self = g_new(AgentSource, 1);

  *self = (AgentSource){
    /* The kernel looks at CPU-time timers only on its tick. */
    .source = { &class, -1, MAX(settings->interval_ns, calor_tick_ns()),
                settings->with_stacks ? CALOR_CHANNEL_MAX_BODY_SIZE - sizeof(CalorWireSample) : 0 },
    .agent_fd = -1,
    .follow_child = settings->follow_child,
    .wait_ms = SHORTEST_WAIT_MS,
  };
  if (!locate_agent(self, error) || !create_channel(self, error)) {
    free_source(&self->source);
    return NULL;
  }

  self->channel->settings = (CalorChannelSettings){
    .token = (guint64)g_random_int() << 32 | g_random_int(),
    .interval_ns = settings->interval_ns > calor_tick_ns() ? settings->interval_ns : EVERY_TICK_NS,
    .collector_pid = getpid(),
    .pid_namespace = own_pid_namespace(),
    .with_stacks = settings->with_stacks,
  };
  self->reader = calor_agent_reader_new(self->channel, self->source.interval_ns);
  calor_agent_reader_set_paused(self->reader, settings->start_paused);
  return &self->source;
}
