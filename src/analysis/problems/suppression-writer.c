/* Marks: rules that cover one problem, and name its lines by their code and not by their numbers.
 */
#include "problem-private.h"
#include "problem-text.h"
#include "suppression.h"

#include <glib/gi18n-lib.h>

#define HEADING "# What Calor's check for threading errors is not to report.\n"
/* Each thread of a long cycle mostly waits at the same few lines. */
#define MAX_STACKS 16

char *calor_suppression_path_beside(const CalorProfile *profile, guint result)
{
  g_autofree char *path = g_canonicalize_filename(profile->sides[result].info.path, NULL);
  g_autofree char *folder = g_path_get_dirname(path);

  return g_build_filename(folder, CALOR_PROJECT_SUPPRESSIONS, NULL);
}

gboolean calor_suppression_is_mark(const CalorSuppression *rule)
{
  return g_regex_match_simple("^P[0-9a-f]{6}: ", rule->name, G_REGEX_RAW, 0);
}

static void append_quoted(GString *text, const char *value)
{
  g_string_append_c(text, '"');
  for (const guchar *at = (const guchar *)value; *at; at++) {
    if (*at < ' ')
      g_string_append_printf(text, "\\%03o", *at);
    else
      g_string_append_printf(text, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
  }
  g_string_append_c(text, '"');
}

static void append_test(GString *frame, CalorFrameTest test, const char *value)
{
  g_string_append_printf(frame, "%s%s=", frame->len ? ", " : "", calor_frame_test_names[test]);
  append_quoted(frame, value);
}

static void append_number(GString *frame, CalorFrameTest test, guint number)
{
  g_string_append_printf(frame, ", %s=%u", calor_frame_test_names[test], number);
}

static char *describe_site(const CalorProblemFrame *site)
{
  GString *frame = g_string_new(NULL);
  g_autofree char *stem = calor_function_stem(site->function);
  g_autofree char *function = g_strconcat(stem, site->function[strlen(stem)] ? "*" : "", NULL);
  g_autofree char *code = g_strchomp(g_strdup(calor_frame_code(site)));
  guint ordinal = calor_frame_code_ordinal(site);

  append_test(frame, CALOR_FRAME_FUNCTION, function);
  if (site->source)
    append_test(frame, CALOR_FRAME_FILE, site->file);
  else
    append_test(frame, CALOR_FRAME_MODULE, site->module);
  if (ordinal > 0)
    append_test(frame, CALOR_FRAME_CODE, code);
  if (ordinal > 1)
    append_number(frame, CALOR_FRAME_ORDINAL, ordinal);
  if (ordinal == 0 && site->source)
    append_number(frame, site->function_line ? CALOR_FRAME_FUNCTION_LINE : CALOR_FRAME_LINE,
                  site->line - site->function_line);
  return g_string_free(frame, FALSE);
}

static void append_field(GString *text, const char *name, const char *value)
{
  g_string_append_printf(text, "  %s = ", name);
  append_quoted(text, value);
  g_string_append(text, ";\n");
}

/* A line that races with itself is written twice, or its races with other lines would go too. */
static void append_stacks(GString *text, const CalorProblem *problem)
{
  g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

  g_string_append(text, "  Stacks = {\n");
  for (guint i = 0; i < MIN(problem->parts->len, MAX_STACKS); i++) {
    char *frame = describe_site(calor_location_site(problem->parts->pdata[i]));

    if (g_hash_table_add(written, frame) || problem->type == CALOR_PROBLEM_RACE)
      g_string_append_printf(text, "    { %s; }\n", frame);
  }
  g_string_append(text, "  }\n");
}

static void append_mark(GString *text, const CalorProblem *problem)
{
  const CalorProblemFrame *site = calor_location_site(problem->parts->pdata[0]);
  g_autofree char *title = calor_problem_title(problem);
  g_autofree char *name = g_strdup_printf("%s: %s", problem->id, title);
  g_autofree char *pattern = calor_subject_pattern(problem->subject);

  g_string_append(text, "\nSuppression = {\n");
  append_field(text, "Name", name);
  g_string_append_printf(text, "  Type = { %s }\n", calor_suppression_type_names[problem->type]);
  if (problem->type == CALOR_PROBLEM_MISUSE)
    append_field(text, "Message", problem->message);
  else if (*pattern && (!site->source || calor_problem_type_is_of_locks(problem->type)))
    append_field(text, "Variable", pattern);
  append_stacks(text, problem);
  g_string_append(text, "}\n");
}

/* Through a link, as a project's file may be one to the source tree's. */
static gboolean save(const char *path, const GString *text, GError **error)
{
  g_autoptr(GFile) file = g_file_new_for_path(path);

  return g_file_replace_contents(file, text->str, text->len, NULL, FALSE, G_FILE_CREATE_NONE, NULL,
                                 NULL, error);
}

/* A link can come with somebody's results, and lead to a file that a shell will read. */
static gboolean check_link(const char *path, const CalorSuppressionFile *file, GError **error)
{
  if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK)
      || (file && (file->rules->len > 0 || g_str_has_prefix(file->text, HEADING))))
    return TRUE;
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
              _("%s is a link to no file of suppressions; remove it, or write the first rule into "
                "the file that it leads to"),
              path);
  return FALSE;
}

gboolean calor_suppression_file_mark(const char *path, const GPtrArray *problems, guint *n_marked,
                                     GError **error)
{
  g_autoptr(CalorSuppressionFile) file = NULL;

  if (g_file_test(path, G_FILE_TEST_EXISTS) && !(file = calor_suppression_file_read(path, error)))
    return FALSE;
  if (!check_link(path, file, error))
    return FALSE;

  g_autoptr(GString) text = g_string_new(file ? file->text : HEADING);
  if (text->len > 0 && text->str[text->len - 1] != '\n')
    g_string_append_c(text, '\n');
  *n_marked = 0;
  for (guint i = 0; i < problems->len; i++) {
    if (file && calor_suppression_file_match(file, problems->pdata[i]))
      continue;
    append_mark(text, problems->pdata[i]);
    ++*n_marked;
  }
  return (file && *n_marked == 0) || save(path, text, error);
}

gboolean calor_suppression_file_unmark(const char *path, const CalorProblem *problem,
                                       GError **error)
{
  g_autoptr(CalorSuppressionFile) file = calor_suppression_file_read(path, error);

  if (!file)
    return FALSE;

  g_autoptr(GString) text = g_string_new(file->text);
  for (guint i = file->rules->len; i-- > 0;) {
    const CalorSuppression *rule = file->rules->pdata[i];
    gsize start = rule->start, end = rule->end;

    if (!calor_suppression_is_mark(rule) || !calor_suppression_covers(rule, problem))
      continue;
    start -= start > 1 && text->str[start - 1] == '\n' && text->str[start - 2] == '\n';
    end += text->str[end] == '\n';
    g_string_erase(text, (gssize)start, (gssize)(end - start));
  }
  return save(path, text, error);
}
