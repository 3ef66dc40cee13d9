/* What a profile comes to: a finding, the metric tree with advice, and the facts of each run. The
 * summary owns every field. Labels are the reports' contract and are marked for translation;
 * sentences are translated. Arrays named "per result" have one entry for each. */
#pragma once

#include "column.h"
#include "compare/scaling.h"
#include "compare/verdict.h"

/* Items, rankings, distributions and lists name the section that they belong to, such as "Input and
 * Output", or NULL for the general one. It is marked for translation. */
#define CALOR_SECTION_IO N_("Input and Output")
#define CALOR_SECTION_MEMORY N_("Memory Consumption")
#define CALOR_SECTION_NEXT N_("Next Steps") /* one list: the name of an analysis, and why */
#define CALOR_SECTION_PIPELINE N_("Microarchitecture")
#define CALOR_SECTION_ACCESS N_("Memory Access")
#define CALOR_SECTION_EVENTS N_("Events")
#define CALOR_SECTION_TASKS N_("Tasks")
#define CALOR_SECTION_FRAMES N_("Frames")
#define CALOR_SECTION_PYTHON N_("Python")

typedef struct {
  const char *label;
  const char *help;
  guint level; /* 0 for Elapsed Time */
  CalorUnit unit;
  gboolean is_quality; /* it is about the measurement, and not about the program */
  double *values;      /* per result; NAN when it could not be measured, and a warning says why */
  char **texts;        /* per result: "74.9% (8.982 out of 12 logical CPUs)" */
  char *advice;        /* when the last result's value is flagged; else NULL */
  gboolean has_change; /* with two results, for times */
  CalorChange change;
  /* The table, and its order, that explain it. */
  CalorMetric metric;
  CalorGrouping grouping;
  const char *section;
  gboolean is_estimate; /* in some result; its text there begins with "~" */
} CalorSummaryItem;

typedef struct {
  const char *label; /* "Sampling Mode" */
  char **texts;      /* per result; empty when unknown */
  gboolean is_host;  /* it is about the machine, and not about the collection */
} CalorSummaryFact;

/* The elapsed time during which this many CPUs did effective work, or threads were ready to. */
typedef struct {
  guint n_cpus;
  CalorUtilization utilization;
  double elapsed_s;
} CalorHistogramBar;

/* The first few rows of a table. */
typedef struct {
  const char *title, *help; /* marked for translation; the title is the reports' contract */
  CalorGrouping grouping;
  CalorMetric metric; /* that they are ordered by */
  CalorTree *tree;
  GPtrArray *rows;
  GPtrArray *columns; /* those of the tree's that are worth showing, the key first */
  GPtrArray *advice;  /* char *, for each row; NULL for a row with none */
  const char *section;
  gboolean is_by_caller; /* its rows have what system code did for them, as in user-only mode */
} CalorRanking;

enum {
  CALOR_MAX_DISTRIBUTION_PARTS = 2
};

typedef struct {
  double low, high;                               /* it holds `low` and not `high` */
  char *label;                                    /* "4 KiB to 8 KiB" */
  char *low_label;                                /* "4 KiB" */
  double (*counts)[CALOR_MAX_DISTRIBUTION_PARTS]; /* per result; NAN in one that lacks them */
} CalorDistributionBin;

/* How many of something had each size. A view stacks the parts of a bar. */
typedef struct {
  const char *section, *title,
      *help;        /* marked for translation; the title is the reports' contract */
  CalorGroup group; /* that it is of, or none; its label follows the title */
  const char *parts[CALOR_MAX_DISTRIBUTION_PARTS]; /* likewise: "Reads", "Writes" */
  CalorUnit unit;                                  /* of the bins' bounds */
  /* The bounds are lengths of frames: with `group`, some bins make a CalorFrameCondition. The
   * filter's own is not applied here, so that a view can show it among all bins. */
  gboolean selects_frames;
  GArray *bins;               /* CalorDistributionBin, rising and with no gap; at least one */
  CalorFrameCondition chosen; /* the filter's */
} CalorDistribution;

/* A table that is no query's. */
typedef struct {
  const char *section, *title, *help; /* marked for translation, as are the columns */
  const CalorAttributeInfo *columns;  /* the first names the row */
  guint n_columns;
  GArray *cells; /* CalorCell, row by row; at least one row */
  GStringChunk *texts;
} CalorSummaryList;

/* A thread that was still waiting when its program was ended. */
typedef struct {
  const char *thread, *object;
  const char *peer; /* the thread that holds the lock or is being joined; or NULL */
  char *location;   /* "transfer at bank.c:17" */
  CalorPlace place;
  double waited_s;
  gboolean is_deadlocked; /* it is in a cycle of such waits */
} CalorOpenWait;

typedef struct {
  guint n_results;
  char *finding;
  guint32 finding_function;   /* the one that the finding names, or 0 */
  CalorMetric finding_metric; /* that makes it stand out */
  char *method;               /* with two results: how noise was judged, and how sure that is */
  GArray *items;              /* CalorSummaryItem */
  GArray *facts;              /* CalorSummaryFact */
  CalorTree *functions;       /* bottom-up by function */
  GPtrArray *hotspots;        /* its first few rows */
  GPtrArray *changes;    /* with two results: its rows that changed, the largest change first */
  GArray **histograms;   /* per result: CalorHistogramBar from 0 CPUs up to all that it may use */
  GArray **concurrency;  /* likewise for threads that were ready to run; empty with no waits */
  GArray *rankings;      /* CalorRanking, each with at least one row */
  GArray *distributions; /* CalorDistribution */
  GArray *lists;         /* CalorSummaryList */
  GArray *open_waits; /* CalorOpenWait, of the last run, unless that ended well; deadlocks first */
  CalorScaling *scaling; /* or NULL */
  GPtrArray *notes;      /* char *: how to see more, such as "build with -g" */
  GPtrArray *warnings;   /* char *: the profile's, and why a value is missing */
} CalorSummary;

CalorSummary *calor_summary_new(CalorProfile *profile, const CalorFilter *filter);
void calor_summary_free(CalorSummary *summary);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorSummary, calor_summary_free)
