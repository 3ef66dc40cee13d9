/* Small things that the collector does with strings. */
#pragma once

#include <glib.h>

/* Takes `text`, and stores an empty string for NULL. */
static inline void calor_text_replace(char **field, char *text)
{
  g_free(*field);
  *field = text ? text : g_strdup("");
}
