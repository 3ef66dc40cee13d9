/* What the processes of a run allocate, as running totals in shared memory. They only ever add to
 * them, and the collector reads them when it likes, so no rate is too high and a killed process
 * loses nothing. A process claims each part, and the collector clears and releases it. */
#pragma once

#include "wire-bitmap.h"

enum {
  CALOR_MAX_LEDGERS = 16384,
  CALOR_SITES_PER_CHUNK = 64,
  CALOR_MAX_SITE_CHUNKS = 16384,
  CALOR_MAX_SITES = CALOR_SITES_PER_CHUNK * CALOR_MAX_SITE_CHUNKS,
};

/* Each is stored as the CALOR_ALLOCATION_ value of the same name. */
typedef enum {
  CALOR_SITE_BYTES,
  CALOR_SITE_COUNT,
  CALOR_SITE_FREED_BYTES,
  CALOR_SITE_FREED_COUNT,
  CALOR_SITE_MAPPED_BYTES,
  CALOR_SITE_UNMAPPED_BYTES,
  CALOR_N_SITE_TOTALS,
} CalorSiteTotal;

typedef struct {
  uint32_t stack, task;
  uint32_t tid;          /* 0 for the process's first thread */
  uint32_t is_estimated; /* each of its blocks stands for several */
} CalorSiteKey;

typedef struct {
  uint64_t bytes, count;
} CalorHeld;

/* What one thread has allocated from one stack. */
typedef struct {
  _Alignas(64) _Atomic uint64_t totals[CALOR_N_SITE_TOTALS];
  /* What it held at a peak is put aside at its first change after it. So a new peak, of which there
   * may be millions, costs nothing for each site. */
  _Atomic uint64_t noted_peak;
  CalorHeld at_noted_peak;
  CalorSiteKey key;
} CalorWireSite;

/* One process's. What is written often has a cache line to itself. */
typedef struct {
  _Alignas(64) _Atomic uint64_t owner; /* 0 once the collector has closed it */
  _Atomic uint32_t newest_chunk;       /* counted from 1; 0 is none */
  _Atomic uint32_t hides_heap;         /* its allocator cannot be seen */
  _Atomic uint64_t last_resident_pages;
  _Alignas(64) _Atomic int64_t heap;
  _Alignas(64) _Atomic int64_t highest_heap; /* since the collector last put 0 */
  _Atomic int64_t peak;
  _Atomic uint64_t peak_ns;
  _Atomic int64_t mapped;
} CalorWireLedger;

typedef struct {
  CalorBitmapWord claimed_ledgers[CALOR_BITMAP_WORDS(CALOR_MAX_LEDGERS)];
  CalorBitmapWord claimed_chunks[CALOR_BITMAP_WORDS(CALOR_MAX_SITE_CHUNKS)];
  uint32_t older_chunks[CALOR_MAX_SITE_CHUNKS]; /* the next of the same ledger, counted likewise */
  CalorWireLedger ledgers[CALOR_MAX_LEDGERS];
  CalorWireSite sites[CALOR_MAX_SITES];
} CalorWireMemory;

/* The body of CALOR_WIRE_MEMORY, which a process sends once. */
typedef struct {
  uint32_t ledger;
} CalorWireLedgerClaim;

/* The body of CALOR_WIRE_BLOCK. */
typedef struct {
  uint64_t runtime_start, runtime_end;
  uint32_t stack; /* 0 when it is given back */
} CalorWireBlock;

/* What was freed is read first, so that other threads cannot make it exceed the rest. */
static inline CalorHeld calor_site_held(const CalorWireSite *site)
{
  uint64_t bytes = site->totals[CALOR_SITE_FREED_BYTES];
  uint64_t count = site->totals[CALOR_SITE_FREED_COUNT];
  return (CalorHeld){ site->totals[CALOR_SITE_BYTES] - bytes,
                      site->totals[CALOR_SITE_COUNT] - count };
}

/* Comes before each change of what the site holds. */
static inline void calor_site_note_peak(CalorWireSite *site, uint64_t peak)
{
  uint64_t noted = site->noted_peak;
  if (noted >= peak)
    return;

  CalorHeld held = calor_site_held(site);
  if (atomic_compare_exchange_strong(&site->noted_peak, &noted, peak))
    site->at_noted_peak = held;
}

static inline CalorHeld calor_site_held_at_peak(const CalorWireSite *site, uint64_t peak)
{
  return site->noted_peak >= peak ? site->at_noted_peak : calor_site_held(site);
}
