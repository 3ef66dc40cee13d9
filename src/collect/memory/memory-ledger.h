/* Reads the running totals of one process, and stores what has changed. The target can overwrite
 * all that is read here. */
#pragma once

#include "runtime-blocks.h"
#include "wire-memory.h"

typedef struct CalorMemoryLedger CalorMemoryLedger;

/* What all ledgers of a run share. */
typedef struct {
  CalorRecorder *recorder;
  CalorWireMemory *shared;
  CalorRuntimeBlocks *runtime_blocks;
} CalorMemoryRun;

/* `is_in_proc` tells whether /proc has the process under its number. */
CalorMemoryLedger *calor_memory_ledger_new(const CalorMemoryRun *run, CalorThread *first_thread,
                                           guint32 index, gboolean is_in_proc, guint64 time_ns);
void calor_memory_ledger_free(CalorMemoryLedger *ledger);

/* Each returns how long it is to be left alone, for the work that it took. */
guint64 calor_memory_ledger_store_level(CalorMemoryLedger *ledger, guint64 time_ns);
guint64 calor_memory_ledger_store_sites(CalorMemoryLedger *ledger, guint64 time_ns);

/* Stores the rest, and gives the shared memory back. */
void calor_memory_ledger_close(CalorMemoryLedger *ledger, guint64 time_ns);
