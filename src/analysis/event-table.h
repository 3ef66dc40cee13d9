/* Reads the columns of one kind of stored event. */
#pragma once

#include "profile.h"
#include "stream-reader.h"

/* Only this one takes NULL, which a stream has for a kind that it lacks. */
static inline guint calor_table_length(const CalorEventTable *table)
{
  return table != NULL ? table->n_events : 0;
}

static inline gint64 calor_table_value(const CalorEventTable *table, guint column, guint index)
{
  return g_array_index((GArray *)table->values->pdata[column], gint64, index);
}

/* A count or a size, which damage may have made negative. */
static inline double calor_table_amount(const CalorEventTable *table, guint column, guint index)
{
  return (double)MAX(calor_table_value(table, column, index), 0);
}

static inline guint32 calor_table_thread(const CalorEventTable *table, guint index)
{
  return g_array_index(table->thread, guint32, index);
}

static inline CalorTimeSpan calor_table_span(const CalorEventTable *table, guint index)
{
  guint64 start_ns = g_array_index(table->start_ns, guint64, index);
  return (CalorTimeSpan){ start_ns, start_ns + g_array_index(table->duration_ns, guint64, index) };
}
