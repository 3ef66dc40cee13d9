/* Bytes as text, as build ids are written. */
#pragma once

#include <glib.h>

static inline char *calor_hex_text(const void *bytes, gsize size)
{
  GString *text = g_string_sized_new(2 * size);

  for (gsize i = 0; i < size; i++)
    g_string_append_printf(text, "%02x", ((const guint8 *)bytes)[i]);
  return g_string_free(text, FALSE);
}
