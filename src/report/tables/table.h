/* What the formats write: named fields, and a function that walks the rows. A table owns its
 * fields' names and its data. Rows are made while they are written, so a report of any length
 * takes little memory. */
#pragma once

#include "column.h"

#include <math.h>

typedef enum {
  CALOR_FIELD_PLAIN,
  CALOR_FIELD_FUNCTION, /* it may be shortened as a C++ name */
  CALOR_FIELD_CODE,     /* its start matters most */
} CalorFieldContent;

/* A narrow terminal shows all of a family or none. It goes without the last family first. */
typedef enum {
  CALOR_FAMILY_INTERVAL = -1,
  CALOR_FAMILY_NONE,
  CALOR_FAMILY_PARTS, /* of a metric */
  CALOR_FAMILY_FULL_NAME,
} CalorFieldFamily;

typedef struct {
  const char *name;
  CalorUnit unit;
  CalorFieldContent content;
  CalorFieldFamily family;
  const CalorColumn *column; /* or NULL for a field of the report's own */
  int role;                  /* tells a report's own fields apart */
  guint result;              /* for an own field that each result has */
  guint position;            /* among all fields, before any were left out */
  gboolean is_key;           /* -column always keeps it */
  gboolean is_primary;       /* a narrow terminal always keeps it */
  gboolean is_extra;         /* it is left out unless it is asked for */
} CalorField;

/* In a field of numbers, a cell that also has a text shows that to people. */
#define CALOR_TEXT_CELL(text) ((CalorCell){ (text), NAN })
#define CALOR_NUMBER_CELL(number) ((CalorCell){ NULL, (number) })
#define CALOR_MISSING_CELL CALOR_NUMBER_CELL(NAN)

typedef struct CalorTable CalorTable;
typedef struct CalorSink CalorSink;

typedef CalorCell (*CalorCellFunc)(const CalorField *field, gconstpointer row);
/* Gives every row to the sink, until that declines. It may be called more than once. */
typedef void (*CalorWalkFunc)(gconstpointer data, CalorSink *sink);
/* `cells` is NULL for a blank row. Returns whether more rows are welcome. */
typedef gboolean (*CalorRowFunc)(const CalorTable *table, const CalorCell *cells, guint depth,
                                 gpointer user_data);

typedef enum {
  CALOR_TABLE_FLAT,
  CALOR_TABLE_LEVELS, /* rows have a depth, which only JSON shows */
  CALOR_TABLE_TREE,   /* the other formats indent the first field too */
} CalorTableShape;

struct CalorTable {
  GArray *fields; /* CalorField */
  CalorTableShape shape;
  CalorWalkFunc walk;
  gpointer data;
  GDestroyNotify free_data;
  GStringChunk *strings;
};

CalorTable *calor_table_new(CalorTableShape shape, CalorWalkFunc walk, gpointer data,
                            GDestroyNotify free_data);
void calor_table_free(CalorTable *table);

void calor_table_add_field(CalorTable *table, CalorField field);
/* One for each of several results, named as in "Result 2:NAME". */
void calor_table_add_field_per_result(CalorTable *table, CalorField field, guint n_results);
CalorField calor_field_of_column(const CalorColumn *column);
/* "Result 2:NAME" for the second of several results, and NAME for a result alone. */
char *calor_field_result_name(const char *name, guint result, guint n_results);

static inline CalorField *calor_table_field(const CalorTable *table, guint index)
{
  return &g_array_index(table->fields, CalorField, index);
}

void calor_table_foreach(const CalorTable *table, CalorRowFunc func, gpointer user_data);

gboolean calor_sink_add(CalorSink *sink, guint depth, CalorCellFunc cell, gconstpointer row);
gboolean calor_sink_add_blank(CalorSink *sink);

/* A CalorCellFunc for a CalorRow. */
CalorCell calor_cell_of_row(const CalorField *field, gconstpointer row);
/* For a row where no time was spent: blank to people, and 0 in the sums that `root` has. */
CalorCell calor_cell_of_nothing(const CalorField *field, const CalorRow *root);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorTable, calor_table_free)
