#include "python-frames.h"

#include "python-code.h"
#include "trace-private.h"

#define FIELD CALOR_PYTHON_FIELD

/* Its low bits tell how a reference is counted, from 3.14 on. */
#define REFERENCE_MASK (~(uintptr_t)7)

enum {
  MAX_STEPS = 1 << 20,
  N_RECENT_CODES = 16,
};

typedef struct {
  const CalorPythonLayout *layout;
  uintptr_t frame;    /* the next one, or 0 at the end */
  uintptr_t call;     /* its _PyCFrame, in the versions that have one */
  uintptr_t landmark; /* an earlier frame: stale links may form a circle */
  size_t n_steps;
  CalorPythonMemory memory;
} Cursor;

static bool enter_call(Cursor *cursor, uintptr_t call)
{
  const CalorPythonLayout *layout = cursor->layout;

  if (!calor_python_memory_holds(&cursor->memory, call, layout->call_previous + sizeof call))
    return false;
  cursor->call = call;
  cursor->frame = FIELD(uintptr_t, call, layout->call_frame);
  return true;
}

static bool open_cursor(Cursor *cursor, bool is_wary)
{
  const CalorPythonLayout *layout = cursor->layout = calor_python.layout;
  uintptr_t thread = layout ? calor_python.thread_state() : 0;
  if (thread == 0)
    return false;

  /* An interpreter that shuts down frees the states of threads that still run. */
  calor_python_memory_open(&cursor->memory, is_wary || calor_python.links_freed_frames
                                                || calor_python.is_finalizing());
  if (!calor_python_memory_holds(&cursor->memory, thread + layout->thread_frame, sizeof thread))
    return false;
  cursor->call = cursor->landmark = cursor->n_steps = 0;
  cursor->frame = FIELD(uintptr_t, thread, layout->thread_frame);
  return !layout->has_calls || enter_call(cursor, cursor->frame);
}

static bool has_frame(Cursor *cursor)
{
  return calor_python_memory_holds(&cursor->memory, cursor->frame, cursor->layout->frame_owner + 1);
}

/* Goes on to the caller. `mark` is set if that leaves a native call, and else is 0. Returns false
 * when the links contradict one another, as they do for a few instructions of each call. */
static bool leave_frame(Cursor *cursor, uintptr_t *mark)
{
  const CalorPythonLayout *layout = cursor->layout;
  uintptr_t frame = cursor->frame, previous = FIELD(uintptr_t, frame, layout->frame_previous);

  if (frame == cursor->landmark || ++cursor->n_steps > MAX_STEPS)
    return false;
  if ((cursor->n_steps & (cursor->n_steps - 1)) == 0)
    cursor->landmark = frame;

  if (layout->frame_is_entry)
    *mark = FIELD(uint8_t, frame, layout->frame_is_entry) ? cursor->call : 0;
  else
    *mark = FIELD(uint8_t, frame, layout->frame_owner) >= CALOR_PY_OWNED_BY_CALL ? frame : 0;
  cursor->frame = previous;
  if (*mark == 0)
    return previous != 0;
  return !layout->has_calls
         || (enter_call(cursor, FIELD(uintptr_t, cursor->call, layout->call_previous))
             && cursor->frame == previous);
}

size_t calor_python_count(void)
{
  Cursor cursor;
  size_t n_frames = 0;
  uintptr_t mark;

  if (!open_cursor(&cursor, true))
    return 0;
  while (cursor.frame != 0 && n_frames < CALOR_WIRE_MAX_PYTHON_FRAMES) {
    if (!has_frame(&cursor) || !leave_frame(&cursor, &mark))
      return 0;
    n_frames += 1 + (mark != 0);
  }
  return n_frames < CALOR_WIRE_MAX_PYTHON_FRAMES ? n_frames : CALOR_WIRE_MAX_PYTHON_FRAMES;
}

/* The code that the frame runs, and where. It is 0 for a frame that is yet to start, that is only
 * the interpreter's device, or that is not what it should be. */
static uintptr_t find_code(Cursor *cursor, uint64_t *instruction)
{
  const CalorPythonLayout *layout = cursor->layout;
  uint8_t owner = FIELD(uint8_t, cursor->frame, layout->frame_owner);
  uintptr_t code = FIELD(uintptr_t, cursor->frame, layout->frame_code) & REFERENCE_MASK;

  if (owner >= CALOR_PY_OWNED_BY_CALL
      || !calor_python_memory_holds(&cursor->memory, code, layout->code_instructions)
      || FIELD(uintptr_t, code, CALOR_PY_OBJECT_TYPE) != calor_python.code_type)
    return 0;

  uintptr_t next = FIELD(uintptr_t, cursor->frame, CALOR_PY_FRAME_INSTRUCTION);
  intptr_t index = (intptr_t)(next - code - layout->code_instructions) / CALOR_PY_INSTRUCTION_SIZE;
  int first =
      owner == CALOR_PY_OWNED_BY_GENERATOR ? 0 : FIELD(int, code, layout->code_first_traceable);
  *instruction = index;
  return index >= first && index < FIELD(intptr_t, code, CALOR_PY_OBJECT_LENGTH) ? code : 0;
}

static void add(CalorPythonStack *stack, CalorWirePythonFrame *frames, CalorWirePythonFrame frame)
{
  if (frames)
    frames[stack->n_frames] = frame;
  stack->n_frames++;
  stack->hash = calor_hash_step(stack->hash, frame.code ? frame.code + 2 * frame.place : 0);
  if (frame.code == 0 && stack->first_mark == 0)
    stack->first_mark = frame.place;
}

CalorPythonStack calor_python_read(CalorWirePythonFrame *frames, size_t capacity, bool is_wary,
                                   uint32_t tid)
{
  CalorPythonStack stack = { .hash = CALOR_HASH_SEED };
  Cursor cursor;
  uintptr_t mark;
  uint64_t instruction;
  /* A deep stack has few functions, and a key takes long to make. */
  struct {
    uintptr_t code;
    uint64_t key;
  } recent[N_RECENT_CODES];
  unsigned filled = 0;

  if (!open_cursor(&cursor, is_wary))
    return stack;
  while (cursor.frame != 0 && stack.n_frames < capacity) {
    if (!has_frame(&cursor))
      return (CalorPythonStack){ 0 };

    /* The last place is kept for the mark, however many frames come before that. */
    uintptr_t code = stack.n_frames + 1 < capacity ? find_code(&cursor, &instruction) : 0;
    unsigned place = (calor_hash_step(CALOR_HASH_SEED, code) >> 32) % N_RECENT_CODES;
    if (code != 0 && !(filled >> place & 1 && recent[place].code == code)) {
      recent[place].code = code;
      recent[place].key = calor_python_code_key(cursor.layout, &cursor.memory, code, tid);
      filled |= 1U << place;
    }
    uint64_t key = code != 0 ? recent[place].key : 0;
    if ((code != 0 && key == 0) || !leave_frame(&cursor, &mark))
      return (CalorPythonStack){ 0 };
    if (code != 0)
      add(&stack, frames, (CalorWirePythonFrame){ key, instruction });
    if (mark != 0)
      add(&stack, frames, (CalorWirePythonFrame){ 0, mark });
  }
  return stack;
}
