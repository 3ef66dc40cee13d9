#include "source-store.h"
#include "suppression.h"

#include <glib/gi18n-lib.h>

#define PUNCTUATION "={},;"
#define BLANKS " \t\r\n\f\v"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define ALL_TYPES ((1U << CALOR_N_PROBLEM_TYPES) - 1)

enum {
  TOKEN_END = 0,
  TOKEN_WORD = 'w', /* any other is its character */
};

enum {
  MAX_SHOWN_LENGTH = 40
};

const char *const calor_frame_test_names[CALOR_N_FRAME_TESTS] = {
  [CALOR_FRAME_MODULE] = "mod",  [CALOR_FRAME_FUNCTION] = "func",
  [CALOR_FRAME_FILE] = "src",    [CALOR_FRAME_CODE] = "code",
  [CALOR_FRAME_LINE] = "line",   [CALOR_FRAME_FUNCTION_LINE] = "func_line",
  [CALOR_FRAME_ORDINAL] = "nth",
};

const char *const calor_suppression_type_names[CALOR_N_PROBLEM_TYPES] = {
  [CALOR_PROBLEM_RACE] = "datarace",
  [CALOR_PROBLEM_DEADLOCK] = "deadlock",
  [CALOR_PROBLEM_LOCK_ORDER] = "lock_hierarchy_violation",
  [CALOR_PROBLEM_MISUSE] = "api_misuse",
};

typedef struct {
  CalorSuppressionFile *file;
  const char *at, *token_start, *previous_end;
  guint line;
  char token;
  const char *text; /* of the token */
  GError **error;
} Parser;

static void skip_blanks(Parser *parser)
{
  for (;;) {
    if (*parser->at == '#' || g_str_has_prefix(parser->at, "//"))
      parser->at += strcspn(parser->at, "\r\n");
    if (!*parser->at || !strchr(BLANKS, *parser->at))
      return;
    parser->line += parser->at[0] == '\n' || (parser->at[0] == '\r' && parser->at[1] != '\n');
    parser->at++;
  }
}

/* A quote that its line does not close is a token of its own, which nothing accepts. */
static void read_quoted(Parser *parser)
{
  const char *end = parser->at + 1;

  while (*end && !strchr("\"\r\n", *end))
    end += end[0] == '\\' && end[1] && !strchr("\r\n", end[1]) ? 2 : 1;
  if (*end != '"') {
    parser->token = *parser->at++;
    parser->text = "\"";
    return;
  }

  g_autofree char *escaped = g_strndup(parser->at + 1, end - parser->at - 1);
  g_autofree char *bytes = g_strcompress(escaped);
  g_autofree char *text = g_utf8_make_valid(bytes, -1);
  parser->text = g_string_chunk_insert(parser->file->texts, text);
  parser->at = end + 1;
}

static void advance(Parser *parser)
{
  parser->previous_end = parser->at;
  skip_blanks(parser);
  parser->token_start = parser->at;
  parser->token = strchr(PUNCTUATION, *parser->at) ? *parser->at : TOKEN_WORD;
  if (*parser->at == '"') {
    read_quoted(parser);
    return;
  }

  gsize size = parser->token == TOKEN_WORD ? strcspn(parser->at, PUNCTUATION BLANKS "\"")
                                           : parser->token != TOKEN_END;
  parser->text = g_string_chunk_insert_len(parser->file->texts, parser->at, (gssize)size);
  parser->at += size;
}

static char *shown_text(const Parser *parser)
{
  return g_utf8_substring(parser->text, 0, MIN(g_utf8_strlen(parser->text, -1), MAX_SHOWN_LENGTH));
}

static gboolean fail(const Parser *parser, const char *expected)
{
  g_autofree char *shown = shown_text(parser);
  g_autofree char *found = parser->token == TOKEN_END ? g_strdup(_("the end of the file"))
                                                      : g_strdup_printf("'%s'", shown);

  g_set_error(parser->error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
              _("%s, line %u: expected %s, and found %s"), parser->file->path, parser->line,
              expected, found);
  return FALSE;
}

static gboolean accept(Parser *parser, char token)
{
  if (parser->token != token)
    return FALSE;
  advance(parser);
  return TRUE;
}

static gboolean accept_word(Parser *parser, const char *word)
{
  return parser->token == TOKEN_WORD && g_ascii_strcasecmp(parser->text, word) == 0
         && accept(parser, TOKEN_WORD);
}

static gboolean expect(Parser *parser, char token)
{
  return accept(parser, token) || fail(parser, (char[]){ '\'', token, '\'', '\0' });
}

static gboolean read_value(Parser *parser, const char **value, gboolean is_number)
{
  if (!expect(parser, '='))
    return FALSE;
  if (is_number && !g_ascii_string_to_unsigned(parser->text, 10, 0, G_MAXUINT32, NULL, NULL))
    return fail(parser, _("a whole number"));
  *value = parser->text;
  return accept(parser, TOKEN_WORD) || fail(parser, _("a name, or a text between quotes"));
}

static gboolean read_frame(Parser *parser, CalorFramePattern *frame)
{
  frame->is_gap = accept_word(parser, "...");
  for (gboolean has_more = !frame->is_gap; has_more; has_more = accept(parser, ',')) {
    CalorFrameTest test = 0;

    while (test < CALOR_N_FRAME_TESTS && !accept_word(parser, calor_frame_test_names[test]))
      test++;
    if (test == CALOR_N_FRAME_TESTS)
      return fail(parser, _("mod, func, src, code, nth, line, func_line or ..."));
    if (!read_value(parser, &frame->values[test], test >= CALOR_FRAME_LINE))
      return FALSE;
  }
  return parser->token == '}' || expect(parser, ';');
}

static gboolean read_stack(Parser *parser, CalorSuppression *rule)
{
  CalorStackPattern stack = { accept_word(parser, "allocation"),
                              g_array_new(FALSE, FALSE, sizeof(CalorFramePattern)) };
  gboolean says_something = FALSE;

  g_array_append_val(rule->stacks, stack);
  /* Inspector's rules on memory have these, and no threading error has. */
  if (accept_word(parser, "deallocation")) {
    rule->types = 0;
    stack.is_allocation = TRUE;
  }
  if ((stack.is_allocation && !expect(parser, '=')) || !expect(parser, '{'))
    return FALSE;
  while (!says_something || !accept(parser, '}')) {
    CalorFramePattern frame = { 0 };

    if (!read_frame(parser, &frame))
      return FALSE;
    says_something |= !frame.is_gap;
    g_array_append_val(stack.frames, frame);
  }
  accept(parser, ';');
  return TRUE;
}

static gboolean read_stacks(Parser *parser, CalorSuppression *rule)
{
  if (!expect(parser, '=') || !expect(parser, '{'))
    return FALSE;
  while (!accept(parser, '}')) {
    if (!read_stack(parser, rule))
      return FALSE;
  }
  return TRUE;
}

static guint read_type(Parser *parser)
{
  for (guint type = 0; type < CALOR_N_PROBLEM_TYPES; type++) {
    if (accept_word(parser, calor_suppression_type_names[type]))
      return 1U << type;
  }

  g_autofree char *shown = shown_text(parser);
  if (parser->file->warnings->len == 0)
    g_ptr_array_add(parser->file->warnings,
                    g_strdup_printf(_("%s, line %u: no problem has the type '%s'. The types are "
                                      "datarace, deadlock, lock_hierarchy_violation and "
                                      "api_misuse."),
                                    parser->file->path, parser->line, shown));
  advance(parser);
  return 0;
}

static gboolean read_types(Parser *parser, CalorSuppression *rule)
{
  if (!expect(parser, '=') || !expect(parser, '{'))
    return FALSE;
  rule->types = 0;
  do {
    if (parser->token != TOKEN_WORD)
      return fail(parser, _("a type, such as datarace"));
    rule->types |= read_type(parser);
    accept(parser, ',');
  } while (!accept(parser, '}'));
  return TRUE;
}

static gboolean read_field(Parser *parser, CalorSuppression *rule)
{
  if (accept_word(parser, "Name"))
    return read_value(parser, &rule->name, FALSE);
  if (accept_word(parser, "Variable"))
    return read_value(parser, &rule->variable, FALSE);
  if (accept_word(parser, "Message"))
    return read_value(parser, &rule->message, FALSE);
  if (accept_word(parser, "Type"))
    return read_types(parser, rule);
  if (accept_word(parser, "Stacks"))
    return read_stacks(parser, rule);
  return fail(parser, _("Name, Type, Variable, Message or Stacks"));
}

static void stack_clear(gpointer stack)
{
  g_array_unref(((CalorStackPattern *)stack)->frames);
}

static gboolean is_boundless(const CalorSuppression *rule)
{
  return rule->types == ALL_TYPES && !rule->variable && !rule->message && !rule->stacks->len;
}

static gboolean read_rule(Parser *parser)
{
  CalorSuppressionFile *file = parser->file;
  CalorSuppression *rule = g_new(CalorSuppression, 1);

  *rule = (CalorSuppression){
    file->path,         "",
    parser->line,       parser->token_start - file->text,
    .types = ALL_TYPES, .stacks = g_array_new(FALSE, FALSE, sizeof(CalorStackPattern))
  };
  g_array_set_clear_func(rule->stacks, stack_clear);
  g_ptr_array_add(file->rules, rule);
  if (!accept_word(parser, "Suppression"))
    return fail(parser, _("a rule, which starts with 'Suppression = {'"));
  if (!expect(parser, '=') || !expect(parser, '{'))
    return FALSE;
  while (parser->token != '}') {
    if (!read_field(parser, rule))
      return FALSE;
    accept(parser, ';');
  }
  if (is_boundless(rule))
    return fail(parser, _("a Type, a Variable or Stacks, as this rule would hide every problem"));
  advance(parser);
  accept(parser, ';');
  rule->end = parser->previous_end - file->text;
  return TRUE;
}

static void rule_free(gpointer rule)
{
  g_array_unref(((CalorSuppression *)rule)->stacks);
  g_free(rule);
}

CalorSuppressionFile *calor_suppression_file_read(const char *path, GError **error)
{
  g_autoptr(GBytes) bytes = calor_source_read_file(path, error);
  gsize size = 0;

  if (!bytes)
    return NULL;

  const char *data = g_bytes_get_data(bytes, &size) ?: "";
  if (!g_utf8_validate_len(data, size, NULL)) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                _("%s is no text in UTF-8; save it in that encoding"), path);
    return NULL;
  }

  g_autoptr(CalorSuppressionFile) file = g_new(CalorSuppressionFile, 1);
  *file =
      (CalorSuppressionFile){ g_strdup(path), g_strndup(data, size),
                              g_ptr_array_new_with_free_func(rule_free),
                              g_ptr_array_new_with_free_func(g_free), g_string_chunk_new(1024) };
  Parser parser = { file, file->text, .line = 1, .error = error };
  parser.at += g_str_has_prefix(parser.at, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
  for (advance(&parser); parser.token != TOKEN_END;) {
    if (!read_rule(&parser))
      return NULL;
  }
  return g_steal_pointer(&file);
}

void calor_suppression_file_free(CalorSuppressionFile *file)
{
  g_free(file->path);
  g_free(file->text);
  g_ptr_array_unref(file->rules);
  g_ptr_array_unref(file->warnings);
  g_string_chunk_free(file->texts);
  g_free(file);
}
