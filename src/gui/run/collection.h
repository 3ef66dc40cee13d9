/* One run of `calor`, or of a launcher of it, as a child process. It emits "changed" when its state
 * does, and "answered" (char *sentence) when a command has something to tell. */
#pragma once

#include "output-log.h"
#include "run-command.h"

typedef enum {
  CALOR_COLLECTION_RUNNING,
  CALOR_COLLECTION_PAUSED,
  CALOR_COLLECTION_STOPPING,
  /* From here on it has ended. */
  CALOR_COLLECTION_DONE,
  CALOR_COLLECTION_TARGET_FAILED,
  CALOR_COLLECTION_FAILED,
  CALOR_COLLECTION_DIED,
} CalorCollectionState;

#define CALOR_TYPE_COLLECTION (calor_collection_get_type())
G_DECLARE_FINAL_TYPE(CalorCollection, calor_collection, CALOR, COLLECTION, GObject)

/* Takes the command, which has no problems. */
CalorCollection *calor_collection_start(CalorRunCommand *command, GError **error);

const CalorRunCommand *calor_collection_get_command(CalorCollection *self);
CalorOutputLog *calor_collection_get_output(CalorCollection *self);
CalorCollectionState calor_collection_get_state(CalorCollection *self);
gboolean calor_collection_has_ended(CalorCollection *self);
double calor_collection_get_elapsed_s(CalorCollection *self);
/* Why it failed or died; NULL in other states. */
const char *calor_collection_get_failure(CalorCollection *self);

/* `name` is "pause", "resume", "mark", "stop" or "status". */
void calor_collection_send(CalorCollection *self, const char *name);

/* For a collector that does not stop: ends it and the application at once. */
void calor_collection_kill(CalorCollection *self);

/* An application outlives a collector that dies. */
gboolean calor_collection_has_orphans(CalorCollection *self);
void calor_collection_end_orphans(CalorCollection *self);
