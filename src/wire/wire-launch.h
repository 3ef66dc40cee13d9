/* How the agent gets into a program, for the collector and for an agent that starts a child. */
#pragma once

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

/* AddressSanitizer refuses to start behind any preloaded library, lest that replace malloc. */
#define CALOR_LAUNCH_ASAN_OPTIONS "verify_asan_link_order=0"
