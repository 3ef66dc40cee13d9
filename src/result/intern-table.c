#include "intern-table.h"

static guint32 *find_slot(const CalorInternTable *table, guint64 first, guint64 second)
{
  guint64 hash = first * 0x9e3779b97f4a7c15U;
  hash = (hash ^ hash >> 29 ^ second) * 0xbf58476d1ce4e5b9U;
  hash = (hash ^ hash >> 32) * 0x94d049bb133111ebU;
  for (gsize index = hash >> 32;; index++) {
    guint32 *slot = &table->slots[index & (table->n_slots - 1)];
    if (*slot == 0 || (table->keys[*slot].first == first && table->keys[*slot].second == second))
      return slot;
  }
}

static void grow(CalorInternTable *table)
{
  table->n_slots = MAX(16, table->n_slots * 2);
  table->keys = g_renew(CalorKey, table->keys, table->n_slots / 2 + 1);
  table->keys[0] = (CalorKey){ 0 };
  g_free(table->slots);
  table->slots = g_new0(guint32, table->n_slots);
  for (guint32 id = 1; id <= table->n_keys; id++)
    *find_slot(table, table->keys[id].first, table->keys[id].second) = id;
}

guint32 calor_intern(CalorInternTable *table, guint64 first, guint64 second)
{
  if (table->n_keys >= table->n_slots / 2)
    grow(table);
  guint32 *slot = find_slot(table, first, second);
  if (*slot == 0) {
    *slot = ++table->n_keys;
    table->keys[*slot] = (CalorKey){ first, second };
  }
  return *slot;
}

guint32 calor_intern_lookup(const CalorInternTable *table, guint64 first, guint64 second)
{
  return table->n_slots > 0 ? *find_slot(table, first, second) : 0;
}

void calor_intern_table_clear(CalorInternTable *table)
{
  g_free(table->keys);
  g_free(table->slots);
  *table = (CalorInternTable){ 0 };
}
