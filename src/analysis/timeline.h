/* CPU use, waits and regions over the time of one run, per thread. It is immutable, and keeps its
 * profile alive. Making one costs a pass over the events; reading it costs a search per bucket. */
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
} CalorBucket;

/* The filter's times are not applied, so that a view can shade them. `highlight` may be NULL. */
CalorTimeline *calor_timeline_new(CalorProfile *profile, const CalorFilter *filter, guint result,
                                  guint run, const CalorCondition *highlight);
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

/* A wait, an MPI call, a segment of a region, or a sum of short ones that lie somewhere in its
 * span. */
typedef struct {
  CalorTimeSpan span;
  double time_s;
  guint64 count;    /* 0 where no call was counted */
  CalorGroup group; /* its sync object, its MPI function or its region */
  gboolean is_sum;
  guint track;
  guint peer_track; /* whose release ended a wait; else CALOR_ALL_TRACKS */
  /* Of an MPI call only. */
  guint32 function, line; /* that made it; a line id */
  double imbalance_s;     /* how long it was measured to wait for a late rank; else NAN */
} CalorInterval;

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

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorTimeline, calor_timeline_free)
