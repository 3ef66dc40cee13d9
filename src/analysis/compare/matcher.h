/* Finds which things of one result are the things of earlier ones, by ever looser rules. */
#pragma once

#include <glib.h>

/* The start of a module, file, function or thread. */
typedef struct CalorEntity {
  guint32 id;
  struct CalorEntity *previous, *next; /* the same thing in other results */
  const char *build;  /* two of one build are the same by the first rule or not at all; or NULL */
  GPtrArray *members; /* names, for CALOR_MATCH_BY_MEMBERS; may be NULL */
} CalorEntity;

typedef enum {
  CALOR_MATCH_END,
  CALOR_MATCH_UNIQUE,     /* a key that one on each side has */
  CALOR_MATCH_IN_ORDER,   /* the first with a key to the first, and so on */
  CALOR_MATCH_BY_MEMBERS, /* half of the members of the smaller are shared */
} CalorMatchKind;

typedef struct {
  CalorMatchKind kind;
  /* Returns a new text, or NULL to leave the entity out. */
  char *(*key)(gconstpointer entity);
} CalorMatchRule;

/* Gives each newcomer the id of its match or else a new one, and puts it there in `known`, whose
 * entry 0 is unused. Each rule sees what earlier rules left. */
void calor_match(GPtrArray *known, GPtrArray *newcomers, const CalorMatchRule *rules);
