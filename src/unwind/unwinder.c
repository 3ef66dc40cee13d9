#include "unwinder.h"

#include "processor.h"
#include "unwind-table.h"

typedef struct {
  CalorFrameState state;
  gboolean is_return_address, is_mapped;
  CalorCodeRange code;
  CalorUnwindRule rule;
} Frame;

typedef struct {
  CalorFindCode find_code;
  gpointer user_data;
} Target;

/* What a step gives when there is a caller to go on with. */
#define STACK_GOES_ON ((CalorStackEnd)(CALOR_STACK_TOO_DEEP + 1))

static guint64 instruction_pointer(const Frame *frame)
{
  return frame->state.registers.values[CALOR_REGISTER_IP];
}

static guint64 stack_pointer(const Frame *frame)
{
  return frame->state.registers.values[CALOR_REGISTER_SP];
}

static CalorUnwindRule look_up(const Frame *frame, CalorLookupFlags flags)
{
  if (!frame->code.table)
    return (CalorUnwindRule){ .kind = CALOR_RULE_NONE };
  return calor_unwind_table_lookup(
      frame->code.table, instruction_pointer(frame) - frame->code.bias,
      flags | (frame->is_return_address ? CALOR_LOOKUP_RETURN_ADDRESS : 0));
}

/* Finds the frame's code and rule. Most callers are in the same mapping as their callee. */
static void locate(const Target *target, const CalorCodeRange *likely, Frame *frame)
{
  guint64 runtime_address = instruction_pointer(frame) - (frame->is_return_address ? 1 : 0);
  const CalorCodeRange *code = likely;

  if (!code || runtime_address < code->runtime_start || runtime_address >= code->runtime_end)
    code = target->find_code(runtime_address, target->user_data);
  frame->is_mapped = code != NULL;
  frame->code = code ? *code : (CalorCodeRange){ 0 };
  frame->rule = look_up(frame, 0);
}

/* Tries one rule. A step is taken even if the caller then proves not to be credible. */
static CalorStep try_rule(const Target *target, const CalorUnwindRule *rule, const Frame *callee,
                          Frame *caller)
{
  CalorStep step = calor_unwind_rule_apply(rule, &callee->state, &caller->state);

  if (step != CALOR_STEP_DONE)
    return step;
  /* vfork has its return address in a register, but a frame that made a call has a size. */
  if (callee->is_return_address && !rule->is_trampoline
      && stack_pointer(caller) == stack_pointer(callee))
    return CALOR_STEP_INVALID;
  caller->is_return_address = !rule->is_trampoline;
  locate(target, &callee->code, caller);
  return step;
}

static gboolean is_credible(const Frame *caller)
{
  return caller->is_mapped
         && (caller->rule.follows_call || caller->rule.is_trampoline || !caller->is_return_address
             || !caller->code.table);
}

static gboolean finds_caller(const Target *target, const CalorUnwindRule *rule, const Frame *callee,
                             Frame *caller)
{
  Frame candidate = { .state = callee->state };

  if (try_rule(target, rule, callee, &candidate) != CALOR_STEP_DONE || !is_credible(&candidate))
    return FALSE;
  *caller = candidate;
  return TRUE;
}

static CalorStackEnd explain(CalorStep step)
{
  return step == CALOR_STEP_NOT_COPIED ? CALOR_STACK_COPY_ENDED : CALOR_STACK_BAD_FRAME;
}

/* Assembly often opens a CFI entry and then never describes its frame. When CFI leads to no
 * credible caller, the code itself gets a say; failing that, CFI stands. */
static CalorStackEnd step_by_cfi(const Target *target, const Frame *callee, Frame *caller)
{
  CalorStep step = try_rule(target, &callee->rule, callee, caller);

  if (step != CALOR_STEP_DONE)
    return explain(step);
  if (is_credible(caller))
    return STACK_GOES_ON;

  CalorUnwindRule from_code = look_up(callee, CALOR_LOOKUP_IGNORE_CFI);
  if (!from_code.is_doubtful && finds_caller(target, &from_code, callee, caller))
    return STACK_GOES_ON;
  if (instruction_pointer(caller) != 0)
    return STACK_GOES_ON;
  /* Some runtimes end their stacks with a null return address. */
  return callee->is_return_address ? CALOR_STACK_WHOLE : CALOR_STACK_BAD_FRAME;
}

static gboolean has_frame_pointer(const Frame *frame)
{
  guint64 frame_pointer;

  return calor_frame_state_get(&frame->state, CALOR_REGISTER_FP, &frame_pointer)
         && frame_pointer >= stack_pointer(frame) && frame_pointer % sizeof(guint64) == 0;
}

/* The frame pointer comes last, and never overrules the code: in a function that has not set it,
 * it skips callers and looks right all the same. */
static CalorStackEnd step_by_code(const Target *target, const Frame *callee, Frame *caller)
{
  const CalorUnwindRule *rule = &callee->rule;
  CalorStep step = try_rule(target, rule, callee, caller);

  if (step == CALOR_STEP_DONE && is_credible(caller))
    return STACK_GOES_ON;
  if (rule->kind != CALOR_RULE_NONE && !rule->is_doubtful)
    return step == CALOR_STEP_DONE && !caller->is_mapped ? STACK_GOES_ON : explain(step);
  if (has_frame_pointer(callee) && finds_caller(target, &calor_frame_pointer_rule, callee, caller))
    return STACK_GOES_ON;
  return CALOR_STACK_NO_RULE;
}

static gboolean is_root(const Frame *frame)
{
  return frame->rule.kind == CALOR_RULE_ROOT
         || (frame->rule.is_after_clone
             && frame->state.registers.values[CALOR_REGISTER_SYSCALL_RESULT] == 0);
}

static CalorStackEnd step_to_caller(const Target *target, const Frame *callee, Frame *caller)
{
  if (!callee->is_mapped)
    return CALOR_STACK_UNKNOWN_CODE;
  if (is_root(callee))
    return CALOR_STACK_WHOLE;
  return callee->rule.is_from_cfi ? step_by_cfi(target, callee, caller)
                                  : step_by_code(target, callee, caller);
}

CalorStackEnd calor_unwind(const CalorRegisters *registers, const CalorStackCopy *copies,
                           guint n_copies, CalorFindCode find_code, gpointer user_data,
                           GArray *frames)
{
  const Target target = { find_code, user_data };
  const CalorFrameState sampled = { *registers, (1U << CALOR_N_REGISTERS) - 1, copies, n_copies };
  Frame pair[2] = { { .state = sampled }, { .state = sampled } };
  CalorStackEnd end = STACK_GOES_ON;
  guint n_frames = 0;

  locate(&target, NULL, &pair[0]);
  while (end == STACK_GOES_ON && n_frames < CALOR_MAX_FRAMES) {
    const Frame *frame = &pair[n_frames % 2];

    if (n_frames == frames->len)
      g_array_set_size(frames, MAX(2 * n_frames, 64));
    g_array_index(frames, CalorUnwoundFrame, n_frames++) = (CalorUnwoundFrame){
      .module = frame->code.module,
      .elf_address = instruction_pointer(frame) - frame->code.bias,
      .is_return_address = frame->is_return_address && !frame->rule.is_trampoline,
      .stack_pointer = stack_pointer(frame),
    };
    end = step_to_caller(&target, frame, &pair[n_frames % 2]);
  }
  g_array_set_size(frames, n_frames);
  return end == STACK_GOES_ON ? CALOR_STACK_TOO_DEEP : end;
}
