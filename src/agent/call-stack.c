/* The stacks of traced calls. A private copy of libgcc's unwinder finds them, which opens no file
 * and allocates nothing, and a cache stands before it.
 *
 * The cache is a tree, stored by the hash of each path. Given the stack pointer and the return
 * addresses so far, it tells where the next one lies, or which stack they make. So every return
 * address is read from the live stack each time, and no entry can go stale. */
#include "python/python-stack.h"
#include "recent-stacks.h"
#include "system-calls.h"
#include "trace-private.h"

#include <sys/mman.h>
#include <unwind.h>

enum {
  MAX_FRAMES = CALOR_WIRE_MAX_FRAMES - 2,
  MAX_WALKS = 4096, /* at one time */
  CACHE_BUCKETS = 1 << 16,
  CACHE_WAYS = 4,
  /* A thread may unwind a frame in this much of its time, which comes to a few percent of it. */
  NS_PER_FRAME = 20000,
  /* Allocations are sampled, and their stacks are the whole answer. */
  NS_PER_ALLOCATING_FRAME = NS_PER_FRAME / 20,
  BURST_FRAMES = 100000,
};

/* An entry's high half is from its hash. The low one is this with an id, or else the distance in
 * words to the next return address. */
#define ENDS_STACK (UINT32_C(1) << 31)

typedef struct {
  uint64_t addresses[2 + MAX_FRAMES]; /* the first two are left for the leaf and its caller */
  const uintptr_t *slots[MAX_FRAMES]; /* where each was found */
  CalorCallSite site;
  size_t n_frames;
  CalorWireStackEnd end;
  bool is_cacheable;
} Walk;

typedef struct {
  const void *function;
  CalorCallSite site, earlier; /* the latter is all 0 for the call in progress */
  uint32_t fork_stack;
} Request;

static _Atomic uint64_t cache[CACHE_BUCKETS][CACHE_WAYS];
/* Not on the thread's stack, which may be small. */
static Walk *walks[MAX_WALKS];
static CalorBitmapWord claimed_walks[CALOR_BITMAP_WORDS(MAX_WALKS)];

static const uintptr_t *slot_below(uintptr_t stack_pointer)
{
  return (const uintptr_t *)(stack_pointer - CALOR_RETURN_ADDRESS_DEPTH);
}

static uint32_t look_up(uint64_t hash)
{
  for (int i = 0; i < CACHE_WAYS; i++) {
    uint64_t entry = atomic_load_explicit(&cache[hash % CACHE_BUCKETS][i], memory_order_acquire);
    if (entry >> 32 == hash >> 32)
      return (uint32_t)entry;
  }
  return 0;
}

static void store(uint64_t hash, uint32_t value, uint64_t chance)
{
  _Atomic uint64_t *bucket = cache[hash % CACHE_BUCKETS];
  uint64_t way = 0;

  while (way < CACHE_WAYS && bucket[way] != 0 && bucket[way] >> 32 != hash >> 32)
    way++;
  atomic_store_explicit(
      &bucket[way < CACHE_WAYS ? way : calor_hash_step(hash, chance) % CACHE_WAYS],
      hash >> 32 << 32 | value, memory_order_release);
}

static uint64_t hash_request(const Request *request)
{
  uint64_t hash = calor_hash_step(CALOR_HASH_SEED, request->fork_stack);
  hash = calor_hash_code(hash, (uintptr_t)request->function);
  hash = calor_hash_code(hash, request->earlier.return_address);
  hash = calor_hash_step(hash, request->earlier.stack_pointer);
  return calor_hash_step(hash, request->site.stack_pointer);
}

static uint32_t descend(uint64_t hash, const uintptr_t *slot, uintptr_t top,
                        CalorRecentStack *recent)
{
  while ((uintptr_t)slot < top) {
    hash = calor_hash_code(hash, *slot);
    uint32_t value = look_up(hash);
    bool is_last = value == 0 || value & ENDS_STACK;
    calor_recent_stack_add(recent, *slot, is_last ? 0 : value);
    if (is_last)
      return value & ~ENDS_STACK;
    slot += value;
  }
  return 0;
}

static uint32_t recall(const Request *request, const CalorStackBounds *own)
{
  const uintptr_t *slot = slot_below(request->site.stack_pointer);
  uint64_t hash = hash_request(request);

  /* A recent stack may be torn while it is read, which is harmless only within known bounds. */
  if (own->top - (uintptr_t)slot > own->size)
    return descend(hash, slot, UINTPTR_MAX, NULL);

  uint64_t key = calor_hash_step(hash, request->site.return_address);
  uint32_t id = calor_recent_stack_find(key, slot, own->top);
  if (id == 0) {
    CalorRecentStack *recent = calor_recent_stack_begin(key);
    id = descend(hash, slot, own->top, recent);
    calor_recent_stack_end(recent, id);
  }
  return id;
}

static void remember(const Request *request, const Walk *walk, uint32_t id, uint64_t chance)
{
  uint64_t hash = hash_request(request);

  for (size_t i = 0; i < walk->n_frames; i++) {
    hash = calor_hash_code(hash, *walk->slots[i]);
    store(hash, i + 1 < walk->n_frames ? walk->slots[i + 1] - walk->slots[i] : ENDS_STACK | id,
          chance);
  }
}

typedef struct {
  void *text, *data, *function;
} FrameBases;

#define NO_RULE_MARK ((void *)calor_machine_outermost_frame)

const void *__real__Unwind_Find_FDE(void *address, FrameBases *bases);
const void *__wrap__Unwind_Find_FDE(void *address, FrameBases *bases);

/* Where libgcc finds no rule it reads the code, and a coroutine's last return address may point
 * anywhere. It gets the rule of an outermost frame, for a function that starts right there. */
const void *__wrap__Unwind_Find_FDE(void *address, FrameBases *bases)
{
  const void *rule = __real__Unwind_Find_FDE(address, bases);
  if (rule)
    return rule;
  rule = __real__Unwind_Find_FDE((void *)calor_machine_outermost_frame, bases);
  bases->function = address;
  bases->data = NO_RULE_MARK;
  return rule;
}

extern void *__libc_stack_end;

/* The loader's entry code, which calls the libraries' constructors, has no rule. */
static bool is_at_process_start(const uintptr_t *slot)
{
  const uintptr_t slack = 4 * sizeof *slot;
  return (uintptr_t)__libc_stack_end - (uintptr_t)slot <= slack;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data)
{
  Walk *walk = data;
  size_t n = walk->n_frames;
  int is_exact = 0;
  uintptr_t address = _Unwind_GetIPInfo(context, &is_exact);
  const uintptr_t *slot = slot_below(_Unwind_GetCFA(context));

  if (address == 0) {
    walk->end = CALOR_WIRE_WHOLE;
    return _URC_END_OF_STACK;
  }
  if (n == 0 && slot != slot_below(walk->site.stack_pointer))
    return _URC_NO_REASON;
  if (n == MAX_FRAMES) {
    walk->end = CALOR_WIRE_TOO_DEEP;
    return _URC_END_OF_STACK;
  }

  walk->is_cacheable =
      walk->is_cacheable && !is_exact
      && (n == 0 || (slot > walk->slots[n - 1] && slot - walk->slots[n - 1] < ENDS_STACK))
      && *slot == address;
  walk->slots[n] = slot;
  walk->addresses[2 + n] = address | (is_exact ? CALOR_WIRE_EXACT_ADDRESS : 0);
  walk->n_frames++;
  if ((void *)_Unwind_GetDataRelBase(context) != NO_RULE_MARK)
    return _URC_NO_REASON;
  if (is_at_process_start(slot))
    walk->end = CALOR_WIRE_WHOLE;
  return _URC_END_OF_STACK;
}

static bool is_in_same_function(uintptr_t a, uintptr_t b)
{
  return _Unwind_FindEnclosingFunction((void *)a) == _Unwind_FindEnclosingFunction((void *)b);
}

/* The first of the frames that were above the earlier call's caller, or -1 when that is unknown. */
static long find_common_frames(const Walk *walk, CalorCallSite earlier)
{
  size_t n_below = 0;
  while (n_below < walk->n_frames && walk->slots[n_below] <= slot_below(earlier.stack_pointer))
    n_below++;

  size_t candidate = n_below > 0 ? n_below - 1 : 0;
  if (is_in_same_function(walk->addresses[2 + candidate] & ~CALOR_WIRE_EXACT_ADDRESS,
                          earlier.return_address))
    return (long)candidate + 1;
  return n_below == 0 ? 0 : -1;
}

static uint32_t intern_walk(const Request *request, Walk *walk, bool *is_announced)
{
  uint64_t *first = walk->addresses + 2, *end = first + walk->n_frames;
  CalorWireStack stack = { .fork_stack = request->fork_stack, .end = walk->end };

  if (request->earlier.return_address != 0) {
    long common = find_common_frames(walk, request->earlier);
    if (common < 0) {
      stack = (CalorWireStack){ .end = CALOR_WIRE_CALLER_ONLY };
      end = first;
    } else {
      first += common;
    }
    *--first = request->earlier.return_address;
  }
  if (request->function)
    *--first = (uintptr_t)request->function | CALOR_WIRE_EXACT_ADDRESS;
  return calor_trace_intern_stack(stack, first, end - first, is_announced);
}

static Walk *map_walk(int index)
{
  if (!walks[index])
    walks[index] = calor_map_zeros(sizeof(Walk));
  return walks[index];
}

static void fill_walk(Walk *walk, CalorCallSite site)
{
  walk->site = site;
  walk->n_frames = 0;
  walk->end = CALOR_WIRE_NO_RULE;
  walk->is_cacheable = true;
  _Unwind_Backtrace(add_frame, walk);
}

static uint32_t unwind(const Request *request, CalorThreadTrace *trace)
{
  uint64_t now_ns = calor_trace_now();
  if (trace->next_unwind_ns > now_ns + (uint64_t)BURST_FRAMES * NS_PER_FRAME) {
    calor_trace_warn_of_cut_stacks();
    return 0;
  }

  int index = calor_bitmap_claim(claimed_walks, MAX_WALKS);
  Walk *walk = index < 0 ? NULL : map_walk(index);
  uint32_t id = 0;
  if (walk) {
    bool is_announced = false;
    fill_walk(walk, request->site);
    id = walk->n_frames > 0 ? intern_walk(request, walk, &is_announced) : 0;
    if (is_announced && walk->is_cacheable)
      remember(request, walk, id, now_ns);
    uint64_t frame_ns =
        calor_trace_wants(CALOR_TRACE_MEMORY) ? NS_PER_ALLOCATING_FRAME : NS_PER_FRAME;
    trace->next_unwind_ns =
        calor_later(trace->next_unwind_ns, now_ns) + (walk->n_frames + 1) * frame_ns;
  }
  if (index >= 0)
    calor_bitmap_release(claimed_walks, index);
  return id;
}

/* Takes the slots of a stack from the cache. Returns whether all were there. */
static bool retrace(const Request *request, Walk *walk)
{
  const uintptr_t *slot = slot_below(request->site.stack_pointer);
  uint64_t hash = hash_request(request);

  for (walk->n_frames = 0; walk->n_frames < MAX_FRAMES;) {
    walk->slots[walk->n_frames++] = slot;
    hash = calor_hash_code(hash, *slot);
    uint32_t value = look_up(hash);
    if (value == 0 || value & ENDS_STACK)
      return value != 0;
    slot += value;
  }
  return false;
}

static uint32_t add_python(const Request *request, CalorPythonCall call, bool is_unwound)
{
  if (!calor_python_call_find(&call, request->earlier.stack_pointer))
    return call.id;

  int index = is_unwound ? calor_bitmap_claim(claimed_walks, MAX_WALKS) : -1;
  Walk *walk = index < 0 ? NULL : map_walk(index);
  if (walk && !retrace(request, walk))
    fill_walk(walk, request->site);
  calor_python_call_announce(&call, walk ? walk->slots : NULL, walk ? walk->n_frames : 0);
  if (index >= 0)
    calor_bitmap_release(claimed_walks, index);
  return call.id;
}

uint32_t calor_trace_caller_stack(const void *function, uintptr_t return_address)
{
  const uint64_t addresses[] = { (uintptr_t)function | CALOR_WIRE_EXACT_ADDRESS, return_address };
  CalorWireStack stack = {
    .end = calor_agent.settings.with_stacks ? CALOR_WIRE_CALLER_ONLY : CALOR_WIRE_WHOLE,
  };
  return calor_trace_intern_stack(stack, addresses + !function, 2 - !function, NULL);
}

uint32_t calor_trace_earlier_stack(const void *function, CalorCallSite earlier, CalorCallSite site)
{
  CalorAgentThread *thread = calor_threads_self();
  uintptr_t caller = earlier.return_address != 0 ? earlier.return_address : site.return_address;

  if (!calor_trace_is_running())
    return 0;
  if (!thread || !calor_agent.settings.with_stacks)
    return calor_trace_caller_stack(function, caller);

  const Request request = { function, site, earlier, thread->trace.context.fork_stack };
  uint32_t known = recall(&request, &thread->stack);
  uint32_t unwound = known != 0 ? known : unwind(&request, &thread->trace);
  uint32_t id = unwound != 0 ? unwound : calor_trace_caller_stack(function, caller);
  if (!calor_python_is_readable() || id == 0 || (unwound == 0 && earlier.return_address != 0))
    return id;
  /* The cache has no stack with a signal's frame, so a known one has interrupted nothing. */
  return add_python(&request, (CalorPythonCall){ id, .is_wary = known == 0 }, unwound != 0);
}

uint32_t calor_trace_stack(const void *function, CalorCallSite site)
{
  return calor_trace_earlier_stack(function, (CalorCallSite){ 0 }, site);
}

static _Unwind_Reason_Code stop(struct _Unwind_Context *context, void *data)
{
  return _URC_END_OF_STACK;
}

void calor_call_stack_prepare(void)
{
  _Unwind_Backtrace(stop, NULL);
}
