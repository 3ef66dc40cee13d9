/* The one table of actions and options. It drives the parser and -help. */
#pragma once

#include "choice.h"
#include "request.h"

/* `value` lives as long as the request. A switch gets NULL in its -no- form, and else "". */
typedef gboolean CalorParser(CalorRequest *request, const CalorOption *option, const char *value,
                             GError **error);
typedef void CalorChoiceAdder(const CalorRequest *request, GArray *choices);

/* A setting of VTune's that changes nothing here. */
typedef struct {
  const char *const *needless; /* the values that ask for what is done anyway; may be NULL */
  const char *shortfall;       /* what to say of any other value */
} CalorIdleRule;

struct CalorOption {
  const char *name;
  char short_name;
  const char *value_name; /* NULL for a switch */
  CalorAction actions;    /* that it applies to; for an action, itself */
  CalorParser *parse;
  const char *help; /* NULL keeps it out of the help */

  gboolean is_action;
  gboolean needs_full_name;     /* so that the abbreviations of others keep their meaning */
  gboolean is_on;               /* a switch whose -no- form is the one that changes something */
  CalorReportFeatures features; /* that a report needs for it */
  gboolean suits_exports;       /* and not only reports */
  gboolean needs_table;         /* and so not a report that has a format of its own */
  gsize field;                  /* its offset in CalorRequest, for parsers that serve many */
  double minimum, maximum;
  const char *noun;           /* for one of its choices */
  const CalorChoice *choices; /* they end with no name */
  CalorChoiceAdder *add_choices;
  CalorIdleRule idle;
};

const CalorOption *calor_options(guint *n_options);
const CalorOption *calor_option_of_action(CalorAction action);

/* Whether it means something to a report of this type. */
gboolean calor_option_suits(const CalorOption *option, const CalorReportType *report);

/* Empty for an option that takes any value. */
GArray *calor_option_choices(const CalorOption *option, const CalorRequest *request);
/* Gives the id of the choice. */
gboolean calor_option_pick(const CalorOption *option, const CalorRequest *request,
                           const char *typed, int *id, GError **error);
