#include "range-map.h"

#include "bisect.h"

GArray *calor_range_map_new(void)
{
  return g_array_new(FALSE, FALSE, sizeof(CalorRange));
}

void calor_range_map_add(GArray *map, guint64 start, guint64 end, guint64 value)
{
  CalorRange range = { start, end, value };

  if (start < end)
    g_array_append_val(map, range);
}

static int compare_ranges(gconstpointer first, gconstpointer second)
{
  const CalorRange *a = first, *b = second;

  if (a->start != b->start)
    return a->start < b->start ? -1 : 1;
  return (a->value > b->value) - (a->value < b->value);
}

static gboolean is_flat(const GArray *map)
{
  for (guint i = 1; i < map->len; i++)
    if (g_array_index(map, CalorRange, i).start < g_array_index(map, CalorRange, i - 1).end)
      return FALSE;
  return TRUE;
}

/* Gives each address up to `limit` to the newest open range that still holds it. */
static void emit_open_ranges(GArray *map, GArray *open, guint64 position, guint64 limit)
{
  while (open->len > 0 && position < limit) {
    const CalorRange *newest = &g_array_index(open, CalorRange, open->len - 1);
    guint64 end = MIN(newest->end, limit);

    calor_range_map_add(map, position, end, newest->value);
    position = MAX(position, end);
    if (newest->end <= position)
      g_array_set_size(open, open->len - 1);
  }
}

void calor_range_map_flatten(GArray *map)
{
  if (is_flat(map))
    return;
  g_array_sort(map, compare_ranges);

  gsize count = 0;
  g_autofree CalorRange *sorted = g_array_steal(map, &count);
  g_autoptr(GArray) open = calor_range_map_new();
  for (gsize i = 0; i < count; i++) {
    g_array_append_val(open, sorted[i]);
    emit_open_ranges(map, open, sorted[i].start, i + 1 < count ? sorted[i + 1].start : G_MAXUINT64);
  }
}

const CalorRange *calor_range_map_narrow(const GArray *map, guint64 address, CalorRange *bounds)
{
  const CalorRange *ranges = (const CalorRange *)map->data;
  guint low = CALOR_BISECT(i, map->len, ranges[i].end <= address);

  if (low < map->len && ranges[low].start <= address) {
    bounds->start = MAX(bounds->start, ranges[low].start);
    bounds->end = MIN(bounds->end, ranges[low].end);
    return &ranges[low];
  }
  if (low > 0)
    bounds->start = MAX(bounds->start, ranges[low - 1].end);
  if (low < map->len)
    bounds->end = MIN(bounds->end, ranges[low].start);
  return NULL;
}

const CalorRange *calor_range_map_find(const GArray *map, guint64 address)
{
  return calor_range_map_narrow(map, address, &(CalorRange){ 0 });
}
