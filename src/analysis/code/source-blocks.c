#include "source-blocks.h"

#include "bisect.h"
#include "compare/line-map.h"
#include "listing-source.h"

/* With taskloop, other threads run the block. */
#define MASTER "(parallel *)?(master|masked)(?! *taskloop)"
#define LOOP_DIRECTIVE "(?!end).*(\\b(for|simd|loop|taskloop|distribute)|do)\\b"
#define PRAGMA "^# *pragma +omp +"
/* Free form has !$omp after any blanks; fixed form also c$omp and *$omp in the first column. */
#define SENTINEL "^( *!|[c*])\\$omp[ 0]+"
#define MAX_NESTING 64

struct CalorBlockCache {
  const CalorProfile *profile;
  CalorBlockKind kind;
  GHashTable *by_file; /* CalorSourceFile to GArray, or to NULL when it has no text */
};

typedef struct {
  const char *at;
  guint32 line;
} Cursor;

/* The blocks that have begun and not ended. */
typedef struct {
  GArray *blocks;
  guint depth;
  guint32 indexes[MAX_NESTING];
  guint64 ends[MAX_NESTING]; /* an offset in C; in Fortran the label of the last line, or 0 */
} Nest;

static void open_block(Nest *nest, CalorSourceBlock block, guint64 end)
{
  if (nest->depth == MAX_NESTING)
    return;
  block.parent = nest->depth > 0 ? nest->indexes[nest->depth - 1] + 1 : 0;
  nest->indexes[nest->depth] = nest->blocks->len;
  nest->ends[nest->depth++] = end;
  g_array_append_val(nest->blocks, block);
}

static void close_block(Nest *nest, guint32 last)
{
  if (nest->depth > 0)
    g_array_index(nest->blocks, CalorSourceBlock, nest->indexes[--nest->depth]).last = last;
}

static GRegex *compile(const char *pattern)
{
  return g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
}

static void advance(Cursor *cursor, const char *to)
{
  for (; cursor->at < to && *cursor->at != '\0'; cursor->at++)
    cursor->line += *cursor->at == '\n';
}

static const char *past(const char *text, const char *end)
{
  const char *found = strstr(text, end);
  return found != NULL ? found + strlen(end) : text + strlen(text);
}

static const char *find_unescaped(const char *text, char end)
{
  while (*text != '\0' && *text != end && *text != '\n')
    text += text[0] == '\\' && text[1] != '\0' ? 2 : 1;
  return text;
}

static gboolean is_word(char c)
{
  return g_ascii_isalnum(c) || c == '_';
}

static const char *token_end(const char *at)
{
  if (*at == '#')
    return find_unescaped(at, '\n');
  if (*at == '"' || *at == '\'') {
    const char *quote = find_unescaped(at + 1, *at);
    return quote + (*quote == *at);
  }
  if (at[0] == 'R' && at[1] == '"') {
    g_autofree char *end = g_strdup_printf(")%.*s\"", (int)MIN(strcspn(at + 2, "("), 16), at + 2);
    return past(at, end);
  }
  const char *end = at + 1;
  while (is_word(*at) && (is_word(*end) || (g_ascii_isdigit(*at) && *end == '\'')))
    end++;
  return end;
}

/* Returns the next token of C or C++, which ends at the cursor. A directive is one token. */
static const char *take_token(Cursor *cursor)
{
  for (const char *at; *(at = cursor->at) != '\0';) {
    if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
      advance(cursor, at[1] == '/' ? find_unescaped(at, '\n') : past(at + 2, "*/"));
    } else if (g_ascii_isspace(*at)) {
      advance(cursor, at + 1);
    } else {
      advance(cursor, token_end(at));
      return at;
    }
  }
  return cursor->at;
}

static gboolean is_token(const char *token, const Cursor *cursor, const char *word)
{
  return (gsize)(cursor->at - token) == strlen(word) && memcmp(token, word, strlen(word)) == 0;
}

static gboolean take_word(Cursor *cursor, const char *word)
{
  Cursor next = *cursor;
  const char *token = take_token(&next);
  if (!is_token(token, &next, word))
    return FALSE;
  *cursor = next;
  return TRUE;
}

/* Up to and with the first `end` that is outside all brackets. */
static void skip_to(Cursor *cursor, char end)
{
  int depth = 0;
  for (char c; (c = *take_token(cursor)) != '\0';) {
    depth += (c == '(' || c == '{') - (c == ')' || c == '}');
    if (depth < 0 || (depth == 0 && c == end))
      return;
  }
}

static void skip_statement(Cursor *cursor, guint nesting)
{
  Cursor next = *cursor;
  char first = *take_token(&next);
  while (first == '#') {
    *cursor = next;
    first = *take_token(&next);
  }
  if (first == '{' || nesting > MAX_NESTING) {
    skip_to(cursor, '}');
  } else if (take_word(cursor, "if")) {
    skip_to(cursor, ')');
    skip_statement(cursor, nesting + 1);
    if (take_word(cursor, "else"))
      skip_statement(cursor, nesting + 1);
  } else if (take_word(cursor, "for") || take_word(cursor, "while")
             || take_word(cursor, "switch")) {
    skip_to(cursor, ')');
    skip_statement(cursor, nesting + 1);
  } else if (take_word(cursor, "try")) {
    do
      skip_to(cursor, '}');
    while (take_word(cursor, "catch"));
  } else {
    if (take_word(cursor, "do"))
      skip_statement(cursor, nesting + 1);
    skip_to(cursor, ';');
  }
}

static gboolean is_directive(const GRegex *pattern, const char *token, const Cursor *cursor)
{
  g_autofree char *text = *token == '#' ? g_strndup(token, cursor->at - token) : NULL;
  return text != NULL && g_regex_match(pattern, g_strdelimit(text, "\\\n\t", ' '), 0, NULL);
}

/* Without a parenthesis it is some other language, whose blocks would be misread. */
static gboolean is_loop_word(const char *token, const Cursor *cursor)
{
  Cursor next = *cursor;
  if (is_token(token, cursor, "for") || is_token(token, cursor, "while"))
    return take_word(&next, "(");
  return is_token(token, cursor, "do");
}

static void scan_c(Nest *nest, const char *text, CalorBlockKind kind)
{
  g_autoptr(GRegex) pattern =
      compile(kind == CALOR_BLOCK_LOOP ? PRAGMA LOOP_DIRECTIVE : PRAGMA MASTER "\\b");
  Cursor cursor = { text, 1 };
  guint32 directive_line = 0;
  for (Cursor before = cursor; *before.at != '\0'; before = cursor) {
    const char *token = take_token(&cursor);
    while (nest->depth > 0 && nest->ends[nest->depth - 1] <= (guint64)(token - text))
      nest->depth--;
    gboolean is_wanted = is_directive(pattern, token, &cursor);
    if (nest->depth < MAX_NESTING
        && (kind == CALOR_BLOCK_LOOP ? is_loop_word(token, &cursor) : is_wanted)) {
      Cursor end = before;
      skip_statement(&end, 0);
      guint32 line = cursor.line + (kind == CALOR_BLOCK_MASTER);
      guint32 first = directive_line != 0 ? directive_line : line;
      open_block(nest, (CalorSourceBlock){ first, end.line, line }, end.at - text);
    }
    advance(&before, token);
    directive_line = is_wanted && kind == CALOR_BLOCK_LOOP ? before.line : 0;
  }
}

static void scan_fortran_masters(Nest *nest, char **lines)
{
  g_autoptr(GRegex) start = compile(SENTINEL MASTER);
  g_autoptr(GRegex) end = compile(SENTINEL "end *" MASTER);
  for (guint32 i = 0; lines[i] != NULL; i++) {
    if (g_regex_match(start, lines[i], 0, NULL))
      open_block(nest, (CalorSourceBlock){ i + 2, 0, i + 2 }, 0);
    else if (g_regex_match(end, lines[i], 0, NULL))
      close_block(nest, i);
  }
}

static void scan_fortran_loops(Nest *nest, char **lines)
{
  g_autoptr(GRegex) directive = compile(SENTINEL LOOP_DIRECTIVE);
  g_autoptr(GRegex) start = compile("^[ 0-9]*(?:\\w+ *: *)?do(?![a-z_]| *[=(]) *(\\d*)");
  g_autoptr(GRegex) end = compile("(^[ 0-9]*|; *)end *do\\b");
  guint32 directive_line = 0;
  for (guint32 i = 0; lines[i] != NULL; i++) {
    g_autoptr(GMatchInfo) match = NULL;
    guint64 label = g_ascii_strtoull(lines[i], NULL, 10);
    guint depth = nest->depth;
    while (label != 0 && nest->depth > 0 && nest->ends[nest->depth - 1] == label)
      close_block(nest, i + 1);
    if (g_regex_match(directive, lines[i], 0, NULL)) {
      directive_line = i + 1;
    } else if (g_regex_match(start, lines[i], 0, &match)) {
      g_autofree char *last_label = g_match_info_fetch(match, 1);
      open_block(nest, (CalorSourceBlock){ directive_line != 0 ? directive_line : i + 1, 0, i + 1 },
                 g_ascii_strtoull(last_label, NULL, 10));
      directive_line = 0;
    }
    if (nest->depth >= depth && g_regex_match(end, lines[i], 0, NULL))
      close_block(nest, i + 1);
  }
}

GArray *calor_source_blocks_scan(const char *file_name, const char *text, CalorBlockKind kind)
{
  Nest nest = { g_array_new(FALSE, FALSE, sizeof(CalorSourceBlock)) };
  g_autoptr(GRegex) fortran = compile("\\.(f|for|ftn|fpp|f\\d\\d)$");
  if (!g_regex_match(fortran, file_name, 0, NULL)) {
    scan_c(&nest, text, kind);
    return nest.blocks;
  }
  g_autofree char *plain = g_strdelimit(g_strdup(text), "\t&", ' ');
  g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);
  if (kind == CALOR_BLOCK_LOOP)
    scan_fortran_loops(&nest, lines);
  else
    scan_fortran_masters(&nest, lines);
  return nest.blocks;
}

const CalorSourceBlock *calor_source_blocks_find(GArray *blocks, guint32 number)
{
  const CalorSourceBlock *all = (const CalorSourceBlock *)blocks->data;
  guint32 n_begun = CALOR_BISECT(i, blocks->len, all[i].first <= number);
  while (n_begun != 0 && all[n_begun - 1].last < number)
    n_begun = all[n_begun - 1].parent;
  return n_begun != 0 ? &all[n_begun - 1] : NULL;
}

static void blocks_free(gpointer blocks)
{
  if (blocks != NULL)
    g_array_unref(blocks);
}

CalorBlockCache *calor_block_cache_new(const CalorProfile *profile, CalorBlockKind kind)
{
  CalorBlockCache *cache = g_new(CalorBlockCache, 1);
  *cache = (CalorBlockCache){ profile, kind, g_hash_table_new_full(NULL, NULL, NULL, blocks_free) };
  return cache;
}

void calor_block_cache_free(CalorBlockCache *cache)
{
  g_hash_table_unref(cache->by_file);
  g_free(cache);
}

GArray *calor_block_cache_get(CalorBlockCache *cache, guint32 file, guint result)
{
  const CalorSourceFile *version = calor_file_version(cache->profile, file, result);
  GArray *blocks = NULL;
  if (version != NULL
      && !g_hash_table_lookup_extended(cache->by_file, version, NULL, (gpointer *)&blocks)) {
    g_autofree char *text = calor_stored_text(cache->profile, version, NULL);
    blocks = text != NULL ? calor_source_blocks_scan(version->name, text, cache->kind) : NULL;
    g_hash_table_insert(cache->by_file, (gpointer)version, blocks);
  }
  return blocks;
}
