/* The memory that the collector shares with every agent of a run: pools of buffers, and one queue.
 *
 * A writer claims a buffer, fills it, and pushes it with one atomic step. So all threads of all
 * processes share one order, and a writer that is killed or descheduled holds up nobody, as it
 * would in a ring; at worst its buffer stays claimed. The collector takes the whole queue at once
 * and releases the buffers. Pages that were never needed take no memory. */
#pragma once

#include "wire-bitmap.h"
#include "wire-messages.h"

#include <stddef.h>

typedef enum {
  CALOR_CHANNEL_RUNNING,
  CALOR_CHANNEL_PAUSED, /* it follows the edges of wire-pauses.h */
  CALOR_CHANNEL_FINISHED,
} CalorChannelState;

typedef struct {
  uint32_t buffer_size, n_buffers;
} CalorChannelPool;

enum {
  CALOR_CHANNEL_N_POOLS = 7,
  CALOR_CHANNEL_MAX_POOL_BUFFERS = 8192,
  CALOR_CHANNEL_MAX_MESSAGES = 16384,
  CALOR_CHANNEL_MAX_BODY_SIZE = (8 << 20) - sizeof(CalorWireHeader),
  CALOR_CHANNEL_N_EDGES = 1 << 18,
  CALOR_CHANNEL_POOLS_OFFSET = 8192 + CALOR_CHANNEL_N_EDGES * sizeof(uint64_t),
};

/* The first pool is closed to samples, so that a flood of them costs no thread and no mapping. */
static const CalorChannelPool calor_channel_pools[CALOR_CHANNEL_N_POOLS] = {
  { 512, CALOR_CHANNEL_MAX_POOL_BUFFERS },
  { 4 << 10, 4096 },
  { 16 << 10, 2048 },
  { 64 << 10, 512 },
  { 512 << 10, 32 },
  { 2 << 20, 8 },
  { 8 << 20, 4 },
};

typedef CalorBitmapWord CalorChannelBitmaps[CALOR_CHANNEL_N_POOLS]
                                           [CALOR_BITMAP_WORDS(CALOR_CHANNEL_MAX_POOL_BUFFERS)];

/* Set before the target starts. */
typedef struct {
  uint64_t token;       /* tells this channel from a later segment with the same id */
  uint64_t interval_ns; /* 0 when the kernel samples, and the agent only traces */
  uint32_t collector_pid, pid_namespace;
  uint32_t only_pid; /* 0 to follow children */
  uint32_t with_stacks;
  uint32_t features; /* CalorTraceFeatures */
  uint32_t n_histories;
  uint32_t exact_block_size; /* smaller allocations may be sampled */
  uint64_t part_size;        /* of the memory that the analysis has to itself */
} CalorChannelSettings;

typedef struct {
  CalorChannelSettings settings;
  _Atomic uint32_t state;
  _Atomic uint32_t is_detached;           /* a program has paused for good */
  _Atomic uint64_t n_edges, n_edges_read; /* of pauses, ever; and those that the collector has */
  _Alignas(64) _Atomic uint32_t newest;   /* the offset of the last message pushed, or 0 */
  _Atomic uint32_t n_lost_samples, n_lost_others;
  _Alignas(64) CalorChannelBitmaps claimed;
  _Atomic uint64_t edges[CALOR_CHANNEL_N_EDGES];
} CalorChannel;

_Static_assert(sizeof(CalorChannel) <= CALOR_CHANNEL_POOLS_OFFSET, "the pools overlap the header");

static inline uint32_t calor_channel_pool_offset(uint32_t pool)
{
  uint32_t offset = CALOR_CHANNEL_POOLS_OFFSET;
  for (uint32_t i = 0; i < pool; i++)
    offset += calor_channel_pools[i].buffer_size * calor_channel_pools[i].n_buffers;
  return offset;
}

static inline size_t calor_channel_size(void)
{
  return calor_channel_pool_offset(CALOR_CHANNEL_N_POOLS);
}

/* A buffer for a header and its body, or NULL when none is free. */
static inline CalorWireHeader *calor_channel_claim(CalorChannel *channel, CalorWireKind kind,
                                                   size_t body_size)
{
  for (uint32_t i = kind == CALOR_WIRE_SAMPLE; i < CALOR_CHANNEL_N_POOLS; i++) {
    const CalorChannelPool *pool = &calor_channel_pools[i];
    if (body_size > pool->buffer_size - sizeof(CalorWireHeader))
      continue;
    int index = calor_bitmap_claim(channel->claimed[i], pool->n_buffers);
    if (index < 0)
      continue;
    CalorWireHeader *header =
        (void *)((char *)channel + calor_channel_pool_offset(i) + index * pool->buffer_size);
    header->kind = kind;
    header->body_size = body_size;
    return header;
  }
  return NULL;
}

static inline void calor_channel_push(CalorChannel *channel, CalorWireHeader *header)
{
  uint32_t offset = (char *)header - (char *)channel;
  uint32_t older = atomic_load_explicit(&channel->newest, memory_order_relaxed);
  do
    header->link = older;
  while (!atomic_compare_exchange_weak(&channel->newest, &older, offset));
}

/* A message as the collector holds it. The target can still write to the body, so each part of it
 * is to be copied before it is checked. */
typedef struct {
  CalorWireHeader header;
  const uint8_t *body; /* header.body_size bytes lie within the buffer */
  uint32_t pool, index;
} CalorChannelMessage;

static inline bool calor_channel_read(const CalorChannel *channel, uint32_t offset,
                                      CalorChannelMessage *message)
{
  for (uint32_t i = 0, start = CALOR_CHANNEL_POOLS_OFFSET; i < CALOR_CHANNEL_N_POOLS; i++) {
    const CalorChannelPool *pool = &calor_channel_pools[i];
    uint32_t end = start + pool->buffer_size * pool->n_buffers;
    if (offset >= start && offset < end && (offset - start) % pool->buffer_size == 0) {
      const uint8_t *buffer = (const uint8_t *)channel + offset;
      message->header = *(const volatile CalorWireHeader *)buffer;
      message->body = buffer + sizeof(CalorWireHeader);
      message->pool = i;
      message->index = (offset - start) / pool->buffer_size;
      return message->header.body_size <= pool->buffer_size - sizeof(CalorWireHeader);
    }
    start = end;
  }
  return false;
}

/* Empties the queue into `messages`, oldest first, which has room for CALOR_CHANNEL_MAX_MESSAGES.
 * Returns false when the queue was overwritten; what came after the damage is still there. */
static inline bool calor_channel_take(CalorChannel *channel, CalorChannelMessage *messages,
                                      uint32_t *n_messages)
{
  uint64_t seen[CALOR_CHANNEL_N_POOLS][CALOR_BITMAP_WORDS(CALOR_CHANNEL_MAX_POOL_BUFFERS)] = { 0 };
  uint32_t offset = atomic_exchange(&channel->newest, 0), n = 0;
  CalorChannelMessage message;

  for (; calor_channel_read(channel, offset, &message); offset = message.header.link) {
    uint64_t *word = &seen[message.pool][message.index / 64];
    uint64_t bit = UINT64_C(1) << message.index % 64;
    if (*word & bit)
      break;
    *word |= bit;
    messages[n++] = message;
  }
  for (uint32_t i = 0; i < n / 2; i++) {
    message = messages[i];
    messages[i] = messages[n - 1 - i];
    messages[n - 1 - i] = message;
  }
  *n_messages = n;
  return offset == 0;
}

static inline void calor_channel_release(CalorChannel *channel, const CalorChannelMessage *message)
{
  calor_bitmap_release(channel->claimed[message->pool], message->index);
}
