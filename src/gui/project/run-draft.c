#include "run-draft.h"

#include "shell-words.h"

#include <glib/gi18n.h>
#include <unistd.h>

void calor_draft_note(GHashTable *notes, const char *key, const char *format, ...)
{
  va_list values;

  va_start(values, format);
  g_hash_table_insert(notes, g_strdup(key), g_strdup_vprintf(format, values));
  va_end(values);
}

char *calor_draft_text(const CalorDraft *draft, const char *key)
{
  return g_strstrip(g_strdup(calor_run_config_get(draft->config, key)));
}

GStrv calor_draft_words(CalorDraft *draft, const char *key)
{
  g_autoptr(GError) error = NULL;
  GStrv words = calor_words_split(calor_run_config_get(draft->config, key), &error);

  if (!words)
    calor_draft_note(draft->command->problems, key, "%s", error->message);
  return words ? words : g_new0(char *, 1);
}

char *calor_draft_value(CalorDraft *draft, const char *key, const CalorKnob *knob)
{
  g_autofree char *text = calor_draft_text(draft, key);
  g_autoptr(GError) error = NULL;
  g_autofree char *value = *text ? calor_knob_parse(knob, text, &error) : NULL;

  if (error)
    calor_draft_note(draft->command->problems, key, "%s", error->message);
  return g_strcmp0(value, knob->default_value) != 0 ? g_steal_pointer(&value) : NULL;
}

char *calor_draft_folder(CalorDraft *draft, const char *key, const char *text)
{
  if (draft->is_remote)
    return calor_draft_host_path(draft, text, NULL);

  char *path = calor_path_expand(text, NULL);
  if (!g_file_test(path, G_FILE_TEST_IS_DIR))
    calor_draft_note(draft->command->problems, key, _("There is no folder %s."), path);
  else if (access(path, X_OK) != 0)
    calor_draft_note(draft->command->problems, key, _("You may not enter the folder %s."), path);
  return path;
}

char *calor_draft_host_path(const CalorDraft *draft, const char *text, const char *base)
{
  /* Over SSH the collector starts in the home folder. In a script, the shell knows that. */
  const char *home = draft->command->where == CALOR_WHERE_BATCH ? "~" : ".";

  if (g_path_is_absolute(text))
    return g_strdup(text);
  if (g_str_equal(text, "~") || g_str_has_prefix(text, "~/"))
    return g_strconcat(home, text + 1, NULL);
  return g_build_filename(base ? base : home, text + (g_str_has_prefix(text, "./") ? 2 : 0), NULL);
}
