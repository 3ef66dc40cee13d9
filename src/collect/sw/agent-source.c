#include "agent-source.h"

#include "agent-link.h"
#include "agent-reader.h"
#include "clocks.h"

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
  CalorAgentReader *reader;
  guint wait_ms;
} AgentSource;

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
  g_clear_pointer(&source->agent, calor_agent_link_free);
  g_free(self);
}

CalorEventSource *calor_agent_source_new(const CalorSamplerSettings *settings, GError **error)
{
  static const CalorEventSourceClass class = {
    .drain = drain,
    .set_paused = set_paused,
    .finish = finish,
    .free = free_source,
  };
  CalorAgentLink *link = calor_agent_link_new(
      settings, settings->interval_ns > calor_tick_ns() ? settings->interval_ns : EVERY_TICK_NS,
      error);

  if (!link)
    return NULL;

  AgentSource *self = g_new(AgentSource, 1);
  *self = (AgentSource){
    /* The kernel looks at CPU-time timers only on its tick. */
    .source = { &class, link, -1, MAX(settings->interval_ns, calor_tick_ns()),
                settings->with_stacks ? CALOR_CHANNEL_MAX_BODY_SIZE - sizeof(CalorWireSample) : 0 },
    .wait_ms = SHORTEST_WAIT_MS,
  };
  self->reader = calor_agent_reader_new(link->channel, self->source.interval_ns);
  calor_agent_reader_set_paused(self->reader, settings->start_paused);
  return &self->source;
}
