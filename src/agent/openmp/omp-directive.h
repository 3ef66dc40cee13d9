/* The objects that stand for OpenMP directives. */
#pragma once

#include "trace.h"

/* The stack of one frame for a directive, from the return address of its call into the runtime.
 * Where that was a tail call, the jump is found. */
uint32_t calor_omp_directive_stack(uintptr_t return_address);

/* The innermost return address that is neither in the agent nor in a runtime, among the frames
 * below `stack_limit`; or else `fallback`. It unwinds, and takes microseconds. */
uintptr_t calor_omp_directive_find_caller(uintptr_t stack_limit, uintptr_t fallback);
