/* Hides the variables that brought the agent in from the program, and hands them on to the
 * programs that it starts. All but the first function are safe after vfork. */
#pragma once

#include "wire-launch.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Restores the program's environment. Returns false when it names no channel. */
bool calor_environment_take(int *segment, uint64_t *token);

/* Calor's part of the value. */
const char *calor_environment_value(CalorLaunchVariable variable);

/* getenv(), for any environment or none. */
const char *calor_environment_find(char *const *environment, const char *name);

/* Builds a copy of `environment` with Calor's variables in `memory`, of the size given for it. */
size_t calor_environment_extended_size(char *const *environment);
char **calor_environment_extend(char *const *environment, void *memory);
