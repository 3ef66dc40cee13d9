#include "frame-map.h"

#include "sorted-times.h"

#include <math.h>

typedef struct {
  guint64 time_ns;
  guint32 process, domain;
  double share; /* negative at the end of a frame */
} Edge;

typedef struct {
  guint32 domain;
  int n_frames;
  double share;
} Open;

gboolean calor_frame_meets(const CalorRunEvent *frame, CalorFrameCondition condition)
{
  double length_ns = calor_frame_length_ns(frame);
  return length_ns >= (double)condition.shortest_ns
         && (condition.longest_ns == 0 || length_ns < (double)condition.longest_ns)
         && (!condition.only_slow || calor_event_value(frame, CALOR_FRAME_VALUE_IS_SLOW));
}

static GArray *find_edges(const CalorRunData *run, CalorFrameCondition condition)
{
  GArray *edges = g_array_new(FALSE, FALSE, sizeof(Edge));
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(FRAME) }; calor_event_next(&iter, &event);) {
    if (event.amount_ns <= 0 || !calor_frame_meets(&event, condition))
      continue;
    guint32 process = calor_event_process(run, event.context.thread);
    guint32 domain = run->objects[event.context.object].frame_domain;
    const Edge both[] = { { event.span.start_ns, process, domain, calor_event_rate(&event) },
                          { event.span.end_ns, process, domain, -calor_event_rate(&event) } };
    g_array_append_vals(edges, both, 2);
  }
  calor_sort_by_time(edges);
  return edges;
}

/* `open` is kept in the order of domains, so that a set has one id. */
static void apply(GArray *open, const Edge *edge)
{
  guint i = 0;
  while (i < open->len && g_array_index(open, Open, i).domain < edge->domain)
    i++;
  if (i == open->len || g_array_index(open, Open, i).domain != edge->domain)
    g_array_insert_vals(open, i, &(Open){ edge->domain }, 1);
  Open *own = &g_array_index(open, Open, i);
  own->share += edge->share;
  own->n_frames += edge->share > 0 ? 1 : -1;
  if (own->n_frames == 0)
    g_array_remove_index(open, i);
}

static void add_stretch(CalorFrameMap *map, GArray *stretches, const GArray *open, guint64 time_ns)
{
  CalorFrameStretch stretch = { time_ns };
  for (guint i = 0; i < open->len; i++) {
    stretch.set = calor_intern(&map->sets, stretch.set, g_array_index(open, Open, i).domain);
    stretch.share = fmaxf(stretch.share, (float)fmin(g_array_index(open, Open, i).share, 1));
  }
  stretch.set = MAX(stretch.set, CALOR_NO_FRAME);
  if (stretches->len > 0
      && g_array_index(stretches, CalorFrameStretch, stretches->len - 1).start_ns == time_ns)
    g_array_set_size(stretches, stretches->len - 1);
  g_array_append_val(stretches, stretch);
}

static GPtrArray *map_run(CalorFrameMap *map, const CalorRunData *run)
{
  GPtrArray *processes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  g_autoptr(GPtrArray) open = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  for (guint i = 0; i < run->stream->processes->len; i++) {
    g_ptr_array_add(processes, g_array_new(FALSE, FALSE, sizeof(CalorFrameStretch)));
    g_ptr_array_add(open, g_array_new(FALSE, FALSE, sizeof(Open)));
    add_stretch(map, processes->pdata[i], open->pdata[i], 0);
  }
  g_autoptr(GArray) edges = find_edges(run, map->condition);
  for (guint i = 0; i < edges->len; i++) {
    const Edge *edge = &g_array_index(edges, Edge, i);
    apply(open->pdata[edge->process], edge);
    add_stretch(map, processes->pdata[edge->process], open->pdata[edge->process], edge->time_ns);
  }
  return processes;
}

CalorFrameMap *calor_frame_map_new(const CalorProfile *profile, CalorFrameCondition condition)
{
  CalorFrameMap *map = g_new0(CalorFrameMap, 1);
  map->condition = condition;
  map->runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  for (guint32 id = 1; id <= calor_group_count(profile, CALOR_BY_FRAME_DOMAIN); id++)
    calor_intern(&map->sets, 0, id);
  for (guint i = 0; i < profile->runs->len; i++)
    g_ptr_array_add(map->runs, map_run(map, &g_array_index(profile->runs, CalorRunData, i)));
  return map;
}

void calor_frame_map_free(CalorFrameMap *map)
{
  calor_intern_table_clear(&map->sets);
  g_ptr_array_unref(map->runs);
  g_free(map);
}
