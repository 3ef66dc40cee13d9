/* The syntax colours of a buffer. */
#pragma once

#include <gtksourceview/gtksource.h>

/* Gives the buffer the light or the dark colours, now and whenever the style changes. */
void calor_code_syntax_follow_style(GtkSourceBuffer *buffer);

/* Both are borrowed, and may be NULL. */
GtkSourceLanguage *calor_code_syntax_of_file(const char *path);
GtkSourceLanguage *calor_code_syntax_of_assembly(void);
