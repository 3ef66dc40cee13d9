/* The process images and threads that agents have announced, kept in step with the recorder's. */
#pragma once

#include "agent-clock.h"
#include "recorder/recorder.h"

typedef struct {
  CalorThread *recorded;
  CalorClockReading clock;
  guint64 skipped_ns; /* of large stacks, for the next one that is copied */
  char name[CALOR_WIRE_NAME_SIZE + 1];
} CalorImageThread;

typedef struct {
  CalorWireProcess id;
  CalorProcess *recorded;
  GHashTable *threads; /* tid to CalorImageThread */
  guint64 start_ns, last_ns;
  guint32 exec_tid;     /* the thread that is calling exec, or 0 */
  guint64 next_maps_ns; /* before which /proc is not read again */
  guint64 gone_ns;      /* when it was found to be gone, or 0 */
  gboolean is_unborn;   /* only its parent has announced it */
  gboolean has_exited;
} CalorImage;

/* Owns its images, which own their threads. */
typedef GHashTable CalorImageTable;

CalorImageTable *calor_image_table_new(void);
CalorImage *calor_image_table_find(CalorImageTable *table, CalorWireProcess id);

/* Each of these ends the image that had the id before. `parent` is NULL when it is not known. */
CalorImage *calor_image_table_fork(CalorImageTable *table, CalorRecorder *recorder,
                                   CalorImage *parent, CalorWireProcess id, guint64 time_ns);
CalorImage *calor_image_table_exec(CalorImageTable *table, CalorRecorder *recorder,
                                   CalorWireProcess id, const char *name, guint64 time_ns);

/* Ends the images that an earlier call found gone; their last messages have come in between. */
void calor_image_table_sweep(CalorImageTable *table, CalorRecorder *recorder, guint64 now_ns);
void calor_image_table_end_all(CalorImageTable *table, CalorRecorder *recorder, guint64 now_ns);

/* For code that no agent has announced. */
void calor_image_read_maps(CalorImage *image, CalorRecorder *recorder);

CalorImageThread *calor_image_find_thread(const CalorImage *image, guint32 tid);
/* `clock` is the reading from which its time counts. */
CalorImageThread *calor_image_add_thread(CalorImage *image, CalorRecorder *recorder, guint32 tid,
                                         const char *name, CalorClockReading clock);
void calor_image_name_thread(CalorImageThread *thread, CalorRecorder *recorder, const char *name);
void calor_image_end_thread(CalorImage *image, CalorRecorder *recorder, guint32 tid);
