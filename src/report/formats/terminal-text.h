/* Users' text on a terminal: harmless, measured in character cells, cut and wrapped. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* Appends valid UTF-8 that cannot steer a terminal: tabs become spaces, and other control
 * characters are spelled out, as in \x1b. */
void calor_terminal_append(GString *line, const char *text);

static inline void calor_append_spaces(GString *text, gsize n_spaces)
{
  gsize length = text->len;
  memset(g_string_set_size(text, length + n_spaces)->str + length, ' ', n_spaces);
}

/* The next two take text from calor_terminal_append(). */
guint calor_terminal_width(const char *text);
/* Puts an ellipsis in the middle or at the end of a text that is wider than `width`. */
void calor_terminal_cut(GString *text, guint width, gboolean in_middle);

/* Writes any text as lines of at most `width` cells, broken at spaces; 0 is no limit. The first
 * line starts with `first_prefix` and the others with `prefix`. */
void calor_terminal_write(FILE *stream, const char *first_prefix, const char *prefix,
                          const char *text, guint width);
