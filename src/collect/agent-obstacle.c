#include "agent-obstacle.h"

#include "wire-launch.h"

#include <fcntl.h>
#include <unistd.h>

#define USE_HW "use -knob sampling-mode=hw"

static const char *const explanations[CALOR_N_OBSTACLES] = {
  [CALOR_OBSTACLE_NONE] = "it ignored LD_PRELOAD, as static and setuid programs do; " USE_HW,
  [CALOR_OBSTACLE_STATIC] = "it is statically linked; " USE_HW,
  [CALOR_OBSTACLE_FOREIGN] = "it is not a 64-bit program for glibc; " USE_HW,
  [CALOR_OBSTACLE_PRIVILEGED] = "it is setuid or setgid; profile a plain copy of it, or " USE_HW
                                " as the user whom it runs as",
  [CALOR_OBSTACLE_ISOLATED] = "it runs as another user or in a container; start calor there, "
                              "or " USE_HW,
};

CalorWireObstacle calor_agent_obstacle_in_file(const char *path)
{
  struct stat file;
  if (stat(path, &file) == 0 && calor_launch_is_privileged(&file, getuid(), getgid()))
    return CALOR_OBSTACLE_PRIVILEGED;

  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0)
    return CALOR_OBSTACLE_NONE;
  CalorProgramHead head;
  gssize size = read(fd, &head, sizeof head);
  close(fd);
  return calor_launch_check_elf(&head, MAX(size, 0));
}

void calor_agent_obstacle_warn(CalorRecorder *recorder, const char *program,
                               CalorWireObstacle obstacle)
{
  calor_recorder_log(recorder, CALOR_LOG_WARNING, "the sw sampler could not sample %s: %s", program,
                     explanations[obstacle]);
}
