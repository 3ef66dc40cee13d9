/* A runtime has room for one tool, and the program's own comes first. */
#include "ompt.h"

#include "agent.h"
#include "loaded-symbols.h"
#include "next.h"
#include "omp-binding.h"
#include "ompt-events.h"

atomic_bool calor_ompt_is_started;

static int initialize(OmptLookup *lookup, int initial_device, OmptData *tool_data)
{
  OmptSetCallback *set_callback = (OmptSetCallback *)lookup("ompt_set_callback");

  if (set_callback)
    calor_ompt_subscribe(set_callback);
  return set_callback != NULL;
}

static void finalize(OmptData *tool_data)
{
}

typedef struct {
  bool is_past_agent;
  OmptStartTool *start;
} ToolSearch;

/* The runtime has a function of that name too, which only looks further. */
static bool find_next_tool(const CalorLoadedObject *module, void *data)
{
  ToolSearch *search = data;

  if (search->is_past_agent && !calor_loaded_symbol(module, "__kmpc_fork_call"))
    search->start = (OmptStartTool *)calor_loaded_address(module, "ompt_start_tool");
  search->is_past_agent |= calor_loaded_is_agent(module);
  return search->start;
}

/* For ThreadSanitizer, the runtime loads a tool by itself. */
static bool is_thread_sanitizer(const CalorLoadedObject *module, void *data)
{
  return calor_loaded_symbol(module, "__tsan_init");
}

CALOR_EXPORT OmptStartTool ompt_start_tool;

OmptTool *ompt_start_tool(unsigned omp_version, const char *runtime_version)
{
  static OmptTool agent = { initialize, finalize };
  const char *libraries = getenv("OMP_TOOL_LIBRARIES");
  ToolSearch search = { 0 };

  calor_agent_start();
  OmptTool *tool = calor_loaded_search(find_next_tool, &search)
                       ? search.start(omp_version, runtime_version)
                       : NULL;
  if (tool || (libraries && *libraries) || calor_loaded_search(is_thread_sanitizer, NULL)
      || !calor_trace_wants(CALOR_TRACE_FORKS | CALOR_TRACE_OPENMP))
    return tool;
  calor_ompt_is_started = true;
  return &agent;
}

void calor_ompt_expect_fork(CalorOmpCall call, uintptr_t body)
{
  static CalorOmpEntry get_thread = { "__kmpc_global_thread_num" };
  static atomic_bool has_warned;

  /* This call starts the runtime, as the fork is about to do, and that picks its tool. */
  if (!calor_ompt_is_started && !has_warned)
    ((int (*)(void *))calor_omp_function(calor_omp_bind(&get_thread, (uintptr_t)call.function)))(
        NULL);
  if (calor_ompt_is_started) {
    calor_ompt_note_fork(call, body);
  } else if (!has_warned) {
    has_warned = true;
    calor_trace_warn("OpenMP was not traced, as its runtime has another OMPT tool or allows none; "
                     "run without that tool, and unset OMP_TOOL and OMP_TOOL_LIBRARIES");
  }
}
