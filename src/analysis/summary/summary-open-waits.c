/* Who waited for what when a program was ended, and which of those waits form a cycle. */
#include "summary-private.h"

#include <glib/gi18n-lib.h>

/* The last piece of a thread's last wait, if that never ended. */
typedef struct {
  CalorRunEvent event;
  guint32 peer;
  guint32 visitor; /* the first thread whose chain of peers led here */
  gboolean is_open, is_deadlocked;
} Waiter;

static void find_open_waits(const CalorRunData *run, Waiter *waiters)
{
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(WAIT) }; calor_event_next(&iter, &event);) {
    Waiter *waiter = &waiters[event.context.thread];
    gint64 state = calor_event_value(&event, CALOR_WAIT_STATE);
    if (event.stack == 0 || state == CALOR_WAIT_SUMMED
        || calor_event_type(run, &event) >= CALOR_OBJECT_OMP_IDLE)
      continue;
    double earlier_ns = waiter->is_open ? waiter->event.amount_ns : 0;
    *waiter = (Waiter){ event, (guint32)calor_event_value(&event, CALOR_WAIT_PEER),
                        .is_open = state != CALOR_WAIT_ENDED };
    waiter->event.amount_ns += earlier_ns;
  }
}

static void mark_cycles(Waiter *waiters, guint32 n_threads)
{
  for (guint32 start = 1; start < n_threads; start++) {
    guint32 at = start;
    for (; at != 0 && waiters[at].is_open && waiters[at].visitor == 0; at = waiters[at].peer)
      waiters[at].visitor = start;
    for (; waiters[at].visitor == start && !waiters[at].is_deadlocked; at = waiters[at].peer)
      waiters[at].is_deadlocked = TRUE;
  }
}

static const char *thread_label(const CalorProfile *profile, const CalorRunData *run,
                                guint32 thread)
{
  guint kind = CALOR_BY_THREAD - CALOR_FIRST_ACTOR;
  return ((CalorActor *)profile->actors[kind]->pdata[run->actors[thread][kind]])->label;
}

static CalorOpenWait describe(const CalorProfile *profile, const CalorRunData *run,
                              const Waiter *waiter)
{
  const CalorContext *context = &waiter->event.context;
  CalorGroup object = { CALOR_BY_SYNC_OBJECT, run->objects[context->object].sync_object };
  const CalorSite *site =
      calor_site(profile, calor_stack_user_site(profile, run, waiter->event.stack));
  CalorPlace place = { site->function, site->line, site->is_inlined };
  return (CalorOpenWait){
    thread_label(profile, run, context->thread),
    object.id != 0 ? calor_object_group(profile, object)->label : "",
    waiter->peer != 0 ? thread_label(profile, run, waiter->peer) : NULL,
    calor_place_describe(profile, place),
    place,
    waiter->event.amount_ns / 1e9,
    waiter->is_deadlocked,
  };
}

static int compare_waits(gconstpointer a, gconstpointer b)
{
  const CalorOpenWait *first = a, *second = b;
  if (first->is_deadlocked != second->is_deadlocked)
    return second->is_deadlocked - first->is_deadlocked;
  return (first->waited_s < second->waited_s) - (first->waited_s > second->waited_s);
}

static void open_wait_clear(gpointer data)
{
  g_free(((CalorOpenWait *)data)->location);
}

void calor_summary_add_open_waits(const CalorSummaryContext *context)
{
  const CalorProfile *profile = context->profile;
  const CalorRunData *run = &g_array_index(profile->runs, CalorRunData, profile->runs->len - 1);
  GArray *waits = context->summary->open_waits = g_array_new(FALSE, FALSE, sizeof(CalorOpenWait));
  g_array_set_clear_func(waits, open_wait_clear);
  guint32 n_threads = run->stream->threads->len;
  g_autofree Waiter *waiters = g_new0(Waiter, n_threads);
  find_open_waits(run, waiters);
  mark_cycles(waiters, n_threads);
  /* Idle threads are often left waiting by a program that ends well. */
  gboolean has_exited = run->run->has_ended && run->run->end_reason == CALOR_END_EXITED;
  for (guint32 thread = 1; thread < n_threads; thread++) {
    if (waiters[thread].is_deadlocked || (waiters[thread].is_open && !has_exited)) {
      CalorOpenWait wait = describe(profile, run, &waiters[thread]);
      g_array_append_val(waits, wait);
    }
  }
  g_array_sort(waits, compare_waits);
}
