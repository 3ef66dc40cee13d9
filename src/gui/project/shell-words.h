/* Words as a shell quotes them. Nothing is expanded: what is typed is what a program gets. */
#pragma once

#include "shell-quote.h"

#include <gio/gio.h>

/* Blank text has no words. The error is a sentence for the user. */
GStrv calor_words_split(const char *text, GError **error);

/* The absolute form of a typed path, which may start with "~". A NULL base is the current folder.
 */
char *calor_path_expand(const char *text, const char *base);
/* For people: the home folder becomes "~". */
char *calor_path_shorten(const char *path);
