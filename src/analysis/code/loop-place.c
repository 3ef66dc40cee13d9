#include "loop-place.h"

#include "system-code.h"

/* Deeper inlining than this is made up, and must not square the work. */
#define MAX_STEPS 256

/* What is known of one loop so far. Calls are as in CalorLineRow. */
typedef struct {
  guint32 call; /* the innermost inlined call that holds the loop */
  gboolean has_control;
  guint32 n_instructions, n_in_call;
  guint32 common_call; /* the innermost that holds every instruction */
} Scope;

CalorLoopNest calor_routine_loops(const CalorImage *image, GArray *decoded)
{
  for (guint i = 0; i < decoded->len; i++) {
    CalorInstruction *call = &g_array_index(decoded, CalorInstruction, i);
    const char *name = call->flow == CALOR_FLOW_CALL
                           ? calor_symbol_table_label(image->symbols, call->target_address)
                           : NULL;
    if (name != NULL && calor_never_returns(name))
      call->flow = CALOR_FLOW_RETURN;
  }
  return calor_loop_nest_find(decoded);
}

/* A call's parent has a lower number. */
static guint32 common_call(const CalorRoutine *routine, guint32 a, guint32 b)
{
  for (guint steps = 0; a != b && steps < MAX_STEPS; steps++) {
    guint32 *inner = a > b ? &a : &b;
    *inner = routine->calls[*inner - 1].parent;
  }
  return a == b ? a : 0;
}

static CalorLineRow row_of(const CalorRoutine *routine, GArray *decoded, guint index)
{
  const CalorLineRow *row =
      calor_routine_row(routine, g_array_index(decoded, CalorInstruction, index).elf_address);
  return row != NULL ? *row : (CalorLineRow){ 0 };
}

/* Compilers move a few of the caller's instructions into an inlined loop. So a loop is in the call
 * that has its jumps, if that has most of the rest too. */
static Scope *find_scopes(const CalorRoutine *routine, GArray *decoded, const CalorLoopNest *nest)
{
  Scope *scopes = g_new0(Scope, nest->loops->len);
  for (guint i = 0; i < decoded->len; i++) {
    CalorLineRow row = nest->is_control[i] ? row_of(routine, decoded, i) : (CalorLineRow){ 0 };
    Scope *scope = &scopes[nest->of_instruction[i]];
    if (row.line == 0)
      continue;
    scope->call =
        scope->has_control ? common_call(routine, scope->call, row.inline_call) : row.inline_call;
    scope->has_control = TRUE;
  }
  for (guint i = 0; i < decoded->len; i++) {
    CalorLineRow row = nest->of_instruction[i] ? row_of(routine, decoded, i) : (CalorLineRow){ 0 };
    Scope *scope = &scopes[nest->of_instruction[i]];
    if (row.line == 0)
      continue;
    scope->common_call = scope->n_instructions++ > 0
                             ? common_call(routine, scope->common_call, row.inline_call)
                             : row.inline_call;
    scope->n_in_call += common_call(routine, scope->call, row.inline_call) == scope->call;
  }
  for (guint id = 1; id < nest->loops->len; id++) {
    if (!scopes[id].has_control || 4 * scopes[id].n_in_call < 3 * scopes[id].n_instructions)
      scopes[id].call = scopes[id].common_call;
  }
  return scopes;
}

/* The line that stands for a row in the function of `call`; none when the row is outside it. */
static CalorLineRow lift(const CalorRoutine *routine, CalorLineRow row, guint32 call)
{
  for (guint steps = 0; row.inline_call > call && steps < MAX_STEPS; steps++) {
    const CalorInlineCall *inner = &routine->calls[row.inline_call - 1];
    row = (CalorLineRow){ 0, inner->call_file, inner->call_line, inner->parent };
  }
  return row.inline_call == call ? row : (CalorLineRow){ 0 };
}

/* The first line that has one of the loop's jumps: a break comes after the loop statement. */
static CalorLoopPlace *place_by_jumps(const CalorRoutine *routine, GArray *decoded,
                                      const CalorLoopNest *nest)
{
  g_autofree Scope *scopes = find_scopes(routine, decoded, nest);
  CalorLoopPlace *places = g_new0(CalorLoopPlace, nest->loops->len);
  for (guint i = 0; i < decoded->len; i++) {
    guint32 id = nest->of_instruction[i];
    if (id == 0 || (scopes[id].has_control && !nest->is_control[i]))
      continue;
    CalorLineRow row = lift(routine, row_of(routine, decoded, i), scopes[id].call);
    if (row.line != 0 && (places[id].line == 0 || row.line < places[id].line))
      places[id] = (CalorLoopPlace){ 0, row.file, row.line };
  }
  for (guint id = 1; id < nest->loops->len; id++) {
    guint32 call = scopes[id].call;
    places[id].function = call != 0 ? routine->calls[call - 1].function : routine->function;
  }
  return places;
}

static gboolean is_same_place(CalorLoopPlace a, CalorLoopPlace b)
{
  return a.function == b.function && a.file == b.file && a.line == b.line;
}

/* Then the inner loop is one of a macro, or of Fortran's array syntax. */
static gboolean is_inside_loop_at(const CalorLoopNest *nest, const CalorLoopPlace *places,
                                  guint32 id, CalorLoopPlace place)
{
  for (guint steps = 0; id != 0 && steps < MAX_STEPS; steps++) {
    id = g_array_index(nest->loops, CalorMachineLoop, id).parent;
    if (is_same_place(places[id], place))
      return TRUE;
  }
  return FALSE;
}

/* Then the routine is an OpenMP region in that loop, and has none of the loop itself. */
static gboolean starts_inside(const CalorRoutine *routine, guint32 file,
                              const CalorSourceBlock *loop)
{
  const CalorLineRow *start = &routine->rows[0];
  return start->file == file && start->line > loop->line && start->line <= loop->last;
}

static gboolean is_openmp_loop(const CalorSourceBlock *loop)
{
  return loop->first < loop->line;
}

/* GCC gives the jumps of an OpenMP loop, and of a vectorized one in Fortran, the line of a
 * statement in its body, even of an inner loop. The source tells which loop that is in. */
CalorLoopPlace *calor_loop_places(const CalorImage *image, const CalorRoutine *routine,
                                  GArray *decoded, const CalorLoopNest *nest,
                                  CalorBlockCache *source_loops)
{
  CalorLoopPlace *places = place_by_jumps(routine, decoded, nest);
  g_autofree const CalorSourceBlock **inner = g_new0(const CalorSourceBlock *, nest->loops->len);
  for (guint32 id = 1; id < nest->loops->len; id++) {
    GArray *loops =
        calor_block_cache_get(source_loops, image->files[places[id].file], image->result);
    const CalorSourceBlock *loop = loops ? calor_source_blocks_find(loops, places[id].line) : NULL;
    if (loop == NULL || (!is_openmp_loop(loop) && starts_inside(routine, places[id].file, loop)))
      continue;
    const CalorSourceBlock *outer =
        loop->parent != 0 ? &g_array_index(loops, CalorSourceBlock, loop->parent - 1) : NULL;
    if (loop == inner[id] && outer != NULL && is_openmp_loop(outer))
      loop = outer;
    CalorLoopPlace statement = { places[id].function, places[id].file, loop->line };
    if (is_openmp_loop(loop) || !is_inside_loop_at(nest, places, id, statement))
      places[id] = statement;
    inner[g_array_index(nest->loops, CalorMachineLoop, id).parent] = loop;
  }
  return places;
}
