/* The syntax colours of a buffer. */
#pragma once

#include <gtksourceview/gtksource.h>

/* Gives the buffer the light or the dark colours, now and whenever the style changes. */
void calor_code_syntax_follow_style(GtkSourceBuffer *buffer);

/* Colours the buffer shortly, as assembly or by the name of its file, which may be NULL. */
void calor_code_syntax_apply(GtkSourceBuffer *buffer, const char *path, gboolean is_assembly);
