/* What ties the agents of a run to the collector: the shared memory, and the variables that load
 * them into the target. */
#pragma once

#include "event-source.h"

typedef struct CalorAgentLink {
  CalorChannel *channel;
  CalorChannelSettings settings; /* a copy that the target cannot overwrite */
  int segment;
  int agent_fd; /* or -1 */
  char *preload_path;
  struct CalorFaultRings *fault_rings; /* NULL unless input and output are traced */
} CalorAgentLink;

/* A library that was installed with calor, as LD_PRELOAD can name it. That may take a descriptor,
 * which the caller closes. `other_remedy` ends the message of a failure. */
char *calor_agent_find_preload(const char *file_name, int *alias_fd, const char *other_remedy,
                               GError **error);

/* `interval_ns` is that of the agent's timers, or 0 for an agent that only traces. */
CalorAgentLink *calor_agent_link_new(const CalorSamplerSettings *settings, guint64 interval_ns,
                                     GError **error);
/* The shared memory that the parts of the tracer need for these features. */
gsize calor_tracer_parts_size(CalorTraceFeatures features);
/* Whether what only the collector writes is as it was written. Wiped messages leave no other sign.
 */
gboolean calor_agent_link_is_intact(const CalorAgentLink *link);
/* Stops the agents. */
void calor_agent_link_free(CalorAgentLink *link);

/* Takes the target's environment and returns the one to start it with. */
char **calor_agent_link_prepare_environment(const CalorAgentLink *link, char **environment);
/* Keeps the agent out of every other process. */
void calor_agent_link_confine(CalorAgentLink *link, pid_t pid);
