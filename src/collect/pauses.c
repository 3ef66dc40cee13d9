#include "pauses.h"

#include "bisect.h"
#include "clocks.h"
#include "stream-types.h"

static CalorPause *pause_at(const GArray *pauses, guint index)
{
  return &g_array_index(pauses, CalorPause, index);
}

static guint64 count_edges(const GArray *pauses)
{
  return (guint64)2 * pauses->len
         - (pauses->len > 0 && pause_at(pauses, pauses->len - 1)->end_ns == CALOR_NEVER);
}

void calor_pauses_set(GArray *pauses, gboolean paused, guint64 time_ns)
{
  gboolean is_paused = count_edges(pauses) % 2 == 1;
  CalorPause *last = pauses->len > 0 ? pause_at(pauses, pauses->len - 1) : NULL;

  if (paused && !is_paused)
    g_array_append_vals(pauses, &(CalorPause){ MAX(time_ns, last ? last->end_ns : 0), CALOR_NEVER },
                        1);
  else if (!paused && last && is_paused)
    last->end_ns = MAX(time_ns, last->start_ns);
}

guint64 calor_pauses_follow(GArray *pauses, const CalorChannel *channel)
{
  guint64 n_read = count_edges(pauses), n_edges = channel->n_edges;

  /* No agent gets so far ahead. */
  if (n_edges == n_read || n_edges - n_read > CALOR_CHANNEL_N_EDGES)
    return n_read;

  guint64 now_ns = calor_monotonic_ns();
  for (; n_read < n_edges; n_read++) {
    guint64 edge = calor_channel_edge(channel, n_read);
    calor_pauses_set(pauses, n_read % 2 == 0, MIN(edge & ~CALOR_EDGE_BY_PROGRAM, now_ns));
    pause_at(pauses, pauses->len - 1)->is_programs |= (edge & CALOR_EDGE_BY_PROGRAM) != 0;
  }
  return n_read;
}

guint calor_pauses_after(const GArray *pauses, guint64 time_ns)
{
  return CALOR_BISECT(i, pauses->len, pause_at(pauses, i)->end_ns <= time_ns);
}

const CalorPause *calor_pauses_at(const GArray *pauses, guint64 time_ns)
{
  guint index = calor_pauses_after(pauses, time_ns);

  return index < pauses->len && pause_at(pauses, index)->start_ns <= time_ns
             ? pause_at(pauses, index)
             : NULL;
}

double calor_pauses_leave_out(const GArray *pauses, guint64 *start_ns, guint64 *end_ns)
{
  const guint64 from_ns = *start_ns, until_ns = *end_ns;
  guint64 paused_ns = 0;

  for (guint i = calor_pauses_after(pauses, from_ns); i < pauses->len; i++) {
    const CalorPause *pause = pause_at(pauses, i);
    if (pause->start_ns <= from_ns && pause->end_ns >= until_ns)
      return 0;
    if (pause->start_ns >= until_ns)
      break;
    paused_ns += MIN(pause->end_ns, until_ns) - MAX(pause->start_ns, from_ns);
    if (pause->start_ns <= from_ns)
      *start_ns = pause->end_ns;
    if (pause->end_ns >= until_ns)
      *end_ns = pause->start_ns;
  }
  return paused_ns == 0 ? 1 : 1 - (double)paused_ns / (double)(until_ns - from_ns);
}
