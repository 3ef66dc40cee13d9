/* A deadlock is a cycle of threads that wait for each other, or a process in which every thread
 * waits for what only another could do. Either counts once it has stood unchanged for several
 * looks. */
#include "check-image.h"
#include "proc-fs.h"

enum {
  LOOKS_AT_CYCLE = 5,
  LOOKS_AT_STANDSTILL = 20,
};

typedef struct {
  const CalorCheckThread *slot;
  CalorCheckWaitKind kind;
  guint64 object, n_waits;
  enum {
    UNSEEN,
    ON_PATH,
    CLEARED
  } mark;
} Waiter;

static gboolean holds(const CalorCheckThread *slot, guint64 lock, gboolean only_exclusively)
{
  for (guint i = 0; i < slot->n_held && i < CALOR_CHECK_MAX_HELD; i++)
    if (slot->held[i].lock == lock && !(only_exclusively && slot->held[i].is_shared))
      return TRUE;
  return FALSE;
}

static gboolean is_for_lock(const Waiter *waiter)
{
  return waiter->kind == CALOR_CHECK_AWAITS_LOCK || waiter->kind == CALOR_CHECK_AWAITS_SHARED_LOCK
         || waiter->kind == CALOR_CHECK_AWAITS_REENTRANT_LOCK;
}

static gboolean awaits(const Waiter *waiter, const CalorCheckThread *other)
{
  /* Valgrind may leave a thread within that call for long, while it runs the others. */
  if (waiter->kind == CALOR_CHECK_AWAITS_REENTRANT_LOCK && other == waiter->slot)
    return FALSE;
  if (is_for_lock(waiter))
    return holds(other, waiter->object, waiter->kind == CALOR_CHECK_AWAITS_SHARED_LOCK);
  if (waiter->kind == CALOR_CHECK_AWAITS_THREAD)
    return other->is_live && other->handle == waiter->object;
  return waiter->kind == CALOR_CHECK_AWAITS_TEAM && other->is_live && other->team == waiter->object
         && other->n_barriers < waiter->slot->n_barriers;
}

static const CalorCheckThread *find_awaited(const CalorCheckImage *image, const Waiter *waiter)
{
  for (guint i = 0; i < calor_check_image_n_slots(image); i++)
    if (awaits(waiter, &image->board->threads[i]))
      return &image->board->threads[i];
  return NULL;
}

static GArray *list_waiters(const CalorCheckImage *image)
{
  GArray *waiters = g_array_new(FALSE, FALSE, sizeof(Waiter));

  for (guint i = 0; i < calor_check_image_n_slots(image); i++) {
    const CalorCheckThread *slot = &image->board->threads[i];
    Waiter waiter = { slot, slot->wait.kind, slot->wait.object, slot->n_waits };
    if (slot->is_live && waiter.kind != CALOR_CHECK_NO_WAIT)
      g_array_append_val(waiters, waiter);
  }
  return waiters;
}

/* Leaves the cycle in `path`. */
static gboolean find_cycle_from(GArray *waiters, Waiter *waiter, GPtrArray *path)
{
  guint start = 0;

  if (waiter->mark == ON_PATH && g_ptr_array_find(path, waiter, &start)) {
    g_ptr_array_remove_range(path, 0, start);
    return TRUE;
  }
  if (waiter->mark == CLEARED)
    return FALSE;
  waiter->mark = ON_PATH;
  g_ptr_array_add(path, waiter);
  for (guint i = 0; i < waiters->len; i++) {
    Waiter *other = &g_array_index(waiters, Waiter, i);
    if (awaits(waiter, other->slot) && find_cycle_from(waiters, other, path))
      return TRUE;
  }
  waiter->mark = CLEARED;
  g_ptr_array_remove_index(path, path->len - 1);
  return FALSE;
}

static guint64 mix(guint64 hash, guint64 value)
{
  return (hash ^ value) * G_GUINT64_CONSTANT(0x100000001b3) + 1;
}

/* A thread that has been woken and has not run yet still seems to wait, so each has to sleep on.
 * One that waits for a lock may spin, and then its holder is the proof. Returns 0 for no
 * standstill. */
static guint64 sign_standstill(const CalorCheckImage *image, const GArray *waiters)
{
  g_autoptr(GArray) tids = calor_proc_list_threads(image->pid);
  guint n_live = 0, n_bystanders = image->log ? 1 : 0;
  guint64 signature = 1;

  /* Besides the sanitizer's own thread, /proc goes on listing the first after pthread_exit. */
  for (guint i = 0; i < calor_check_image_n_slots(image); i++) {
    const CalorCheckThread *slot = &image->board->threads[i];
    n_live += slot->is_live;
    n_bystanders += !slot->is_live && slot->tid == image->pid;
  }
  if (n_live > waiters->len || tids->len > waiters->len + n_bystanders)
    return 0;
  for (guint i = 0; i < waiters->len; i++) {
    const Waiter *waiter = &g_array_index(waiters, Waiter, i);
    gboolean is_asleep = FALSE;
    guint64 n_sleeps = 0;
    if (is_for_lock(waiter)
            ? !find_awaited(image, waiter)
            : !calor_proc_thread_sleeps(image->pid, waiter->slot->tid, &is_asleep, &n_sleeps)
                  || !is_asleep)
      return 0;
    signature = mix(signature, n_sleeps);
  }
  return signature;
}

static void report(CalorCheckImage *image, const GPtrArray *members, gboolean is_cycle)
{
  const char *cycle = members->len > 1 ? "Threads wait for each other in a cycle"
                                       : "A thread waits for a lock that it holds itself";
  CalorFinding *finding =
      calor_finding_new(CALOR_PROBLEM_DEADLOCK,
                        is_cycle ? cycle : "Every thread waits, and none is left to wake one");

  for (guint i = 0; i < members->len; i++) {
    const Waiter *waiter = members->pdata[i], *next = members->pdata[(i + 1) % members->len];
    const CalorCheckThread *peer = is_cycle ? next->slot : find_awaited(image, waiter);
    CalorSpot *spot =
        calor_spot_new(is_for_lock(waiter) ? CALOR_ROLE_LOCK_AWAITED : CALOR_ROLE_THREAD_AWAITED,
                       calor_check_image_thread(image, waiter->slot));
    g_ptr_array_add(finding->spots, spot);
    spot->peer = peer ? calor_check_image_thread(image, peer) : 0;
    spot->locks_knowledge = CALOR_LOCKS_EXACT;
    if (is_for_lock(waiter) || waiter->kind == CALOR_CHECK_AWAITS_OBJECT)
      spot->lock = waiter->object;
    finding->address = finding->address ?: spot->lock;
    calor_board_unwind(image, &waiter->slot->wait.site, TRUE, spot);
    calor_board_add_held(image, waiter->slot, finding);
  }
  calor_check_image_report(image, finding);
}

gboolean calor_board_look_for_deadlock(CalorCheckImage *image)
{
  g_autoptr(GArray) waiters = list_waiters(image);
  g_autoptr(GPtrArray) members = g_ptr_array_new();
  gboolean is_cycle = FALSE;

  for (guint i = 0; i < waiters->len && !is_cycle; i++)
    is_cycle = find_cycle_from(waiters, &g_array_index(waiters, Waiter, i), members);

  guint64 signature = is_cycle || waiters->len == 0 ? 1 : sign_standstill(image, waiters);
  for (guint i = 0; !is_cycle && i < waiters->len; i++)
    if (g_array_index(waiters, Waiter, i).kind != CALOR_CHECK_AWAITS_WORK)
      g_ptr_array_add(members, &g_array_index(waiters, Waiter, i));
  for (guint i = 0; signature != 0 && i < members->len; i++) {
    const Waiter *waiter = members->pdata[i];
    signature = mix(mix(signature, waiter->n_waits), waiter->slot->tid);
  }

  gboolean is_stalled = signature != 0 && members->len > 0 && signature == image->stall_signature;
  image->stall_signature = signature;
  image->n_stalled_looks = is_stalled ? image->n_stalled_looks + 1 : 0;
  if (image->n_stalled_looks != (is_cycle ? LOOKS_AT_CYCLE : LOOKS_AT_STANDSTILL))
    return FALSE;
  report(image, members, is_cycle);
  return TRUE;
}
