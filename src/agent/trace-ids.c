/* Gives stacks and objects their ids, and announces each before anything can refer to it. An id is
 * a place in a table of 64-bit hashes; what they stand for is kept by the collector alone. */
#include "trace-ids.h"

#include "trace-private.h"

enum {
  TABLE_SIZE = CALOR_WIRE_MAX_IDS,
  /* A crowded table refuses whole stacks first, and keeps room for their short substitutes. */
  FEW_PROBES = 32,
  MANY_PROBES = 512,
  IS_USED = 1,
  IS_ANNOUNCED = 2,
};

static _Atomic uint64_t stacks[TABLE_SIZE], objects[TABLE_SIZE];

static uint32_t find_place(_Atomic uint64_t *table, uint64_t hash, int n_probes)
{
  uint64_t wanted = hash | IS_USED | IS_ANNOUNCED;

  for (int i = 0; i < n_probes; i++) {
    uint32_t place = ((hash >> 32) + i * (i + 1) / 2) % TABLE_SIZE;
    uint64_t found = atomic_load_explicit(&table[place], memory_order_acquire);
    if ((found == 0 && atomic_compare_exchange_strong(&table[place], &found, wanted ^ IS_ANNOUNCED))
        || (found | IS_ANNOUNCED) == wanted)
      return place + 1;
  }
  return 0;
}

/* Threads that meet here all announce it, so that none has to wait for another. */
static bool announce(_Atomic uint64_t *place, CalorWireKind kind, const void *body,
                     size_t body_size, const void *rest, size_t rest_size)
{
  if (atomic_load_explicit(place, memory_order_acquire) & IS_ANNOUNCED)
    return true;
  if (calor_trace_send(kind, body, body_size, rest, rest_size)) {
    atomic_fetch_or(place, IS_ANNOUNCED);
    return true;
  }
  if (calor_trace_is_running())
    calor_agent_count_lost(kind);
  return false;
}

void calor_trace_warn_of_cut_stacks(void)
{
  static _Atomic bool has_warned;

  if (!has_warned && !atomic_exchange(&has_warned, true))
    calor_trace_warn("traced calls came from too many different stacks, as in a recursion, so some "
                     "are under [Truncated]; their time and count are right");
}

uint32_t calor_trace_intern_stack(CalorWireStack stack, const uint64_t *addresses,
                                  size_t n_addresses, bool *is_announced)
{
  stack.hash = calor_hash_step(CALOR_HASH_SEED, (uint64_t)stack.end << 32 | stack.fork_stack);
  for (size_t i = 0; i < n_addresses; i++)
    stack.hash = calor_hash_code(stack.hash, addresses[i]);

  stack.id = find_place(stacks, stack.hash, n_addresses > 2 ? FEW_PROBES : MANY_PROBES);
  bool is_known = stack.id != 0
                  && announce(&stacks[stack.id - 1], CALOR_WIRE_STACK, &stack, sizeof stack,
                              addresses, n_addresses * sizeof *addresses);
  if (stack.id == 0)
    calor_trace_warn_of_cut_stacks();
  if (is_announced)
    *is_announced = is_known;
  return stack.id;
}

uint32_t calor_trace_claim_stack(uint64_t hash, bool *is_announced)
{
  uint32_t id = find_place(stacks, hash, FEW_PROBES);

  *is_announced = id != 0 && stacks[id - 1] & IS_ANNOUNCED;
  if (id == 0)
    calor_trace_warn_of_cut_stacks();
  return id;
}

void calor_trace_set_stack_announced(uint32_t id)
{
  atomic_fetch_or(&stacks[id - 1], IS_ANNOUNCED);
}

uint32_t calor_trace_code_stack(const void *code, bool is_return_address)
{
  uint64_t address = (uintptr_t)code | (is_return_address ? 0 : CALOR_WIRE_EXACT_ADDRESS);
  return calor_trace_intern_stack((CalorWireStack){ .end = CALOR_WIRE_WHOLE }, &address, 1, NULL);
}

static uint32_t intern_object(CalorWireObject object, const char *name, size_t name_size)
{
  object.hash = calor_hash_step(
      calor_hash_step(calor_hash_step(CALOR_HASH_SEED, object.type), object.runtime_address),
      (uint64_t)object.stack << 32 | object.parent);
  object.hash = calor_hash_bytes(object.hash, name, name_size);

  object.id = find_place(objects, object.hash, FEW_PROBES);
  if (object.id != 0)
    announce(&objects[object.id - 1], CALOR_WIRE_OBJECT, &object, sizeof object, name, name_size);
  else
    calor_trace_warn("a process has more than 100,000 sync objects, regions, tasks and files; "
                     "further ones are shown with no object");
  return object.id;
}

uint32_t calor_trace_object(CalorTraceObjectType type, const void *address, uint32_t stack,
                            uint32_t parent)
{
  return intern_object(
      (CalorWireObject){
          .runtime_address = (uintptr_t)address, .type = type, .stack = stack, .parent = parent },
      NULL, 0);
}

uint32_t calor_trace_named_object(CalorTraceObjectType type, const char *name, size_t name_size,
                                  uint32_t parent)
{
  return intern_object((CalorWireObject){ .type = type, .parent = parent }, name,
                       name_size < CALOR_WIRE_MAX_OBJECT_NAME ? name_size
                                                              : CALOR_WIRE_MAX_OBJECT_NAME);
}
