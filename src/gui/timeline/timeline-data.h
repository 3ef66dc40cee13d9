/* The timelines of all results of a profile, made by a worker, and their rows. */
#pragma once

#include "timeline/timeline.h"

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
  CALOR_LANE_TASKS, /* of one thread, at one depth */
  CALOR_LANE_FRAMES,
  CALOR_LANE_CHART,
} CalorLaneKind;

/* The lanes of one size have one height. */
typedef enum {
  CALOR_SIZE_USAGE,
  CALOR_SIZE_CHART,
  CALOR_SIZE_THREAD,
  CALOR_SIZE_BAND,
  CALOR_N_SIZES,
} CalorLaneSize;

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
  guint row;    /* the depth of tasks, the row of frames, or the first curve of a chart */
  guint n_rows; /* the depths of that thread, or the curves of that chart */
  guint n_above[CALOR_N_SIZES];
} CalorLane;

/* Copies its arguments; calor_timeline_data_load() does the work. */
CalorTimelineData *calor_timeline_data_new(CalorProfile *profile, const CalorFilter *filter,
                                           CalorCondition highlight, guint run);
/* The `work` of a job: takes unloaded data, and returns a loaded copy. */
gpointer calor_timeline_data_load(gpointer request, GCancellable *cancellable, GError **error);
/* Shares the timelines of loaded data, which may be NULL, if they are those that this would get. */
void calor_timeline_data_reuse(CalorTimelineData *data, const CalorTimelineData *earlier);
void calor_timeline_data_free(gpointer data);

const CalorRun *calor_timeline_data_run(const CalorTimelineData *data, guint result);
gboolean calor_timeline_data_has_waits(const CalorTimelineData *data, guint result);
/* Whether the filter's times let a time through. */
gboolean calor_timeline_data_includes(const CalorTimelineData *data, double time_ns);

/* timeline-lanes.c. Returns CalorLane. Ranks and deep tasks start collapsed, and all else open;
 * `toggled` is the set of calor_lane_key() of those that are not so. The heading of a result's only
 * process is left out when `is_compact`. */
GArray *calor_timeline_data_lanes(const CalorTimelineData *data, GHashTable *toggled,
                                  gboolean is_compact);

/* Names a lane that can collapse, whatever the filter is; NULL for other lanes. */
gpointer calor_lane_key(const CalorLane *lane);
CalorLaneSize calor_lane_size(const CalorLane *lane);
/* The first of its tracks; NULL for the lanes of a whole result. */
const CalorTrack *calor_lane_track(const CalorTimelineData *data, const CalorLane *lane);
void calor_lane_read(const CalorTimelineData *data, const CalorLane *lane, CalorTimeSpan span,
                     CalorBucket *buckets, guint n_buckets);
guint32 calor_lane_function(const CalorTimelineData *data, const CalorLane *lane,
                            CalorTimeSpan span);
/* What took most of a span: a wait of a thread, a segment of a region, a task or a frame. Else
 * NULL. */
const CalorInterval *calor_lane_interval(const CalorTimelineData *data, const CalorLane *lane,
                                         CalorTimeSpan span);
/* The MPI call of a thread or a process that took most of a span, or NULL. */
const CalorInterval *calor_lane_mpi_call(const CalorTimelineData *data, const CalorLane *lane,
                                         CalorTimeSpan span);
/* Likewise for the calls of I/O of a thread or a process. */
const CalorInterval *calor_lane_io_call(const CalorTimelineData *data, const CalorLane *lane,
                                        CalorTimeSpan span);
/* The wait, call, region, task or frame that took most of a span; NULL where it mostly computed. */
const CalorInterval *calor_lane_event(const CalorTimelineData *data, const CalorLane *lane,
                                      CalorTimeSpan span);
/* The group of that, or else the function that ran the most; its id may be 0. */
CalorGroup calor_lane_subject(const CalorTimelineData *data, const CalorLane *lane,
                              CalorTimeSpan span);
