/* What makes a problem the same one after an edit and a rebuild. */
#include "problem-private.h"
#include "problem-text.h"

/* A function with no known start is searched this far back. */
#define MAX_FUNCTION_LINES 10000

char *calor_function_stem(const char *name)
{
  return g_strndup(name, strcspn(name, "<{"));
}

char *calor_code_essence(const char *line)
{
  GString *essence = g_string_new(NULL);

  for (const char *at = line; *at; at++) {
    if (essence->len > 0 && at[0] == '/' && (at[1] == '/' || at[1] == '*'))
      break;
    if (!g_ascii_isspace(*at))
      g_string_append_c(essence, *at);
  }
  return g_string_free(essence, FALSE);
}

guint calor_frame_code_ordinal(const CalorProblemFrame *frame)
{
  const char *code = calor_frame_code(frame);
  guint ordinal = 0;

  if (!*code)
    return 0;

  g_autofree char *essence = calor_code_essence(code);
  for (guint32 line = frame->line;
       line >= MAX(frame->function_line, 1) && frame->line - line < MAX_FUNCTION_LINES; line--) {
    g_autofree char *other = calor_code_essence(frame->source->lines[line - 1]);

    ordinal += g_str_equal(essence, other);
  }
  return ordinal;
}

/* Folders are left out, since another checkout holds the same program. */
static char *describe_place(const CalorProblemFrame *frame, CalorProblemKey key)
{
  if (key == CALOR_KEY_LINES)
    return g_strdup_printf("%u", frame->line_id);

  g_autofree char *stem = calor_function_stem(frame->function);
  if (key == CALOR_KEY_FUNCTIONS)
    return g_strdup_printf("%s:%s", frame->file, stem);

  g_autofree char *essence = calor_code_essence(calor_frame_code(frame));
  return g_strdup_printf("%s:%s:%s:%u", frame->file, stem, essence,
                         calor_frame_code_ordinal(frame) ?: frame->line - frame->function_line);
}

static int compare_texts(gconstpointer a, gconstpointer b)
{
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

char *calor_texts_join_sorted(GPtrArray *texts, const char *separator)
{
  GString *joined = g_string_new(NULL);

  g_ptr_array_sort(texts, compare_texts);
  for (guint i = 0; i < texts->len; i++) {
    if (i == 0 || !g_str_equal(texts->pdata[i], texts->pdata[i - 1]))
      g_string_append_printf(joined, "%s%s", i > 0 ? separator : "", (const char *)texts->pdata[i]);
  }
  return g_string_free(joined, FALSE);
}

char *calor_subject_pattern(const char *subject)
{
  g_auto(GStrv) names = g_strsplit(subject, ", ", -1);
  GString *pattern = g_string_new(NULL);

  for (guint i = 0; names[i]; i++) {
    char *cut = strpbrk(names[i], "[+");

    if (cut)
      memcpy(cut, "*", sizeof "*");
    if (i == 0 || !g_str_equal(names[i], names[i - 1]))
      g_string_append_printf(pattern, "%s%s", i > 0 ? ", " : "", names[i]);
  }
  return g_string_free(pattern, FALSE);
}

char *calor_problem_key_join(CalorProblemType type, const char *detail, GPtrArray *places)
{
  g_autofree char *joined = calor_texts_join_sorted(places, "\n");

  return g_strdup_printf("%d %s\n%s", type, detail, joined);
}

char *calor_problem_key(const CalorProblem *problem, CalorProblemKey key)
{
  g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
  gboolean needs_subject =
      key == CALOR_KEY_FUNCTIONS || calor_problem_type_is_of_locks(problem->type);

  for (guint i = 0; i < problem->parts->len; i++) {
    const CalorProblemFrame *site = calor_location_site(problem->parts->pdata[i]);

    needs_subject |= site->line_id != 0 && site->line == 0;
    g_ptr_array_add(places, describe_place(site, key));
  }

  g_autofree char *subject = calor_subject_pattern(needs_subject ? problem->subject : "");
  return calor_problem_key_join(
      problem->type, problem->type == CALOR_PROBLEM_MISUSE ? problem->message : subject, places);
}

void calor_problems_identify(GPtrArray *problems)
{
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) n_uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < problems->len; i++) {
    CalorProblem *problem = problems->pdata[i];
    char *key = calor_problem_key(problem, CALOR_KEY_CODE);
    guint attempt = GPOINTER_TO_UINT(g_hash_table_lookup(n_uses, key));

    do {
      g_autofree char *salted = g_strdup_printf("%u %s", attempt++, key);
      g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, salted, -1);

      g_snprintf(problem->id, sizeof problem->id, "P%.6s", digest);
    } while (g_hash_table_contains(taken, problem->id));
    g_hash_table_add(taken, problem->id);
    g_hash_table_insert(n_uses, key, GUINT_TO_POINTER(attempt));
  }
}
