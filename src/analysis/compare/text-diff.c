/* Lines that occur once in both texts anchor the alignment. Between anchors, lines pair up by how
 * alike they are, so that an edited line keeps its identity. */
#include "text-diff.h"

#include "bisect.h"
#include "intern-table.h"

#define MAX_ANCHOR_DEPTH 8
/* Past this many pairs of lines, a hunk counts as rewritten. */
#define MAX_HUNK_CELLS 250000
#define MIN_LIKENESS 0.5F

typedef struct {
  guint32 id;         /* equal for lines that differ in white space only */
  guint64 bigrams[4]; /* a bit for each pair of neighbouring characters */
} Line;

typedef struct {
  GArray *lines[2];
  GArray *pairs;
} Differ;

/* Indexes of lines, for each text. */
typedef struct {
  guint begin[2], end[2];
} Hunk;

static GArray *read_lines(const char *text, GHashTable *ids)
{
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
  g_autoptr(GString) plain = g_string_new(NULL);
  for (const char *at = text; *at != '\0'; at += *at == '\n') {
    Line line = { 0 };
    g_string_truncate(plain, 0);
    for (guint previous = 0; *at != '\0' && *at != '\n'; at++) {
      if (g_ascii_isspace(*at))
        continue;
      guint8 bit = previous * 31 + (guint8)*at;
      line.bigrams[bit / 64] |= (guint64)1 << bit % 64;
      previous = (guint8)*at;
      g_string_append_c(plain, *at);
    }
    line.id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, plain->str));
    if (line.id == 0) {
      line.id = g_hash_table_size(ids) + 1;
      g_hash_table_insert(ids, g_strdup(plain->str), GUINT_TO_POINTER(line.id));
    }
    g_array_append_val(lines, line);
  }
  return lines;
}

static const Line *line_at(const Differ *differ, guint side, guint index)
{
  return &g_array_index(differ->lines[side], Line, index);
}

static gboolean are_equal(const Differ *differ, guint first, guint second)
{
  return line_at(differ, 0, first)->id == line_at(differ, 1, second)->id;
}

static void add_pair(Differ *differ, guint first, guint second)
{
  CalorLinePair pair = { first + 1, second + 1, !are_equal(differ, first, second) };
  g_array_append_val(differ->pairs, pair);
}

static guint length(Hunk hunk, guint side)
{
  return hunk.end[side] - hunk.begin[side];
}

/* As many lines replaced as there were are taken as edited; any others as removed and inserted. */
static void add_unlike(Differ *differ, Hunk hunk)
{
  for (guint i = 0; length(hunk, 0) == length(hunk, 1) && i < length(hunk, 0); i++)
    add_pair(differ, hunk.begin[0] + i, hunk.begin[1] + i);
  for (guint side = 0; length(hunk, 0) != length(hunk, 1) && side < 2; side++) {
    for (guint index = hunk.begin[side]; index < hunk.end[side]; index++) {
      CalorLinePair pair = { side == 0 ? index + 1 : 0, side == 1 ? index + 1 : 0, TRUE };
      g_array_append_val(differ->pairs, pair);
    }
  }
}

/* From 0 for lines that are too different to be one, to 1 for equal ones. */
static float likeness(const Line *first, const Line *second)
{
  int shared = 0;
  int all = 1;
  for (guint i = 0; i < G_N_ELEMENTS(first->bigrams); i++) {
    shared += __builtin_popcountll(first->bigrams[i] & second->bigrams[i]);
    all += __builtin_popcountll(first->bigrams[i]) + __builtin_popcountll(second->bigrams[i]);
  }
  float share = 2.0F * (float)shared / (float)all;
  if (first->id == second->id)
    return 1;
  return share >= MIN_LIKENESS ? share * share : 0;
}

static void add_alike(Differ *differ, Hunk hunk)
{
  gsize height = length(hunk, 0) + 1;
  gsize width = length(hunk, 1) + 1;
  if (height == 1 || width == 1 || height * width > MAX_HUNK_CELLS) {
    add_unlike(differ, hunk);
    return;
  }
  /* The most likeness that the lines from here on can pair up to. */
  g_autofree float *best = g_new0(float, height *width);
  for (gsize y = height - 1; y-- > 0;) {
    for (gsize x = width - 1; x-- > 0;) {
      float *cell = &best[y * width + x];
      float gain =
          likeness(line_at(differ, 0, hunk.begin[0] + y), line_at(differ, 1, hunk.begin[1] + x));
      *cell = MAX(MAX(cell[1], cell[width]), cell[width + 1] + gain);
    }
  }
  Hunk rest = hunk;
  for (guint y = 0, x = 0; y + 1 < height && x + 1 < width;) {
    const float *cell = &best[y * width + x];
    if (*cell == cell[width] || *cell == cell[1]) {
      *(*cell == cell[width] ? &y : &x) += 1;
      continue;
    }
    guint first = hunk.begin[0] + y++;
    guint second = hunk.begin[1] + x++;
    add_unlike(differ, (Hunk){ { rest.begin[0], rest.begin[1] }, { first, second } });
    add_pair(differ, first, second);
    rest.begin[0] = first + 1;
    rest.begin[1] = second + 1;
  }
  add_unlike(differ, rest);
}

typedef struct {
  guint index[2], count[2];
  guint previous; /* in the longest rising chain that ends here */
} Occurrence;

/* The longest chain of lines that occur once on each side, in the same order; last first. */
static GArray *find_anchors(const Differ *differ, Hunk hunk)
{
  g_auto(CalorInternTable) ids = { 0 };
  g_autofree Occurrence *seen = g_new0(Occurrence, length(hunk, 0) + length(hunk, 1) + 1);
  for (guint side = 0; side < 2; side++) {
    for (guint index = hunk.begin[side]; index < hunk.end[side]; index++) {
      Occurrence *line = &seen[calor_intern(&ids, line_at(differ, side, index)->id, 0)];
      line->index[side] = index;
      line->count[side]++;
    }
  }
  g_autofree guint *ends = g_new0(guint, ids.n_keys + 1); /* of the best chain of each length */
  guint longest = 0;
  for (guint id = 1; id <= ids.n_keys; id++) {
    if (seen[id].count[0] != 1 || seen[id].count[1] != 1)
      continue;
    guint low = CALOR_BISECT(i, longest, seen[ends[i + 1]].index[1] < seen[id].index[1]);
    seen[id].previous = ends[low];
    ends[low + 1] = id;
    longest = MAX(longest, low + 1);
  }
  GArray *anchors = g_array_new(FALSE, FALSE, sizeof(Occurrence));
  for (guint id = ends[longest]; id != 0; id = seen[id].previous)
    g_array_append_val(anchors, seen[id]);
  return anchors;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded. */
static void add_hunk(Differ *differ, Hunk hunk, guint depth)
{
  while (length(hunk, 0) > 0 && length(hunk, 1) > 0
         && are_equal(differ, hunk.begin[0], hunk.begin[1]))
    add_pair(differ, hunk.begin[0]++, hunk.begin[1]++);
  guint n_trailing = 0;
  for (; length(hunk, 0) > 0 && length(hunk, 1) > 0
         && are_equal(differ, hunk.end[0] - 1, hunk.end[1] - 1);
       n_trailing++) {
    hunk.end[0]--;
    hunk.end[1]--;
  }
  g_autoptr(GArray) anchors = depth < MAX_ANCHOR_DEPTH && length(hunk, 0) > 0 && length(hunk, 1) > 0
                                  ? find_anchors(differ, hunk)
                                  : NULL;
  for (guint i = anchors != NULL ? anchors->len : 0; i > 0; i--) {
    const guint *anchor = g_array_index(anchors, Occurrence, i - 1).index;
    add_hunk(differ, (Hunk){ { hunk.begin[0], hunk.begin[1] }, { anchor[0], anchor[1] } },
             depth + 1);
    add_pair(differ, anchor[0], anchor[1]);
    hunk.begin[0] = anchor[0] + 1;
    hunk.begin[1] = anchor[1] + 1;
  }
  if (anchors != NULL && anchors->len > 0)
    add_hunk(differ, hunk, depth + 1);
  else
    add_alike(differ, hunk);
  for (guint i = 0; i < n_trailing; i++)
    add_pair(differ, hunk.end[0] + i, hunk.end[1] + i);
}

static void find_moves(Differ *differ, guint n_ids)
{
  g_autofree Occurrence *lone = g_new0(Occurrence, n_ids + 1);
  CalorLinePair *pairs = (CalorLinePair *)differ->pairs->data;
  for (guint i = 0; i < differ->pairs->len; i++) {
    if (pairs[i].first != 0 && pairs[i].second != 0)
      continue;
    guint side = pairs[i].first == 0;
    Occurrence *line = &lone[line_at(differ, side, pairs[i].first + pairs[i].second - 1)->id];
    line->index[side] = i;
    line->count[side]++;
  }
  for (guint id = 1; id <= n_ids; id++) {
    if (lone[id].count[0] == 1 && lone[id].count[1] == 1)
      pairs[lone[id].index[1]].moved_from = pairs[lone[id].index[0]].first;
  }
}

GArray *calor_text_diff(const char *first, const char *second)
{
  g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GArray) first_lines = read_lines(first, ids);
  g_autoptr(GArray) second_lines = read_lines(second, ids);
  Differ differ = { { first_lines, second_lines },
                    g_array_new(FALSE, FALSE, sizeof(CalorLinePair)) };
  add_hunk(&differ, (Hunk){ { 0, 0 }, { first_lines->len, second_lines->len } }, 0);
  find_moves(&differ, g_hash_table_size(ids));
  return differ.pairs;
}
