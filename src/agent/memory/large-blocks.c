#include "large-blocks.h"

#include "heap.h"
#include "pages.h"

/* A loop around malloc must not flood the channel. Each power of two has a budget of its own, so
 * that the few arrays of a program are not lost among its many buffers. */
enum {
  NS_PER_MESSAGE = 100000,
  BURST_MESSAGES = 1000,
  N_SIZE_CLASSES = 64,
};

/* A forked child finds it wiped, and so does not tell when it frees what it has inherited. */
static CalorBlockMap *announced;
static _Atomic uint64_t next_message_ns[2][N_SIZE_CLASSES];

void calor_large_blocks_start(void)
{
  announced = calor_pages_new(sizeof *announced);
  if (!announced)
    calor_trace_warn(CALOR_HEAP_NO_ROOM);
}

static bool is_large(size_t size)
{
  return announced && calor_trace_wants(CALOR_TRACE_BLOCKS) && size > 0
         && size >= calor_agent.settings.exact_block_size;
}

static bool is_within_budget(size_t size, bool is_unmapping)
{
  _Atomic uint64_t *next_ns = &next_message_ns[is_unmapping][__builtin_clzl(size)];
  uint64_t now_ns = calor_trace_now(), due_ns = calor_later(*next_ns, now_ns);

  if (due_ns > now_ns + (uint64_t)BURST_MESSAGES * NS_PER_MESSAGE) {
    calor_trace_warn("a process allocates over 10,000 blocks of about one size a second; accesses "
                     "to the further ones show as [Heap] or [Anonymous]");
    return false;
  }
  *next_ns = due_ns + NS_PER_MESSAGE;
  return true;
}

static bool announce(void *address, size_t size, uint32_t stack)
{
  CalorWireBlock block = { (uintptr_t)address, (uintptr_t)address + size, stack };

  if (calor_trace_send(CALOR_WIRE_BLOCK, &block, sizeof block, NULL, 0))
    return true;
  if (calor_trace_is_running())
    calor_agent_count_lost(CALOR_WIRE_BLOCK);
  return false;
}

/* Also in a pause, since the block may be used after it. */
static bool announce_new(void *address, size_t size, const void *function, CalorCallSite call)
{
  return address && is_large(size) && calor_heap_is_programs(call.return_address)
         && is_within_budget(size, false)
         && announce(address, size, calor_heap_stack_of(function, call));
}

void calor_large_blocks_add(void *block, size_t size, const void *function, CalorCallSite call)
{
  if (!announce_new(block, size, function, call))
    return;

  CalorBlock stale;
  calor_block_map_take(announced, (uintptr_t)block, &stale);
  if (!calor_block_map_put(announced, (uintptr_t)block, (CalorBlock){ size, .site = 1 }))
    calor_trace_warn(CALOR_HEAP_NO_ROOM);
}

void calor_large_blocks_remove(void *block)
{
  CalorBlock known;

  if (announced && calor_block_map_take(announced, (uintptr_t)block, &known))
    announce(block, known.size, 0);
}

void calor_large_blocks_map(void *address, size_t size, const void *function, CalorCallSite call)
{
  announce_new(address, size, function, call);
}

/* Which mappings were announced is not kept, so these have a budget of their own. */
void calor_large_blocks_unmap(void *address, size_t size)
{
  if (is_large(size) && !calor_heap_thread.is_in_allocator && is_within_budget(size, true))
    announce(address, size, 0);
}
