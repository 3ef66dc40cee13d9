#include "python-interpreter.h"

#include "loaded-symbols.h"
#include "parts.h"
#include "python-gil.h"
#include "text.h"
#include "trace.h"

#include <string.h>

typedef enum {
  EVALUATE, /* every CPython has it */
  VERSION,  /* from 3.11 on */
  RUNTIME,
  CODE_TYPE,
  THREAD_STATE,
  IS_FINALIZING,
  IS_FINALIZING_PRIVATE, /* before 3.13 */
  N_SYMBOLS,
} Symbol;

typedef struct {
  uintptr_t addresses[N_SYMBOLS];
  size_t runtime_size;
  int n_wanted;
} Survey;

enum {
  RELEASE_CANDIDATE = 0xc0, /* from which on a version's layout stays */
  FIRST_OF_3_11 = 0x030b00f0,
};

CalorPython calor_python;

/* These are guarded by the loader's lock. */
static bool is_found, has_started, may_be_unloaded;
static int n_unloading;

/* As for the loader, the first definition counts: a program has copies of the data that it uses. */
static int survey_object(struct dl_phdr_info *info, size_t size, void *data)
{
  static const char *const names[N_SYMBOLS] = {
    [EVALUATE] = "PyEval_EvalFrameEx",
    [VERSION] = "Py_Version",
    [RUNTIME] = "_PyRuntime",
    [CODE_TYPE] = "PyCode_Type",
    [THREAD_STATE] = "PyGILState_GetThisThreadState",
    [IS_FINALIZING] = "Py_IsFinalizing",
    [IS_FINALIZING_PRIVATE] = "_Py_IsFinalizing",
  };
  Survey *survey = data;
  CalorLoadedObject object = calor_loaded_object(info);

  for (int i = 0; i < survey->n_wanted; i++) {
    const ElfW(Sym) *symbol = survey->addresses[i] ? NULL : calor_loaded_symbol(&object, names[i]);
    if (symbol)
      survey->addresses[i] = object.bias + symbol->st_value;
    if (symbol && i == RUNTIME)
      survey->runtime_size = symbol->st_size;
  }
  return 0;
}

static const CalorPythonLayout *find_layout(unsigned long version)
{
  for (size_t i = 0; i < sizeof calor_python_layouts / sizeof *calor_python_layouts; i++)
    if (version >> 16 == (3U << 8 | calor_python_layouts[i].minor_version))
      return &calor_python_layouts[i];
  return NULL;
}

static bool is_free_threaded(const char *runtime)
{
  return runtime && memcmp(runtime, CALOR_PY_DEBUG_COOKIE, strlen(CALOR_PY_DEBUG_COOKIE)) == 0
         && runtime[CALOR_PY_IS_FREE_THREADED];
}

/* What follows the interpreter's name in a warning, or NULL when its frames can be read. */
static const char *find_obstacle(const uintptr_t *addresses, unsigned long version)
{
  const CalorPythonLayout *layout = find_layout(version);

  if (!layout)
    return "";
  if (is_free_threaded((const char *)addresses[RUNTIME]))
    return ", a free-threaded build,";
  if ((version & 0xff) < RELEASE_CANDIDATE)
    return ", an alpha or beta release,";
  if (!addresses[THREAD_STATE] || !addresses[CODE_TYPE]
      || !(addresses[IS_FINALIZING] || addresses[IS_FINALIZING_PRIVATE])
      || *(const size_t *)(addresses[CODE_TYPE] + CALOR_PY_TYPE_BASIC_SIZE)
             != layout->code_instructions)
    return ", a build with objects of another layout,";
  return NULL;
}

static void warn(unsigned long version, const char *obstacle)
{
  char text[256];
  char *end = calor_text_append(text, version ? "Python " : "Python before 3.11");

  if (version) {
    end = calor_text_append(calor_text_append_number(end, version >> 24 & 0xff, 10), ".");
    end = calor_text_append_number(end, version >> 16 & 0xff, 10);
  }
  calor_text_append(calor_text_append(end, obstacle),
                    " has native stacks only; for Python functions and lines, use an ordinary "
                    "build of CPython 3.11 to 3.14");
  calor_trace_warn(text);
}

static void adopt(const Survey *survey)
{
  const uintptr_t *addresses = survey->addresses;
  unsigned long version = addresses[VERSION] ? *(const unsigned long *)addresses[VERSION] : 0;
  const char *obstacle = find_obstacle(addresses, version);

  calor_python.runtime = addresses[RUNTIME];
  calor_python.runtime_size = survey->runtime_size;
  if (obstacle) {
    warn(version, obstacle);
    return;
  }
  calor_python.thread_state = (uintptr_t(*)(void))addresses[THREAD_STATE];
  calor_python.is_finalizing =
      (int (*)(void))addresses[addresses[IS_FINALIZING] ? IS_FINALIZING : IS_FINALIZING_PRIVATE];
  calor_python.code_type = addresses[CODE_TYPE];
  calor_python.links_freed_frames = version <= FIRST_OF_3_11;
  /* So that the handler is not the first to have their references bound. */
  calor_python.thread_state();
  calor_python.is_finalizing();
  calor_python.layout = find_layout(version);
}

static void search(void)
{
  Survey survey = { .n_wanted = EVALUATE + 1 };

  dl_iterate_phdr(survey_object, &survey);
  if (!survey.addresses[EVALUATE])
    return;
  survey.n_wanted = N_SYMBOLS;
  dl_iterate_phdr(survey_object, &survey);
  adopt(&survey);
  is_found = true;
  may_be_unloaded = has_started;
}

/* Runs once, as a callback, for the sake of the loader's recursive lock. */
static int find_locked(struct dl_phdr_info *first, size_t size, void *data)
{
  static unsigned long long n_loads_seen;

  if (!is_found && n_unloading == 0 && first->dlpi_adds != n_loads_seen)
    search();
  n_loads_seen = first->dlpi_adds;
  has_started = true;
  return 1;
}

void calor_python_find(void)
{
  if (calor_trace_wants(CALOR_TRACE_FORKS))
    dl_iterate_phdr(find_locked, NULL);
}

static int forget_locked(struct dl_phdr_info *first, size_t size, void *data)
{
  n_unloading++;
  calor_python.layout = NULL;
  is_found = false;
  return 1;
}

static int find_again_locked(struct dl_phdr_info *first, size_t size, void *data)
{
  if (n_unloading > 0 && --n_unloading == 0)
    search();
  return 1;
}

void calor_python_before_unload(void)
{
  if (may_be_unloaded)
    dl_iterate_phdr(forget_locked, NULL);
}

void calor_python_after_unload(void)
{
  if (may_be_unloaded)
    dl_iterate_phdr(find_again_locked, NULL);
}

void calor_python_notify(CalorPartMoment moment)
{
  if (moment == CALOR_PART_START)
    calor_python_find();
  else if (moment == CALOR_PART_THREAD_END)
    calor_gil_end_thread();
}
