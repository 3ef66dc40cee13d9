#include "mpi-table.h"

#include "trace-private.h"

#include <stdlib.h>
#include <string.h>

enum {
  GROWTH = 4,
};

void *calor_mpi_allocate(size_t size)
{
  /* glibc's calloc() goes past the thread's cache of free blocks. */
  void *memory = malloc(size);
  if (memory)
    return memset(memory, 0, size);
  calor_trace_warn("a rank ran out of memory, so some of its MPI messages were not traced");
  return NULL;
}

static CalorMpiEntry **bucket_at(CalorMpiTable *table, size_t index)
{
  return table->buckets ? &table->buckets[index] : &table->only_bucket;
}

static CalorMpiEntry **bucket_of(CalorMpiTable *table, uint64_t key)
{
  return bucket_at(table, calor_hash_step(0, key) >> 32 & table->mask);
}

static void link_entry(CalorMpiTable *table, CalorMpiEntry *entry)
{
  CalorMpiEntry **bucket = bucket_of(table, entry->key);

  entry->next = *bucket;
  *bucket = entry;
  table->n_entries++;
}

/* With no memory, the chains get longer. */
static void grow(CalorMpiTable *table)
{
  size_t n_buckets = (table->mask + 1) * GROWTH;
  CalorMpiTable grown = { calloc(n_buckets, sizeof(CalorMpiEntry *)), .mask = n_buckets - 1 };
  if (!grown.buckets)
    return;

  for (size_t i = 0; i <= table->mask; i++) {
    for (CalorMpiEntry *entry = *bucket_at(table, i), *next; entry; entry = next) {
      next = entry->next;
      link_entry(&grown, entry);
    }
  }
  free(table->buckets);
  *table = grown;
}

void calor_mpi_table_add(CalorMpiTable *table, CalorMpiEntry *entry, uint64_t key)
{
  if (table->n_entries > table->mask)
    grow(table);
  entry->key = key;
  link_entry(table, entry);
}

void calor_mpi_table_remove(CalorMpiTable *table, CalorMpiEntry *entry)
{
  CalorMpiEntry **link = bucket_of(table, entry->key);

  while (*link != entry)
    link = &(*link)->next;
  *link = entry->next;
  table->n_entries--;
}

static void *find_from(CalorMpiEntry *entry, uint64_t key)
{
  while (entry && entry->key != key)
    entry = entry->next;
  return entry;
}

void *calor_mpi_table_find(CalorMpiTable *table, uint64_t key)
{
  return find_from(*bucket_of(table, key), key);
}

void *calor_mpi_table_next(const CalorMpiEntry *entry)
{
  return find_from(entry->next, entry->key);
}

void *calor_mpi_table_get(CalorMpiTable *table, uint64_t key, size_t size)
{
  CalorMpiEntry *entry = calor_mpi_table_find(table, key);
  if (entry)
    return entry;

  entry = calor_mpi_allocate(size);
  if (entry)
    calor_mpi_table_add(table, entry, key);
  return entry;
}

void calor_mpi_table_clear(CalorMpiTable *table)
{
  for (size_t i = 0; i <= table->mask; i++) {
    for (CalorMpiEntry *entry = *bucket_at(table, i), *next; entry; entry = next) {
      next = entry->next;
      free(entry);
    }
  }
  free(table->buckets);
  *table = (CalorMpiTable){ 0 };
}
