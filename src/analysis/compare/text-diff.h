/* Aligns the lines of two versions of a text. */
#pragma once

#include <glib.h>

/* Numbers count from 1; 0 is a gap on that side. */
typedef struct {
  guint32 first, second;
  gboolean is_changed; /* inserted, removed or edited; white space does not count */
  guint32 moved_from;  /* for an inserted line that was removed elsewhere, its number there */
} CalorLinePair;

/* Returns CalorLinePair for every line of both texts, in order. */
GArray *calor_text_diff(const char *first, const char *second);
