#include "agent-relay.h"

#include "agent-warnings.h"
#include "clocks.h"

struct CalorAgentRelay {
  CalorChannel *channel;
  CalorRecorder *recorder;
  CalorPerfTasks *tasks;
  guint n_named_obstacles;
  gboolean has_met_agent;
  guint32 n_delivered, n_messages;
  /* Those that were too young for the last drain, and then a whole queue. */
  CalorChannelMessage messages[2 * CALOR_CHANNEL_MAX_MESSAGES];
};

CalorAgentRelay *calor_agent_relay_new(CalorChannel *channel, CalorRecorder *recorder,
                                       CalorPerfTasks *tasks)
{
  CalorAgentRelay *relay = g_new0(CalorAgentRelay, 1);

  relay->channel = channel;
  relay->recorder = recorder;
  relay->tasks = tasks;
  return relay;
}

void calor_agent_relay_free(CalorAgentRelay *relay)
{
  g_free(relay);
}

double calor_agent_relay_take(CalorAgentRelay *relay)
{
  guint32 n_kept = MIN(relay->n_messages - relay->n_delivered, CALOR_CHANNEL_MAX_MESSAGES), n_new;

  memmove(relay->messages, relay->messages + relay->n_delivered, n_kept * sizeof *relay->messages);
  if (!calor_channel_take(relay->channel, relay->messages + n_kept, &n_new))
    calor_agent_warn(relay->recorder, CALOR_AGENT_TRACE_OVERWRITTEN);
  if (atomic_exchange(&relay->channel->n_lost_others, 0) > 0)
    calor_agent_warn(relay->recorder, CALOR_AGENT_TRACE_LOST);
  relay->n_delivered = 0;
  relay->n_messages = n_kept + n_new;

  /* A time in the future would hold up all that follows. */
  guint64 now_ns = calor_monotonic_ns();
  for (guint32 i = n_kept; i < relay->n_messages; i++)
    relay->messages[i].header.time_ns = MIN(relay->messages[i].header.time_ns, now_ns);
  return (double)n_new / CALOR_CHANNEL_MAX_MESSAGES;
}

static gboolean handle(CalorAgentRelay *relay, const CalorChannelMessage *message)
{
  const CalorWireHeader *header = &message->header;

  relay->has_met_agent = TRUE;
  if (header->kind == CALOR_WIRE_OBSTACLE)
    return calor_agent_warn_of_obstacle(relay->recorder, message, FALSE, &relay->n_named_obstacles);
  if (header->kind < CALOR_WIRE_FIRST_TRACED)
    return TRUE;
  if (header->process.pid_namespace != 0) {
    calor_agent_warn(relay->recorder, CALOR_AGENT_OTHER_NAMESPACE);
    return TRUE;
  }

  CalorProcess *process = calor_perf_tasks_find_process(relay->tasks, header->process.pid);
  return !process || calor_recorder_trace(relay->recorder, process, message);
}

void calor_agent_relay_deliver(CalorAgentRelay *relay, guint64 until_ns)
{
  for (; relay->n_delivered < relay->n_messages; relay->n_delivered++) {
    const CalorChannelMessage *message = &relay->messages[relay->n_delivered];
    if (message->header.time_ns > until_ns)
      return;
    if (!handle(relay, message))
      calor_agent_warn(relay->recorder, CALOR_AGENT_TRACE_OVERWRITTEN);
    calor_channel_release(relay->channel, message);
  }
}

void calor_agent_relay_finish(CalorAgentRelay *relay)
{
  calor_agent_relay_deliver(relay, CALOR_NEVER);
  if (!relay->has_met_agent)
    calor_agent_warn(relay->recorder, CALOR_AGENT_NOTHING_TRACED);
}
