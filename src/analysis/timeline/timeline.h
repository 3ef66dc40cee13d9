/* CPU use, waits, regions, tasks and curves over the time of one run. It is immutable, and keeps
 * its profile alive. Making one costs a pass over the events; reading it costs a search per bucket.
 */
#pragma once

#include "filter.h"

typedef struct CalorTimeline CalorTimeline;

/* The track that sums all threads. */
#define CALOR_ALL_TRACKS G_MAXUINT

typedef struct {
  CalorGroup thread, process; /* by CALOR_BY_THREAD and CALOR_BY_PROCESS_ID */
  const char *label;          /* "worker (TID: 4712)" */
  const char *process_label;  /* "solver (PID: 4711)" */
  const char *process_name;
  CalorTimeSpan life;
  double cpu_time_s;   /* that passes the conditions */
  guint process_track; /* sums its process; for reading only, like CALOR_ALL_TRACKS */
  int rank;            /* negative for a thread of no rank */
  guint n_task_rows;   /* the deepest nesting of its tasks that pass the conditions */
} CalorTrack;

/* Mean numbers of busy CPUs: 1 is a thread that ran for the whole bucket. */
typedef struct {
  float all;         /* whatever the filter says */
  float running;     /* the part of that which passes the filter's conditions */
  float wasted;      /* the part of running that is spin or overhead */
  float highlighted; /* the part of running that meets the highlight */
  /* Threads that waited, of those that pass the conditions. One that spins is also running. */
  float waiting;
  float waiting_highlighted;
  /* Threads in MPI, of those that pass the conditions. Short calls are spread evenly over the span
   * of their sum, so one thread's may add up to more than 1. */
  float mpi;
  float mpi_imbalance; /* the part of that which waited for a late rank */
  float wasted_in_mpi; /* a part of wasted; it needs no tracing */
  float io; /* threads in calls of I/O, like `mpi`; one that copies data is also running */
  float io_highlighted;
} CalorBucket;

/* The filter's times are not applied, so that a view can shade them. `highlight` may be NULL. */
CalorTimeline *calor_timeline_new(CalorProfile *profile, const CalorFilter *filter, guint result,
                                  guint run, const CalorCondition *highlight);
/* Returns NULL if it is cancelled in time. */
CalorTimeline *calor_timeline_new_cancellable(CalorProfile *profile, const CalorFilter *filter,
                                              guint result, guint run,
                                              const CalorCondition *highlight,
                                              GCancellable *cancellable);
void calor_timeline_free(CalorTimeline *timeline);
/* With very many samples, those that pass the filter are averaged over this long; else 0. */
guint64 calor_timeline_resolution_ns(const CalorTimeline *timeline);

/* The tracks of one process are together; ranks come first and in order, and all else is in order
 * of start. */
guint calor_timeline_n_tracks(const CalorTimeline *timeline);
const CalorTrack *calor_timeline_track(const CalorTimeline *timeline, guint track);

/* Divides the span into equal buckets. */
void calor_timeline_read(const CalorTimeline *timeline, guint track, CalorTimeSpan span,
                         CalorBucket *buckets, guint n_buckets);
/* The function with the most self time in a span, or 0. Over a long span it looks at a few thousand
 * evenly spaced samples. */
guint32 calor_timeline_function(const CalorTimeline *timeline, guint track, CalorTimeSpan span);

/* A wait, a call of MPI or of I/O, a segment of a region, a task, a frame, or a sum of short ones
 * that lie somewhere in its span. */
typedef struct {
  CalorTimeSpan span;
  double time_s;
  guint64 count;    /* 0 where no call was counted */
  CalorGroup group; /* its sync object, MPI function, file, region, task type or frame domain */
  gboolean is_sum;
  guint track;
  guint peer_track;       /* whose release ended a wait; else CALOR_ALL_TRACKS */
  guint32 function, line; /* that made a call, or began a task or a frame; a line id */
  double imbalance_s;     /* how long an MPI call was measured to wait for a late rank; else NAN */
  guint64 n_bytes_read, n_bytes_written; /* of I/O */
  gboolean is_slow;                      /* of a frame */
} CalorInterval;

/* A new array of all of them, in no order. */
GPtrArray *calor_timeline_intervals(const CalorTimeline *timeline);
/* The track's wait that has the most time in a span, or NULL. */
const CalorInterval *calor_timeline_wait(const CalorTimeline *timeline, guint track,
                                         CalorTimeSpan span);
/* The waits that a known thread ended within a span, as an array of `count`, by their end. Each is
 * a transition from `peer_track` to `track` at that end. */
const CalorInterval *const *calor_timeline_transitions(const CalorTimeline *timeline,
                                                       CalorTimeSpan span, guint *count);

gboolean calor_timeline_has_mpi(const CalorTimeline *timeline);
/* The track's MPI call that has the most time in a span, or NULL. */
const CalorInterval *calor_timeline_mpi_call(const CalorTimeline *timeline, guint track,
                                             CalorTimeSpan span);

/* A message whose send and receive were both logged, and of which one passes the conditions. */
typedef struct {
  CalorTimeSpan span; /* from the start of its send to the end of its receive; may be empty */
  guint from_track, to_track;
  guint64 n_bytes;
  int tag;
} CalorMessage;

/* How many are under way at some moment of a span. It costs two searches. */
guint calor_timeline_count_messages(const CalorTimeline *timeline, CalorTimeSpan span);
/* Those, as a new array of CalorMessage by their start. Of more than `most`, it has that many,
 * evenly spaced. */
GArray *calor_timeline_messages(const CalorTimeline *timeline, CalorTimeSpan span, guint most);

typedef struct {
  float share;                  /* of the bucket that outermost regions cover */
  const CalorInterval *segment; /* that has most of it, or NULL */
} CalorBand;

gboolean calor_timeline_has_regions(const CalorTimeline *timeline);
/* Divides the span into equal buckets. */
void calor_timeline_read_bands(const CalorTimeline *timeline, CalorTimeSpan span, CalorBand *bands,
                               guint n_bands);

/* The track's call of I/O that has the most time in a span, or NULL. */
const CalorInterval *calor_timeline_io_call(const CalorTimeline *timeline, guint track,
                                            CalorTimeSpan span);
/* Likewise for its tasks at a depth below its `n_task_rows`. A marker has no time. */
const CalorInterval *calor_timeline_task(const CalorTimeline *timeline, guint track, guint depth,
                                         CalorTimeSpan span);

/* The frames of one domain in one process. */
typedef struct {
  CalorGroup domain;
  guint track; /* one of the process */
} CalorFrameRow;

guint calor_timeline_n_frame_rows(const CalorTimeline *timeline);
const CalorFrameRow *calor_timeline_frame_row(const CalorTimeline *timeline, guint row);
/* The row's frame that has the most time in a span, or NULL. */
const CalorInterval *calor_timeline_frame(const CalorTimeline *timeline, guint row,
                                          CalorTimeSpan span);

/* A figure of the whole run over time, such as a throughput, the heap's size or a counter. A view
 * needs to know none of them. Texts are translated, or the program's own. */
typedef struct {
  const char *chart; /* neighbours with the same one share a row and a scale: "Throughput" */
  const char *title; /* "Read" */
  const char *help;
  CalorUnit unit;
  /* A level is drawn by its `top`, so that no peak is lost. Anything else is a rate, which is drawn
   * by its `mean`, and scaled by what is in view. */
  gboolean is_level;
  CalorMetric metric;  /* that finds the code behind it */
  gboolean is_outline; /* it overlaps the others of its chart, and so is drawn as a line */
} CalorCurveInfo;

/* Both are NAN where a level was not known. */
typedef struct {
  double mean, top;
} CalorCurvePoint;

guint calor_timeline_n_curves(const CalorTimeline *timeline);
const CalorCurveInfo *calor_timeline_curve(const CalorTimeline *timeline, guint curve);
/* Divides the span into equal buckets. */
void calor_timeline_read_curve(const CalorTimeline *timeline, guint curve, CalorTimeSpan span,
                               CalorCurvePoint *points, guint n_points);
/* When it may next change after a time, or G_MAXUINT64. */
guint64 calor_timeline_curve_next_step(const CalorTimeline *timeline, guint curve, guint64 time_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorTimeline, calor_timeline_free)
