/* The table of analyses and their knobs. It drives the command line, its help and the window.
 * Titles and help are marked for translation; whoever shows them translates them. */
#pragma once

#include <gio/gio.h>

typedef enum {
  CALOR_KNOB_CHOICE,
  CALOR_KNOB_BOOLEAN,
  CALOR_KNOB_INTEGER,
  CALOR_KNOB_DECIMAL,
  CALOR_KNOB_TEXT, /* whoever uses it checks it */
} CalorKnobType;

typedef struct {
  const char *name;
  const char *title;
  const char *help;
  CalorKnobType type;
  const char *default_value;
  const char *const *choices;
  double minimum, maximum;
  const char *unit; /* or NULL */
} CalorKnob;

/* What an analysis does beyond sampling. */
typedef enum {
  CALOR_TRACES_WAITS = 1 << 0,
  CALOR_TRACES_OPENMP = 1 << 1,
  CALOR_SHOWS_HPC = 1 << 2, /* physical cores, vectorization and memory */
  CALOR_TRACES_MPI = 1 << 3,
  CALOR_TRACES_IO = 1 << 4,
  CALOR_TRACES_MEMORY = 1 << 5,
  CALOR_CHECKS_THREADS = 1 << 6, /* in place of sampling; see problem-events.h */
  CALOR_COUNTS_EVENTS = 1 << 7,  /* see hardware-events.h */
  CALOR_COUNTS_CHOSEN = 1 << 8,  /* the user's events take the place of the usual ones */
  CALOR_SAMPLES_ADDRESSES = 1 << 9,
  CALOR_SHOWS_PIPELINE = 1 << 10, /* in place of the hotspots */
  CALOR_TAKES_SNAPSHOT = 1 << 11, /* an overview, which says what to run next */
} CalorAnalysisFeatures;

typedef struct {
  const char *name;
  const char *code; /* ends a default result name: r000hs */
  const char *const *aliases;
  const char *title;
  const char *category;
  const char *answers; /* what it tells the user, in a sentence */
  const CalorKnob *knobs;
  guint n_knobs;
  CalorAnalysisFeatures features;
  guint figures; /* a bit for each CalorFigure that it is to give */
} CalorAnalysisType;

const CalorAnalysisType *calor_analysis_types(guint *n_types);
/* By its whole name, alias or code; NULL if there is none. */
const CalorAnalysisType *calor_analysis_type_find(const char *name);
const CalorKnob *calor_analysis_type_find_knob(const CalorAnalysisType *type, const char *name);

/* Checks what a user typed and returns it in its one spelling, such as "true" for "Yes". */
char *calor_knob_parse(const CalorKnob *knob, const char *text, GError **error);

/* `values` maps knob names to parsed values; a knob that it lacks has its default. */
const char *calor_knob_value(const CalorAnalysisType *type, GHashTable *values, const char *name);
