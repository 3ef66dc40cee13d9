#include "nearest-name.h"

#include <string.h>

enum {
  /* Nobody types more, and the cost of a comparison grows with the square of the length. */
  MAX_TYPED_LENGTH = 200,
  MIN_PART_LENGTH = 3,
};

static gboolean is_same_letter(char first, char second)
{
  return g_ascii_tolower(first) == g_ascii_tolower(second);
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static gsize edit_distance(const char *name, const char *typed, gsize length)
{
  gsize rows[3][MAX_TYPED_LENGTH + 1];
  gsize i = 0;

  for (gsize j = 0; j <= length; j++)
    rows[0][j] = j;
  for (; name[i]; i++) {
    const gsize *before = rows[(i + 2) % 3], *last = rows[i % 3];
    gsize *row = rows[(i + 1) % 3];
    row[0] = i + 1;
    for (gsize j = 0; j < length; j++) {
      gsize replaced = last[j] + !is_same_letter(name[i], typed[j]);
      gsize skipped = MIN(last[j + 1], row[j]) + 1;
      row[j + 1] = MIN(replaced, skipped);
      if (i && j && is_same_letter(name[i], typed[j - 1]) && is_same_letter(name[i - 1], typed[j]))
        row[j + 1] = MIN(row[j + 1], before[j - 1] + 1);
    }
  }
  return rows[i % 3][length];
}

/* Lower is nearer. A few edits come first, then the shortest name that holds the text. */
static gsize rank(const char *name, const char *typed, gsize length)
{
  gsize most_edits = (length + 2) / 3;
  gsize name_length = strlen(name);

  if (name_length <= length + most_edits && length <= name_length + most_edits) {
    gsize distance = edit_distance(name, typed, length);
    if (distance <= most_edits && distance < length)
      return distance;
  }
  if (length >= MIN_PART_LENGTH && strcasestr(name, typed))
    return most_edits + name_length;
  return G_MAXSIZE;
}

const char *calor_nearest_name(const char *typed, const GPtrArray *names)
{
  gsize length = strlen(typed);
  const char *nearest = NULL;
  gsize best = G_MAXSIZE;

  for (guint i = 0; i < names->len && length <= MAX_TYPED_LENGTH; i++) {
    gsize place = rank(names->pdata[i], typed, length);
    if (place < best) {
      best = place;
      nearest = names->pdata[i];
    }
  }
  return nearest;
}

char *calor_nearest_name_hint(const char *typed, const GPtrArray *names, const char *otherwise)
{
  const char *nearest = calor_nearest_name(typed, names);
  return nearest ? g_strdup_printf("did you mean '%s'?", nearest) : g_strdup(otherwise);
}
