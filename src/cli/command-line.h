/* Reads a whole command line, and refuses what makes no sense before anything is run. */
#pragma once

#include "request.h"

/* `arguments` comes without the program's name, and ends with NULL. Every error is a usage
 * error. */
CalorRequest *calor_command_line_parse(const char *const *arguments, GError **error);
