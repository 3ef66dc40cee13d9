/* What a command line asks for, checked and ready to run. It owns every field but the tables'
 * entries. */
#pragma once

#include "analysis-type.h"
#include "group-names.h"
#include "report.h"

typedef enum {
  CALOR_ACTION_NONE = 0,
  CALOR_ACTION_COLLECT = 1 << 0,
  CALOR_ACTION_REPORT = 1 << 1,
  CALOR_ACTION_COMMAND = 1 << 2,
  CALOR_ACTION_HELP = 1 << 3,
  CALOR_ACTION_VERSION = 1 << 4,
  CALOR_ACTION_ARCHIVE = 1 << 5,
  CALOR_ACTION_IMPORT = 1 << 6,
  CALOR_ACTION_FINALIZE = 1 << 7,
} CalorAction;

typedef enum {
  CALOR_FINALIZE_DURING_RUN,
  CALOR_FINALIZE_AT_FIRST_USE, /* which the summary after the collection is */
  CALOR_FINALIZE_LATER,
} CalorFinalization;

typedef struct CalorOption CalorOption;

enum {
  CALOR_UNSET = -1
};

typedef struct {
  CalorAction action;
  const CalorAnalysisType *analysis;
  const CalorReportType *report;
  const char *command;
  /* For help: the option that it is about, or NULL; and whether only its choices are wanted. */
  const CalorOption *topic;
  gboolean lists_choices;
  const CalorKnob *knob_topic;

  char **arguments;   /* as given, without the program's name */
  char **target;      /* the end of `arguments` */
  GPtrArray *notices; /* char *: what was accepted and will not be done */
  GStringChunk *strings;

  /* These hold strings and end with NULL. */
  GPtrArray *result_dirs, *search_dirs, *source_search_dirs, *variables;
  const char *user_data_dir;
  gboolean is_quiet;

  GHashTable *knobs;
  const char *working_dir;
  double duration_s, resume_after_s, data_limit_mb;
  int n_runs, target_pid;
  const char *target_process;
  gboolean analyze_system, traces_mpi;
  const char *target_system, *target_install_dir, *target_tmp_dir;
  gboolean start_paused, follow_child, embed_sources, shows_summary, returns_target_status;
  int finalization;
  gboolean auto_finalizes;

  const char *import_path;
  double count_ns; /* 0 when it is not given */

  int format, delimiter, width; /* or CALOR_UNSET */
  int limit;
  const char *output_path;
  GArray *groupings;  /* CalorGrouping */
  GPtrArray *columns; /* char * */
  GArray *sort_keys;  /* CalorSortKey */
  GArray *conditions; /* CalorNamedCondition */
  GArray *times;      /* CalorTimeCondition */
  CalorFrameCondition frames;
  int shows_inlines, call_stack_mode, metric, layout;
  const char *source_function;
  gboolean hides_advice, lists_columns;
  int listed_grouping; /* whose groups are to be named, or CALOR_UNSET */
  gboolean has_gate;
  const char *gate_metric; /* or NULL for the default */
  double gate_percent;

  GPtrArray *suppression_files; /* strings, and NULL */
  const char *new_suppression_file;
  GArray *problem_conditions; /* CalorProblemCondition */
  int problem_gate;           /* CalorProblemGate */
} CalorRequest;

/* With every default. */
CalorRequest *calor_request_new(const char *const *arguments);
void calor_request_free(CalorRequest *request);

/* A copy that lives as long as the request. */
const char *calor_request_keep(CalorRequest *request, const char *text);
void calor_request_notice(CalorRequest *request, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The request's modes and times. Its named conditions need a profile. */
CalorFilter *calor_request_filter(const CalorRequest *request);

/* What its options come to. A host resolves at once, since the files are there. */
CalorFinalization calor_request_finalization(const CalorRequest *request);

/* Where a new result goes, before its number and code are filled in. */
char *calor_request_result_pattern(const CalorRequest *request);
/* Those that were named, else the latest. One on a host is fetched. */
char **calor_request_find_results(const CalorRequest *request, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorRequest, calor_request_free)
