/* dlopen is not wrapped: it takes RUNPATH and $ORIGIN from its caller, and it returns only after
 * the library's constructors have run. */
#include "agent.h"
#include "mappings.h"
#include "mpi/mpi-library.h"
#include "next.h"
#include "python/python-interpreter.h"
#include "trace.h"

/* The start-up code that compilers put into every library calls this hook of gprof's, if anyone
 * defines it, just before the library's constructors. */
CALOR_EXPORT void __gmon_start__(void);

void __gmon_start__(void)
{
  calor_agent_start();
  calor_mappings_update();
  calor_mpi_find_library();
  calor_python_find();
}

CALOR_EXPORT int dlclose(void *handle)
{
  /* A library without the hook has to be known, for its going to be noticed. */
  calor_mappings_update();
  calor_python_before_unload();
  int result = CALOR_NEXT(dlclose)(handle);
  calor_python_after_unload();
  /* Calls into an OpenMP runtime have to find it in a process that is not profiled, too. */
  if (!calor_agent_is_active())
    calor_trace_generation++;
  calor_mappings_update();
  return result;
}
