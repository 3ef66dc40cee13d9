/* Turns the agents' messages into calls of the recorder. The target can overwrite any byte of the
 * channel, and messages can be lost, so nothing in it is trusted and nothing is presumed. */
#pragma once

#include "recorder/recorder.h"
#include "wire-channel.h"

typedef struct CalorAgentReader CalorAgentReader;

/* The channel is borrowed. `interval_ns` is the one that the timers achieve. */
CalorAgentReader *calor_agent_reader_new(CalorChannel *channel, guint64 interval_ns);
void calor_agent_reader_free(CalorAgentReader *reader);

/* Returns the share, from 0 to 1, of the fullest pool that the messages had taken up. */
double calor_agent_reader_drain(CalorAgentReader *reader, CalorRecorder *recorder);
void calor_agent_reader_set_paused(CalorAgentReader *reader, gboolean paused);
/* Stops the agents, delivers the rest, and ends every process. */
void calor_agent_reader_finish(CalorAgentReader *reader, CalorRecorder *recorder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorAgentReader, calor_agent_reader_free)
