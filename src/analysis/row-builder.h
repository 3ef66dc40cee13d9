/* Makes rows from parts. Their tree owns them, and is locked or still private. */
#pragma once

#include "tree-private.h"

typedef struct {
  guint32 row; /* its id, until the rows are numbered */
  guint32 variant;
  CalorPart part;
} CalorRowEntry;

/* Collects parts under keys, and makes a row for each key. Starts as `{ tally }`. */
typedef struct {
  const CalorTally *tally; /* that the parts are of */
  CalorRowEntry *entries;
  gsize n_entries, capacity;
} CalorRowBuilder;

/* Makes room for so many more parts. */
void calor_row_builder_expect(CalorRowBuilder *builder, gsize n_parts);

static inline void calor_row_builder_add(CalorRowBuilder *builder, guint32 id, guint32 variant,
                                         CalorPart part)
{
  if (builder->n_entries == builder->capacity)
    calor_row_builder_expect(builder, 1);
  builder->entries[builder->n_entries++] = (CalorRowEntry){ id, variant, part };
}

/* Returns the rows, in order, and clears the builder. */
GPtrArray *calor_row_builder_finish(CalorRowBuilder *builder, CalorRow *parent,
                                    CalorGrouping grouping);

/* Of the tree's own tally. */
CalorRow *calor_root_new(CalorTree *tree, CalorPart all);
/* With no values, and with room for its parts. */
CalorRow *calor_row_new(CalorTree *tree, const CalorTally *tally, guint n_parts);
/* By falling weight. Stable. */
void calor_rows_order(GPtrArray *rows);
