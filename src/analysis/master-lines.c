#include "master-lines.h"

#include "line-map.h"
#include "listing-source.h"

/* With taskloop, other threads run the block. */
#define MASTER "(parallel *)?(master|masked)(?! *taskloop)"
#define MAX_NESTING 64

struct CalorMasterLines {
  const CalorProfile *profile;
  GHashTable *by_file; /* CalorSourceFile to GByteArray, or to NULL when it has no text */
};

typedef struct {
  const char *at;
  guint32 line;
} Cursor;

static void mark(GByteArray *marks, guint32 first, guint32 last)
{
  for (guint32 line = marks->len; line <= last; line++)
    g_byte_array_append(marks, &(guint8){ line >= first }, 1);
}

static gboolean matches(const char *pattern, const char *text)
{
  return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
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
  if (*at == '"' || *at == '\'')
    return find_unescaped(at + 1, *at) + 1;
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

static gboolean take_word(Cursor *cursor, const char *word)
{
  Cursor next = *cursor;
  const char *token = take_token(&next);
  if ((gsize)(next.at - token) != strlen(word) || strncmp(token, word, strlen(word)) != 0)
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

static gboolean is_master_directive(const char *token, const Cursor *cursor)
{
  g_autofree char *directive = g_strdelimit(g_strndup(token, cursor->at - token), "\\\n\t", ' ');
  return strstr(directive, "omp") != NULL && matches("^# *pragma +omp +" MASTER "\\b", directive);
}

static void scan_c(GByteArray *marks, const char *text)
{
  Cursor cursor = { text, 1 };
  for (const char *token; *(token = take_token(&cursor)) != '\0';) {
    if (*token != '#' || !is_master_directive(token, &cursor))
      continue;
    guint32 first = cursor.line + 1;
    skip_statement(&cursor, 0);
    mark(marks, first, cursor.line);
  }
}

/* Free form has !$omp after any blanks; fixed form also c$omp and *$omp in the first column. */
static void scan_fortran(GByteArray *marks, const char *text)
{
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  guint32 first = 0;
  guint depth = 0;
  for (guint32 i = 0; lines[i] != NULL; i++) {
    if (strchr(g_strdelimit(lines[i], "\t&", ' '), '$') == NULL)
      continue;
    if (matches("^( *!|[c*])\\$omp[ 0]+" MASTER, lines[i]) && depth++ == 0)
      first = i + 2;
    if (depth > 0 && matches("^( *!|[c*])\\$omp[ 0]+end *" MASTER, lines[i]) && --depth == 0)
      mark(marks, first, i);
  }
}

GByteArray *calor_master_lines_scan(const char *file_name, const char *text)
{
  GByteArray *marks = g_byte_array_new();
  if (strcasestr(text, "master") == NULL && strcasestr(text, "masked") == NULL)
    return marks;
  if (matches("\\.(f|for|ftn|fpp|f\\d\\d)$", file_name))
    scan_fortran(marks, text);
  else
    scan_c(marks, text);
  return marks;
}

static void marks_free(gpointer marks)
{
  if (marks != NULL)
    g_byte_array_unref(marks);
}

CalorMasterLines *calor_master_lines_new(const CalorProfile *profile)
{
  CalorMasterLines *lines = g_new(CalorMasterLines, 1);
  *lines = (CalorMasterLines){ profile, g_hash_table_new_full(NULL, NULL, NULL, marks_free) };
  return lines;
}

void calor_master_lines_free(CalorMasterLines *lines)
{
  g_hash_table_unref(lines->by_file);
  g_free(lines);
}

CalorMasterAnswer calor_master_lines_find(CalorMasterLines *lines, guint32 line, guint result)
{
  const CalorProfile *profile = lines->profile;
  const CalorSourceFile *file =
      calor_file_version(profile, calor_profile_line_file(profile, line), result);
  GByteArray *marks = NULL;
  if (file != NULL
      && !g_hash_table_lookup_extended(lines->by_file, file, NULL, (gpointer *)&marks)) {
    g_autofree char *text = calor_stored_text(profile, file, NULL);
    marks = text != NULL ? calor_master_lines_scan(file->name, text) : NULL;
    g_hash_table_insert(lines->by_file, (gpointer)file, marks);
  }
  if (marks == NULL)
    return CALOR_MASTER_UNKNOWN;
  guint32 number = calor_profile_line_number(profile, line, result);
  return number < marks->len && marks->data[number] ? CALOR_MASTER_INSIDE : CALOR_MASTER_OUTSIDE;
}
