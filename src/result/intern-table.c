#include "intern-table.h"

enum {
  MIN_CAPACITY = 16
};

/* A slot keeps its key's hash, so that a probe or a move seldom has to fetch the key. */
struct CalorInternSlot {
  guint32 hash, id;
};

static guint32 hash_key(guint64 first, guint64 second)
{
  guint64 hash = first * 0x9e3779b97f4a7c15U;
  hash = (hash ^ hash >> 29 ^ second) * 0xbf58476d1ce4e5b9U;
  return (hash ^ hash >> 32) * 0x94d049bb133111ebU >> 32;
}

static struct CalorInternSlot *find_slot(const CalorInternTable *table, guint32 hash, CalorKey key)
{
  for (gsize index = hash;; index++) {
    struct CalorInternSlot *slot = &table->slots[index & (table->n_slots - 1)];
    if (slot->id == 0
        || (slot->hash == hash && table->keys[slot->id].first == key.first
            && table->keys[slot->id].second == key.second))
      return slot;
  }
}

static void grow(CalorInternTable *table)
{
  g_autofree struct CalorInternSlot *old = table->slots;
  gsize n_old = table->n_slots;
  table->n_slots = MAX(MIN_CAPACITY, n_old * 2);
  /* A page from calloc() that is read before it is written costs two faults. */
  table->slots = g_new(struct CalorInternSlot, table->n_slots);
  memset(table->slots, 0, table->n_slots * sizeof *table->slots);
  for (gsize i = 0; i < n_old; i++) {
    if (old[i].id == 0)
      continue;
    gsize index = old[i].hash;
    while (table->slots[index & (table->n_slots - 1)].id != 0)
      index++;
    table->slots[index & (table->n_slots - 1)] = old[i];
  }
}

guint32 calor_intern_append(CalorInternTable *table, guint64 first, guint64 second)
{
  guint32 id = ++table->n_keys;
  if (id == 1)
    table->keys = g_new0(CalorKey, MIN_CAPACITY);
  else if (id >= MIN_CAPACITY && (id & (id - 1)) == 0)
    table->keys = g_renew(CalorKey, table->keys, 2 * (gsize)id);
  table->keys[id] = (CalorKey){ first, second };
  return id;
}

guint32 calor_intern(CalorInternTable *table, guint64 first, guint64 second)
{
  if (table->n_used_slots >= table->n_slots / 2)
    grow(table);
  guint32 hash = hash_key(first, second);
  struct CalorInternSlot *slot = find_slot(table, hash, (CalorKey){ first, second });
  if (slot->id == 0) {
    *slot = (struct CalorInternSlot){ hash, calor_intern_append(table, first, second) };
    table->n_used_slots++;
  }
  return slot->id;
}

guint32 calor_intern_lookup(const CalorInternTable *table, guint64 first, guint64 second)
{
  if (table->n_slots == 0)
    return 0;
  return find_slot(table, hash_key(first, second), (CalorKey){ first, second })->id;
}

void calor_intern_prefetch(const CalorInternTable *table, guint64 first, guint64 second)
{
  if (table->n_slots > 0)
    __builtin_prefetch(&table->slots[hash_key(first, second) & (table->n_slots - 1)]);
}

void calor_intern_table_clear(CalorInternTable *table)
{
  g_free(table->keys);
  g_free(table->slots);
  *table = (CalorInternTable){ 0 };
}
