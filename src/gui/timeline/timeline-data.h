/* The timelines of all results of a profile, made by a worker, and their rows. */
#pragma once

#include "timeline.h"

typedef struct {
  CalorProfile *profile;
  CalorFilter *filter;
  CalorCondition highlight; /* its id is 0 for none */
  guint run;                /* a result with fewer runs shows its last */
  GPtrArray *timelines;     /* by result */
  guint64 elapsed_ns;       /* of the longest */
  guint max_cpus;           /* the top of the CPU usage graphs */
  GStringChunk *labels;     /* of the lanes of ranks */
} CalorTimelineData;

typedef enum {
  CALOR_LANE_USAGE,
  CALOR_LANE_RESULT,
  CALOR_LANE_REGIONS,
  CALOR_LANE_PROCESS,
  CALOR_LANE_THREAD,
} CalorLaneKind;

/* One row. The first rows are the CPU usage of each result. */
typedef struct {
  CalorLaneKind kind;
  guint result;
  guint first_track, n_tracks;
  guint n_busy; /* of its tracks, those that do more than idle; at least 1 */
  guint indent;
  const char *label;
  CalorTimeSpan life;
  gboolean is_collapsed;
} CalorLane;

/* Copies its arguments; calor_timeline_data_load() does the work. */
CalorTimelineData *calor_timeline_data_new(CalorProfile *profile, const CalorFilter *filter,
                                           CalorCondition highlight, guint run);
/* The `work` of a job: takes unloaded data, and returns a loaded copy. */
gpointer calor_timeline_data_load(gpointer request, GCancellable *cancellable, GError **error);
void calor_timeline_data_free(gpointer data);

const CalorRun *calor_timeline_data_run(const CalorTimelineData *data, guint result);
gboolean calor_timeline_data_has_waits(const CalorTimelineData *data, guint result);
/* Whether the filter's times let a time through. */
gboolean calor_timeline_data_includes(const CalorTimelineData *data, double time_ns);

/* Returns CalorLane. Ranks start collapsed and other headings open; `toggled` is the set of
 * calor_lane_key() of those that are not so. The heading of a result's only process is left out
 * when `is_compact`. */
GArray *calor_timeline_data_lanes(const CalorTimelineData *data, GHashTable *toggled,
                                  gboolean is_compact);

/* Names a lane that can collapse, whatever the filter is; NULL for other lanes. */
gpointer calor_lane_key(const CalorLane *lane);
/* The first of its tracks; NULL for the lanes of a whole result. */
const CalorTrack *calor_lane_track(const CalorTimelineData *data, const CalorLane *lane);
void calor_lane_read(const CalorTimelineData *data, const CalorLane *lane, CalorTimeSpan span,
                     CalorBucket *buckets, guint n_buckets);
guint32 calor_lane_function(const CalorTimelineData *data, const CalorLane *lane,
                            CalorTimeSpan span);
/* What took most of a span: a wait of a thread, or a segment of a region. Else NULL. */
const CalorInterval *calor_lane_interval(const CalorTimelineData *data, const CalorLane *lane,
                                         CalorTimeSpan span);
/* The MPI call of a thread or a process that took most of a span, or NULL. */
const CalorInterval *calor_lane_mpi_call(const CalorTimelineData *data, const CalorLane *lane,
                                         CalorTimeSpan span);
/* The sync object, the region, the MPI function or the function that took most of a span; its id
 * may be 0. */
CalorGroup calor_lane_subject(const CalorTimelineData *data, const CalorLane *lane,
                              CalorTimeSpan span);
