/* Holds the traced bytes of each process against the kernel's counters, and stores both those and
 * what no call explains.
 *
 * An image that exits or execs reports its own last counters. Meanwhile they are read from /proc.
 * What a killed process did after that, or one with no agent did at all, is found at the end: the
 * kernel has by then added it to the counters of the target's first process. */
#pragma once

#include "io-events.h"

typedef struct CalorIoAccounts CalorIoAccounts;

/* It borrows `root_fd`, which is /proc/PID/io of the target's first process, or -1. */
CalorIoAccounts *calor_io_accounts_new(CalorRecorder *recorder, CalorWireIoShared *shared,
                                       int root_fd);
void calor_io_accounts_free(CalorIoAccounts *accounts);

/* `replaced` is the image before an exec, or NULL. */
void calor_io_accounts_open(CalorIoAccounts *accounts, CalorProcess *process,
                            CalorProcess *replaced);
/* Returns FALSE for a reading that no agent can have written. */
gboolean calor_io_accounts_take(CalorIoAccounts *accounts, CalorProcess *process,
                                const CalorWireHeader *header, const CalorWireIoReading *reading);
/* For a major fault that has been stored with its stack. */
void calor_io_accounts_count_fault(CalorIoAccounts *accounts, CalorProcess *process);
/* Reads /proc, where that is due. */
void calor_io_accounts_watch(CalorIoAccounts *accounts, guint64 time_ns);
void calor_io_accounts_close(CalorIoAccounts *accounts, CalorProcess *process, guint64 time_ns);
/* After the last has been closed. */
void calor_io_accounts_finish(CalorIoAccounts *accounts);
gboolean calor_io_accounts_has_unplaced_faults(const CalorIoAccounts *accounts);
