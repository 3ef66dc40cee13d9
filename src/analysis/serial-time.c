/* Logged segments and pauses cover their spans, however they overlap. A sum's time lies somewhere
 * in what those leave of its span, and is spread evenly over that. */
#include "serial-time.h"

typedef struct {
  guint64 time_ns;
  guint32 cover; /* its index */
  gboolean is_end;
} Edge;

typedef struct {
  double summed_ns; /* 0 for one that covers its whole span */
  double free_ns;   /* of its span, with no whole cover */
} Cover;

gboolean calor_segment_is_outermost(const CalorRunData *run, const CalorRunEvent *segment)
{
  guint32 region =
      g_array_index(run->stream->objects, CalorObjectInfo, segment->context.object).parent;
  return run->objects[region].type != CALOR_OBJECT_OMP_NESTED_REGION;
}

static void add_cover(GArray *covers, GArray *edges, CalorTimeSpan span, double summed_ns)
{
  const Edge both[] = { { span.start_ns, covers->len, FALSE }, { span.end_ns, covers->len, TRUE } };
  g_array_append_vals(edges, both, 2);
  g_array_append_vals(covers, &(Cover){ summed_ns }, 1);
}

static int compare_edges(gconstpointer a, gconstpointer b)
{
  guint64 first = ((const Edge *)a)->time_ns;
  guint64 second = ((const Edge *)b)->time_ns;
  return (first > second) - (first < second);
}

/* A segment is stored at its end, so the last one of a run that was cut short shows only in the
 * samples. */
static void cover_open_segment(const CalorRunData *run, guint64 after_ns, GArray *covers,
                               GArray *edges)
{
  CalorTimeSpan span = { run->run->elapsed_ns, run->run->elapsed_ns };
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(SAMPLED) };
       !run->run->has_ended && calor_event_next(&iter, &event);) {
    if (event.context.region > CALOR_REGION_UNKNOWN && event.span.end_ns > after_ns)
      span.start_ns = MIN(span.start_ns, MAX(event.span.start_ns, after_ns));
  }
  add_cover(covers, edges, span, 0);
}

static void find_covers(const CalorRunData *run, GArray *covers, GArray *edges)
{
  guint64 last_ns = 0;
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(SEGMENT) }; calor_event_next(&iter, &event);) {
    if (!calor_segment_is_outermost(run, &event) || event.amount_ns == 0)
      continue;
    add_cover(covers, edges, event.span, calor_event_rate(&event) < 1 ? event.amount_ns : 0);
    last_ns = MAX(last_ns, event.span.end_ns);
  }
  for (guint i = 0; i < run->run->pauses->len; i++)
    add_cover(covers, edges, g_array_index(run->run->pauses, CalorTimeSpan, i), 0);
  cover_open_segment(run, last_ns, covers, edges);
  g_array_sort(edges, compare_edges);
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

static void add_event(CalorEventTable *table, guint64 start_ns, guint64 end_ns, double share)
{
  guint64 duration_ns = end_ns - start_ns;
  gint64 serial_ns = (gint64)((double)duration_ns * MIN(share, 1));
  if (serial_ns <= 0)
    return;
  g_array_append_val(table->start_ns, start_ns);
  g_array_append_val(table->duration_ns, duration_ns);
  g_array_append_val(table->values->pdata[0], serial_ns);
  table->n_events++;
}

const CalorEventTable *calor_serial_time_new(const CalorRunData *run)
{
  static const CalorValueColumn elapsed = { "elapsed", CALOR_VALUE_NANOSECONDS };
  CalorEventTable *table =
      calor_stream_add_table(run->stream, &(CalorEventKind){ "", TRUE, FALSE, 1, &elapsed });
  g_autoptr(GArray) covers = g_array_new(FALSE, FALSE, sizeof(Cover));
  g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(Edge));
  find_covers(run, covers, edges);
  measure_free_time((Cover *)covers->data, edges);

  guint64 last_ns = 0;
  int n_whole = 0;
  double summed_share = 0;
  for (const Edge *edge = (Edge *)edges->data; edge < (Edge *)edges->data + edges->len; edge++) {
    const Cover *cover = &g_array_index(covers, Cover, edge->cover);
    int step = edge->is_end ? -1 : 1;
    if (n_whole == 0)
      add_event(table, last_ns, edge->time_ns, 1 - summed_share);
    last_ns = edge->time_ns;
    if (cover->summed_ns == 0)
      n_whole += step;
    else if (cover->free_ns > 0)
      summed_share += step * cover->summed_ns / cover->free_ns;
  }
  g_array_set_size(table->thread, table->n_events);
  g_array_set_size(table->cpu, table->n_events);
  g_array_set_size(table->stack, table->n_events);
  return table;
}
