#include "agent-warnings.h"

#define USE_HW "use -knob sampling-mode=hw"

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
};

static const char *const obstacles[CALOR_N_OBSTACLES] = {
  [CALOR_OBSTACLE_STATIC] = "is statically linked; " USE_HW,
  [CALOR_OBSTACLE_FOREIGN] = "is not a 64-bit program for glibc; " USE_HW,
  [CALOR_OBSTACLE_PRIVILEGED] = "is setuid or setgid; profile a plain copy of it",
  [CALOR_OBSTACLE_ISOLATED] =
      "runs as another user or in a container; start calor there, or " USE_HW,
  [CALOR_OBSTACLE_CRAMPED] = "has too little address space; raise its ulimit -v, or " USE_HW,
};

void calor_agent_warn(CalorRecorder *recorder, CalorAgentTrouble trouble)
{
  calor_recorder_log(recorder, CALOR_LOG_WARNING, "%s", troubles[trouble]);
}

void calor_agent_warn_of_obstacle(CalorRecorder *recorder, const char *program,
                                  CalorWireObstacle obstacle)
{
  calor_recorder_log(recorder, CALOR_LOG_WARNING, "the sw sampler cannot enter %s, which %s",
                     program, obstacles[obstacle]);
}
