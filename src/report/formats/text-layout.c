#include "text-layout.h"

#include "bisect.h"
#include "terminal-text.h"

#include <string.h>

enum {
  /* Fields are left out to give texts this much room. What names a row gets twice as much. */
  COMFORTABLE_WIDTH = 24,
  NARROWEST_WIDTH = 10,
};

char **calor_text_heading(const CalorField *field, gboolean is_stacked)
{
  g_autoptr(GString) name = g_string_new(NULL);
  calor_terminal_append(name, field->name);
  if (is_stacked)
    g_string_replace(name, ":", ":\n", 0);
  return g_strsplit(name->str, "\n", -1);
}

static guint heading_width(const CalorField *field, gboolean is_stacked)
{
  g_auto(GStrv) lines = calor_text_heading(field, is_stacked);
  guint width = 1;
  for (guint i = 0; lines[i]; i++)
    width = MAX(width, calor_terminal_width(lines[i]));
  return width;
}

static guint weight(const CalorTable *table, guint index)
{
  const CalorField *field = calor_table_field(table, index);
  if (field->content == CALOR_FIELD_CODE || (index == 0 && table->shape == CALOR_TABLE_TREE))
    return 3;
  return field->is_key ? 2 : 1;
}

/* The width of a column whose texts may be cut to `limit` for each unit of weight. */
static guint limited_width(const CalorTable *table, const CalorTextColumn *columns, guint index,
                           guint limit)
{
  const CalorField *field = calor_table_field(table, index);
  guint heading = heading_width(field, TRUE);
  guint needed = columns[index].needed;
  if (field->unit == CALOR_UNIT_TEXT)
    needed = MIN(needed, MAX(limit * weight(table, index), NARROWEST_WIDTH));
  return MAX(needed, heading);
}

/* Returns the width of the whole table. */
static guint apply_limit(const CalorTable *table, CalorTextColumn *columns, guint limit)
{
  guint total = 0;
  for (guint i = 0; i < table->fields->len; i++) {
    if (columns[i].width) {
      columns[i].width = limited_width(table, columns, i, limit);
      total += columns[i].width + (total ? CALOR_TEXT_GAP : 0);
    }
  }
  return total;
}

static gboolean can_leave_out(const CalorTable *table, const CalorTextColumn *columns, guint index)
{
  return columns[index].width && !calor_table_field(table, index)->is_primary;
}

/* The most dispensable family, else the rightmost field. */
static gboolean leave_some_out(const CalorTable *table, CalorTextColumn *columns)
{
  const CalorField *least = NULL;

  for (guint i = 0; i < table->fields->len; i++) {
    const CalorField *field = calor_table_field(table, i);
    if (can_leave_out(table, columns, i) && (!least || field->family >= least->family))
      least = field;
  }
  for (guint i = 0; least && i < table->fields->len; i++) {
    const CalorField *field = calor_table_field(table, i);
    if (can_leave_out(table, columns, i)
        && (field == least || (least->family && field->family == least->family)))
      columns[i].width = 0;
  }
  return least != NULL;
}

gboolean calor_text_layout(const CalorTable *table, CalorTextColumn *columns, guint width)
{
  guint total = 0;
  for (guint i = 0; i < table->fields->len; i++) {
    guint heading = heading_width(calor_table_field(table, i), FALSE);
    columns[i].width = MAX(columns[i].needed, heading);
    total += columns[i].width + (i ? CALOR_TEXT_GAP : 0);
  }
  if (!width || total <= width)
    return FALSE;

  while (apply_limit(table, columns, COMFORTABLE_WIDTH) > width && leave_some_out(table, columns))
    continue;

  guint fitting = CALOR_BISECT(limit, width, apply_limit(table, columns, limit + 1) <= width);
  apply_limit(table, columns, fitting);
  return TRUE;
}
