/* What the rest of the agent tells the tracing of input and output. Only the agent that traces
 * those has these functions. */
#pragma once

#include <stddef.h>

/* The kernel has counted bytes that the agent has read for itself. */
__attribute__((weak, visibility("hidden"))) void calor_io_count_own_read(size_t n_bytes);

/* The program uses an interface of this name, whose transfers pass no wrapper. */
__attribute__((weak, visibility("hidden"))) void calor_io_warn_of_interface(const char *name);
