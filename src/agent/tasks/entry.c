/* How programs find this folder: both ask getenv(). The ITT API's library asks for the path of a
 * collector, which so never shows in the environment. calor.h passes a name with room behind it. */
#include "environment.h"
#include "next.h"
#include "tasks.h"

#include <errno.h>
#include <string.h>

#define ITT_VARIABLE "INTEL_LIBITTNOTIFY64"

/* These two are compiled into programs, so the table can only grow, and only under a new name. */
typedef struct {
  void (*pause)(void), (*resume)(void);
  void (*begin_task)(const char *name, size_t size), (*end_task)(void);
  void (*begin_frame)(const char *domain, size_t size);
  void (*end_frame)(const char *domain, size_t size);
} Interface;

typedef struct {
  char name[16];
  const Interface *interface;
} Request;

static __typeof__(getenv) *next_getenv;

static void pause_run(void)
{
  if (calor_tasks_are_wanted())
    calor_tasks_set_paused(true);
}

static void resume_run(void)
{
  if (calor_tasks_are_wanted())
    calor_tasks_set_paused(false);
}

static void begin_task(const char *text, size_t size)
{
  if (calor_tasks_are_wanted()) {
    const CalorTaskName name = calor_tasks_name((CalorTaskName){ text, size });
    calor_tasks_begin(&name, CALOR_CALL_SITE(), 0);
  }
}

static void end_task(void)
{
  if (calor_tasks_are_wanted())
    calor_tasks_end(0, 0);
}

static CalorSpanId frame_of(const char *domain, size_t size)
{
  return (CalorSpanId){ CALOR_SPAN_FRAME,
                        calor_tasks_named_object(CALOR_TRACE_DOMAIN, domain, size, 0) };
}

static void begin_frame(const char *domain, size_t size)
{
  if (calor_tasks_are_wanted()) {
    const CalorSpanId frame = frame_of(domain, size);
    calor_tasks_begin_span(&frame, frame.scope, CALOR_CALL_SITE(), 0);
  }
}

static void end_frame(const char *domain, size_t size)
{
  if (calor_tasks_are_wanted()) {
    const CalorSpanId frame = frame_of(domain, size);
    calor_tasks_end_span(&frame, 0);
  }
}

/* Not at the first call, which may come from within malloc or the loader. */
__attribute__((constructor)) static void find_next_getenv(void)
{
  next_getenv = calor_next_find("getenv");
}

static char *pass_on(const char *name)
{
  return next_getenv ? next_getenv(name) : (char *)calor_environment_find(environ, name);
}

static bool is_threading_runtime(const void *code)
{
  int saved_errno = errno;
  Dl_info object;
  bool is_known = dladdr(code, &object) && object.dli_fname;

  errno = saved_errno;
  return is_known && calor_is_threading_runtime(object.dli_fname);
}

static char *find_collector(const void *caller)
{
  char *other = pass_on(ITT_VARIABLE);

  calor_agent_start();
  if (!calor_tasks_are_wanted() || is_threading_runtime(caller))
    return other;
  if (!other || !*other)
    return (char *)calor_environment_value(CALOR_VARIABLE_PRELOAD);
  calor_trace_warn("calls of the ITT API were not recorded, as " ITT_VARIABLE
                   " names another collector; unset it");
  return other;
}

static void answer(Request *request)
{
  static const Interface interface = { pause_run, resume_run,  begin_task,
                                       end_task,  begin_frame, end_frame };

  calor_agent_start();
  if (calor_tasks_are_wanted())
    __atomic_store_n(&request->interface, &interface, __ATOMIC_RELEASE);
}

/* The C library's may have been replaced by one that is not ready yet. */
static bool is_equal(const char *a, const char *b)
{
  for (; *a && *a == *b; a++)
    b++;
  return *a == *b;
}

CALOR_EXPORT char *getenv(const char *name)
{
  if (is_equal(name, ITT_VARIABLE))
    return find_collector(__builtin_return_address(0));
  if (!is_equal(name, CALOR_HEADER_REQUEST CALOR_HEADER_VERSION))
    return pass_on(name);
  answer((Request *)name);
  return NULL;
}
