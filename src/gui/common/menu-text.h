/* Names in menus. */
#pragma once

#include <glib.h>

/* A menu's label that shows this text as it is: one underscore would mark a mnemonic. */
static inline char *calor_menu_text(const char *text)
{
  GString *label = g_string_new(text);

  g_string_replace(label, "_", "__", 0);
  return g_string_free(label, FALSE);
}
