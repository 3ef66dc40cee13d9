/* What is known of one frame while a stack is unwound: some registers, and the copied memory. */
#pragma once

#include "unwinder.h"

#include <string.h>

typedef struct {
  CalorRegisters registers;
  guint32 known; /* one bit for each register */
  const CalorStackCopy *copies;
  guint n_copies;
} CalorFrameState;

typedef enum {
  CALOR_STEP_DONE,
  CALOR_STEP_NOT_COPIED, /* it needs memory that no copy holds */
  CALOR_STEP_INVALID,
} CalorStep;

static inline gboolean calor_frame_state_get(const CalorFrameState *state, guint64 number,
                                             guint64 *value)
{
  if (number >= CALOR_N_REGISTERS || !(state->known & (1U << number)))
    return FALSE;
  *value = state->registers.values[number];
  return TRUE;
}

static inline void calor_frame_state_set(CalorFrameState *state, guint number, guint64 value)
{
  state->registers.values[number] = value;
  state->known |= 1U << number;
}

/* Reads a little-endian number of up to eight bytes. */
static inline gboolean calor_frame_state_read(const CalorFrameState *state, guint64 runtime_address,
                                              gsize size, guint64 *value)
{
  for (guint i = 0; i < state->n_copies; i++) {
    const CalorStackCopy *copy = &state->copies[i];
    guint64 offset = runtime_address - copy->runtime_address;

    if (offset < copy->size && size <= copy->size - offset) {
      *value = 0;
      memcpy(value, copy->bytes + offset, size);
      return TRUE;
    }
  }
  return FALSE;
}
