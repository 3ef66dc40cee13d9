/* The moments at which a run is paused and resumed, by the collector or by any of its programs.
 * They lie in a ring, in order and by turns, so an even edge starts a pause and an odd one ends it.
 * An edge holds from the moment that it is added, whenever the collector comes to read it. */
#pragma once

#include "wire-channel.h"

enum {
  /* A program adds no pause while so many edges are unread. The rest of the ring is for those of
   * the collector's readers that lag. */
  CALOR_MAX_UNREAD_EDGES = CALOR_CHANNEL_N_EDGES / 2,
  /* Each failed try is another writer's success, unless the memory has been overwritten. */
  CALOR_MAX_EDGE_TRIES = 256,
};

/* The lowest bit of an edge. */
#define CALOR_EDGE_BY_PROGRAM UINT64_C(1)

static inline uint64_t calor_channel_edge(const CalorChannel *channel, uint64_t index)
{
  return channel->edges[index % CALOR_CHANNEL_N_EDGES];
}

static inline void calor_channel_show_pause(CalorChannel *channel)
{
  for (int i = 0; i < CALOR_MAX_EDGE_TRIES; i++) {
    uint64_t n_edges = channel->n_edges;
    uint32_t state = channel->state;
    uint32_t wanted = n_edges % 2 ? CALOR_CHANNEL_PAUSED : CALOR_CHANNEL_RUNNING;
    if (state == CALOR_CHANNEL_FINISHED
        || (atomic_compare_exchange_strong(&channel->state, &state, wanted)
            && channel->n_edges == n_edges))
      return;
  }
}

/* Does nothing if that is the state already. A writer that is killed between storing its edge and
 * counting it holds up nobody, since the next one counts it. */
static inline void calor_channel_set_paused(CalorChannel *channel, bool paused, uint64_t time_ns,
                                            bool by_program)
{
  for (int i = 0; i < CALOR_MAX_EDGE_TRIES; i++) {
    uint64_t n_edges = channel->n_edges;
    uint64_t last = n_edges > 0 ? calor_channel_edge(channel, n_edges - 1) : 0;
    uint64_t found = calor_channel_edge(channel, n_edges);
    uint64_t later_ns = time_ns > last + 2 ? time_ns : last + 2;

    if (n_edges % 2 == paused)
      break;
    if (channel->n_edges != n_edges)
      continue;
    if (found <= last)
      atomic_compare_exchange_strong(&channel->edges[n_edges % CALOR_CHANNEL_N_EDGES], &found,
                                     (later_ns & ~CALOR_EDGE_BY_PROGRAM) | by_program);
    if (atomic_compare_exchange_strong(&channel->n_edges, &n_edges, n_edges + 1))
      break;
  }
  calor_channel_show_pause(channel);
}

/* The part of a stretch that no pause covers, as far as the ring reaches back. */
static inline uint64_t calor_channel_unpaused_ns(const CalorChannel *channel, uint64_t start_ns,
                                                 uint64_t end_ns)
{
  uint64_t n_edges = channel->n_edges, unpaused_ns = 0;

  for (uint64_t i = n_edges; end_ns > start_ns; i--) {
    bool has_edge = i > 0 && n_edges - i < CALOR_MAX_UNREAD_EDGES;
    uint64_t from_ns = has_edge ? calor_channel_edge(channel, i - 1) & ~CALOR_EDGE_BY_PROGRAM : 0;

    from_ns = from_ns < start_ns ? start_ns : from_ns > end_ns ? end_ns : from_ns;
    unpaused_ns += i % 2 == 0 ? end_ns - from_ns : 0;
    end_ns = from_ns;
  }
  return unpaused_ns;
}
