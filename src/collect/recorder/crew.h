/* Threads that help their owner through batches of numbered jobs. The owner takes the results in
 * order, and does jobs itself while it would have to wait; so a crew of none works too. */
#pragma once

#include <glib.h>

enum {
  CALOR_CREW_MAX_HELPERS = 15,
  CALOR_CREW_MAX_JOBS = 512,
};

typedef struct CalorCrew CalorCrew;
typedef void (*CalorJobFunc)(guint index, gpointer user_data);

/* `thread_name` is borrowed. */
CalorCrew *calor_crew_new(const char *thread_name, CalorJobFunc func, gpointer user_data);
void calor_crew_free(CalorCrew *crew);

/* The batch before must be finished. Starts the helpers that it lacks, as far as the system allows.
 */
void calor_crew_begin(CalorCrew *crew, guint n_jobs, guint n_helpers);
/* Returns when this job is done. */
void calor_crew_await(CalorCrew *crew, guint index);
/* Returns when all are, and the helpers touch nothing more. */
void calor_crew_finish(CalorCrew *crew);

/* Of the helpers that were started. */
guint calor_crew_size(const CalorCrew *crew);
guint64 calor_crew_cpu_time_ns(const CalorCrew *crew);
