/* Logged segments and pauses cover their spans, however they overlap. A sum's time lies somewhere
 * in what those leave of its span, and is spread evenly over that. */
#include "serial-time.h"

#include "sorted-times.h"

typedef struct {
  guint64 time_ns;
  guint32 cover; /* its index */
  gboolean is_end;
} Edge;

typedef struct {
  double summed_ns; /* 0 for one that covers its whole span */
  double free_ns;   /* of its span, with no whole cover */
} Cover;

typedef struct {
  GArray *covers, *edges; /* NULL with no region */
  guint64 last_ns;
} Rank;

gboolean calor_segment_is_outermost(const CalorRunData *run, const CalorRunEvent *segment)
{
  guint32 region =
      g_array_index(run->stream->objects, CalorObjectInfo, segment->context.object).parent;
  return run->objects[region].type != CALOR_OBJECT_OMP_NESTED_REGION;
}

/* Outside a job, all processes are one. */
static Rank *rank_of(const CalorRunData *run, Rank *ranks, const CalorRunEvent *event)
{
  return &ranks[run->leaders != NULL ? run->leaders[event->context.thread] : 0];
}

static void add_cover(Rank *rank, CalorTimeSpan span, double summed_ns)
{
  if (rank->covers == NULL) {
    rank->covers = g_array_new(FALSE, FALSE, sizeof(Cover));
    rank->edges = g_array_new(FALSE, FALSE, sizeof(Edge));
  }
  guint32 index = g_array_append_vals(rank->covers, &(Cover){ summed_ns }, 1)->len - 1;
  const Edge both[] = { { span.start_ns, index, FALSE }, { span.end_ns, index, TRUE } };
  g_array_append_vals(rank->edges, both, 2);
}

/* A segment is stored at its end, so the last one of a run that was cut short shows only in the
 * samples. */
static void cover_open_segments(const CalorRunData *run, Rank *ranks)
{
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(SAMPLED) }; calor_event_next(&iter, &event);) {
    Rank *rank = rank_of(run, ranks, &event);
    if (event.context.region > CALOR_REGION_UNKNOWN && rank->covers != NULL
        && event.span.end_ns > rank->last_ns) {
      add_cover(rank,
                (CalorTimeSpan){ MAX(event.span.start_ns, rank->last_ns), run->run->elapsed_ns },
                0);
      rank->last_ns = run->run->elapsed_ns;
    }
  }
}

/* Returns how many ranks have regions. */
static guint cover_segments(const CalorRunData *run, Rank *ranks)
{
  guint n_ranks = 0;
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(SEGMENT) }; calor_event_next(&iter, &event);) {
    Rank *rank = rank_of(run, ranks, &event);
    if (!calor_segment_is_outermost(run, &event))
      continue;
    n_ranks += rank->covers == NULL;
    add_cover(rank, event.amount_ns > 0 ? event.span : (CalorTimeSpan){ 0 },
              calor_event_rate(&event) < 1 ? event.amount_ns : 0);
    rank->last_ns = MAX(rank->last_ns, event.span.end_ns);
  }
  return n_ranks;
}

static void measure_free_time(Cover *covers, const GArray *edges)
{
  guint64 last_ns = 0, free_ns = 0;
  int n_whole = 0;
  for (const Edge *edge = (Edge *)edges->data; edge < (Edge *)edges->data + edges->len; edge++) {
    Cover *cover = &covers[edge->cover];
    int step = edge->is_end ? -1 : 1;
    free_ns += n_whole == 0 ? edge->time_ns - last_ns : 0;
    last_ns = edge->time_ns;
    cover->free_ns -= step * (double)free_ns;
    n_whole += cover->summed_ns == 0 ? step : 0;
  }
}

static void add_event(CalorEventTable *table, guint32 thread, guint64 start_ns, guint64 end_ns,
                      double share)
{
  guint64 duration_ns = end_ns - start_ns;
  gint64 serial_ns = (gint64)((double)duration_ns * MIN(share, 1));
  if (serial_ns <= 0)
    return;
  g_array_append_val(table->thread, thread);
  g_array_append_val(table->start_ns, start_ns);
  g_array_append_val(table->duration_ns, duration_ns);
  g_array_append_val(table->values->pdata[0], serial_ns);
  table->n_events++;
}

static void add_rest(CalorEventTable *table, const CalorRunData *run, Rank *rank, guint32 thread)
{
  for (guint i = 0; i < run->run->pauses->len; i++)
    add_cover(rank, g_array_index(run->run->pauses, CalorTimeSpan, i), 0);
  add_cover(rank, (CalorTimeSpan){ run->run->elapsed_ns, run->run->elapsed_ns }, 0);
  g_autoptr(GArray) covers = rank->covers;
  g_autoptr(GArray) edges = rank->edges;
  calor_sort_by_time(edges);
  measure_free_time((Cover *)covers->data, edges);

  guint64 last_ns = 0;
  int n_whole = 0;
  double summed_share = 0;
  for (const Edge *edge = (Edge *)edges->data; edge < (Edge *)edges->data + edges->len; edge++) {
    const Cover *cover = &g_array_index(covers, Cover, edge->cover);
    int step = edge->is_end ? -1 : 1;
    if (n_whole == 0)
      add_event(table, thread, last_ns, edge->time_ns, 1 - summed_share);
    last_ns = edge->time_ns;
    if (cover->summed_ns == 0)
      n_whole += step;
    else if (cover->free_ns > 0)
      summed_share += step * cover->summed_ns / cover->free_ns;
  }
}

void calor_find_serial_time(CalorRunData *run)
{
  static const CalorValueColumn elapsed = { "elapsed", CALOR_VALUE_NANOSECONDS };
  CalorEventTable *table =
      calor_stream_add_table(run->stream, &(CalorEventKind){ "", TRUE, FALSE, 1, &elapsed });
  g_autofree Rank *ranks = g_new0(Rank, run->stream->threads->len);
  guint n_ranks = cover_segments(run, ranks);
  if (n_ranks == 0)
    add_cover(&ranks[0], (CalorTimeSpan){ 0 }, 0);
  if (!run->run->has_ended)
    cover_open_segments(run, ranks);
  for (guint32 thread = 0; thread < run->stream->threads->len; thread++) {
    if (ranks[thread].covers != NULL)
      add_rest(table, run, &ranks[thread], thread);
  }
  g_array_set_size(table->cpu, table->n_events);
  g_array_set_size(table->stack, table->n_events);
  run->series[CALOR_SERIES_SERIAL] = table;
  run->n_openmp_ranks = MAX(n_ranks, 1);
}
