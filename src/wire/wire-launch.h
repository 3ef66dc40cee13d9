/* How the agent gets into a program, for the collector and for an agent that starts a child. */
#pragma once

#include "wire-channel.h"

/* Each variable is set to Calor's value, followed by a colon and the program's own if it had one.
 * The first one holds "SEGMENT,TOKEN,PATH", with two decimal numbers and the value of the second.
 */
typedef enum {
  CALOR_VARIABLE_CHANNEL,
  CALOR_VARIABLE_PRELOAD,
  CALOR_VARIABLE_ASAN,
  CALOR_N_VARIABLES,
} CalorLaunchVariable;

static const char *const calor_launch_variables[CALOR_N_VARIABLES] = {
  [CALOR_VARIABLE_CHANNEL] = "CALOR_AGENT",
  [CALOR_VARIABLE_PRELOAD] = "LD_PRELOAD",
  [CALOR_VARIABLE_ASAN] = "ASAN_OPTIONS",
};

/* The low half of a token. A new program reads its settings from memory that its parent may have
 * overwritten, and they decide where it writes. */
static inline uint32_t calor_launch_checksum(const CalorChannelSettings *settings)
{
  const uint64_t values[] = {
    settings->interval_ns,      settings->collector_pid, settings->pid_namespace,
    settings->with_stacks,      settings->features,      settings->n_histories,
    settings->exact_block_size, settings->part_size,
  };
  uint64_t sum = 0;

  for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
    sum = (sum ^ values[i]) * UINT64_C(0x9e3779b97f4a7c15);
    sum ^= sum >> 32;
  }
  return (uint32_t)sum;
}

/* AddressSanitizer refuses to start behind any preloaded library, lest that replace malloc. */
#define CALOR_LAUNCH_ASAN_OPTIONS "verify_asan_link_order=0"
