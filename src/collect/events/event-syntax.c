#include "event-syntax.h"

static void clear_event(gpointer data)
{
  CalorNamedEvent *event = data;

  g_free(event->name);
  g_free(event->event);
  g_free(event->pmu);
}

static gboolean refuse(const char *text, const char *remedy, GError **error)
{
  g_set_error(error, CALOR_EVENT_NAME_ERROR, 0, "cannot read '%s' in event-config; %s", text,
              remedy);
  return FALSE;
}

/* At the commas that are neither in braces nor between slashes. */
static GPtrArray *split(const char *text)
{
  GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
  gboolean in_terms = FALSE, in_group = FALSE;

  for (const char *start = text, *end = text;; end++) {
    in_terms ^= *end == '/';
    in_group = *end == '{' || (in_group && *end != '}');
    if (*end && (*end != ',' || in_terms || in_group))
      continue;

    char *item = g_strstrip(g_strndup(start, end - start));
    if (*item)
      g_ptr_array_add(items, item);
    else
      g_free(item);
    if (!*end)
      return items;
    start = end + 1;
  }
}

/* perf's letters, and the words of VTune and libpfm4. Returns FALSE for a part of the name. */
static gboolean take_modifier(const char *word, CalorNamedEvent *event)
{
  static const char *const synonyms[][2] = {
    { "usr", "u" }, { "user", "u" }, { "u=1", "u" },  { "os", "k" },
    { "sup", "k" }, { "k=1", "k" },  { "pdir", "P" }, { "precise", "P" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS(synonyms); i++)
    word = g_ascii_strcasecmp(word, synonyms[i][0]) == 0 ? synonyms[i][1] : word;
  if (!*word || word[strspn(word, "ukpP")])
    return FALSE;
  for (; *word; word++) {
    event->in_user |= *word == 'u';
    event->in_kernel |= *word == 'k';
    event->may_be_less_precise |= *word == 'P';
    event->precision = MIN(event->precision + (*word == 'p') + (*word == 'P') * CALOR_MOST_PRECISE,
                           CALOR_MOST_PRECISE);
  }
  return TRUE;
}

/* `words` are those after the first colon. What is no modifier is added to `rest`. */
static gboolean take_words(char **words, CalorNamedEvent *event, GString *name, GString *rest,
                           GError **error)
{
  for (; *words; words++) {
    if (g_ascii_strncasecmp(*words, "sa=", 3) == 0) {
      if (!g_ascii_string_to_unsigned(*words + 3, 10, 1, G_MAXINT64, &event->period, NULL))
        return refuse(*words, "give the events from one sample to the next, as in sa=100003",
                      error);
      continue;
    }
    g_string_append_printf(name, ":%s", *words);
    if (!take_modifier(*words, event))
      g_string_append_printf(rest, ":%s", *words);
  }
  return TRUE;
}

/* `text` is NAME[:WORD]... or PMU/TERMS/[LETTERS][:WORD]... */
static gboolean parse_event(const char *text, guint group, GArray *events, GError **error)
{
  const char *open = strchr(text, '/'), *close = open ? strchr(open + 1, '/') : NULL;

  if (strpbrk(text, "{}"))
    return refuse(text, "write a group as {EVENT,EVENT}, with no group inside", error);
  if (open && !close)
    return refuse(text, "write the terms between two slashes, as in cpu/event=0x3c/", error);

  const char *tail = close ? close + 1 : text;
  g_auto(GStrv) words = g_strsplit(*tail ? tail : ":", ":", *tail ? -1 : 1);
  const char *first = *tail ? words[0] : "";
  g_autoptr(GString) name = g_string_append(g_string_new_len(text, tail - text), first);
  g_autoptr(GString) rest = g_string_new(NULL);
  CalorNamedEvent event = { .group = group };

  if (!take_words(words + 1, &event, name, rest, error))
    return FALSE;
  if (close ? rest->len > 0 || (*first && !take_modifier(first, &event)) : !*first)
    return refuse(text, "an event's name may be followed by :sa=N, :u, :k, :p or :P", error);
  event.name = g_strdup(name->str);
  event.pmu = close ? g_strndup(text, open - text) : NULL;
  event.event = close ? g_strndup(open + 1, close - open - 1) : g_strconcat(first, rest->str, NULL);
  g_array_append_val(events, event);
  return TRUE;
}

/* What follows the braces goes for each member, after what that says itself. */
static gboolean parse_group(const char *text, guint group, GArray *events, GError **error)
{
  const char *close = strchr(text, '}');

  if (!close || (close[1] && close[1] != ':'))
    return refuse(text, "write a group as {EVENT,EVENT}", error);

  g_autofree char *inside = g_strndup(text + 1, close - text - 1);
  g_autoptr(GPtrArray) members = split(inside);
  for (guint i = 0; i < members->len; i++) {
    g_autofree char *member = g_strconcat(members->pdata[i], close + 1, NULL);
    if (!parse_event(member, group, events, error))
      return FALSE;
  }
  return TRUE;
}

GArray *calor_event_syntax_parse(const char *text, GError **error)
{
  g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(CalorNamedEvent));
  g_autoptr(GPtrArray) items = split(text);

  g_array_set_clear_func(events, clear_event);
  for (guint i = 0; i < items->len; i++) {
    const char *item = items->pdata[i];
    if (!(*item == '{' ? parse_group(item, i + 1, events, error)
                       : parse_event(item, 0, events, error)))
      return NULL;
  }
  if (events->len > CALOR_MAX_NAMED_EVENTS) {
    g_set_error(error, CALOR_EVENT_NAME_ERROR, 0,
                "event-config names %u events, and a run takes %d at most; collect twice",
                events->len, CALOR_MAX_NAMED_EVENTS);
    return NULL;
  }
  return g_steal_pointer(&events);
}
