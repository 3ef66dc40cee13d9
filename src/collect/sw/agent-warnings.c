#include "agent-warnings.h"

#define USE_HW "use -knob sampling-mode=hw"

enum {
  MAX_NAMED_OBSTACLES = 5
};

static const char *const troubles[] = {
  [CALOR_AGENT_NEVER_LOADED] =
      "nothing was sampled, as the target never ran the sw sampler's agent: it ended while "
      "loading, or it ignores LD_PRELOAD as static and setuid programs do; " USE_HW,
  [CALOR_AGENT_NO_TIMER] = "some threads got no sampling timer, so their time is unsampled; raise "
                           "the limit of pending signals (ulimit -i), or " USE_HW,
  [CALOR_AGENT_FELL_BEHIND] =
      "the collector fell behind and missed news of threads or libraries, so some samples may have "
      "wrong or no names; leave it a free processor",
  [CALOR_AGENT_OVERWRITTEN] = "the target wrote into the sampler's memory, so samples are missing "
                              "or wrong; look for stray writes in it, or " USE_HW,
  [CALOR_AGENT_NOTHING_TRACED] =
      CALOR_AGENT_TRACED " were not traced, as the target never ran the agent: it ended while "
                         "loading, or it ignores LD_PRELOAD",
  [CALOR_AGENT_OTHER_NAMESPACE] =
      CALOR_AGENT_TRACED " were not traced in processes with a PID namespace of their own; start "
                         "calor there, or use -knob sampling-mode=sw",
  [CALOR_AGENT_TRACE_LOST] = "the collector fell behind, so some " CALOR_AGENT_TRACED
                             " are missing or have no name; leave it a free processor",
  [CALOR_AGENT_TRACE_OVERWRITTEN] =
      "the target wrote into the agent's memory, so " CALOR_AGENT_TRACED
      " are missing or wrong; look for stray writes in it",
  [CALOR_AGENT_CONTEXT_LOST] =
      "the hw sampler could not keep up with so many OpenMP regions, tasks or threads, so some "
      "samples count for the wrong region or task; use -knob sampling-mode=sw",
  [CALOR_AGENT_REGION_CUT] =
      "the target ended inside an OpenMP region, whose losses since its last barrier are missing "
      "from Potential Gain; let the region finish, or read the waits of -collect threading",
  [CALOR_AGENT_NO_SCHEDULER_TIMES] =
      "this kernel has no /proc/PID/schedstat, so preemption and untraced waits are found only "
      "when a thread ends, and are not placed in time",
  [CALOR_AGENT_NO_MPI] =
      "no MPI call was traced, though the program ran as a rank; if it uses MPI, "
      "link it to the shared library of MPICH, Open MPI or one with their ABI",
};

static const struct {
  const char *cause, *remedy;
  gboolean hw_samples_it;
} obstacles[CALOR_N_OBSTACLES] = {
  [CALOR_OBSTACLE_STATIC] = { "is statically linked", "link it dynamically", TRUE },
  [CALOR_OBSTACLE_FOREIGN] = { "is not a 64-bit program for glibc", "build it as one", TRUE },
  [CALOR_OBSTACLE_PRIVILEGED] = { "is setuid or setgid", "profile a plain copy of it" },
  [CALOR_OBSTACLE_ISOLATED] = { "runs as another user or in a container", "start calor there",
                                TRUE },
  [CALOR_OBSTACLE_CRAMPED] = { "has too little address space", "raise its ulimit -v", TRUE },
};

void calor_agent_warn(CalorRecorder *recorder, CalorAgentTrouble trouble)
{
  calor_recorder_log(recorder, CALOR_LOG_WARNING, "%s", troubles[trouble]);
}

gboolean calor_agent_warn_of_obstacle(CalorRecorder *recorder, const CalorChannelMessage *message,
                                      gboolean agent_samples, guint *n_named)
{
  guint32 obstacle = CALOR_OBSTACLE_NONE;

  if (message->header.body_size >= sizeof obstacle)
    memcpy(&obstacle, message->body, sizeof obstacle);
  if (obstacle == CALOR_OBSTACLE_NONE || obstacle >= CALOR_N_OBSTACLES)
    return FALSE;
  if (*n_named >= MAX_NAMED_OBSTACLES)
    return TRUE;

  g_autofree char *program = g_strndup((const char *)message->body + sizeof obstacle,
                                       MIN(message->header.body_size - sizeof obstacle, PATH_MAX));
  *n_named += calor_recorder_log(
      recorder, CALOR_LOG_WARNING, "%s %s, which %s; %s%s",
      agent_samples ? "the sw sampler cannot enter" : CALOR_AGENT_TRACED " were not traced in",
      program, obstacles[obstacle].cause, obstacles[obstacle].remedy,
      agent_samples && obstacles[obstacle].hw_samples_it ? ", or " USE_HW : "");
  return TRUE;
}
