/* Maps addresses to values, as a GArray of CalorRange. Add ranges in any order, flatten the map
 * once, and then look up. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 start, end;
  guint64 value;
} CalorRange;

GArray *calor_range_map_new(void);
/* Ignores an empty range. */
void calor_range_map_add(GArray *map, guint64 start, guint64 end, guint64 value);
/* Makes the ranges sorted and disjoint. Where they overlap, the one that starts later wins, and
 * then the one with the higher value. */
void calor_range_map_flatten(GArray *map);

const CalorRange *calor_range_map_find(const GArray *map, guint64 address);
/* Shrinks `bounds` to the range that holds the address, which it returns, or else to the gap. */
const CalorRange *calor_range_map_narrow(const GArray *map, guint64 address, CalorRange *bounds);
