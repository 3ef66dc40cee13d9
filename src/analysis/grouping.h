/* The table of groupings: the ways to divide a profile, and the attributes that describe a group.
 * Titles are marked for translation, and not yet translated. */
#pragma once

#include "metric.h"
#include "profile.h"

typedef enum {
  CALOR_BY_FUNCTION,
  CALOR_BY_MODULE,
  CALOR_BY_SOURCE_FILE,
  CALOR_BY_SOURCE_LINE,
  CALOR_BY_ADDRESS,
  CALOR_BY_BASIC_BLOCK,
  CALOR_BY_LOOP,
  CALOR_BY_PROCESS, /* by name */
  CALOR_BY_PROCESS_ID,
  CALOR_BY_THREAD,
  CALOR_BY_THREAD_ID,
  CALOR_BY_RANK,
  CALOR_BY_HOST,
  CALOR_BY_CORE,
  CALOR_BY_PACKAGE,
  CALOR_BY_SYNC_OBJECT,
  CALOR_BY_REGION,
  CALOR_BY_BARRIER,
  CALOR_BY_MPI_FUNCTION,
  CALOR_BY_FILE,
  CALOR_BY_TASK,         /* the innermost */
  CALOR_BY_FRAME_DOMAIN, /* by time; what falls in frames of several is in the row of each */
  CALOR_BY_MEMORY_OBJECT,
  CALOR_N_GROUPINGS,
} CalorGrouping;

/* Sets of groupings and of attributes have a bit for each. */
G_STATIC_ASSERT(CALOR_N_GROUPINGS < 32);

typedef enum {
  CALOR_ATTRIBUTE_NONE,
  CALOR_ATTRIBUTE_FUNCTION,
  CALOR_ATTRIBUTE_FULL_NAME,
  CALOR_ATTRIBUTE_MODULE,
  CALOR_ATTRIBUTE_SOURCE_FILE,
  CALOR_ATTRIBUTE_SOURCE_LINE,
  CALOR_ATTRIBUTE_START_ADDRESS,
  CALOR_ATTRIBUTE_CODE_LOCATION,
  CALOR_ATTRIBUTE_BASIC_BLOCK,
  CALOR_ATTRIBUTE_LOOP,
  CALOR_ATTRIBUTE_PROCESS,
  CALOR_ATTRIBUTE_PID,
  CALOR_ATTRIBUTE_THREAD,
  CALOR_ATTRIBUTE_TID,
  CALOR_ATTRIBUTE_RANK,
  CALOR_ATTRIBUTE_HOST,
  CALOR_ATTRIBUTE_CORE,
  CALOR_ATTRIBUTE_PACKAGE,
  CALOR_ATTRIBUTE_SYNC_OBJECT,
  CALOR_ATTRIBUTE_REGION,
  CALOR_ATTRIBUTE_BARRIER,
  CALOR_ATTRIBUTE_MPI_FUNCTION,
  CALOR_ATTRIBUTE_FILE,
  CALOR_ATTRIBUTE_TASK,
  CALOR_ATTRIBUTE_FRAME_DOMAIN,
  CALOR_ATTRIBUTE_MEMORY_OBJECT,
  CALOR_N_ATTRIBUTES,
} CalorAttribute;

G_STATIC_ASSERT(CALOR_N_ATTRIBUTES <= 32);

typedef struct {
  const char *name;  /* "source-line" */
  const char *alias; /* or NULL */
  const char *title;
  gboolean is_code; /* it divides stacks, and not threads or processors */
  /* Both end with CALOR_ATTRIBUTE_NONE. */
  CalorAttribute keys[3], details[5];
  CalorMetricFamily needs; /* without which it has no groups */
  CalorMetricFamily only;  /* the metrics that it can divide; 0 for all */
  const char *lack;        /* what it needs, and how to get that */
} CalorGroupingInfo;

typedef struct {
  const char *column; /* "Source File" */
  CalorUnit unit;
} CalorAttributeInfo;

const CalorGroupingInfo *calor_grouping_info(CalorGrouping grouping);
const CalorAttributeInfo *calor_attribute_info(CalorAttribute attribute);
gboolean calor_profile_has_grouping(const CalorProfile *profile, CalorGrouping grouping);

/* One function, module, thread... Under the first four groupings its id is the profile's id of that
 * function, module, file or line. An id of 0 is no group. */
typedef struct {
  CalorGrouping grouping;
  guint32 id;
} CalorGroup;

static inline gboolean calor_group_equal(CalorGroup a, CalorGroup b)
{
  return a.grouping == b.grouping && a.id == b.id;
}

/* Ids go up to this. */
guint32 calor_group_count(const CalorProfile *profile, CalorGrouping grouping);

/* One line for people: "matvec", "cg.hpp:141", "worker (TID: 4712)". */
char *calor_group_label(const CalorProfile *profile, CalorGroup group);

/* The ids, as guint32, of the groups that a user may mean by a text: a label, a function's name or
 * full name, a module's or a file's path, or a number. */
GArray *calor_groups_find(const CalorProfile *profile, CalorGrouping grouping, const char *text);

/* "std::vector<…>::at" for a long name with template arguments. */
char *calor_name_shorten(const char *name);
