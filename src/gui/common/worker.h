/* Runs slow work off the UI thread, where the newest request wins. Each view has a worker of its
 * own, and uses it from the UI thread only. */
#pragma once

#include <gio/gio.h>

typedef struct CalorWorker CalorWorker;

/* When one change sets several views to work, they would slow each other. */
typedef enum {
  CALOR_TURN_ANY,
  CALOR_TURN_FIRST, /* what the user is waiting for */
  CALOR_TURN_LAST,  /* it starts once none of those is at work */
} CalorWorkerTurn;

typedef struct {
  /* On its thread. It uses nothing but its input, and returns the output, or NULL with an error. */
  gpointer (*work)(gpointer input, GCancellable *cancellable, GError **error);
  /* On the UI thread, for the newest request only. It takes the output and borrows the error. */
  void (*done)(gpointer owner, gpointer output, const GError *error);
  GDestroyNotify free_input, free_output;
  CalorWorkerTurn turn;
} CalorWorkerClass;

/* `class` outlives the worker. */
CalorWorker *calor_worker_new(const CalorWorkerClass *class, gpointer owner);
/* No `done` follows; work that is under way ends by itself. */
void calor_worker_free(CalorWorker *worker);

/* Takes the input. Work that is under way is cancelled, and this one starts when it has ended. */
void calor_worker_start(CalorWorker *worker, gpointer input);
void calor_worker_cancel(CalorWorker *worker);
gboolean calor_worker_is_busy(const CalorWorker *worker);
