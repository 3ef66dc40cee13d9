/* What depends on the processor in tracing OpenMP. */
#pragma once

#include "trace.h"

/* The `call` before a return address, a `jmp`, or a PLT stub: where it leads, or 0 if the code is
 * something else or cannot be read. */
uintptr_t calor_omp_machine_call_target(uintptr_t return_address);
uintptr_t calor_omp_machine_jump_target(uintptr_t address);
uintptr_t calor_omp_machine_stub_target(uintptr_t address);
/* A quick test of a readable address, which is true of all that the second of those knows. */
bool calor_omp_machine_may_jump(uintptr_t address);

/* Many distinct functions. Each hands its argument and its index to calor_gomp_run_task(). */
#define CALOR_OMP_N_THUNKS 4096
void *calor_omp_machine_thunk(unsigned index);
void calor_gomp_run_task(void *data, unsigned index);

/* Picks the function that a variadic call goes on to, which gets the registers and the stack as
 * they were. It sees the first six arguments, which must be integers or pointers. */
typedef void *CalorOmpChooser(const uintptr_t *arguments, CalorCallSite site);
