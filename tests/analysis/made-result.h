/* Stacks as text in, trees as text out.
 *
 * Each line of a description is `MILLISECONDS [tTHREAD] FRAME;FRAME...`, root first, and a line of
 * `--` starts another run. A frame is `[MODULE!]NAME[:LINE]`, followed by `+NAME[:LINE]` for each
 * function that is inlined there; `[cut]` is the root of a cut stack, and `[Unsampled]` is time
 * with no sample; `sleep` is time off the CPU, or before the thread starts. Every sample is 1 ms,
 * and each thread takes its own one after another.
 *
 * After ` | `, a line may say what else it is. A region is named by a frame.
 *   in REGION, idle                  samples in a region, or of an idle worker
 *   wait|open TYPE [NAME [PEER]]     a wait that ended, or did not, for a thread of that number
 *   blame TYPE NAME                  it takes none of the thread's time; nor does the next
 *   segment REGION IMBALANCE [COUNT ELAPSED]   up to the join; with a count, a sum
 *   within TASK                      samples in a task; "a>b" is b within a
 *   event KIND [TASK | TYPE NAME] VALUE...     of any other kind, as stored but with times in
 *                                    ms; it takes none of the thread's time */
#pragma once

#include "column.h"
#include "mpi-events.h"
#include "summary/summary.h"

/* Of the first thread. The leaf of its stack names its MPI function. */
typedef struct {
  const CalorEventKind *kind;
  const char *stack;
  CalorTimeSpan span;
  gint64 values[CALOR_N_MPI_COLLECTIVE_VALUES];
} MadeMpiEvent;

typedef struct {
  const char *job, *host;
  int number, world_size;
  CalorTimeSpan life;   /* as its clock reads it */
  const GArray *events; /* MadeMpiEvent */
} MadeRank;

typedef struct {
  const char *stacks;
  const char *program;     /* NULL for "prog" */
  const char *source_path; /* NULL for "/build/prog.c" */
  const char *source;      /* NULL for no copy */
  const char *sampler;     /* NULL for "sw" */
  guint64 first_address;   /* it tells builds apart */
  int exit_code;
  gboolean is_killed;
  const char *analysis;  /* NULL for "hotspots" */
  gboolean has_siblings; /* its four CPUs are two cores */
  guint quota_millicpus;
  MadeRank rank;          /* with no job, it is none */
  const char *cpu_vendor; /* or NULL */
  int cpu_family, cpu_model;
} MadeResult;

/* Returns a new directory in the current one. */
char *made_result_write(MadeResult made);
/* The list ends with an empty one. */
CalorProfile *made_profile(const MadeResult *results);
#define MADE_PROFILE(...) made_profile((const MadeResult[]){ __VA_ARGS__, { 0 } })

/* The fully expanded tree, as "a 5 (b 3, c 2), d 1" in its metric, with times in ms; "5/2" is total
 * and self, and "5>4" is two results. */
char *made_tree_text(CalorTree *tree);
/* Takes the tree. */
#define assert_tree(tree, expected)                                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr(CalorTree) taken = (tree);                                                           \
    g_autofree char *text = made_tree_text(taken);                                                 \
    g_assert_cmpstr(text, ==, expected);                                                           \
  }                                                                                                \
  G_STMT_END

CalorTree *made_table(CalorProfile *profile, const CalorFilter *filter, CalorGrouping grouping);
/* The one group that answers to the text. */
CalorGroup made_group(CalorProfile *profile, CalorGrouping grouping, const char *text);
/* It has no conditions. */
CalorFilter *made_filter(CalorMetric metric);
/* The summary has it. */
const CalorSummaryItem *made_item(const CalorSummary *summary, const char *label);
CalorRow *made_row(CalorTree *tree, const char *label);
