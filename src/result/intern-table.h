/* Gives each distinct pair of numbers an id, counting from 1. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 first, second;
} CalorKey;

/* All zeros is an empty table. */
typedef struct {
  CalorKey *keys; /* by id */
  guint32 n_keys, n_used_slots;
  struct CalorInternSlot *slots;
  gsize n_slots;
} CalorInternTable;

/* A new key gets the id n_keys + 1. */
guint32 calor_intern(CalorInternTable *table, guint64 first, guint64 second);
/* Gives the next id to a key that no search is to find, which is several times cheaper. */
guint32 calor_intern_append(CalorInternTable *table, guint64 first, guint64 second);
/* 0 for a key that has no id. */
guint32 calor_intern_lookup(const CalorInternTable *table, guint64 first, guint64 second);
/* Has the processor fetch what looking for this key will need first. */
void calor_intern_prefetch(const CalorInternTable *table, guint64 first, guint64 second);
void calor_intern_table_clear(CalorInternTable *table);

static inline guint64 calor_pack_ids(guint32 high, guint32 low)
{
  return (guint64)high << 32 | low;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CalorInternTable, calor_intern_table_clear)
