/* Holds the agent's table of layouts against the headers that this is compiled with. */
#define Py_BUILD_CORE 1
#include <Python.h>

#include "python-layouts.h"

#include <internal/pycore_frame.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe_structs.h>
#endif

#define SAME(ours, theirs) same(ours, theirs, #ours)
#define FRAME(field) offsetof(_PyInterpreterFrame, field)
#define CODE(field) offsetof(PyCodeObject, field)
#define GIL(field) offsetof(struct _gil_runtime_state, field)

static int n_wrong;

static void same(size_t ours, size_t theirs, const char *name)
{
  if (ours != theirs)
    n_wrong += fprintf(stderr, "%s is %zu, and should be %zu\n", name, ours, theirs) > 0;
}

static uint8_t state_of(PyASCIIObject text)
{
  return *(const uint8_t *)&text.state;
}

static void check_objects(const CalorPythonLayout *layout)
{
  SAME(CALOR_PY_OBJECT_TYPE, offsetof(PyObject, ob_type));
  SAME(CALOR_PY_OBJECT_LENGTH, offsetof(PyVarObject, ob_size));
  SAME(CALOR_PY_OBJECT_LENGTH, offsetof(PyASCIIObject, length));
  SAME(CALOR_PY_TYPE_BASIC_SIZE, offsetof(PyTypeObject, tp_basicsize));
  SAME(CALOR_PY_TYPE_FLAGS, offsetof(PyTypeObject, tp_flags));
  SAME(CALOR_PY_IS_BYTES, Py_TPFLAGS_BYTES_SUBCLASS);
  SAME(CALOR_PY_IS_TEXT, Py_TPFLAGS_UNICODE_SUBCLASS);
  SAME(CALOR_PY_BYTES_DATA, offsetof(PyBytesObject, ob_sval));
  SAME(CALOR_PY_TEXT_STATE, offsetof(PyASCIIObject, state));
  SAME(7 << CALOR_PY_TEXT_WIDTH_SHIFT, state_of((PyASCIIObject){ .state.kind = 7 }));
  SAME(CALOR_PY_TEXT_IS_COMPACT, state_of((PyASCIIObject){ .state.compact = 1 }));
  SAME(CALOR_PY_TEXT_IS_ASCII, state_of((PyASCIIObject){ .state.ascii = 1 }));
  SAME(layout->ascii_data, sizeof(PyASCIIObject));
  SAME(layout->text_data, sizeof(PyCompactUnicodeObject));
  SAME(layout->text_data, offsetof(PyUnicodeObject, data));
  SAME(CALOR_PY_CODE_FILE, CODE(co_filename));
  SAME(CALOR_PY_CODE_NAME, CODE(co_qualname));
  SAME(CALOR_PY_CODE_LINES, CODE(co_linetable));
  SAME(CALOR_PY_INSTRUCTION_SIZE, sizeof(_Py_CODEUNIT));
  SAME(layout->code_first_line, CODE(co_firstlineno));
  SAME(layout->code_first_traceable, CODE(_co_firsttraceable));
  SAME(layout->code_instructions, CODE(co_code_adaptive));
  SAME(CALOR_PY_GIL_SWITCH_CONDITION, GIL(switch_cond) - GIL(cond));
  SAME(CALOR_PY_GIL_SIZE, sizeof(struct _gil_runtime_state) - GIL(cond));
}

static void check_frames(const CalorPythonLayout *layout)
{
  SAME(layout->frame_previous, FRAME(previous));
  SAME(layout->frame_owner, FRAME(owner));
  SAME(CALOR_PY_OWNED_BY_GENERATOR, FRAME_OWNED_BY_GENERATOR);
  SAME(layout->has_calls, PY_MINOR_VERSION < 13);
#if PY_MINOR_VERSION < 13
  SAME(layout->thread_frame, offsetof(PyThreadState, cframe));
  SAME(layout->call_frame, offsetof(_PyCFrame, current_frame));
  SAME(layout->call_previous, offsetof(_PyCFrame, previous));
  SAME(layout->frame_code, FRAME(f_code));
  SAME(CALOR_PY_FRAME_INSTRUCTION, FRAME(prev_instr));
#else
  SAME(layout->thread_frame, offsetof(PyThreadState, current_frame));
  SAME(layout->frame_code, FRAME(f_executable));
  SAME(CALOR_PY_FRAME_INSTRUCTION, FRAME(instr_ptr));
  SAME(CALOR_PY_IS_FREE_THREADED, offsetof(_PyRuntimeState, debug_offsets.free_threaded));
  SAME(0, strcmp(CALOR_PY_DEBUG_COOKIE, _Py_Debug_Cookie));
#endif
#if PY_MINOR_VERSION == 11
  SAME(layout->frame_is_entry, FRAME(is_entry));
#elif PY_MINOR_VERSION < 14
  SAME(CALOR_PY_OWNED_BY_CALL, FRAME_OWNED_BY_CSTACK);
#else
  SAME(CALOR_PY_OWNED_BY_CALL, FRAME_OWNED_BY_INTERPRETER);
#endif
}

int main(void)
{
  const CalorPythonLayout *layout = &calor_python_layouts[PY_MINOR_VERSION - 11];

  SAME(layout->minor_version, PY_MINOR_VERSION);
  check_objects(layout);
  check_frames(layout);
  return n_wrong;
}
