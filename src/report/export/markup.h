/* What HTML and SVG have in common: users' text that stays text, styles and scripts. */
#pragma once

#include "colors.h"

#include <stdio.h>

/* Fit for an element's content and for a quoted attribute. Control characters are spelled out as on
 * a terminal, and a text that is wider than `width` loses its middle; 0 is no limit. */
void calor_markup_write_cut(FILE *stream, const char *text, guint width);

static inline void calor_markup_write(FILE *stream, const char *text)
{
  calor_markup_write_cut(stream, text, 0);
}

/* `tag` may go on with attributes, as in "p class='note'". */
void calor_markup_write_element(FILE *stream, const char *tag, const char *text);

/* A file that the build embeds, such as "flame.js". */
void calor_markup_write_asset(FILE *stream, const char *name);
/* CSS variables for the colours that have a meaning, in the light and the dark style. */
void calor_markup_write_colors(FILE *stream);
