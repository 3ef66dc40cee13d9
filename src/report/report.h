/* The table of reports, and how one is asked for and written. A request that makes no sense for a
 * profile fails with G_IO_ERROR_INVALID_ARGUMENT. */
#pragma once

#include "format.h"
#include "problems/problem.h"

typedef struct {
  const char *column;
  gboolean descending;
} CalorSortKey;

/* Borrowed for the life of the report. Every array may be NULL. */
typedef struct {
  CalorProfile *profile;
  const CalorFilter *filter;
  CalorFormat format;
  GArray *groupings;  /* CalorGrouping */
  GPtrArray *columns; /* char *: parts of names */
  GArray *sort_keys;  /* CalorSortKey, the most significant first */
  guint limit;        /* 0 for none */
  const char *source_function;
  const char *const *source_search_dirs;
  gboolean hides_advice;
  gboolean is_brief;          /* a summary leaves out what is not news after a collection */
  gboolean lists_columns;     /* the report gives the names of its columns, and no rows */
  CalorProblemSet *problems;  /* of a check; NULL for those with the usual suppressions */
  GArray *problem_conditions; /* CalorProblemCondition */
} CalorReportRequest;

typedef enum {
  CALOR_REPORT_HAS_COLUMNS = 1 << 0,
  CALOR_REPORT_HAS_ORDER = 1 << 1,
  CALOR_REPORT_HAS_GROUPINGS = 1 << 2,
  CALOR_REPORT_HAS_SOURCE = 1 << 3,
  CALOR_REPORT_SHOWS_CALLERS = 1 << 4,
  CALOR_REPORT_HAS_METRIC = 1 << 5,
  CALOR_REPORT_IS_EXPORT = 1 << 6, /* it fills a directory with all of a result, in a set format */
  CALOR_REPORT_TAKES_CHECKS = 1 << 12, /* for threading errors */
  CALOR_REPORT_LISTS_PROBLEMS = 1 << 13,
} CalorReportFeatures;

typedef struct CalorReport CalorReport;
typedef struct CalorReportType CalorReportType;

/* A report type's own function fills in the table, or a writer, or both; or else `export_to`. */
struct CalorReport {
  const CalorReportType *type;
  const CalorReportRequest *request;
  GPtrArray *warnings; /* char *; JSON holds them, and for other formats the caller shows them */
  CalorTable *table;
  void (*write)(const CalorReport *report, const CalorOutput *output);
  gboolean (*export_to)(const CalorReport *report, const char *dir, GError **error);
  gpointer data; /* outlives the table */
  GDestroyNotify free_data;
};

struct CalorReportType {
  const char *name;
  const char *help;
  gboolean (*prepare)(CalorReport *report, GError **error);
  CalorReportFeatures features;
  /* Of a report that is no table: what it writes, as "SVG", and a bit for each CalorFormat that it
   * has besides text. */
  const char *own_format;
  guint formats;
  gboolean is_binary;
};

const CalorReportType *calor_report_types(guint *n_types);
const CalorReportType *calor_report_type_find(const char *name);

/* Everything that can fail but writing fails here. `warnings` may be NULL; they are copied. */
CalorReport *calor_report_new(const CalorReportType *type, const CalorReportRequest *request,
                              const GPtrArray *warnings, GError **error);
void calor_report_free(CalorReport *report);

/* Each text is kept once. */
void calor_report_warn(CalorReport *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
void calor_report_write(const CalorReport *report, const CalorOutput *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorReport, calor_report_free)
