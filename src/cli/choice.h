/* Names that a user picks from, and may shorten word by word. */
#pragma once

#include <gio/gio.h>

/* Choices with one id are one choice under several names; the first is its main name. */
typedef struct {
  const char *name;
  int id;
  const char *help; /* may be NULL */
} CalorChoice;

/* CalorChoice; their strings are borrowed. */
GArray *calor_choices_new(void);
void calor_choices_add(GArray *choices, CalorChoice choice);

typedef struct {
  const char *noun;   /* "analysis" */
  const char *prefix; /* how its names start in messages: "-" for options; may be NULL */
  const char *remedy; /* for a name that is near none; NULL lists them all */
} CalorChoiceKind;

/* A whole name wins, then a name with as many words, then one with more. Letter case does not
 * count, and a space is a dash. */
const CalorChoice *calor_choices_match(const GArray *choices, const CalorChoiceKind *kind,
                                       const char *typed, GError **error);

gboolean calor_choice_is_alias(const GArray *choices, guint index);

/* Sets an error that ends the program as a usage error, and returns FALSE. */
gboolean calor_usage_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline const CalorChoice *calor_choice_at(const GArray *choices, guint index)
{
  return &g_array_index(choices, CalorChoice, index);
}
