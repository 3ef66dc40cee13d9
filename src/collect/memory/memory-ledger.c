#include "memory-ledger.h"

#include "clocks.h"
#include "proc-fs.h"
#include "resource-events.h"
#include "sw/agent-warnings.h"

#include <unistd.h>

#define MAX_TOTAL (G_GUINT64_CONSTANT(1) << 60)

/* These hold the collector to a few percent of a processor, and to 5,000 sums a second. */
enum {
  REST_NS_PER_LEVEL = 500000,
  REST_NS_PER_SITE = 2000,
  REST_NS_PER_SUM = 200000,
};

#define COLUMN(name) [CALOR_SITE_##name] = CALOR_ALLOCATION_##name
static const int columns[CALOR_N_SITE_TOTALS] = {
  COLUMN(BYTES),       COLUMN(COUNT),        COLUMN(FREED_BYTES),
  COLUMN(FREED_COUNT), COLUMN(MAPPED_BYTES), COLUMN(UNMAPPED_BYTES),
};

/* Estimates that are further than this from the truth come from too few blocks to be mended. */
#define MAX_CORRECTION 2.0

typedef struct {
  guint64 stored[CALOR_N_SITE_TOTALS];
  CalorSiteKey key;
  guint32 thread; /* 0 until its key is known */
} Site;

typedef struct {
  guint32 index;
  Site sites[CALOR_SITES_PER_CHUNK];
} Chunk;

struct CalorMemoryLedger {
  const CalorMemoryRun *run;
  CalorProcess *process;
  CalorWireLedger *wire;
  GPtrArray *chunks;
  guint32 newest_chunk, first_thread;
  gboolean is_in_proc;
  guint64 start_ns, sites_ns;
  gint64 levels[CALOR_N_LEVEL_VALUES], stored_peak;
};

static void add_event(const CalorMemoryLedger *ledger, const CalorEventKind *kind, guint64 start_ns,
                      guint64 end_ns, const Site *site, const gint64 *values)
{
  CalorRecorder *recorder = ledger->run->recorder;
  CalorEvent event = { start_ns, end_ns - start_ns, site ? site->thread : ledger->first_thread,
                       CALOR_NO_CPU, .values = values };

  if (site && calor_recorder_ignores(recorder, site->thread))
    return;
  if (site)
    event.stack = calor_tracer_stack(recorder, ledger->process, site->key.stack);
  if (site && event.stack == 0)
    event.stack = calor_recorder_named_stack(recorder, CALOR_FRAME_CUT, CALOR_CUT_CALLER_ONLY);
  calor_stream_writer_add_event(recorder->options.writer, kind, &event);
}

static gint64 size_of(gint64 n_bytes)
{
  return CLAMP(n_bytes, 0, (gint64)MAX_TOTAL);
}

/* A process that has gone, or is a zombie, keeps its last size. */
static gint64 read_resident(const CalorMemoryLedger *ledger, gboolean is_last)
{
  guint64 n_pages = ledger->wire->last_resident_pages;

  if (ledger->is_in_proc && !is_last) {
    g_autofree char *text = calor_proc_read(ledger->process->pid, "statm");
    const char *second = text ? strchr(text, ' ') : NULL;
    n_pages = second ? g_ascii_strtoull(second, NULL, 10) : 0;
  }
  return n_pages > 0 && n_pages <= G_MAXUINT32 * G_GUINT64_CONSTANT(256)
             ? (gint64)n_pages * getpagesize()
             : ledger->levels[CALOR_LEVEL_RESIDENT];
}

static void store_level(CalorMemoryLedger *ledger, guint64 time_ns, gboolean is_last)
{
  CalorWireLedger *wire = ledger->wire;
  gint64 highest = size_of(atomic_exchange(&wire->highest_heap, 0));
  gboolean is_hidden = wire->hides_heap && wire->peak == 0;
  gint64 heap = is_hidden ? -1 : size_of(wire->heap);
  const gint64 levels[CALOR_N_LEVEL_VALUES] = {
    [CALOR_LEVEL_HEAP] = heap,
    [CALOR_LEVEL_HIGHEST_HEAP] = is_hidden ? -1 : MAX(highest, heap),
    [CALOR_LEVEL_MAPPED] = size_of(wire->mapped),
    [CALOR_LEVEL_RESIDENT] = read_resident(ledger, is_last),
  };

  if (!is_last && memcmp(levels, ledger->levels, sizeof levels) == 0)
    return;
  memcpy(ledger->levels, levels, sizeof levels);
  add_event(ledger, &calor_event_memory_level, time_ns, time_ns, NULL, levels);
}

guint64 calor_memory_ledger_store_level(CalorMemoryLedger *ledger, guint64 time_ns)
{
  store_level(ledger, MAX(time_ns, ledger->start_ns), FALSE);
  return REST_NS_PER_LEVEL;
}

static void find_chunks(CalorMemoryLedger *ledger)
{
  guint32 newest = ledger->wire->newest_chunk;

  for (guint32 number = newest; number != ledger->newest_chunk;
       number = ledger->run->shared->older_chunks[number - 1]) {
    if (number - 1 >= CALOR_MAX_SITE_CHUNKS || ledger->chunks->len >= CALOR_MAX_SITE_CHUNKS) {
      calor_agent_warn(ledger->run->recorder, CALOR_AGENT_TRACE_OVERWRITTEN);
      break;
    }
    Chunk *chunk = g_new0(Chunk, 1);
    chunk->index = number - 1;
    g_ptr_array_add(ledger->chunks, chunk);
  }
  ledger->newest_chunk = newest;
}

static CalorWireSite *wire_sites(const CalorMemoryLedger *ledger, const Chunk *chunk)
{
  return &ledger->run->shared->sites[(gsize)chunk->index * CALOR_SITES_PER_CHUNK];
}

/* The news of its stack, task or thread may still be on its way. */
static gboolean identify(const CalorMemoryLedger *ledger, Site *site, CalorSiteKey key,
                         gboolean is_last)
{
  guint32 thread = key.tid == 0
                       ? ledger->first_thread
                       : calor_tracer_thread(ledger->run->recorder, ledger->process, key.tid);
  const CalorTraceKey ids = { .stack = key.stack, .object = key.task };

  if (!is_last && (thread == 0 || !calor_tracer_knows_key(ledger->process, &ids)))
    return FALSE;
  site->key = key;
  site->thread = thread != 0 ? thread : ledger->first_thread;
  return TRUE;
}

static void store_sum(const CalorMemoryLedger *ledger, const Site *site, guint64 start_ns,
                      guint64 end_ns, gint64 *values)
{
  values[CALOR_ALLOCATION_ESTIMATED_BYTES] =
      site->key.is_estimated ? values[CALOR_ALLOCATION_BYTES] : 0;
  values[CALOR_ALLOCATION_TASK] =
      calor_tracer_object(ledger->run->recorder, ledger->process, site->key.task);
  add_event(ledger, &calor_event_allocation, start_ns, end_ns, site, values);
}

static gboolean store_site(const CalorMemoryLedger *ledger, Site *site, const CalorWireSite *wire,
                           guint64 time_ns, gboolean is_last)
{
  static const CalorSiteTotal parts[][2] = {
    { CALOR_SITE_FREED_BYTES, CALOR_SITE_BYTES },
    { CALOR_SITE_FREED_COUNT, CALOR_SITE_COUNT },
    { CALOR_SITE_UNMAPPED_BYTES, CALOR_SITE_MAPPED_BYTES },
  };
  guint64 totals[CALOR_N_SITE_TOTALS];
  gint64 values[CALOR_N_ALLOCATION_VALUES];

  /* Backwards, so that each part is read before its whole. */
  for (int i = CALOR_N_SITE_TOTALS; i-- > 0;)
    totals[i] = wire->totals[i];
  if (memcmp(totals, site->stored, sizeof totals) == 0
      || (site->thread == 0 && !identify(ledger, site, wire->key, is_last)))
    return FALSE;

  gboolean is_credible = TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
    is_credible &= totals[parts[i][0]] <= totals[parts[i][1]];
  for (int i = 0; i < CALOR_N_SITE_TOTALS; i++) {
    is_credible &= totals[i] >= site->stored[i] && totals[i] <= MAX_TOTAL;
    values[columns[i]] = (gint64)(totals[i] - site->stored[i]);
  }
  if (!is_credible) {
    calor_agent_warn(ledger->run->recorder, CALOR_AGENT_TRACE_OVERWRITTEN);
    return FALSE;
  }
  memcpy(site->stored, totals, sizeof totals);
  store_sum(ledger, site, ledger->sites_ns, time_ns, values);
  return TRUE;
}

static guint n_sites(const CalorMemoryLedger *ledger)
{
  return ledger->chunks->len * CALOR_SITES_PER_CHUNK;
}

static Site *site_at(const CalorMemoryLedger *ledger, guint i)
{
  Chunk *chunk = ledger->chunks->pdata[i / CALOR_SITES_PER_CHUNK];
  return &chunk->sites[i % CALOR_SITES_PER_CHUNK];
}

static const CalorWireSite *wire_site_at(const CalorMemoryLedger *ledger, guint i)
{
  return wire_sites(ledger, ledger->chunks->pdata[i / CALOR_SITES_PER_CHUNK])
         + i % CALOR_SITES_PER_CHUNK;
}

static CalorHeld held_at_peak(const CalorMemoryLedger *ledger, guint i)
{
  const guint64 *stored = site_at(ledger, i)->stored;
  CalorHeld held = calor_site_held_at_peak(wire_site_at(ledger, i), ledger->stored_peak);

  return (CalorHeld){ MIN(held.bytes, stored[CALOR_SITE_BYTES]),
                      MIN(held.count, stored[CALOR_SITE_COUNT]) };
}

/* The peak itself is known, so the estimated sites are scaled to what the exact ones leave of it.
 */
static void store_peak(const CalorMemoryLedger *ledger, guint64 time_ns)
{
  double exact = 0, estimated = 0;

  for (guint i = 0; i < n_sites(ledger); i++)
    *(site_at(ledger, i)->key.is_estimated ? &estimated : &exact) +=
        (double)held_at_peak(ledger, i).bytes;

  double correction = ((double)ledger->stored_peak - exact) / MAX(estimated, 1);
  correction = CLAMP(correction, 1 / MAX_CORRECTION, MAX_CORRECTION);
  for (guint i = 0; i < n_sites(ledger); i++) {
    const Site *site = site_at(ledger, i);
    CalorHeld held = held_at_peak(ledger, i);
    double factor = site->key.is_estimated ? correction : 1;
    const gint64 values[CALOR_N_PEAK_VALUES] = {
      [CALOR_PEAK_BYTES] = (gint64)((double)held.bytes * factor + 0.5),
      [CALOR_PEAK_COUNT] = (gint64)((double)held.count * factor + 0.5),
    };
    if (held.count > 0)
      add_event(ledger, &calor_event_heap_peak, time_ns, time_ns, site, values);
  }
}

static void store_runtime_release(const CalorMemoryLedger *ledger, const Site *site,
                                  guint64 time_ns)
{
  const gint64 *stored = (const gint64 *)site->stored;
  gint64 values[CALOR_N_ALLOCATION_VALUES] = {
    [CALOR_ALLOCATION_FREED_BYTES] = stored[CALOR_SITE_BYTES] - stored[CALOR_SITE_FREED_BYTES],
    [CALOR_ALLOCATION_FREED_COUNT] = stored[CALOR_SITE_COUNT] - stored[CALOR_SITE_FREED_COUNT],
  };

  if (values[CALOR_ALLOCATION_FREED_COUNT] > 0
      && calor_runtime_blocks_match(ledger->run->runtime_blocks,
                                    calor_tracer_stack_frames(ledger->process, site->key.stack)))
    store_sum(ledger, site, time_ns, time_ns, values);
}

static guint64 store_sites(CalorMemoryLedger *ledger, guint64 time_ns, gboolean is_last)
{
  guint64 rest_ns = 0;

  find_chunks(ledger);
  for (guint i = 0; i < n_sites(ledger); i++) {
    gboolean is_stored =
        store_site(ledger, site_at(ledger, i), wire_site_at(ledger, i), time_ns, is_last);
    rest_ns += is_stored ? REST_NS_PER_SUM : REST_NS_PER_SITE;
  }
  ledger->sites_ns = time_ns;

  /* An earlier peak is stored for the sake of a collector that is killed. It is dated a moment
   * early, so that the last word replaces it even if it stays the peak. */
  gint64 peak = size_of(ledger->wire->peak);
  guint64 peak_ns = ledger->wire->peak_ns;
  peak_ns = MAX(MIN(peak_ns, time_ns), ledger->start_ns + 1);
  if (is_last
      || (time_ns > ledger->start_ns + CALOR_NS_PER_S
          && peak > ledger->stored_peak + ledger->stored_peak / 4)) {
    ledger->stored_peak = peak;
    store_peak(ledger, peak_ns - !is_last);
  }
  return rest_ns;
}

guint64 calor_memory_ledger_store_sites(CalorMemoryLedger *ledger, guint64 time_ns)
{
  return store_sites(ledger, MAX(time_ns, ledger->sites_ns), FALSE);
}

void calor_memory_ledger_close(CalorMemoryLedger *ledger, guint64 time_ns)
{
  CalorWireMemory *shared = ledger->run->shared;

  ledger->wire->owner = 0;
  time_ns = MAX(time_ns, ledger->start_ns + 1);
  /* The end is noticed late, and the last harvest may have come after it. */
  ledger->sites_ns = MIN(ledger->sites_ns, time_ns);
  store_sites(ledger, time_ns, TRUE);
  for (guint i = 0; i < n_sites(ledger); i++)
    store_runtime_release(ledger, site_at(ledger, i), time_ns);
  store_level(ledger, time_ns, TRUE);

  for (guint i = 0; i < ledger->chunks->len; i++) {
    const Chunk *chunk = ledger->chunks->pdata[i];
    memset(wire_sites(ledger, chunk), 0, sizeof(CalorWireSite[CALOR_SITES_PER_CHUNK]));
    calor_bitmap_release(shared->claimed_chunks, chunk->index);
  }
  memset(ledger->wire, 0, sizeof *ledger->wire);
  calor_bitmap_release(shared->claimed_ledgers, ledger->wire - shared->ledgers);
}

CalorMemoryLedger *calor_memory_ledger_new(const CalorMemoryRun *run, CalorThread *first_thread,
                                           guint32 index, gboolean is_in_proc, guint64 time_ns)
{
  CalorMemoryLedger *ledger = g_new(CalorMemoryLedger, 1);

  *ledger = (CalorMemoryLedger){
    .run = run,
    .process = first_thread->process,
    .wire = &run->shared->ledgers[index],
    .chunks = g_ptr_array_new_with_free_func(g_free),
    .first_thread = first_thread->id,
    .is_in_proc = is_in_proc,
    .start_ns = time_ns,
    .sites_ns = time_ns,
    .levels[CALOR_LEVEL_RESIDENT] = -1,
  };
  return ledger;
}

void calor_memory_ledger_free(CalorMemoryLedger *ledger)
{
  g_ptr_array_unref(ledger->chunks);
  g_free(ledger);
}
