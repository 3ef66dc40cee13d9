/* The loops, and the blocks of OpenMP master directives, in the text of C, C++ or Fortran. Macros
 * are not expanded. */
#pragma once

#include "profile-private.h"

typedef enum {
  CALOR_BLOCK_LOOP,
  CALOR_BLOCK_MASTER,

} CalorBlockKind;

typedef struct {
  guint32 first, last; /* lines; an OpenMP directive is the first of its loop */
  guint32 line;        /* of the loop statement */
  guint32 parent;      /* 1 + the index of the block around it, or 0 */
} CalorSourceBlock;

/* Returns CalorSourceBlock, by first line. */
GArray *calor_source_blocks_scan(const char *file_name, const char *text, CalorBlockKind kind);
/* The innermost that holds a line, or NULL. */
const CalorSourceBlock *calor_source_blocks_find(GArray *blocks, guint32 number);

/* Reads each file once. For one thread at a time; it borrows the profile. */
typedef struct CalorBlockCache CalorBlockCache;

CalorBlockCache *calor_block_cache_new(const CalorProfile *profile, CalorBlockKind kind);
void calor_block_cache_free(CalorBlockCache *cache);
/* NULL when that result has no text of the file. */
GArray *calor_block_cache_get(CalorBlockCache *cache, guint32 file, guint result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorBlockCache, calor_block_cache_free)
