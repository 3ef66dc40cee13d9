#include "crew.h"

#include "clocks.h"
#include "quiet-thread.h"

#include <stdatomic.h>

/* Threads are POSIX's, since ThreadSanitizer cannot see GLib's locks. */
struct CalorCrew {
  const char *thread_name;
  CalorJobFunc func;
  gpointer user_data;
  guint n_threads, n_jobs;
  pthread_t threads[CALOR_CREW_MAX_HELPERS];
  gboolean has_called; /* for help with this batch */
  atomic_bool is_done[CALOR_CREW_MAX_JOBS];
  atomic_uint next_job;

  pthread_mutex_t lock; /* for what follows */
  pthread_cond_t is_wanted, is_idle;
  guint n_wanted, n_working;
  gboolean is_dismissed;
};

static gboolean do_next_job(CalorCrew *crew)
{
  guint index = atomic_fetch_add_explicit(&crew->next_job, 1, memory_order_relaxed);

  if (index >= crew->n_jobs)
    return FALSE;
  crew->func(index, crew->user_data);
  atomic_store_explicit(&crew->is_done[index], TRUE, memory_order_release);
  return TRUE;
}

static void *help_out(void *data)
{
  CalorCrew *crew = data;

  pthread_setname_np(pthread_self(), crew->thread_name);
  pthread_mutex_lock(&crew->lock);
  while (!crew->is_dismissed) {
    if (crew->n_wanted == 0) {
      pthread_cond_wait(&crew->is_wanted, &crew->lock);
      continue;
    }
    crew->n_wanted--;
    crew->n_working++;
    pthread_mutex_unlock(&crew->lock);
    while (do_next_job(crew))
      continue;
    pthread_mutex_lock(&crew->lock);
    if (--crew->n_working == 0)
      pthread_cond_signal(&crew->is_idle);
  }
  pthread_mutex_unlock(&crew->lock);
  return NULL;
}

CalorCrew *calor_crew_new(const char *thread_name, CalorJobFunc func, gpointer user_data)
{
  CalorCrew *crew = g_new(CalorCrew, 1);

  *crew = (CalorCrew){ thread_name,
                       func,
                       user_data,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .is_wanted = PTHREAD_COND_INITIALIZER,
                       .is_idle = PTHREAD_COND_INITIALIZER };
  return crew;
}

void calor_crew_free(CalorCrew *crew)
{
  pthread_mutex_lock(&crew->lock);
  crew->is_dismissed = TRUE;
  pthread_cond_broadcast(&crew->is_wanted);
  pthread_mutex_unlock(&crew->lock);
  for (guint i = 0; i < crew->n_threads; i++)
    pthread_join(crew->threads[i], NULL);
  g_free(crew);
}

void calor_crew_begin(CalorCrew *crew, guint n_jobs, guint n_helpers)
{
  for (guint i = 0; i < n_jobs; i++)
    atomic_store_explicit(&crew->is_done[i], FALSE, memory_order_relaxed);
  crew->n_jobs = n_jobs;
  crew->next_job = 0;

  n_helpers = MIN(MIN(n_helpers, n_jobs / 2), CALOR_CREW_MAX_HELPERS);
  while (crew->n_threads < n_helpers
         && calor_quiet_thread_start(&crew->threads[crew->n_threads], help_out, crew))
    crew->n_threads++;
  crew->has_called = n_helpers > 0;
  if (!crew->has_called)
    return;

  pthread_mutex_lock(&crew->lock);
  crew->n_wanted = n_helpers;
  pthread_mutex_unlock(&crew->lock);
  for (guint i = 0; i < n_helpers; i++)
    pthread_cond_signal(&crew->is_wanted);
}

void calor_crew_await(CalorCrew *crew, guint index)
{
  while (!atomic_load_explicit(&crew->is_done[index], memory_order_acquire))
    if (!do_next_job(crew))
      calor_crew_finish(crew);
}

/* A helper that has not got a processor yet is not waited for. */
void calor_crew_finish(CalorCrew *crew)
{
  while (do_next_job(crew))
    continue;
  if (!crew->has_called)
    return;

  pthread_mutex_lock(&crew->lock);
  crew->n_wanted = 0;
  while (crew->n_working > 0)
    pthread_cond_wait(&crew->is_idle, &crew->lock);
  pthread_mutex_unlock(&crew->lock);
  crew->has_called = FALSE;
}

guint calor_crew_size(const CalorCrew *crew)
{
  return crew->n_threads;
}

guint64 calor_crew_cpu_time_ns(const CalorCrew *crew)
{
  guint64 total_ns = 0;
  clockid_t clock;

  for (guint i = 0; i < crew->n_threads; i++)
    if (pthread_getcpuclockid(crew->threads[i], &clock) == 0)
      total_ns += calor_clock_ns(clock);
  return total_ns;
}
