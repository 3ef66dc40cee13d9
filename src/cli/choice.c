#include "choice.h"

#include "nearest-name.h"

#include <string.h>

typedef enum {
  FIT_NONE,
  FIT_FIRST_WORDS,
  FIT_ALL_WORDS,
  FIT_EXACT,
} Fit;

gboolean calor_usage_error(GError **error, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error,
                    g_error_new_valist(G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, format, arguments));
  va_end(arguments);
  return FALSE;
}

GArray *calor_choices_new(void)
{
  return g_array_new(FALSE, FALSE, sizeof(CalorChoice));
}

void calor_choices_add(GArray *choices, CalorChoice choice)
{
  g_array_append_val(choices, choice);
}

gboolean calor_choice_is_alias(const GArray *choices, guint index)
{
  for (guint i = 0; i < index; i++) {
    if (calor_choice_at(choices, i)->id == calor_choice_at(choices, index)->id)
      return TRUE;
  }
  return FALSE;
}

static Fit fit(const char *name, const char *typed)
{
  gboolean is_whole = TRUE;

  for (;; name++, typed++) {
    gsize length = strcspn(typed, "- "), name_length = strcspn(name, "- ");
    if (!length || length > name_length || g_ascii_strncasecmp(name, typed, length))
      return FIT_NONE;
    is_whole &= length == name_length;
    name += name_length;
    typed += length;
    if (!*typed)
      return *name ? FIT_FIRST_WORDS : is_whole ? FIT_EXACT : FIT_ALL_WORDS;
    if (!*name)
      return FIT_NONE;
  }
}

/* "a, b or c" */
static char *join(const GPtrArray *names, const char *prefix)
{
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < names->len; i++) {
    if (i)
      g_string_append(text, i + 1 < names->len ? ", " : " or ");
    g_string_append_printf(text, "%s%s", prefix, (const char *)names->pdata[i]);
  }
  return g_string_free(text, FALSE);
}

static const char *prefix_of(const CalorChoiceKind *kind)
{
  return kind->prefix ? kind->prefix : "";
}

static char *dup_remedy(const GArray *choices, const CalorChoiceKind *kind)
{
  if (kind->remedy)
    return g_strdup(kind->remedy);

  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < choices->len; i++) {
    if (!calor_choice_is_alias(choices, i))
      g_ptr_array_add(names, (gpointer)calor_choice_at(choices, i)->name);
  }
  g_autofree char *list = join(names, prefix_of(kind));
  return g_strconcat("use ", list, NULL);
}

static void refuse_unknown(const GArray *choices, const CalorChoiceKind *kind, const char *typed,
                           GError **error)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < choices->len; i++)
    g_ptr_array_add(names, (gpointer)calor_choice_at(choices, i)->name);

  const char *nearest = calor_nearest_name(typed, names);
  g_autofree char *hint = nearest
                              ? g_strdup_printf("did you mean '%s%s'?", prefix_of(kind), nearest)
                              : dup_remedy(choices, kind);
  calor_usage_error(error, "unknown %s '%s%s'; %s", kind->noun, prefix_of(kind), typed, hint);
}

const CalorChoice *calor_choices_match(const GArray *choices, const CalorChoiceKind *kind,
                                       const char *typed, GError **error)
{
  g_autoptr(GPtrArray) rivals = g_ptr_array_new();
  const CalorChoice *found = NULL;
  Fit best = FIT_NONE;

  for (guint i = 0; i < choices->len; i++) {
    const CalorChoice *choice = calor_choice_at(choices, i);
    Fit quality = fit(choice->name, typed);
    if (quality == FIT_NONE || quality < best || (quality == best && choice->id == found->id))
      continue;
    if (quality > best)
      g_ptr_array_set_size(rivals, 0);
    g_ptr_array_add(rivals, (gpointer)choice->name);
    best = quality;
    found = choice;
  }

  if (!found) {
    refuse_unknown(choices, kind, typed, error);
  } else if (rivals->len > 1) {
    g_autofree char *list = join(rivals, prefix_of(kind));
    calor_usage_error(error, "the %s '%s%s' is ambiguous; it could be %s", kind->noun,
                      prefix_of(kind), typed, list);
    return NULL;
  }
  return found;
}
