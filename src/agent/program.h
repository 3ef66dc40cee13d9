/* Decides whether a program that is about to be started gets the agent. Preloading where it cannot
 * work would have the loader print errors, or refuse the program. Safe after vfork. */
#pragma once

#include <stdbool.h>

typedef struct {
  int directory_fd; /* as for execveat; with an empty path, the program itself */
  const char *path;
  bool is_searched; /* in PATH */
  bool is_child;    /* rather than the next image of this process */
} CalorProgram;

/* It tells the collector of a program that the agent cannot enter. */
bool calor_program_takes_agent(const CalorProgram *program, char *const *environment);
