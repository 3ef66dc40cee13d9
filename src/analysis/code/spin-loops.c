#include "spin-loops.h"

#include "loop-place.h"
#include "range-map.h"

/* In instructions: the longest way round that is taken for waiting, and the search for it. */
#define MAX_CYCLE 32
#define MAX_STEPS 256

typedef struct {
  guint index;
  guint16 previous, length;
} Step;

static const CalorInstruction *instruction(GArray *decoded, guint index)
{
  return &g_array_index(decoded, CalorInstruction, index);
}

static void add_step(Step *steps, guint *n_steps, guint previous, guint index)
{
  for (guint i = 1; i < *n_steps; i++) {
    if (steps[i].index == index)
      return;
  }
  if (*n_steps < MAX_STEPS)
    steps[(*n_steps)++] = (Step){ index, previous, steps[previous].length + 1 };
}

/* Breadth first, from the hint back to it. */
static void mark_shortest_cycle(GArray *decoded, guint hint, guint8 *spins)
{
  Step steps[MAX_STEPS] = { { hint } };
  for (guint s = 0, n_steps = 1; s < n_steps && steps[s].length <= MAX_CYCLE; s++) {
    if (s > 0 && steps[s].index == hint) {
      for (guint back = s; back != 0; back = steps[back].previous)
        spins[steps[back].index] = TRUE;
      return;
    }
    const CalorInstruction *at = instruction(decoded, steps[s].index);
    if (at->flow != CALOR_FLOW_JUMP && at->flow != CALOR_FLOW_RETURN
        && steps[s].index + 1 < decoded->len)
      add_step(steps, &n_steps, s, steps[s].index + 1);
    if (calor_instruction_jumps_within(decoded, at))
      add_step(steps, &n_steps, s, calor_instruction_at(decoded, at->target_address));
  }
}

/* A loop that neither reads memory nor calls only passes time, and the loop around it polls. */
static void mark_polling_loops(const CalorImage *image, GArray *decoded, guint8 *spins)
{
  g_auto(CalorLoopNest) nest = calor_routine_loops(image, decoded);
  const CalorMachineLoop *loops = (const CalorMachineLoop *)nest.loops->data;
  g_autofree guint8 *waits = g_new0(guint8, nest.loops->len);
  g_autofree guint8 *polls = g_new0(guint8, nest.loops->len);
  for (guint i = 0; i < decoded->len; i++) {
    const CalorInstruction *at = instruction(decoded, i);
    waits[nest.of_instruction[i]] |= at->is_spin_hint;
    polls[nest.of_instruction[i]] |= at->uses_memory || at->flow == CALOR_FLOW_CALL;
  }
  for (guint id = 1; id < nest.loops->len; id++)
    waits[loops[id].parent] |= waits[id] && !polls[id];
  waits[0] = FALSE;
  for (guint id = nest.loops->len - 1; id > 0; id--)
    waits[id] |= waits[loops[id].parent];
  for (guint i = 0; i < decoded->len; i++)
    spins[i] |= waits[nest.of_instruction[i]];
}

GArray *calor_spin_loops(const CalorImage *image, const CalorRoutine *routine, gboolean is_runtime)
{
  const guint8 *code = calor_symbol_table_code(image->symbols, routine);
  if (code == NULL || !calor_code_may_spin(code, routine->size))
    return NULL;
  g_autoptr(GArray) decoded =
      calor_disassemble(image->info.architecture, code, routine->size, routine->elf_address, FALSE);
  if (decoded == NULL)
    return NULL;
  g_autofree guint8 *spins = g_new0(guint8, decoded->len + 1);
  for (guint i = 0; i < decoded->len; i++) {
    if (!instruction(decoded, i)->is_spin_hint)
      continue;
    /* A sample lands on the instruction after the slow hint. */
    spins[i] = spins[i + 1] = TRUE;
    mark_shortest_cycle(decoded, i, spins);
  }
  if (is_runtime)
    mark_polling_loops(image, decoded, spins);

  GArray *map = calor_range_map_new();
  for (guint i = 0; i < decoded->len; i++) {
    const CalorInstruction *at = instruction(decoded, i);
    if (spins[i])
      calor_range_map_add(map, at->elf_address, at->elf_address + at->size, 0);
  }
  calor_range_map_flatten(map);
  return map;
}
