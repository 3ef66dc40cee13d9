/* The tables that tell system code from the user's, and waiting from working. */
#pragma once

#include "profile-private.h"

gboolean calor_is_system_module(const CalorModuleInfo *module);

/* One of Python, or of generated code that names its source: it has a file, and no instructions. */
static inline gboolean calor_is_script_function(const CalorFunctionEntity *function)
{
  return function->image != NULL && function->image->info.kind == CALOR_MODULE_SCRIPT;
}

gboolean calor_is_openmp_runtime(const char *module_name);
gboolean calor_is_agent(const char *module_name);

/* Whether a call to this label, which may end in @plt, is known not to come back. */
gboolean calor_never_returns(const char *label);

/* Whether the kernel enters this function for a device or a timer, and not for the program. */
gboolean calor_is_interrupt_entry(const char *function_name);

/* What code does for the program, whatever called it. */
typedef enum {
  CALOR_DUTY_NONE, /* system code that does what its caller does */
  CALOR_DUTY_WORK,
  CALOR_DUTY_SPIN,
  CALOR_DUTY_OVERHEAD,
  CALOR_DUTY_RUNTIME, /* overhead, unless a spin loop calls it */
  CALOR_DUTY_AGENT,   /* overhead, with what it calls; wrappers are not in stacks */
  CALOR_DUTY_PROBE,   /* overhead when the agent calls it, and else none */
} CalorDuty;

/* By the names of a routine's own function and its module alone. */
CalorDuty calor_duty_by_name(const CalorModule *module, const char *function_name);

/* What code does when it is a part of MPI. */
typedef enum {
  CALOR_MPI_DUTY_NONE,
  CALOR_MPI_DUTY_WAIT,      /* a call that may wait for other ranks, or an engine that polls */
  CALOR_MPI_DUTY_LOCAL,     /* any other call */
  CALOR_MPI_DUTY_WORK,      /* a call that is no communication */
  CALOR_MPI_DUTY_INNER,     /* other code of the library */
  CALOR_MPI_DUTY_TRANSPORT, /* a layer below it, which a program may also use by itself */
  CALOR_MPI_DUTY_COPY,      /* it moves data, if MPI called it */
} CalorMpiDuty;

CalorMpiDuty calor_mpi_duty_by_name(const CalorModule *module, const CalorFunctionEntity *function);

/* oneTBB's scheduler is in part templates, which are compiled into the user's code. */
gboolean calor_is_scheduler_template(const char *function_name);
/* Such as an operation of std::atomic, which does what the function around it does. */
gboolean calor_is_primitive(const char *function_name);
