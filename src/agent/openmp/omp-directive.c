#include "omp-directive.h"

#include "omp-binding.h"
#include "omp-machine.h"

#include <unwind.h>

enum {
  MAX_INTERNAL_FRAMES = 16,
};

static uintptr_t pass_stub(uintptr_t address)
{
  uintptr_t target = calor_omp_machine_stub_target(address);
  return target ? target : address;
}

/* The unwinder takes a return address, and makes up a function where it knows none. */
static bool is_in_function(uintptr_t address, uintptr_t function)
{
  return (uintptr_t)_Unwind_FindEnclosingFunction((void *)(address + 1)) == function;
}

/* The function's last jump into the runtime, or else its entry. */
static uintptr_t find_tail_call(uintptr_t function)
{
  uintptr_t found = function;

  if (!is_in_function(function + 1, function))
    return function;
  for (uintptr_t at = function; is_in_function(at, function); at++) {
    uintptr_t target = calor_omp_machine_may_jump(at) ? calor_omp_machine_jump_target(at) : 0;
    if (target && !is_in_function(target, function) && calor_omp_is_internal(pass_stub(target)))
      found = at;
  }
  return found;
}

uint32_t calor_omp_directive_stack(uintptr_t return_address)
{
  bool has_caller = return_address != 0 && !calor_omp_is_internal(return_address);
  uint64_t key = calor_omp_cache_key(has_caller, has_caller ? return_address : calor_omp_body);
  uint32_t stack = calor_omp_cache_find(key);
  if (stack != 0)
    return stack;

  uintptr_t callee =
      has_caller ? pass_stub(calor_omp_machine_call_target(return_address)) : calor_omp_body;
  if (callee != 0 && !calor_omp_is_internal(callee))
    stack = calor_trace_code_stack((const void *)find_tail_call(callee), false);
  else if (return_address != 0)
    stack = calor_trace_code_stack((const void *)return_address, true);
  return calor_omp_cache_store(key, stack);
}

typedef struct {
  uintptr_t stack_limit, return_address;
  int n_frames;
} Walk;

static _Unwind_Reason_Code look_at_frame(struct _Unwind_Context *context, void *data)
{
  Walk *walk = data;
  uintptr_t address = _Unwind_GetIP(context);

  if (address == 0 || ++walk->n_frames > MAX_INTERNAL_FRAMES
      || _Unwind_GetCFA(context) >= walk->stack_limit)
    return _URC_END_OF_STACK;
  if (calor_omp_is_internal(address))
    return _URC_NO_REASON;
  walk->return_address = address;
  return _URC_END_OF_STACK;
}

uintptr_t calor_omp_directive_find_caller(uintptr_t stack_limit, uintptr_t fallback)
{
  Walk walk = { stack_limit, fallback };
  _Unwind_Backtrace(look_at_frame, &walk);
  return walk.return_address;
}
