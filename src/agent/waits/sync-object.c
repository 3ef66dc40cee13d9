#include "sync-object.h"

#include "contention.h"
#include "wait-next.h"

#include <stddef.h>

enum {
  SET_BITS = 14,
  N_WAYS = 8,
  COUNTER_BITS = 12,
  NAME_BITS = 14,
  /* Further objects are told apart by their stacks alone, which keeps the result small. */
  MAX_OBJECTS = 16384,
  MAX_OBJECTS_OF_STACK = 128,
  /* A call that sets up more objects gets no more whole stacks, and only half of each set. */
  MAX_WHOLE_CREATIONS = 4096,
};

typedef enum {
  NOT_WAITED_FOR,
  SEPARATE,
  MERGED, /* with the others that have its stack */
} State;

typedef struct {
  _Atomic uint64_t key; /* 0 when the entry is free */
  _Atomic uint32_t stack;
  _Atomic uint32_t state;
} Entry;

static _Alignas(64) Entry table[1 << SET_BITS][N_WAYS];
static atomic_bool has_overflowed;

/* These are by hash, so calls may share a count. */
static _Atomic uint32_t n_creations_of_call[1 << COUNTER_BITS];
static _Atomic uint32_t n_objects_of_stack[1 << COUNTER_BITS];
static _Atomic uint32_t n_objects;
static _Atomic uint32_t counted[1 << NAME_BITS];

static uint64_t make_key(CalorTraceObjectType type, const void *address)
{
  return (uintptr_t)address ^ (uint64_t)(type + 1) << 58;
}

static Entry *look_up(uint64_t key)
{
  Entry *set = table[calor_hash_bits(key, SET_BITS)];

  for (int way = 0; way < N_WAYS; way++)
    if (set[way].key == key)
      return &set[way];
  return NULL;
}

/* A new entry has no stack. */
static Entry *add(uint64_t key, int n_ways)
{
  Entry *set = table[calor_hash_bits(key, SET_BITS)];

  for (int way = 0; way < n_ways; way++) {
    uint64_t old = set[way].key;
    if ((old == 0 && atomic_compare_exchange_strong(&set[way].key, &old, key)) || old == key)
      return &set[way];
  }
  return NULL;
}

static void reset(Entry *entry, uint32_t stack)
{
  atomic_store_explicit(&entry->state, NOT_WAITED_FOR, memory_order_relaxed);
  atomic_store_explicit(&entry->stack, stack, memory_order_relaxed);
}

static bool count_up_to(_Atomic uint32_t *count, uint32_t limit)
{
  return *count < limit && ++*count;
}

void calor_sync_object_create(CalorTraceObjectType type, const void *address, const void *function,
                              CalorCallSite site)
{
  uint32_t call = calor_hash_bits(site.return_address ^ site.stack_pointer << 20, COUNTER_BITS);
  bool is_whole = count_up_to(&n_creations_of_call[call], MAX_WHOLE_CREATIONS);
  uint64_t key = make_key(type, address);
  Entry *entry = look_up(key);

  if (!entry)
    entry = add(key, is_whole ? N_WAYS : N_WAYS / 2);
  if (entry)
    reset(entry, is_whole ? calor_trace_stack(function, site)
                          : calor_trace_caller_stack(function, site.return_address));
  else if (!has_overflowed)
    has_overflowed = true;
}

void calor_sync_object_destroy(CalorTraceObjectType type, const void *address)
{
  Entry *entry = look_up(make_key(type, address));

  if (entry) {
    reset(entry, 0);
    atomic_store_explicit(&entry->key, 0, memory_order_release);
  }
}

/* An object that is set up again and again by one call counts once. */
static bool may_be_separate(uint64_t key, uint32_t stack)
{
  uint32_t name = calor_hash_bits(key ^ (uint64_t)stack << 32, 32);
  _Atomic uint32_t *mark = &counted[name >> (32 - NAME_BITS)];

  if (*mark == name)
    return true;
  if (count_up_to(&n_objects_of_stack[calor_hash_bits(stack, COUNTER_BITS)], MAX_OBJECTS_OF_STACK)
      && count_up_to(&n_objects, MAX_OBJECTS)) {
    *mark = name;
    return true;
  }
  return false;
}

static void warn_once(atomic_bool *has_warned, const char *text)
{
  if (!*has_warned && !atomic_exchange(has_warned, true))
    calor_trace_warn(text);
}

/* Reports merge the objects of one line anyway, unless they have names. */
static State choose_state(const void *address, uint64_t key, uint32_t stack)
{
  static atomic_bool has_warned;

  if (may_be_separate(key, stack))
    return SEPARATE;
  if (!has_warned && calor_library_at((uintptr_t)address))
    warn_once(&has_warned, "threads waited for too many variables to name each; the rest are shown "
                           "by where they were set up");
  return MERGED;
}

static Entry *add_at_first_wait(uint64_t key, State state)
{
  static atomic_bool has_warned;
  Entry *entry = add(key, state == SEPARATE ? N_WAYS : N_WAYS / 2);

  if (!entry || has_overflowed)
    warn_once(&has_warned, "there were too many sync objects to remember where each was set up; "
                           "some are shown by where they were waited for");
  return entry;
}

uint32_t calor_sync_object_find(CalorTraceObjectType type, const void *address, uint32_t stack)
{
  if (!address)
    return calor_trace_object(type, NULL, stack, 0);

  uint64_t key = make_key(type, address);
  Entry *entry = look_up(key);
  State state = entry ? entry->state : choose_state(address, key, stack);

  if (!entry)
    entry = add_at_first_wait(key, state);
  if (entry) {
    uint32_t origin = entry->stack;
    if (origin != 0 || !atomic_compare_exchange_strong(&entry->stack, &origin, stack))
      stack = origin;
    if (state == NOT_WAITED_FOR)
      state = choose_state(address, key, stack);
    if (entry->state != state)
      entry->state = state;
  }
  return calor_trace_object(type, state == SEPARATE ? address : NULL, stack, 0);
}
