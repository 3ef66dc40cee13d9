/* Writes words so that people can read them, and a POSIX shell reads them back. */
#pragma once

#include <glib.h>

/* Quotes only a word that needs it. */
char *calor_word_quote(const char *word);
char *calor_words_join(const char *const *words);
