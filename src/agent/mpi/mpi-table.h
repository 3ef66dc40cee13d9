/* A hash table of entries that begin with a CalorMpiEntry. Several may have one key. All zeros is
 * an empty table. Unlike the rest of the agent it allocates, as MPI itself does. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct CalorMpiEntry {
  struct CalorMpiEntry *next;
  uint64_t key;
} CalorMpiEntry;

typedef struct {
  CalorMpiEntry **buckets, *only_bucket;
  size_t mask, n_entries;
} CalorMpiTable;

/* Zeros, for free(). When there is no memory it warns and returns NULL. */
void *calor_mpi_allocate(size_t size);

void calor_mpi_table_add(CalorMpiTable *table, CalorMpiEntry *entry, uint64_t key);
void calor_mpi_table_remove(CalorMpiTable *table, CalorMpiEntry *entry);
void *calor_mpi_table_find(CalorMpiTable *table, uint64_t key);
/* Another with the same key, or NULL. */
void *calor_mpi_table_next(const CalorMpiEntry *entry);
/* Adds an entry of this size if there is none. NULL when there is no memory. */
void *calor_mpi_table_get(CalorMpiTable *table, uint64_t key, size_t size);
/* Frees the entries too. */
void calor_mpi_table_clear(CalorMpiTable *table);
