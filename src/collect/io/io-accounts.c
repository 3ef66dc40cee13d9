#include "io-accounts.h"

#include "clocks.h"
#include "io-counters.h"
#include "proc-fs.h"

#include <unistd.h>

#define SHORTEST_PERIOD_NS (100 * CALOR_NS_PER_MS)
/* With many threads, the period grows by this much for each. */
#define NS_PER_THREAD (2 * CALOR_NS_PER_MS)
#define MAX_COUNTER (G_GUINT64_CONSTANT(1) << 52)

/* Of one image. */
typedef struct {
  CalorWireIoTally *tally; /* NULL until its agent has started */
  gboolean is_readable;
  gboolean is_watched; /* in /proc, which after an exec speaks of the next image */
  guint n_readings;
  CalorIoSpan span; /* ends with what has been stored */
  CalorWireIoCounters first;
  /* These two count from `first`. */
  CalorWireIoCounters latest, stored;
  guint64 unattributed[CALOR_WIRE_IO_N_DIRECTIONS];
  guint64 n_placed_faults;
  /* The part of `first` that earlier images of the process have accounted for. */
  guint64 inherited[CALOR_WIRE_IO_N_DIRECTIONS];
} Account;

struct CalorIoAccounts {
  CalorRecorder *recorder;
  CalorWireIoShared *shared;
  GHashTable *by_process; /* Account */
  guint64 next_watch_ns;
  guint32 object; /* of what is unattributed, or 0 */
  gboolean has_unplaced_faults;
  /* The target's first process. */
  guint32 root_pid;
  int root_fd;
  CalorIoSpan root_span;
  guint64 of_all[CALOR_WIRE_IO_N_DIRECTIONS], of_closed[CALOR_WIRE_IO_N_DIRECTIONS];
};

CalorIoAccounts *calor_io_accounts_new(CalorRecorder *recorder, CalorWireIoShared *shared,
                                       int root_fd)
{
  CalorIoAccounts *accounts = g_new(CalorIoAccounts, 1);

  *accounts =
      (CalorIoAccounts){ recorder, shared, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         .root_fd = root_fd, .root_span.start_ns = recorder->options.start_ns };
  return accounts;
}

void calor_io_accounts_free(CalorIoAccounts *accounts)
{
  g_hash_table_unref(accounts->by_process);
  g_free(accounts);
}

static void store_unattributed(CalorIoAccounts *accounts, CalorIoSpan span, int counter,
                               guint64 amount)
{
  static const CalorIoOperation operations[CALOR_WIRE_IO_N_COUNTERS] = {
    [CALOR_WIRE_IO_BYTES_READ] = CALOR_IO_READ,
    [CALOR_WIRE_IO_BYTES_WRITTEN] = CALOR_IO_WRITE,
    [CALOR_WIRE_IO_MAJOR_FAULTS] = CALOR_IO_FAULT,
  };
  CalorRecorder *recorder = accounts->recorder;

  if (amount == 0)
    return;
  if (accounts->object == 0)
    accounts->object = calor_stream_writer_add_object(
        recorder->options.writer, calor_object_type_name(CALOR_OBJECT_UNATTRIBUTED), "", 0, 0);
  calor_io_events_add_sum(
      recorder, span,
      calor_recorder_named_stack(recorder, CALOR_FRAME_SYNTHETIC, CALOR_FRAME_UNATTRIBUTED),
      accounts->object, operations[counter], amount);
}

static guint64 explained_now(const Account *account, int direction)
{
  return MIN(calor_wire_io_explained(account->tally, direction), MAX_COUNTER);
}

static void note_counters(Account *account, const CalorWireIoCounters *own)
{
  for (int i = 0; i < CALOR_WIRE_IO_N_COUNTERS; i++)
    account->latest.of[i] = MAX(account->latest.of[i],
                                calor_excess(MIN(own->of[i], MAX_COUNTER), account->first.of[i]));
}

static void forget_bytes(Account *account)
{
  account->latest.of[CALOR_WIRE_IO_BYTES_READ] = 0;
  account->latest.of[CALOR_WIRE_IO_BYTES_WRITTEN] = 0;
}

/* Stores what is new. `explained` is from no earlier than the latest counters, or NULL for now. */
static void settle(CalorIoAccounts *accounts, Account *account, const guint64 *explained,
                   guint64 time_ns)
{
  CalorWireIoCounters total = account->latest, gain;
  gboolean has_gained = FALSE;

  account->span.start_ns = account->span.end_ns;
  account->span.end_ns = MAX(time_ns, account->span.start_ns);
  for (int i = 0; i < CALOR_WIRE_IO_N_DIRECTIONS; i++) {
    guint64 known = (explained ? MIN(explained[i], MAX_COUNTER) : explained_now(account, i))
                    + account->unattributed[i];
    guint64 n_new = calor_excess(total.of[i], known);
    store_unattributed(accounts, account->span, i, n_new);
    account->unattributed[i] += n_new;
    /* The kernel has also counted the calls since the reading, such as the flush at exit. */
    total.of[i] = MIN(account->tally->traced[i], MAX_COUNTER) + account->unattributed[i];
  }
  for (int i = 0; i < CALOR_WIRE_IO_N_COUNTERS; i++) {
    gain.of[i] = calor_excess(total.of[i], account->stored.of[i]);
    account->stored.of[i] += gain.of[i];
    has_gained |= gain.of[i] > 0;
  }
  if (has_gained || explained)
    calor_io_events_add_account(accounts->recorder, account->span, &gain);
}

/* All that the kernel is known to have counted for the process, since it was forked. */
static guint64 known_total(const Account *account, int direction)
{
  guint64 start = MAX(account->first.of[direction], account->inherited[direction]);

  return start + account->unattributed[direction]
         + (account->tally ? explained_now(account, direction) : 0);
}

void calor_io_accounts_open(CalorIoAccounts *accounts, CalorProcess *process,
                            CalorProcess *replaced)
{
  Account *account = g_new0(Account, 1);
  const Account *earlier = g_hash_table_lookup(accounts->by_process, replaced);

  for (int i = 0; i < CALOR_WIRE_IO_N_DIRECTIONS; i++)
    account->inherited[i] = earlier ? known_total(earlier, i) : 0;
  /* Faults count from the exec, since the loader's have their files and stacks too. */
  if (earlier)
    account->first.of[CALOR_WIRE_IO_MAJOR_FAULTS] =
        earlier->first.of[CALOR_WIRE_IO_MAJOR_FAULTS]
        + earlier->latest.of[CALOR_WIRE_IO_MAJOR_FAULTS];
  g_hash_table_insert(accounts->by_process, process, account);
  if (accounts->root_pid == 0)
    accounts->root_pid = process->pid;
}

static void note_root(CalorIoAccounts *accounts, const CalorWireIoCounters *with_children)
{
  for (int i = 0; i < CALOR_WIRE_IO_N_DIRECTIONS; i++)
    accounts->of_all[i] = CLAMP(with_children->of[i], accounts->of_all[i], MAX_COUNTER);
}

static void read_root(CalorIoAccounts *accounts)
{
  char text[CALOR_WIRE_IO_MAX_TEXT] = "";
  CalorWireIoCounters counters = { 0 };

  if (pread(accounts->root_fd, text, sizeof text - 1, 0) > 0
      && calor_wire_io_add_text(&counters, text))
    note_root(accounts, &counters);
}

static gboolean start(CalorIoAccounts *accounts, Account *account, const CalorProcess *process,
                      const CalorWireHeader *header, const CalorWireIoReading *reading)
{
  const CalorThread *thread = process->threads.head ? process->threads.head->data : NULL;

  if (account->tally || reading->tally >= CALOR_WIRE_IO_MAX_TALLIES)
    return FALSE;
  account->tally = &accounts->shared->tallies[reading->tally];
  account->is_readable = reading->is_readable != 0;
  account->is_watched = account->is_readable && header->process.pid_namespace == 0;
  account->span = (CalorIoSpan){ thread ? thread->id : 0, .end_ns = process->start_ns };
  for (int i = 0; i < CALOR_WIRE_IO_MAJOR_FAULTS; i++)
    account->first.of[i] = MIN(reading->own.of[i], MAX_COUNTER);
  if (process->pid == accounts->root_pid)
    accounts->root_span.thread = account->span.thread;
  return TRUE;
}

gboolean calor_io_accounts_take(CalorIoAccounts *accounts, CalorProcess *process,
                                const CalorWireHeader *header, const CalorWireIoReading *reading)
{
  Account *account = g_hash_table_lookup(accounts->by_process, process);

  if (reading->is_first && !start(accounts, account, process, header, reading))
    return FALSE;
  if (reading->is_first && !reading->is_readable)
    calor_recorder_log(accounts->recorder, CALOR_LOG_WARNING,
                       "a process could not read its /proc/PID/io, so bytes that passed no traced "
                       "call may be missing; that takes /proc, and a kernel with "
                       "CONFIG_TASK_IO_ACCOUNTING");
  if (reading->is_first || !account->is_readable)
    return TRUE;

  /* A reading from /proc that is still to be settled may be later than this one. */
  account->is_watched = FALSE;
  forget_bytes(account);
  if (!reading->is_readable)
    return TRUE;
  note_counters(account, &reading->own);
  settle(accounts, account, reading->explained, MIN(header->time_ns, calor_monotonic_ns()));
  if (process->pid == accounts->root_pid && header->process.pid_namespace == 0)
    note_root(accounts, &reading->with_children);
  return TRUE;
}

/* The kernel may have counted a part of a call that is still in progress, as when stdio needs
 * several writes for one buffer. Such a reading is given up; a later one has its bytes too. */
static void discount_open_calls(const CalorProcess *process, Account *account)
{
  for (const GList *link = process->threads.head; link; link = link->next) {
    const CalorTracedThread *traced = ((const CalorThread *)link->data)->traced;
    if (!traced || traced->board->call.from_ns == 0)
      continue;
    guint32 operation = calor_wire_io_operation(traced->board->call.key.function);
    if (operation == CALOR_WIRE_IO_READ || operation == CALOR_WIRE_IO_WRITE)
      forget_bytes(account);
  }
}

static void watch(CalorIoAccounts *accounts, const CalorProcess *process, Account *account,
                  guint64 time_ns)
{
  CalorWireIoCounters own;

  /* One period late, when the calls that were returning at the reading have been tallied. */
  discount_open_calls(process, account);
  settle(accounts, account, NULL, time_ns);
  if (!calor_io_counters_read(process->pid, accounts->shared, account->tally, &own))
    return;
  note_counters(account, &own);

  /* Ever more seldom, as a process can have a great many mappings. */
  account->n_readings++;
  if ((account->n_readings & (account->n_readings - 1)) == 0) {
    g_autofree char *maps = calor_proc_read_maps(process->pid);
    calor_io_warn_of_queues(accounts->recorder, maps);
  }
}

void calor_io_accounts_watch(CalorIoAccounts *accounts, guint64 time_ns)
{
  GHashTableIter iter;
  const CalorProcess *process;
  Account *account;
  guint n_threads = 0;

  read_root(accounts);
  if (time_ns < accounts->next_watch_ns)
    return;
  g_hash_table_iter_init(&iter, accounts->by_process);
  while (g_hash_table_iter_next(&iter, (gpointer *)&process, (gpointer *)&account)) {
    if (account->is_watched)
      watch(accounts, process, account, time_ns);
    n_threads += process->threads.length;
  }
  accounts->next_watch_ns = time_ns + MAX(SHORTEST_PERIOD_NS, n_threads * NS_PER_THREAD);
}

void calor_io_accounts_count_fault(CalorIoAccounts *accounts, CalorProcess *process)
{
  Account *account = g_hash_table_lookup(accounts->by_process, process);

  account->n_placed_faults++;
}

static void settle_faults(CalorIoAccounts *accounts, Account *account, const CalorProcess *process,
                          guint64 time_ns)
{
  guint64 *n_faults = &account->latest.of[CALOR_WIRE_IO_MAJOR_FAULTS];

  *n_faults = MAX(*n_faults, account->n_placed_faults);
  store_unattributed(accounts, (CalorIoSpan){ account->span.thread, process->start_ns, time_ns },
                     CALOR_WIRE_IO_MAJOR_FAULTS, *n_faults - account->n_placed_faults);
  accounts->has_unplaced_faults |= *n_faults > account->n_placed_faults;
}

gboolean calor_io_accounts_has_unplaced_faults(const CalorIoAccounts *accounts)
{
  return accounts->has_unplaced_faults;
}

void calor_io_accounts_close(CalorIoAccounts *accounts, CalorProcess *process, guint64 time_ns)
{
  Account *account = g_hash_table_lookup(accounts->by_process, process);

  if (process->pid == accounts->root_pid)
    read_root(accounts);
  settle_faults(accounts, account, process, time_ns);
  if (account->is_readable)
    settle(accounts, account, NULL, time_ns);
  for (int i = 0; i < CALOR_WIRE_IO_N_DIRECTIONS; i++)
    accounts->of_closed[i] += known_total(account, i) - account->inherited[i];
  if (account->tally)
    calor_bitmap_release(accounts->shared->claimed, account->tally - accounts->shared->tallies);
  accounts->root_span.end_ns = MAX(accounts->root_span.end_ns, time_ns);
  g_hash_table_remove(accounts->by_process, process);
}

void calor_io_accounts_finish(CalorIoAccounts *accounts)
{
  CalorWireIoCounters rest = { 0 };

  /* Children that were left out on request are not missing. */
  if (accounts->recorder->tracer->settings.only_pid != 0)
    return;
  for (int i = 0; i < CALOR_WIRE_IO_N_DIRECTIONS; i++) {
    rest.of[i] = calor_excess(accounts->of_all[i], accounts->of_closed[i]);
    store_unattributed(accounts, accounts->root_span, i, rest.of[i]);
  }
  if (rest.of[CALOR_WIRE_IO_BYTES_READ] + rest.of[CALOR_WIRE_IO_BYTES_WRITTEN] > 0)
    calor_io_events_add_account(accounts->recorder, accounts->root_span, &rest);
}
