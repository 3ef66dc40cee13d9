#include "address-space.h"

#include "bisect.h"

CalorAddressSpace *calor_address_space_new(void)
{
  return g_array_new(FALSE, FALSE, sizeof(CalorCodeRange));
}

static CalorCodeRange *range_at(CalorAddressSpace *space, guint index)
{
  return &g_array_index(space, CalorCodeRange, index);
}

static guint first_ending_after(CalorAddressSpace *space, guint64 runtime_address)
{
  return CALOR_BISECT(i, space->len, range_at(space, i)->runtime_end <= runtime_address);
}

/* Splits the range that spans the address, and returns the index of the first one from there on. */
static guint split_at(CalorAddressSpace *space, guint64 runtime_address)
{
  guint index = first_ending_after(space, runtime_address);

  if (index == space->len || range_at(space, index)->runtime_start >= runtime_address)
    return index;

  CalorCodeRange upper = *range_at(space, index);
  upper.runtime_start = runtime_address;
  range_at(space, index)->runtime_end = runtime_address;
  g_array_insert_val(space, index + 1, upper);
  return index + 1;
}

void calor_address_space_unmap(CalorAddressSpace *space, guint64 runtime_start, guint64 runtime_end)
{
  if (runtime_start >= runtime_end)
    return;

  guint first = split_at(space, runtime_start);
  guint end = split_at(space, runtime_end);
  if (first < end)
    g_array_remove_range(space, first, end - first);
}

void calor_address_space_map(CalorAddressSpace *space, const CalorCodeRange *range)
{
  if (range->runtime_start >= range->runtime_end)
    return;
  calor_address_space_unmap(space, range->runtime_start, range->runtime_end);
  g_array_insert_vals(space, first_ending_after(space, range->runtime_start), range, 1);
}

CalorCodeRange *calor_address_space_find(CalorAddressSpace *space, guint64 runtime_address)
{
  guint index = first_ending_after(space, runtime_address);

  if (index == space->len || range_at(space, index)->runtime_start > runtime_address)
    return NULL;
  return range_at(space, index);
}

CalorCodeRange *calor_address_space_below(CalorAddressSpace *space, guint64 runtime_address)
{
  CalorCodeRange *holder = calor_address_space_find(space, runtime_address);
  guint index = first_ending_after(space, runtime_address);

  return holder || index == 0 ? holder : range_at(space, index - 1);
}
