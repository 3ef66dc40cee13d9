/* The executable mappings of one process: a sorted array of CalorCodeRange that do not overlap. */
#pragma once

#include "unwinder.h"

typedef GArray CalorAddressSpace;

CalorAddressSpace *calor_address_space_new(void);

/* Replaces whatever the range overlaps. */
void calor_address_space_map(CalorAddressSpace *space, const CalorCodeRange *range);
void calor_address_space_unmap(CalorAddressSpace *space, guint64 runtime_start,
                               guint64 runtime_end);
/* Valid until the space changes; NULL where nothing is mapped. */
CalorCodeRange *calor_address_space_find(CalorAddressSpace *space, guint64 runtime_address);
/* The last range that starts at or before an address, whether or not it reaches that far. */
CalorCodeRange *calor_address_space_below(CalorAddressSpace *space, guint64 runtime_address);
