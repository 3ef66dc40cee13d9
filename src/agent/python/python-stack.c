#include "python-stack.h"

#include "trace-ids.h"
#include "trace-private.h"

bool calor_python_call_find(CalorPythonCall *call, uintptr_t stack_pointer)
{
  CalorPythonStack stack =
      calor_python_read(NULL, CALOR_WIRE_MAX_PYTHON_FRAMES, call->is_wary, calor_trace_tid());
  bool is_announced;

  call->id = call->native_stack;
  if (stack.n_frames == 0 || (stack.first_mark != 0 && stack.first_mark < stack_pointer))
    return false;

  call->n_frames = stack.n_frames;
  call->hash = calor_hash_step(stack.hash, call->native_stack);
  uint32_t id = calor_trace_claim_stack(call->hash, &is_announced);
  if (id != 0)
    call->id = id;
  return id != 0 && !is_announced;
}

/* From the root on, since a handler of a signal may run on another stack. */
static void place_marks(CalorWirePythonFrame *frames, size_t n_frames,
                        const uintptr_t *const *slots, size_t n_slots)
{
  size_t n_callers = 0;

  for (size_t i = n_frames; i-- > 0;) {
    if (frames[i].code != 0)
      continue;
    while (n_callers < n_slots && (uintptr_t)slots[n_slots - 1 - n_callers] > frames[i].place)
      n_callers++;
    frames[i].place = calor_wire_frame_place(n_callers);
  }
}

void calor_python_call_announce(CalorPythonCall *call, const uintptr_t *const *slots,
                                size_t n_slots)
{
  uint32_t tid = calor_trace_tid();
  CalorWireHeader *header = calor_agent_claim(CALOR_WIRE_PYTHON, tid,
                                              sizeof(CalorWirePythonStack)
                                                  + call->n_frames * sizeof(CalorWirePythonFrame));
  if (!header) {
    calor_agent_count_lost(CALOR_WIRE_PYTHON);
    call->id = call->native_stack;
    return;
  }

  CalorWirePythonStack *wire = (CalorWirePythonStack *)(header + 1);
  CalorWirePythonFrame *frames = (CalorWirePythonFrame *)(wire + 1);
  size_t n_frames = calor_python_read(frames, call->n_frames, call->is_wary, tid).n_frames;
  *wire = (CalorWirePythonStack){ CALOR_WIRE_PYTHON_STACK, call->id, call->native_stack,
                                  n_slots > 0, call->hash };
  place_marks(frames, n_frames, slots, n_slots);
  header->body_size = sizeof *wire + n_frames * sizeof *frames;
  calor_channel_push(calor_agent.channel, header);
  calor_trace_set_stack_announced(call->id);
}
